// What the cores of one launch share while it is replayed.
#pragma once

#include <optional>
#include <unordered_map>
#include <vector>

#include "critical_path.h"
#include "global_memory.h"
#include "request.h"
#include "timeline.h"

namespace timing {

// What follows from a call's name and line, worked out once.
struct CallCost {
  enum class Sort { kOther, kScalarWork, kQueueCall, kPastCache, kCacheFlush, kUnitFlag, kMatmulCall };

  Sort sort = Sort::kOther;
  const InstructionCost* instruction = nullptr;
  // What the request asks to change about it.
  Change change = Change::kNone;
};

struct Meeting {
  int64_t arrivals = 0;
  Moment last_arrival;
  // The cores that wait for the rest to arrive.
  std::vector<int> waiting;
};

// A refusal that one call is the cause of.
struct Uncosted : Refusal {
  Uncosted(const std::string& reason, int32_t cause) : Refusal(reason), call(cause) {}
  int32_t call;
};

struct Launch {
  Launch(const Request& request, TraceFile& trace, L2Cache& l2);

  const Costs& costs;
  TraceFile& trace;
  std::vector<CallCost> calls;
  double fetch_cycles;
  // Of a cube core, the pipe that the request lets write without waiting for a free buffer.
  std::optional<Pipe> unhindered;
  GlobalMemory memory;
  CriticalPath path;
  // For each core of the group that is drawn.
  std::vector<Timeline> timelines;
  std::unordered_map<int64_t, Meeting> meetings;
  // The cores whose meetings have become complete since the scheduler last looked.
  std::vector<int> released;
  // Of each pipe's arithmetic, summed over the cores.
  std::array<double, kPipeNumbers> least_cycles = {};
};

}  // namespace timing
