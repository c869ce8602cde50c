// Replays the traces of one call for each request on stdin, and answers on stdout. Both are framed as a trace
// is, and ../estimates/replay.py describes them.

#include <cmath>
#include <iostream>

#include "scheduler.h"
#include "support/message_pack.h"

namespace timing {
namespace {

using ascemu::Packer;

constexpr size_t kAnswerFields = 13;

void PackCalls(Packer& out, const std::vector<Call>& calls) {
  out.Values(Packer::ArrayOf{calls.size()});
  for (const Call& call : calls) out.Array(call.api, call.file, call.line);
}

void PackTimes(Packer& out, const Launch& launch, const std::deque<Core>& cores, int drawn_core) {
  const Core& last = *std::max_element(
      cores.begin(), cores.end(), [](const Core& a, const Core& b) { return a.scalar().at < b.scalar().at; });
  out.Values(Packer::ArrayOf{kAnswerFields});
  out.Values(launch.trace.kernel);
  PackCalls(out, launch.trace.calls);
  out.Values("", kNoCall, std::llround(last.scalar().at), std::llround(launch.least_cycles[kVector]),
             std::llround(launch.least_cycles[kCube]), std::llround(launch.memory.hbm_bytes()));
  out.Values(Packer::ArrayOf{kPipeNumbers});
  for (int pipe = 0; pipe < kPipeNumbers; ++pipe) out.Values(std::llround(last.busy_cycles(Pipe(pipe))));
  const auto path = launch.path.CyclesBefore(last.scalar());
  out.Values(Packer::ArrayOf{path.size()});
  for (const auto& [place, cycles] : path) out.Array(place.first, place.second, std::llround(cycles));
  out.Values(Packer::ArrayOf{cores.size()});
  for (const Core& core : cores) out.Values(std::llround(core.scalar().at));
  out.Values(drawn_core);
  out.Values(Packer::ArrayOf{launch.timeline.bars().size()});
  for (const Bar& bar : launch.timeline.bars()) {
    out.Array(bar.pipe, bar.call, bar.is_stall, std::llround(bar.start), std::llround(bar.end),
              std::llround(bar.busy), bar.events);
  }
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
    const int drawn_core = trace.BusiestBlock() % trace.cores;
    try {
      PackTimes(out, launch, RunBlocks(launch, drawn_core), drawn_core);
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
