// Which core read and wrote which bytes of GM during a launch, and which cores have synchronised since.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <unordered_map>
#include <utility>

#include "rules/pipe_order.h"
#include "rules/polling.h"
#include "support/range_map.h"

namespace ascemu {

// A vector clock: for each block, how many of its synchronisations are known to have happened.
using BlockClock = std::map<int64_t, uint32_t>;

void Merge(BlockClock& into, const BlockClock& from);

// `bytes 0 to 32`, counted from the start of their allocation.
std::string BytesOfAllocation(Range range);

struct Accessor {
  int64_t block;
  uint32_t epoch;  // How often that block had published before.
  Call call;

  bool operator==(const Accessor& other) const {
    return block == other.block && epoch == other.epoch && call.site == other.call.site;
  }
};

class CoreOrder {
 public:
  // What a core that waits for `block` now would learn.
  BlockClock Publish(int64_t block);
  // The same for a signal that follows the block's loads but not its stores.
  BlockClock PublishLoads(int64_t block);
  void Learn(int64_t block, const BlockClock& clock) { Merge(clocks_[block], clock); }

  Accessor Now(int64_t block, const Call& call) const { return {block, EpochOf(block, block), call}; }
  // The record to keep of an access.
  Accessor RecordOf(int64_t block, const Access& access) const;
  // Whether nothing orders `earlier` before what `block` does now.
  bool Races(const Accessor& earlier, int64_t block) const {
    return earlier.block != block && !is_all_ordered_ && EpochOf(earlier.block, block) <= earlier.epoch;
  }
  // For a launch whose cores may synchronise unseen.
  void AssumeAllOrdered() { is_all_ordered_ = true; }
  template <typename Visitor>
  void ForEachRacingWrite(int64_t block, Range range, Visitor visit) const {
    for (const RangeMap<Accessor>* writes : {&plain_, &atomic_}) {
      writes->ForEach(range, [&](Range part, const Accessor& writer) {
        if (Races(writer, block)) visit(part, writer);
      });
    }
  }

  // Integers may be flags, which a kernel reads unordered on purpose, and is ordered by what it sees.
  enum class Reading { kData, kPerhapsPolling, kPolling };

  // Each reports a race if there is one. Read returns the bytes that the core gets to see, and Write whether
  // it raced with another write.
  const uint8_t* Read(int64_t block, const Access& access, Range range, Reading reading, Polls& polls);
  bool Write(int64_t block, const Access& access, Range range, const uint8_t* data, bool is_integer);

  // Where a core has waited for another by polling, since the last call.
  std::optional<Site> TakePoll() { return std::exchange(polled_at_, std::nullopt); }

  size_t tracked_ranges() const {
    return reads_.size() + earlier_reads_.size() + plain_.size() + atomic_.size();
  }

 private:
  void CheckReaders(int64_t block, const Access& access, Range range, const uint8_t* data) const;
  void ReadCounter(int64_t block, const Access& access, Reading reading);
  void LearnByPolling(int64_t block, const Access& access, int64_t writer);
  uint32_t EpochOf(int64_t block, int64_t observer) const;

  std::optional<Site> polled_at_;
  bool is_all_ordered_ = false;
  std::unordered_map<int64_t, BlockClock> clocks_;
  EarlierValues earlier_;
  // The last core to read each byte, unless it polled.
  RangeMap<Accessor> reads_;
  // The reader before that one, where nothing ordered the two.
  RangeMap<Accessor> earlier_reads_;
  RangeMap<Accessor> plain_;
  RangeMap<Accessor> atomic_;
  // For each block, its last atomic write of integers, with which it may have counted itself as done.
  std::map<int64_t, Accessor> arrivals_;
};

}  // namespace ascemu
