#include "launch.h"

namespace timing {
namespace {

CallCost::Sort SortOf(const std::string& api) {
  using Sort = CallCost::Sort;
  static const std::map<std::string, Sort> sorts = {
      {"scalar work", Sort::kScalarWork},
      {"AllocTensor", Sort::kQueueCall},
      {"EnQue", Sort::kQueueCall},
      {"DeQue", Sort::kQueueCall},
      {"FreeTensor", Sort::kQueueCall},
      {"ReadGmByPassDCache", Sort::kPastCache},
      {"WriteGmByPassDCache", Sort::kPastCache},
      {"DataCacheCleanAndInvalid", Sort::kCacheFlush},
      {"unitFlag", Sort::kUnitFlag},
  };
  for (const char* word : {"Iterate", "TensorC"}) {
    if (api.find(word) != std::string::npos) return Sort::kMatmulCall;
  }
  const auto known = sorts.find(api);
  return known != sorts.end() ? known->second : Sort::kOther;
}

Change ChangeOf(const Request& request, const Call& call) {
  if (request.change == Change::kMoreBuffers)
    return call.api == "AllocTensor" ? request.change : Change::kNone;
  return request.changed_lines.count({call.file, call.line}) > 0 ? request.change : Change::kNone;
}

std::optional<Pipe> UnhinderedBy(Change change) {
  if (change == Change::kEndlessL1) return kMte2;
  if (change == Change::kEndlessL0) return kMte1;
  if (change == Change::kEndlessL0C) return kCube;
  return std::nullopt;
}

}  // namespace

Launch::Launch(const Request& request, TraceFile& trace_file, L2Cache& l2)
    : costs(request.costs),
      trace(trace_file),
      fetch_cycles(costs.fetch_cycles * (request.start == Start::kWarm ? 1 : costs.cold_fetch_factor)),
      unhindered(UnhinderedBy(request.change)),
      memory(costs, l2, request.change == Change::kLoadsBypassL2),
      timelines(trace.group_size(), Timeline(request.most_bars / trace.group_size())) {
  for (const Call& call : trace.calls) {
    calls.push_back({SortOf(call.api), costs.OfInstruction(call.api), ChangeOf(request, call)});
  }
}

}  // namespace timing
