// What each of a core's pipes knows to have finished, and the accesses that may still be in flight.
//
// Instructions run in program order here, so a missing flag does no harm by itself. It is found with vector
// clocks: two accesses to the same bytes, one of them a write, need a chain of flags from one to the other.
// That holds alike for every pipe and every space.
#pragma once

#include <cstdint>
#include <string>
#include <utility>

#include "machine/pipes.h"
#include "support/range_map.h"

namespace ascemu {

// Numbers the events of a core, from 1.
using Tick = uint64_t;

// For each pipe, the events up to this tick have finished.
using Clock = PerPipe<Tick>;

struct Access {
  Call call;
  pipe_t pipe;
  Tick tick;
  bool atomic = false;
  bool bypasses_cache = false;
  // The compiler's automatic synchronisation knows only some scalar calls, and no raw pointer.
  bool hidden_from_compiler = false;
  bool has_unit_flag = false;

  bool operator==(const Access& other) const {
    return tick == other.tick && pipe == other.pipe && call.site == other.call.site &&
           hidden_from_compiler == other.hidden_from_compiler;
  }
};

// What is ordered although the kernel does not ask for it.
struct ImpliedOrder {
  // --cce-auto-sync: the scalar pipe with every other, and the vector pipe with itself.
  bool by_compiler;
  bool vector_pipe_by_hardware;
};

class PipeOrder {
 public:
  explicit PipeOrder(ImpliedOrder implied) : implied_(implied) {}

  // The tick of the next event. Scalar work shares that of whatever follows it, so that the accesses of a
  // scalar loop merge into one range.
  Tick Issue(bool is_scalar_work) { return is_scalar_work ? last_issued_ + 1 : ++last_issued_; }

  Tick last_issued() const { return last_issued_; }

  // What a flag raised on `pipe` at `tick` tells the pipe that waits for it.
  Clock Signal(pipe_t pipe, Tick tick) const;
  void Await(pipe_t pipe, const Clock& signal);
  void Barrier(pipe_t pipe, Tick tick);

  // Each reports a hazard if there is one, and then records the access.
  void Read(const Access& access, Space space, Range range);
  // `data` is what is about to be written, if that is known.
  void Write(const Access& access, Space space, Range range, const uint8_t* data = nullptr);

  // For an earlier access that is recorded elsewhere. Its verb is `reading` or `writing`.
  void Require(const Access& earlier, const char* earlier_verb, const Access& access, const char* verb,
               Space space, uint64_t bytes) {
    if (!IsOrdered(earlier, access)) Follow(earlier, earlier_verb, access, verb, space, bytes);
  }

  // Calls `visit(part, access)` with the last write of each part of `range`.
  template <typename Visitor>
  void ForEachWrite(Space space, Range range, Visitor visit) const {
    histories_[static_cast<int>(space)].writes.ForEach(range, visit);
  }
  // The same for the last read on each pipe.
  template <typename Visitor>
  void ForEachRead(Space space, Range range, Visitor visit) const {
    for (const RangeMap<Access>& reads : histories_[static_cast<int>(space)].reads)
      reads.ForEach(range, visit);
  }
  // The same for the writes that may not have finished when `access` starts.
  template <typename Visitor>
  void ForEachPendingWrite(const Access& access, Space space, Range range, Visitor visit) const {
    ForEachWrite(space, range, [&](Range part, const Access& write) {
      if (!IsOrdered(write, access) && !IsImplied(write, access)) visit(part, write);
    });
  }

  // Records a read that can be no hazard. Without a range, only that it was one of GM.
  void NoteLoad(const Access& access, Range range = {});

  bool HasFinished(pipe_t pipe, Tick tick, pipe_t observer) const;
  // Whether a flag raised on `pipe` now would follow every store to GM, or every load from it.
  bool FollowsStores(pipe_t pipe) const { return FollowsAll(last_stores_, pipe); }
  bool FollowsLoads(pipe_t pipe) const { return FollowsAll(last_loads_, pipe); }
  // A bit for each pipe that the implied order has made an access wait for, since the last call.
  uint32_t TakeImpliedWaits() { return std::exchange(implied_waits_, 0); }
  size_t tracked_ranges() const;

 private:
  // The last write of each byte, and its last read on each pipe.
  struct History {
    RangeMap<Access> writes;
    PerPipe<RangeMap<Access>> reads;
  };

  bool FollowsAll(const Clock& ticks, pipe_t pipe) const;
  bool IsOrdered(const Access& earlier, const Access& access) const;
  bool IsImplied(const Access& earlier, const Access& access) const;
  // For two accesses that the kernel has not ordered.
  void Follow(const Access& earlier, const char* earlier_verb, const Access& access, const char* verb,
              Space space, uint64_t bytes);
  std::string HintFor(const Access& earlier, const Access& access, Space space) const;

  ImpliedOrder implied_;
  uint32_t implied_waits_ = 0;
  Tick last_issued_ = 0;
  Clock last_stores_ = {};
  Clock last_loads_ = {};
  PerPipe<Clock> clocks_ = {};
  History histories_[kSpaceCount];
};

// The vendor's two idioms in which unordered writes overlap on purpose: stepping a tail back to a whole
// block, which rewrites less than a block, and every core clearing the same workspace.
bool IsHarmlessRewrite(Range overlap, const uint8_t* data);

}  // namespace ascemu
