// Which core read and wrote which bytes of GM during a launch.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <utility>

#include "rules/core_clocks.h"
#include "rules/polling.h"
#include "support/range_map.h"

namespace ascemu {

// `bytes 0 to 32`, counted from the start of their allocation.
std::string BytesOfAllocation(Range range);

// `what` names the bytes, such as `bytes 0 to 32 of a GM allocation`.
Finding RaceOf(const Accessor& access, const char* verb, const std::string& what, const Accessor& other,
               const char* other_verb);

class CoreOrder : public CoreKnowledge {
 public:
  using CoreKnowledge::CoreKnowledge;

  // The record to keep of an access.
  Accessor RecordOf(const Core& core, const Access& access);
  // For what the core's scalar pipe does now.
  template <typename Visitor>
  void ForEachRacingWrite(const Core& core, Range range, Visitor visit) const {
    for (const RangeMap<Accessor>* writes : {&plain_, &atomic_}) {
      writes->ForEach(range, [&](Range part, const Accessor& writer) {
        if (Races(writer, core, PIPE_S)) visit(part, writer);
      });
    }
  }

  // Integers may be flags, which a kernel reads unordered on purpose, and is ordered by what it sees.
  enum class Reading { kData, kPerhapsPolling, kPolling };

  // Each reports a race if there is one. Read returns the bytes that the core gets to see, and Write whether
  // it raced with another write.
  const uint8_t* Read(Core& core, const Access& access, Range range, Reading reading);
  bool Write(const Core& core, const Access& access, Range range, const uint8_t* data, bool is_integer);
  // For an access that is recorded elsewhere. `written` is null for a read.
  void Check(const Core& core, const Access& access, Range range, const uint8_t* written);
  // Records a read of bytes that nothing has written in this launch.
  void NoteRead(const Accessor& reader, Range range);

  // Where a core has waited for another by polling, since the last call.
  std::optional<Site> TakePoll() { return std::exchange(polled_at_, std::nullopt); }

  size_t tracked_ranges() const {
    return reads_.size() + earlier_reads_.size() + plain_.size() + atomic_.size();
  }

 private:
  void CheckReaders(const Core& core, const Accessor& writer, bool is_atomic, Range range,
                    const uint8_t* data) const;
  void ReadCounter(Core& core, const Access& access, Reading reading);
  void LearnFrom(Core& core, CoreId writer) { Learn(core, PIPE_S, 0, PublishAll(writer)); }

  std::optional<Site> polled_at_;
  EarlierValues earlier_;
  // The last core to read each byte, unless it polled.
  RangeMap<Accessor> reads_;
  // The reader before that one, where nothing ordered the two.
  RangeMap<Accessor> earlier_reads_;
  RangeMap<Accessor> plain_;
  RangeMap<Accessor> atomic_;
  // For each core, its last atomic write of integers, with which it may have counted itself as done.
  std::map<CoreId, Accessor> arrivals_;
};

}  // namespace ascemu
