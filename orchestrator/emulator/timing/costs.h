// What things cost on one chip. ../estimates/costs.csv explains each figure, and instructions.csv the rest.
#pragma once

#include <map>
#include <string>

#include "unpacker.h"

namespace timing {

// clang-format off
#define TIMING_FIGURES(X) \
  X(block_dispatch_cycles) X(block_gap_cycles) X(fetch_cycles) X(cold_fetch_factor) X(pipe_queue_depth) \
  X(scalar_instruction_cycles) X(scalar_float_cycles) X(scalar_division_cycles) \
  X(issue_cycles) X(flag_issue_cycles) X(queue_call_cycles) \
  X(flag_cycles) X(meeting_cycles) X(local_read_cycles) X(local_write_cycles) \
  X(scalar_cache_bytes) X(scalar_line_bytes) X(scalar_hit_cycles) X(scalar_miss_cycles) \
  X(vector_latency_cycles) X(least_vector_cycles) X(bank_groups) X(bank_bytes) X(read_write_conflict_cycles) \
  X(register_issue_width) X(vector_function_cycles) X(warp_schedulers) \
  X(load_latency_cycles) X(store_latency_cycles) X(miss_latency_cycles) X(least_copy_cycles) X(burst_cycles) \
  X(load_rate) X(store_rate) X(miss_rate) X(alignment_bytes) X(lockstep_factor) \
  X(l2_bytes) X(l2_line_bytes) X(l2_rate) X(hbm_rate) X(write_back_factor) \
  X(cube_depth_fp32) X(cube_gap_cycles) X(cube_latency_cycles) X(cross_core_cycles) \
  X(l0a_rate) X(l0b_rate) X(l0c_rate) X(table_rate) X(local_rate) X(least_move_cycles) X(move_latency_cycles) \
  X(cube_load_rate) X(cube_burst_cycles) X(fixpipe_rate) X(matmul_step_cycles)
// clang-format on

// What an instruction's cost grows with, in steps of 256 bytes unless it has repeats. kSorted is 32
// records in one pass: the first sorts them, and each other merges four runs of a row.
enum class Unit {
  kRepeat,
  kRead,
  kWritten,
  kSorted,
  // Of a vector function: the instructions of three units, and the longest chain of them.
  kLoads,
  kStores,
  kLanes,
  kChain,
  // Of SIMT threads: what takes a warp scheduler, the port to memory, one warp's own time, that and the way
  // to L2, and a sector's queue of atomics. Then the phase that those belong to.
  kIssue,
  kPort,
  kOwn,
  kFar,
  kQueue,
  kPhase
};

struct InstructionCost {
  Unit unit;
  // For one unit, of elements that are wider than 16 bits or not.
  double wide_cycles;
  double narrow_cycles;
  // What it takes to finish, beyond what every vector instruction takes.
  double extra_latency;
  // The basic instructions that it stands for, each of which waits for the last.
  double steps;
  bool meets_bank_conflicts;
  // What each row of its source adds, however short.
  double row_cycles;
};

struct Costs {
  explicit Costs(Unpacker& from);
  // By its name, or else by the longest start of it that has a star. Null if it has neither.
  const InstructionCost* OfInstruction(const std::string& api) const;

#define TIMING_FIELD(name) double name;
  TIMING_FIGURES(TIMING_FIELD)
#undef TIMING_FIELD
  std::map<std::string, InstructionCost> instructions;
};

}  // namespace timing
