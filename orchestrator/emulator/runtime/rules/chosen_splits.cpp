#include "rules/chosen_splits.h"

#include <algorithm>
#include <array>
#include <map>
#include <mutex>
#include <optional>
#include <string>

#include "report/findings.h"
#include "report/notes.h"

namespace ascemu {
namespace {

struct Planned : ChosenSplit {
  std::string place;
  // The host tried other numbers of cores before, so it may well pass over a split that leaves a tail.
  bool was_picked;
};

// A host that overwrites a core's share has made the split its own.
using Key = std::array<int32_t, 5>;
Key KeyOf(const TCubeTiling& tiling) {
  return {tiling.M, tiling.N, tiling.Ka, tiling.singleCoreM, tiling.singleCoreN};
}

std::mutex planned_mutex;
std::map<Key, Planned> planned;

std::optional<Planned> Find(const TCubeTiling& tiling) {
  const std::lock_guard lock(planned_mutex);
  const auto found = planned.find(KeyOf(tiling));
  if (found == planned.end()) return std::nullopt;
  Planned split = found->second;
  split.m.tile_is_fixed |= tiling.baseM != split.tiling.baseM;
  split.n.tile_is_fixed |= tiling.baseN != split.tiling.baseN;
  split.order_is_fixed |= tiling.iterateOrder != split.tiling.iterateOrder;
  return split;
}

bool LeavesTail(int64_t length, int64_t part) { return length != part && length % part != 0; }

// Whether some cut of it between `cores` gives shares that are not whole `grain`s.
bool MayBeCutUnevenly(const ChosenSplit::Side& side, int64_t cores, int64_t grain) {
  for (int64_t parts = 2; parts <= cores && (parts - 1) * grain < side.length; ++parts) {
    if (side.length % (parts * grain) != 0) return true;
  }
  return false;
}

void Warn(const Site& site, const std::string& message, const char* hint) {
  Report(Severity::kWarning, {"chosen_split", site, message,
                              Format("%s To try that split, set %s=1.", hint, kUnevenSplitsVariable)});
}

}  // namespace

void RememberChosenSplit(const ChosenSplit& split, const Site& planned_at) {
  const std::lock_guard lock(planned_mutex);
  const TCubeTiling& tiling = split.tiling;
  const std::string place = Describe(planned_at);
  const bool was_picked =
      std::any_of(planned.lower_bound({tiling.M, tiling.N, tiling.Ka}),
                  planned.upper_bound({tiling.M, tiling.N, tiling.Ka, INT32_MAX}), [&](const auto& earlier) {
                    return earlier.second.place == place && earlier.second.cores != split.cores;
                  });
  planned.insert_or_assign(KeyOf(tiling), Planned{split, place, was_picked});
}

void JudgeChosenShares(const TCubeTiling& tiling, bool handles_tails, const Site& site) {
  const std::optional<Planned> split = Find(tiling);
  if (!split) return;
  const ChosenSplit::Side &m = split->m, &n = split->n;
  if (split->cores == 1 && m.tile_is_fixed && n.tile_is_fixed) return;

  const std::string ours = Format(
      "GetTiling at %s gave shares of %d x %d and base tiles of %d x %d for %ld x %ld", split->place.c_str(),
      tiling.singleCoreM, tiling.singleCoreN, tiling.baseM, tiling.baseN, m.length, n.length);
  const bool has_tail = split->cores > 1 && (LeavesTail(m.length, tiling.singleCoreM) ||
                                             LeavesTail(n.length, tiling.singleCoreN));
  NoteIfRunFails(
      "chosen split", site,
      Format("%s. The emulator chose that split, and the vendor's may differ.%s", ours.c_str(),
             has_tail && !handles_tails ? " It leaves a tail, and the kernel has no SetTail." : ""));
  if (split->departs_for_request) {
    Note(
        "requested split", site,
        Format("%s, to obey the host's requests. The vendor's published planner cuts without regard to them, "
               "and probably gives shares of %ld x %ld.",
               ours.c_str(), m.vendors_share, n.vendors_share));
  }
  if (handles_tails || has_tail || split->cores == 1) return;

  if (!split->was_picked &&
      (LeavesTail(m.length, m.vendors_share) || LeavesTail(n.length, n.vendors_share))) {
    Warn(site,
         Format("The kernel has no SetTail, so it relies on an even split. %s; the vendor's planner probably "
                "gives shares of %ld x %ld, which leave a tail.",
                ours.c_str(), m.vendors_share, n.vendors_share),
         "Call SetTail with what is left for each core, or fix the shares with SetSingleShape.");
  } else if (tiling.singleCoreM * int64_t{tiling.singleCoreN} < m.length * n.length &&
             (MayBeCutUnevenly(m, split->cores, 16) || MayBeCutUnevenly(n, split->cores, 16))) {
    Note("even shares", site,
         Format("The kernel has no SetTail, so it relies on an even split. %s, and the vendor's split may "
                "differ. SetSingleShape would fix it.",
                ours.c_str()));
  }
}

void JudgeChosenTiles(const TCubeTiling& tiling, bool handles_tails, const Site& site) {
  const std::optional<Planned> split = handles_tails ? std::nullopt : Find(tiling);
  if (!split) return;
  const ChosenSplit::Side &m = split->m, &n = split->n;
  const auto only_ours_is_even = [](const ChosenSplit::Side& side, int64_t share, int64_t tile) {
    return !side.tile_is_fixed && !LeavesTail(share, tile) && side.vendors_tile < share &&
           LeavesTail(share, side.vendors_tile);
  };
  if (only_ours_is_even(m, tiling.singleCoreM, tiling.baseM) ||
      only_ours_is_even(n, tiling.singleCoreN, tiling.baseN)) {
    Warn(site,
         Format(
             "The kernel places each base tile itself. GetTiling at %s gave tiles of %d x %d, which divide a "
             "core's %d x %d; the vendor's planner probably gives %ld x %ld, which do not.",
             split->place.c_str(), tiling.baseM, tiling.baseN, tiling.singleCoreM, tiling.singleCoreN,
             m.vendors_tile, n.vendors_tile),
         "Handle the last tile of each row and column, or fix the tile with SetFixSplit.");
    return;
  }
  const bool several_along_m = tiling.singleCoreM > tiling.baseM,
             several_along_n = tiling.singleCoreN > tiling.baseN;
  const char* free = nullptr;
  if (MayBeCutUnevenly(m, split->cores, tiling.baseM) || MayBeCutUnevenly(n, split->cores, tiling.baseN))
    free = "how many of them a core gets (SetSingleShape)";
  if (several_along_m && several_along_n && !split->order_is_fixed) free = "their order (SetTraverse)";
  if ((several_along_m || several_along_n) && !(m.tile_is_fixed && n.tile_is_fixed))
    free = "their size (SetFixSplit)";
  if (free == nullptr) return;
  Note("placed tiles", site,
       Format("The kernel places each base tile of %d x %d itself, and the host at %s does not fix %s. The "
              "vendor's split may differ.",
              tiling.baseM, tiling.baseN, split->place.c_str(), free));
}

}  // namespace ascemu
