#include "library/matmul/staging.h"

#include <map>
#include <tuple>

#include "ascendc/copy.h"
#include "library/matmul/service.h"
#include "machine/device_memory.h"
#include "machine/scheduler.h"
#include "report/findings.h"

namespace ascemu::matmul {
namespace {

constexpr int kResults = -1;

// The vendor's client takes these from a ring in the system workspace, and waits when that is full. Here each
// use has memory of its own, which is kept for later launches.
Global Area(const Call& call, const Object& object, int use, const MatrixType& type, int64_t bytes) {
  static std::map<std::tuple<int64_t, int, int>, uint8_t*> areas;
  constexpr int64_t kLargestUb = 256 << 10;
  uint8_t*& area = areas[{CoreFor(call).index, object.registration, use}];
  if (AllocationNear(area) == nullptr) area = static_cast<uint8_t*>(AllocateDevice(kLargestUb));
  if (area == nullptr) Fault({"environment", call.site, "The host has no memory left.", "Free some."});
  AllocationNear(area)->undefined.Mark(Range::Of(area, RoundUp(bytes, kBlockBytes)), {call});
  return {area, type.type, type.element_bytes};
}

Chunks BlocksOf(int64_t bytes) {
  return {Chunks::Form::kBlocks, 1, static_cast<uint32_t>(DivideUp(bytes, kBlockBytes)), 0, 0};
}

int64_t RoomIn(const Local& tensor) {
  return std::min<int64_t>(tensor.bytes, int64_t{tensor.buffer_end} - tensor.address);
}

}  // namespace

Global StageInput(const Call& call, Object& object, MatmulInput input, const Local& tensor) {
  const MatmulKind& kind = *object.kind;
  const MatrixType& type = input == MatmulInput::kA ? kind.a : input == MatmulInput::kB ? kind.b : kind.bias;
  const int64_t bytes = std::max<int64_t>(RoomIn(tensor), 0);
  AwaitServer(call, object);
  const Global area = Area(call, object, static_cast<int>(input), type, bytes);
  if (!kind.has(MatmulKind::kReachesUb)) OrderPipes(call, PIPE_V, PIPE_MTE3);
  Barrier(call, PIPE_MTE3);
  CopyChunks(call, area, tensor, BlocksOf(bytes));
  return area;
}

Global StagingForResults(const Call& call, const Object& object) {
  // The cube core is not to overwrite the last results before they have been fetched.
  OrderPipes(call, PIPE_MTE2, PIPE_MTE3);
  return Area(call, object, kResults, object.kind->c, 0);
}

void CopyToUb(const Call& call, const Local& dst, const Global& src, int64_t bytes) {
  CopyChunks(call, dst, src, BlocksOf(bytes));
}

void RequireRoomInUb(const Call& call, const Local& tensor, const char* name, int64_t bytes,
                     const char* hint) {
  if (bytes <= RoomIn(tensor)) return;
  Fault({"ub_out_of_bounds", call.site,
         Format("%s needs %ld bytes for %s, whose tensor has %ld.", call.api, bytes, name, RoomIn(tensor)),
         hint});
}

}  // namespace ascemu::matmul
