// What each of a core's pipes knows to have finished, and the accesses that may still be in flight.
//
// Instructions run in program order here, so a missing flag does no harm by itself. It is found with vector
// clocks: two accesses to the same bytes, one of them a write, need a chain of flags from one to the other.
#pragma once

#include <array>
#include <cstdint>

#include "ascendc/sync.h"
#include "support/range_map.h"

namespace ascemu {

// Numbers the instructions of a launch, from 1.
using Tick = uint64_t;

// For each pipe, the instructions up to this tick have finished.
using Clock = std::array<Tick, kPipeCount>;

struct Access {
  Call call;
  pipe_t pipe;
  Tick tick;
  bool atomic = false;
  bool bypasses_cache = false;

  bool operator==(const Access& other) const { return tick == other.tick; }
};

class PipeOrder {
 public:
  void Issue(const Access& access) { last_issued_ = access.tick; }

  // What a flag raised on `pipe` now would tell the pipe that waits for it.
  Clock Signal(pipe_t pipe) const;
  void Await(pipe_t pipe, const Clock& signal);
  void Barrier(pipe_t pipe);

  // Each reports a hazard if there is one, and then records the access.
  void ReadUb(const Access& access, Range range);
  void WriteUb(const Access& access, Range range);
  void ReadGm(const Access& access, Range range);
  // `data` is what is about to be written.
  void WriteGm(const Access& access, Range range, const uint8_t* data);

  bool HaveStoresFinished(pipe_t observer) const;
  size_t tracked_ranges() const;

 private:
  bool HasFinished(const Access& earlier, pipe_t observer) const;
  void CheckOrder(const Access& earlier, const char* earlier_verb, const Access& access, const char* verb,
                  const char* memory, uint64_t bytes);

  Tick last_issued_ = 0;
  Access last_store_ = {{}, PIPE_MTE3, 0};
  Clock clocks_[kPipeCount] = {};
  RangeMap<Access> ub_writes_;
  RangeMap<Access> ub_vector_reads_;
  RangeMap<Access> ub_copy_reads_;
  RangeMap<Access> gm_copy_writes_;
};

const char* NameOf(pipe_t pipe);

// The vendor's two idioms in which unordered writes overlap on purpose: stepping a tail back to a whole
// block, which rewrites less than a block, and every core clearing the same workspace.
bool IsHarmlessRewrite(Range overlap, const uint8_t* data);

}  // namespace ascemu
