// Which core wrote which bytes of GM during a launch, and which cores have synchronised since.
#pragma once

#include <cstdint>
#include <map>
#include <unordered_map>

#include "pipe_order.h"
#include "range_map.h"

namespace ascemu {

// For each block, how many of its synchronisations are known to have happened.
using Knowledge = std::map<int64_t, uint32_t>;

void Merge(Knowledge& into, const Knowledge& from);

class CoreOrder {
 public:
  // What a core that waits for `block` now would learn.
  Knowledge Publish(int64_t block);
  void Learn(int64_t block, const Knowledge& knowledge) { Merge(known_[block], knowledge); }

  // Each reports a race if there is one.
  void Read(int64_t block, const Access& access, Range range, bool may_be_flag);
  void Write(int64_t block, const Access& access, Range range, const uint8_t* data);

  size_t tracked_ranges() const { return plain_.size() + atomic_.size() + scalar_lines_.size(); }

 private:
  struct Writer {
    int64_t block;
    uint32_t epoch;  // How often that block had published before.
    Call call;

    bool operator==(const Writer& other) const {
      return block == other.block && epoch == other.epoch && call.site.line == other.call.site.line &&
             call.site.file == other.call.site.file;
    }
  };

  uint32_t EpochOf(int64_t block, int64_t observer) const;
  bool Races(const Writer& writer, int64_t block) const {
    return writer.block != block && EpochOf(writer.block, block) <= writer.epoch;
  }

  std::unordered_map<int64_t, Knowledge> known_;
  RangeMap<Writer> plain_;
  RangeMap<Writer> atomic_;
  RangeMap<Writer> scalar_lines_;
};

}  // namespace ascemu
