// What each core knows to have finished on the others.
//
// Where cube cores exchange flags, an access is stamped with its tick, and a flag tells exactly what its pipe
// has waited for. Elsewhere all accesses between two signals share a stamp, so that the records of a loop
// over tiles merge, and a signal covers them all or none.
#pragma once

#include <cstdint>
#include <map>
#include <unordered_map>
#include <vector>

#include "machine/core_kinds.h"
#include "rules/pipe_order.h"

namespace ascemu {

struct Core;

// For each core and each of its pipes, the accesses up to this stamp have finished.
using CoreClocks = std::map<CoreId, Clock>;

void Merge(CoreClocks& into, const CoreClocks& from);

// What one core, or several together, have raised for others to wait for.
struct CoreSignal {
  CoreClocks known;
  uint64_t link = 0;
  int64_t cores = 1;
};

// An access, as other cores know of it.
struct Accessor {
  CoreId core;
  pipe_t pipe;
  Tick stamp;
  Call call;

  bool operator==(const Accessor& other) const {
    return core == other.core && stamp == other.stamp && pipe == other.pipe && call.site == other.call.site;
  }
};

class CoreKnowledge {
 public:
  explicit CoreKnowledge(bool stamps_ticks) : stamps_ticks_(stamps_ticks) {}

  Accessor Stamp(const Core& core, const Access& access);
  // The same for what the scalar pipe does now.
  Accessor Now(const Core& core, const Call& call);

  // What a signal that `core` raises on `pipe` at `tick` tells those that wait for it.
  CoreClocks Publish(const Core& core, pipe_t pipe, Tick tick);
  // All that a core has done so far, which may have ended.
  CoreClocks PublishAll(CoreId core);
  // For a wait on `pipe` at `tick`. What it tells of the core's own pipes goes to its PipeOrder.
  void Learn(Core& core, pipe_t pipe, Tick tick, const CoreClocks& known);

  // Whether nothing orders `earlier` before what `pipe` of `core` does now.
  bool Races(const Accessor& earlier, const Core& core, pipe_t pipe) const;
  // For a launch whose cores may synchronise unseen.
  void AssumeAllOrdered() { is_all_ordered_ = true; }

 private:
  // On dav-3510 a wait holds one pipe, and the others learn of it through the core's own flags.
  struct PipeWait {
    pipe_t pipe;
    Tick tick;
    CoreClocks known;

    bool Precedes(const Core& core, pipe_t observer) const;
  };
  struct State {
    Tick latest = 0;
    CoreClocks known;
    std::vector<PipeWait> pipe_waits;
  };

  bool stamps_ticks_;
  bool is_all_ordered_ = false;
  std::unordered_map<CoreId, State> states_;
};

}  // namespace ascemu
