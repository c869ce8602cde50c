// dav-3510's copies with strides from start to start, as the copies with gaps that they amount to.

#include "ascendc/bursts.h"

#include <utility>

#include "ascendc/copy.h"
#include "machine/event.h"
#include "machine/scheduler.h"
#include "operations/vector/registers.h"
#include "report/findings.h"
#include "support/rounding.h"

namespace ascemu {
namespace {

CopyLoops& LoopsOf(Core& core, CopyWay way) {
  return StateOf(core.vector_registers).loops[static_cast<int>(way)];
}

// Bursts as seen from the core's own memory, in which each takes `room` bytes.
struct LocalBursts {
  int64_t count;
  int64_t bytes;
  int64_t room;
  int64_t local_stride;
  int64_t global_stride;

  bool is_compact() const { return count > 1 && local_stride == bytes && bytes % kBlockBytes != 0; }
};

void RequireAlignedStride(const Call& call, const LocalBursts& bursts, Space space) {
  if (bursts.count <= 1 || bursts.is_compact() || bursts.local_stride % kBlockBytes == 0) return;
  Fault({"parameter_invalid", call.site,
         Format("%s: the stride in %s is %ld, which is neither the length of a burst nor a multiple of 32.",
                call.api, NameOf(space), bursts.local_stride),
         "On dav-3510 a stride counts bytes, from the start of one burst to that of the next."});
}

// Calls `copy(local_offset, global_offset, chunks)` for each copy that the bursts amount to.
template <typename Copy>
void ForEachCopy(CopyWay way, const LocalBursts& bursts, Copy copy) {
  const bool is_in = way == CopyWay::kIn;
  const int64_t local_gap = bursts.is_compact() ? 0 : (bursts.local_stride - bursts.room) / kBlockBytes;
  const int64_t global_gap = bursts.global_stride - bursts.bytes;
  // Gaps cannot say that bursts overlap where they are written, or lie very far apart.
  const bool has_gaps =
      local_gap >= 0 && global_gap >= (is_in ? -bursts.bytes : 0) && global_gap <= INT32_MAX;
  const Chunks chunks{bursts.is_compact() && has_gaps ? Chunks::Form::kCompact : Chunks::Form::kBytes32,
                      static_cast<uint32_t>(has_gaps ? bursts.count : 1), static_cast<uint32_t>(bursts.bytes),
                      static_cast<uint32_t>(is_in ? global_gap : local_gap),
                      static_cast<uint32_t>(is_in ? local_gap : global_gap)};
  for (int64_t burst = 0; burst < (has_gaps ? 1 : bursts.count); ++burst) {
    copy(burst * bursts.local_stride, burst * bursts.global_stride, chunks);
  }
}

Local After(Local view, int64_t bytes) {
  view.address += bytes;
  return view;
}

Global After(Global view, int64_t bytes) {
  view.address += bytes;
  return view;
}

}  // namespace

void CopyBursts(const Call& call, const Local& dst, const Global& src, const Bursts& asked,
                const BurstPadding& margins) {
  const int64_t filled = asked.bytes + (margins.left + margins.right) * dst.element_bytes;
  const LocalBursts bursts{asked.count, asked.bytes, RoundUp(filled, kBlockBytes), asked.destination_stride,
                           asked.source_stride};
  RequireAlignedStride(call, bursts, dst.space);
  std::optional<Scalar>& pad_bits = StateOf(CoreFor(call).vector_registers).pad_bits;
  const std::optional<Scalar> set_bits = pad_bits;
  if (!margins.uses_register) pad_bits.reset();
  // The constant also completes the last block.
  const uint32_t right =
      pad_bits && filled == asked.bytes ? (bursts.room - filled) / dst.element_bytes : margins.right;
  ForEachCopy(CopyWay::kIn, bursts, [&](int64_t local, int64_t global, const Chunks& chunks) {
    CopyChunks(call, After(dst, local), After(src, global), chunks, {false, margins.left, right, {}});
  });
  pad_bits = set_bits;
}

void CopyBursts(const Call& call, const Global& dst, const Local& src, const Bursts& asked) {
  const LocalBursts bursts{asked.count, asked.bytes, RoundUp(asked.bytes, kBlockBytes), asked.source_stride,
                           asked.destination_stride};
  RequireAlignedStride(call, bursts, src.space);
  ForEachCopy(CopyWay::kOut, bursts, [&](int64_t local, int64_t global, const Chunks& chunks) {
    CopyChunks(call, After(dst, global), After(src, local), chunks);
  });
}

void SetCopyLoopCounts(const Call& call, CopyWay way, int64_t inner, int64_t outer) {
  CopyLoops& loops = LoopsOf(Event(call).core, way);
  loops[0].count = inner;
  loops[1].count = outer;
}

void SetCopyLoopStrides(const Call& call, CopyWay way, int loop, int64_t source, int64_t destination) {
  CopyLoop& set = LoopsOf(Event(call).core, way)[loop];
  set.source_stride = source;
  set.destination_stride = destination;
}

void SetAxisSteps(const Call& call, int axis, int64_t source, int64_t destination) {
  CopiedAxis& set = StateOf(Event(call).core.vector_registers).axes[axis];
  set.source_step = source;
  set.destination_step = destination;
}

void SetAxisMargins(const Call& call, uint64_t margins) {
  auto& axes = StateOf(Event(call).core.vector_registers).axes;
  for (int axis = 1; axis < kCopyAxes; ++axis, margins >>= 16) {
    axes[axis].left = margins & 0xff;
    axes[axis].right = margins >> 8 & 0xff;
  }
}

void SetAxisPadding(const Call& call, Scalar value) {
  StateOf(Event(call).core.vector_registers).axis_padding = value;
}

void CopySetAxes(const Call& call, const Local& dst, const Global& src, const int64_t (&lengths)[kCopyAxes],
                 const BurstPadding& padding) {
  const VectorRegisters& registers = StateOf(CoreFor(call).vector_registers);
  auto axes = registers.axes;
  for (int axis = 0; axis < kCopyAxes; ++axis) axes[axis].length = lengths[axis];
  axes[0].left = padding.left;
  axes[0].right = padding.right;
  CopyAxes(call, dst, src, axes.data(), kCopyAxes, padding.uses_register ? &registers.axis_padding : nullptr);
}

}  // namespace ascemu
