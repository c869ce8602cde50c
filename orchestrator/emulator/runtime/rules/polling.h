// Tells a core that polls a flag in GM from one that reads another core's integers too early.
//
// Cores take turns here, so both would simply find the new value. The first such read is therefore given what
// the bytes held before, as it might be on the chip. A core that polls reads again; any other has raced.
#pragma once

#include <cstdint>
#include <map>
#include <unordered_map>
#include <vector>

#include "report/findings.h"
#include "support/range_map.h"

namespace ascemu {

// What the integers that a launch has overwritten held when it began.
class EarlierValues {
 public:
  // Call it before the write.
  void Remember(Range range);
  // Puts them into `bytes`, which mirror `range`. False if some are not known.
  bool Recall(Range range, uint8_t* bytes) const;

 private:
  std::unordered_map<uint64_t, uint8_t> bytes_;
};

// One core's reads of integers.
class Polls {
 public:
  // Whether the core has read them at this line before, which clears it of a suspicion.
  bool IsRereading(Range range, const Site& site);
  // Counts a rereading. A core that waits for another must let it run now and then.
  bool IsTimeToYield();
  void Suspect(Range range, const Finding& race) { suspected_.emplace(range.begin, race); }
  // For when the core goes on to write, or ends.
  void ReportSuspected();

  // Holds the outdated bytes that the current instruction reads.
  std::vector<uint8_t> outdated;

 private:
  struct Reading {
    uint64_t address = 0;
    int line = 0;
  };

  // A hash table with open addressing, since a scalar loop adds to it for every element.
  std::vector<Reading> seen_;
  size_t seen_count_ = 0;
  uint64_t rereadings_ = 0;
  uint64_t yielded_at_ = 0;
  std::map<uint64_t, Finding> suspected_;
};

}  // namespace ascemu
