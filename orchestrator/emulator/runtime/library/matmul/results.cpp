#include "library/matmul/results.h"

#include "ascendc/cross_core.h"
#include "emulator/builtins.h"
#include "library/matmul/service.h"
#include "library/matmul/staging.h"
#include "machine/device_memory.h"
#include "machine/scheduler.h"
#include "report/findings.h"

namespace ascemu::matmul {
namespace {

// A flag's counter would overflow with more.
constexpr int64_t kMostReplies = 14;
constexpr int kModeOfBlock = 2;
constexpr int kDualMasterFlag = 9;

// Both kinds of core make the call, and meet by flags.
void DeliverAsDualMaster(const Call& call, Object& object, const MatmulResult& result, const Work& work) {
  const Core& core = CoreFor(call);
  if (core.kind == CoreKind::kVector) {
    RaiseCrossCoreFlag(call, kModeOfBlock, PIPE_MTE3, kDualMasterFlag);
    if (result.waits) AwaitCrossCoreFlag(call, kModeOfBlock, PIPE_S, object.registration);
    return;
  }
  AwaitCrossCoreFlag(call, kModeOfBlock, PIPE_S, kDualMasterFlag);
  Submit(call, object, {}, work);
  if (result.waits || result.will_wait) RaiseCrossCoreFlag(call, kModeOfBlock, PIPE_FIX, object.registration);
}

void AwaitAsDualMaster(const Call& call, const Object& object) {
  if (CoreFor(call).kind == CoreKind::kVector)
    AwaitCrossCoreFlag(call, kModeOfBlock, PIPE_S, object.registration);
}

// The cube core replies after each of the first results of an asynchronous call, and then after the last.
bool IsFollowedByReply(int64_t index, int64_t results) {
  return index + 1 < kMostReplies || index + 1 == results;
}

}  // namespace

Output OutputFor(const Call& call, const Object& object, const MatmulResult& result) {
  if (result.atomic > static_cast<uint32_t>(AtomicOperation::kMin)) {
    Misuse(call, Format("enAtomic is %u.", result.atomic),
           "0 overwrites, 1 adds, 2 keeps the larger and 3 the smaller.");
  }
  if (result.atomic != 0 && result.c.is_local()) {
    Misuse(call, "enAtomic works only on GM.",
           "Add in UB with a vector call, or accumulate with Iterate(true).");
  }
  const bool is_for_ub = result.c.is_local() && result.c.local.space == Space::kUb;
  return {result.c, result.is_sequential, static_cast<AtomicOperation>(result.atomic), is_for_ub,
          object.sub_block};
}

int64_t ExtentOf(const Product& product, const Output& output) {
  int64_t end = 0;
  for (int64_t index = 0; index < TileCount(product); ++index) {
    const int64_t start = output.is_packed ? index * product.a.base * product.b.base : 0;
    end = std::max(end, start + PlacementOf(product, TileAt(product, index), output).end);
  }
  return end;
}

void RequireRoomForC(const Call& call, const Local& c, int64_t elements) {
  RequireRoomInUb(
      call, c, "C", BytesOf(c.type, elements),
      "With enSequentialWrite a tile takes up to baseM * baseN elements. Without it, each lies at its "
      "place in rows that are the tiling's N apart, or SetOrgShape's.");
}

void Deliver(const Call& call, Object& object, const MatmulResult& result, int64_t elements,
             bool holds_server, std::function<void(Engine&, const Output&)> write) {
  Output output = OutputFor(call, object, result);
  if (result.c.is_local()) RequireRoomForC(call, result.c.local, elements);
  const bool is_staged = output.is_for_ub && object.is_client() && !object.kind->has(MatmulKind::kReachesUb);
  if (is_staged && !result.waits) {
    Misuse(call, "results reach UB only in the synchronous form.", "Drop <false>, or write to GM.");
  }
  if (is_staged) output.c = StagingForResults(call, object);
  const bool replies = result.waits || result.will_wait;
  const Work work = [=](Engine& engine, const Reply& reply) {
    write(engine, output);
    if (replies) reply();
  };
  if (object.kind->has(MatmulKind::kClient) && !object.is_client()) {
    if (result.c.is_local())
      ReportGap("results in UB with enableMixDualMaster", call.site.file, call.site.line);
    return DeliverAsDualMaster(call, object, result, work);
  }
  const bool writes_ub = output.is_for_ub && !is_staged;
  Submit(call, object, {replies, holds_server, writes_ub}, work);
  if (!result.waits) return;
  AwaitReply(call, object, writes_ub ? PIPE_V : PIPE_S);
  object.is_outstanding = writes_ub || object.expected_replies > 0;
  if (!is_staged) return;
  CopyToUb(call, result.c.local, output.c.global, BytesOf(object.kind->c.type, elements));
  OrderPipes(call, PIPE_MTE2, PIPE_V);
}

void SubmitEach(const Call& call, Object& object, int64_t results,
                std::function<void(Engine&, int64_t)> write) {
  object.progress.is_asynchronous = true;
  object.progress.results = results;
  object.progress.taken = 0;
  Submit(call, object, {std::min(results, kMostReplies)}, [=](Engine& engine, const Reply& reply) {
    for (int64_t index = 0; index < results; ++index) {
      write(engine, index);
      if (IsFollowedByReply(index, results)) reply();
    }
  });
}

int64_t AwaitNext(const Call& call, Object& object) {
  Progress& progress = object.progress;
  if (!progress.is_asynchronous) {
    Misuse(call, "no asynchronous call has put results into the workspace.",
           "Call Iterate<false> or IterateNBatch<false> first.");
  }
  if (progress.taken == progress.results) {
    Misuse(call, Format("all %ld results have been taken.", progress.results),
           "Count the tiles from this core's own M and N, which SetTail may have made smaller.");
  }
  if (progress.taken < kMostReplies) AwaitReply(call, object);
  return progress.taken++;
}

Global RequireWorkspace(const Call& call, const Object& object, int64_t elements) {
  const Global& workspace = object.settings.workspace;
  const int64_t bytes = BytesOf(object.kind->c.type, elements);
  constexpr char kHint[] =
      "Each vector core needs room of its own for all its tiles, each of baseM * baseN "
      "elements. Pass it to SetWorkspace, after REGIST_MATMUL_OBJ and Init.";
  const Allocation* allocation = AllocationNear(workspace.address);
  if (allocation == nullptr) Misuse(call, "this object has no workspace for its results.", kHint);
  const int64_t room = allocation->data + RoundUp(allocation->bytes, kBlockBytes) - workspace.address;
  if (bytes > room) {
    Misuse(call,
           Format("the results need %ld bytes of workspace, and its allocation has %ld left.", bytes, room),
           kHint);
  }
  return workspace;
}

}  // namespace ascemu::matmul

namespace ascemu {

void AwaitMatmul(const Call& call, MatmulHandle& handle) {
  using namespace matmul;
  Object& object = ObjectFor(call, handle);
  if (!IsActive(call, object)) return;
  if (object.kind->has(MatmulKind::kClient) && !object.is_client()) return AwaitAsDualMaster(call, object);
  AwaitReply(call, object);
}

}  // namespace ascemu
