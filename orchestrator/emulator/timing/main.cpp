// Replays the traces of one call for each request on stdin, and answers on stdout. Both are framed as a trace
// is, and ../estimates/replay.py describes them.

#include <cmath>
#include <iostream>

#include "scheduler.h"
#include "support/message_pack.h"

namespace timing {
namespace {

using ascemu::Packer;

constexpr size_t kAnswerFields = 15;

void PackCalls(Packer& out, const std::vector<Call>& calls) {
  out.Values(Packer::ArrayOf{calls.size()});
  for (const Call& call : calls) out.Array(call.api, call.file, call.line);
}

// For each group, when its last core ends.
std::vector<Moment> EndsOfGroups(const std::deque<Core>& cores, size_t group_size) {
  std::vector<Moment> ends(cores.size() / group_size);
  for (size_t core = 0; core < cores.size(); ++core) {
    ends[core / group_size] = Later(ends[core / group_size], cores[core].scalar());
  }
  return ends;
}

// Of two vector cores, the busier counts.
void PackBusyCycles(Packer& out, const std::deque<Core>& cores, size_t group, size_t group_size) {
  std::array<double, kLanes> busy = {};
  for (size_t place = 0; place < group_size; ++place) {
    const Core& core = cores[group * group_size + place];
    for (int pipe = 0; pipe < kPipeNumbers; ++pipe) {
      double& most = busy[LaneOf(core.is_cube_core(), Pipe(pipe))];
      most = std::max(most, core.busy_cycles(Pipe(pipe)));
    }
  }
  out.Values(Packer::ArrayOf{busy.size()});
  for (const double cycles : busy) out.Values(std::llround(cycles));
}

void PackBars(Packer& out, const Launch& launch) {
  size_t bars = 0;
  for (const Timeline& timeline : launch.timelines) bars += timeline.bars().size();
  out.Values(Packer::ArrayOf{bars});
  for (int place = 0; place < launch.trace.group_size(); ++place) {
    const bool is_cube_core = place == launch.trace.vector_cores;
    for (const Bar& bar : launch.timelines[place].bars()) {
      out.Array(LaneOf(is_cube_core, bar.pipe), bar.call, bar.is_stall, std::llround(bar.start),
                std::llround(bar.end), std::llround(bar.busy), bar.events, is_cube_core ? 0 : place);
    }
  }
}

void PackTimes(Packer& out, const Launch& launch, const std::deque<Core>& cores, int drawn_group) {
  const TraceFile& trace = launch.trace;
  const std::vector<Moment> ends = EndsOfGroups(cores, trace.group_size());
  const auto last =
      std::max_element(ends.begin(), ends.end(), [](Moment a, Moment b) { return a.at < b.at; });
  out.Values(Packer::ArrayOf{kAnswerFields});
  out.Values(trace.kernel);
  PackCalls(out, trace.calls);
  out.Values("", kNoCall, std::llround(last->at), std::llround(launch.least_cycles[kVector]),
             std::llround(launch.least_cycles[kCube]), std::llround(launch.memory.hbm_bytes()));
  PackBusyCycles(out, cores, last - ends.begin(), trace.group_size());
  const auto path = launch.path.CyclesBefore(*last);
  out.Values(Packer::ArrayOf{path.size()});
  for (const auto& [place, cycles] : path) out.Array(place.first, place.second, std::llround(cycles));
  out.Values(Packer::ArrayOf{ends.size()});
  for (const Moment end : ends) out.Values(std::llround(end.at));
  out.Values(trace.cube_cores, trace.vector_cores, drawn_group);
  PackBars(out, launch);
}

void PackRefusal(Packer& out, const std::vector<Call>& calls, const char* reason, int32_t call) {
  out.Values(Packer::ArrayOf{4});
  out.Values("");
  PackCalls(out, calls);
  out.Values(reason, call);
}

void Replay(const Request& request, const std::string& path, L2Cache& l2, Packer& out) {
  try {
    TraceFile trace(path);
    Launch launch(request, trace, l2);
    const int drawn_group = trace.BusiestBlock() % trace.groups;
    try {
      PackTimes(out, launch, RunBlocks(launch, drawn_group), drawn_group);
    } catch (const Uncosted& refusal) {
      PackRefusal(out, trace.calls, refusal.what(), refusal.call);
    }
  } catch (const Refusal& refusal) {
    PackRefusal(out, {}, refusal.what(), kNoCall);
  }
}

Packer ReplayAll(const Request& request, L2Cache& l2) {
  Packer out;
  out.Values(Packer::ArrayOf{request.traces.size()});
  for (const std::string& path : request.traces) Replay(request, path, l2, out);
  l2.Crowd(request.other_bytes / request.costs.l2_line_bytes);
  return out;
}

// A warm call follows another like it. If that one fits in L2, its replay with every line a hit is the
// answer.
Packer Answer(const Request& request) {
  L2Cache l2(request.costs.l2_bytes / request.costs.l2_line_bytes);
  l2.assumes_earlier_call = request.start == Start::kWarm;
  const Packer first = ReplayAll(request, l2);
  if (!std::exchange(l2.assumes_earlier_call, false) || !l2.has_dropped_lines()) return first;
  return ReplayAll(request, l2);
}

}  // namespace
}  // namespace timing

int main() {
  std::ios::sync_with_stdio(false);
  for (char length[timing::kLengthBytes]; std::cin.read(length, sizeof(length));) {
    std::string request(timing::Unpacker({length, sizeof(length)}).Integer(), '\0');
    std::cin.read(request.data(), request.size());
    timing::Unpacker from(request);
    const ascemu::Packer answer = timing::Answer(timing::Request(from));
    ascemu::Packer head;
    head.Values(ascemu::Packer::Length{answer.size()});
    std::cout << head.packed() << answer.packed() << std::flush;
  }
}
