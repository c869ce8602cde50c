// Puts into the trace what a team does in each phase, counted as the chip does it: by warps.
//
// Threads run one at a time here. So the n-th time that each lane comes to an access counts as one
// instruction of the warp, and a warp computes as much as its busiest lane.
#pragma once

#include <array>
#include <cstdint>
#include <map>
#include <optional>
#include <vector>

#include "emulator/thread_hooks.h"
#include "operations/threads/warp_access.h"
#include "rules/threads/races.h"

namespace ascemu {

class Meter {
 public:
  Meter(Core& core, uint32_t threads);

  void Count(const Watched& memory, const Deed& deed, uint32_t point, AccessForm form);
  void CountFence(uint32_t thread);
  void CountWarpCall() { ++totals_[kWarpCalls]; }
  void NotePolling(const Site& site) { polled_at_ = site; }
  // When a thread stops running.
  void TakeWork(uint32_t thread);
  // When lanes go on together, which is where a long phase can be counted in parts.
  void BeginStep();
  void EndPhase(const Site& site);

 private:
  // instructions.csv has what each costs. The first are the sorts of ascemu_thread_work.
  enum Tally {
    kStarts = kSortsOfThreadWork,
    kWarps,
    kWarpCalls,
    kGmInstructions,
    kLoadedSectors,
    kStoredSectors,
    kBankTurns,
    kUbAtomicTurns,
    // These are of the slowest warp.
    kOwnInstructions,
    kNearWaits,
    kFarWaits,
    kTallies
  };
  static constexpr int kTalliesOfAWarp = kTallies - kOwnInstructions;
  static constexpr size_t kCachedSectors = 512;

  struct Lane {
    std::array<uint64_t, kSortsOfThreadWork> work = {};
    uint32_t fences = 0;
  };
  // The accesses that the warp has made at one point, and how many of them each lane has joined.
  struct Visits {
    std::vector<uint32_t> accesses;
    std::array<uint32_t, kWarpSize> joined = {};
  };
  // Loads that are on their way at the same time.
  struct Batch {
    std::vector<uint32_t> points;
    bool is_far = false;
  };
  // An allocation's number, and whether it is written.
  using Stream = std::pair<uint64_t, bool>;
  // For each allocation and sector, the atomics that take turns there.
  using Queues = std::map<std::pair<uint64_t, uint64_t>, int64_t>;

  Lane& LaneOf(uint32_t thread);
  void EndStretch();
  // These two give whether the warp must go to L2.
  bool CountInGm(const WarpAccess& access);
  bool CountAtomicInGm(const WarpAccess& access);
  void CountInUb(const WarpAccess& access);
  void JoinBatch(const WarpAccess& access, bool is_far);
  void EndBatch();
  int64_t& OfWarp(Tally tally) { return warps_[warp_][tally - kOwnInstructions]; }
  void RecordQueues(const Call& call, Queues& queues);
  std::vector<Footprint> TakeFootprints();

  Core& core_;
  uint32_t warp_ = 0;
  std::array<Lane, kWarpSize> lanes_ = {};
  std::vector<WarpAccess> accesses_;
  std::vector<Visits> visits_;
  Batch batch_;
  std::array<uint64_t, kCachedSectors> cache_ = {};

  std::array<int64_t, kTallies> totals_ = {};
  std::vector<std::array<int64_t, kTalliesOfAWarp>> warps_;
  std::map<Stream, std::vector<uint64_t>> sectors_;
  Queues exchanges_;
  Queues updates_;
  std::optional<Site> polled_at_;
};

}  // namespace ascemu
