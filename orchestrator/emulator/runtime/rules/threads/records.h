// What the SIMT threads of a launch have read and written.
//
// A team is the threads of one block in one call of a SIMT function, and a phase is what a team does between
// two barriers.
#pragma once

#include <cstdint>
#include <deque>
#include <map>
#include <tuple>
#include <vector>

#include "machine/core.h"
#include "machine/device_memory.h"
#include "rules/threads/shadow.h"

namespace ascemu {

inline constexpr uint32_t kWarpSize = 32;
inline constexpr uint32_t kMostThreads = 2048;

// From kWatch on, these may race with each other on purpose.
enum class Use : uint8_t {
  kRead,
  kWrite,
  kWatch,       // A read of an integer that is volatile or passes the cache.
  kPost,        // Such a write.
  kSwap,        // An atomic exchange, with or without a comparison.
  kCombine,     // An atomic maximum, minimum or operation on bits.
  kAccumulate,  // An atomic sum.
};

inline bool IsRead(Use use) { return use == Use::kRead || use == Use::kWatch; }
inline bool IsAtomic(Use use) { return use >= Use::kSwap; }

// One access of the program, with its callers.
struct Place {
  Call call;
  Use use;
};

// Who made an access. Neighbouring threads have neighbouring numbers.
struct Record {
  static constexpr uint32_t kPlaces = 1 << 13;

  static Record Of(uint64_t phase, uint32_t place, uint32_t thread) {
    return {(phase * kPlaces + place) * kMostThreads + thread};
  }
  uint32_t thread() const { return number % kMostThreads; }
  uint32_t warp() const { return thread() / kWarpSize; }
  uint32_t place() const { return number / kMostThreads % kPlaces; }
  uint64_t phase() const { return number / kMostThreads / kPlaces; }

  uint64_t number;
};

// What lets another thread, which sees a flag, rely on the accesses that came before.
enum class Release : uint8_t { kFlag, kFenceInBlock, kFence };

struct TeamRecord {
  // For each Release, the last phase that had one.
  using Releases = std::array<uint64_t, 3>;

  Accessor by;
  Tick tick;
  int64_t block;
  Releases of_any_warp = {};
  // Empty until there is one.
  std::vector<Releases> of_warps = {};
};

// An allocation of GM, or one team's UB. Its cells are as large as its accesses allow.
struct Watched {
  static constexpr int kLargestCellShift = 5;

  static int CellShiftFor(uint64_t offset, uint64_t bytes) {
    return __builtin_ctzl(offset | bytes | 1 << kLargestCellShift);
  }
  Watched(Range whole, Allocation* in_gm, int shift)
      : range(whole),
        allocation(in_gm),
        cell_shift(shift),
        reads(whole.size(), shift),
        writes(whole.size(), shift) {}
  void Refine(int shift);

  Range range;
  Allocation* allocation;
  int cell_shift;
  // Of the reads that nothing orders among themselves, the first. Or the store that atomics have built on.
  Shadow reads;
  Shadow writes;
  // Whether copies or the scalar unit have reached it too.
  bool is_shared = false;
};

// The threads of a warp run in step on the chip, which is slow to emulate and matters only if they pass data
// through memory. So a function runs in step for a while after each new access of its text, and goes on
// doing so if they do.
struct Pace {
  static constexpr int64_t kTrialAccesses = 1 << 15;

  bool is_in_step() const { return trial_accesses > 0 || shares_within_warps; }

  int64_t trial_accesses = kTrialAccesses;
  bool shares_within_warps = false;
  bool makes_warp_calls = false;
};

struct ThreadRecords {
  uint32_t NumberOf(const Place& place);
  uint64_t NewPhase(uint32_t team);
  const TeamRecord& TeamOf(Record record) const { return teams[team_of_phase[record.phase()]]; }
  // `thread 3 of block 5`
  std::string NameOf(Record record) const;

  std::vector<Place> places;
  std::map<std::tuple<const char*, int, uint32_t, Use>, uint32_t> place_numbers;
  std::deque<TeamRecord> teams;
  // Phases count from 1.
  std::vector<uint32_t> team_of_phase = {0};
  std::map<const Allocation*, Watched> gm;
  std::map<void (*)(const void*), Pace> paces;
  // Writes that changed something, which a thread that polls may be waiting for.
  uint64_t changes = 0;
  // Polls since the last.
  uint64_t vain_polls = 0;
  bool has_polled = false;
  // By a block that uses UB. Other blocks may be waiting for that one.
  bool has_polled_with_ub = false;
  uint64_t clock = 0;
  // The kinds of finding, each with its place or line.
  std::set<std::pair<const char*, uint32_t>> reported;
};

}  // namespace ascemu
