// Copies between GM and UB along several axes.

#include "ascendc/copy_patterns.h"

#include <algorithm>
#include <cstring>
#include <vector>

#include "operations/copy/paths.h"
#include "operations/instruction.h"
#include "rules/parameters.h"
#include "support/dtypes.h"

namespace ascemu {
namespace {

// How many pieces a slice has along an axis. Only along the first is a piece more than one element.
int64_t PiecesOf(const AscendC::SliceInfo& slice, int64_t piece) {
  return (int64_t{slice.endIndex} - slice.startIndex + 1 + slice.stride) / (piece + slice.stride);
}

// Where each row of the slices starts, in elements.
std::vector<int64_t> RowsOfSlices(const Call& call, const Slices& slices, int rank) {
  std::vector<int64_t> starts{slices.axes[0].startIndex};
  int64_t step = 1;
  for (int axis = 1; axis < rank; ++axis) {
    const AscendC::SliceInfo& slice = slices.axes[axis];
    const uint32_t below = slices.axes[axis - 1].shapeValue;
    step *= below != 0 ? below : slices.shape.shape[axis - 1];
    const int64_t pieces = PiecesOf(slice, 1);
    RequireWithin(call, "the number of rows", pieces * starts.size(), 1,
                  CurrentChip().ub_bytes / kBlockBytes);
    std::vector<int64_t> more;
    for (int64_t i = 0; i < pieces; ++i) {
      for (const int64_t start : starts)
        more.push_back(start + (slice.startIndex + i * (1 + slice.stride)) * step);
    }
    starts = std::move(more);
  }
  return starts;
}

struct AxisCopy {
  // Offsets count elements. `is_padding` holds within the margin of an outer axis.
  void Along(int axis, int64_t from, int64_t to, bool is_padding) const {
    const auto [length, source_step, destination_step, left, right] = axes[axis];
    const int64_t size = dst.element_bytes;
    for (int64_t i = -left; i < length + right;) {
      const int64_t source = from + std::clamp<int64_t>(i, 0, length - 1) * source_step;
      const int64_t target = to + (left + i) * destination_step;
      const bool pads = is_padding || (padding != nullptr && (i < 0 || i >= length));
      const int64_t run = axis == 0 && i == 0 && source_step == 1 && destination_step == 1 ? length : 1;
      if (axis > 0) {
        Along(axis - 1, source, target, pads);
      } else if (pads) {
        FillElements(instruction.Write(dst, "dst", target * size, run * size, Flow::kConstant), run * size,
                     *padding, size);
      } else {
        const uint8_t* data = instruction.Read(src, source * size, run * size);
        std::memcpy(instruction.Write(dst, "dst", target * size, run * size), data, run * size);
      }
      i += run;
    }
  }

  Instruction& instruction;
  const Local& dst;
  const Global& src;
  const CopiedAxis* axes;
  const Scalar* padding;
};

}  // namespace

void CopySlices(const Call& call, const Local& in_ub, const Slices& of_ub, const Global& in_gm,
                const Slices& of_gm, int rank, bool copies_in) {
  RequireWithin(call, "dimValue", rank, 1, 8);
  const AscendC::SliceInfo &ub = of_ub.axes[0], &gm = of_gm.axes[0];
  const uint32_t size = in_ub.element_bytes, bytes = ub.burstLen * kBlockBytes;
  RequireWithin(call, "burstLen", gm.burstLen, std::max(ub.burstLen, 1u), ub.burstLen);
  const std::vector<int64_t> ub_rows = RowsOfSlices(call, of_ub, rank),
                             gm_rows = RowsOfSlices(call, of_gm, rank);
  const uint32_t pieces = PiecesOf(copies_in ? gm : ub, bytes / size);
  const uint32_t ub_gap = ub.stride * size / kBlockBytes, gm_gap = gm.stride * size;
  for (size_t row = 0; row < std::min(ub_rows.size(), gm_rows.size()); ++row) {
    Local local = in_ub;
    Global global = in_gm;
    local.address += ub_rows[row] * size;
    global.address += gm_rows[row] * size;
    if (copies_in) {
      CopyChunks(call, local, global, {Chunks::Form::kBytes32, pieces, bytes, gm_gap, ub_gap});
    } else {
      CopyChunks(call, global, local, {Chunks::Form::kBytes32, pieces, bytes, ub_gap, gm_gap});
    }
  }
}

void CopyAxes(const Call& call, const Local& dst, const Global& src, const CopiedAxis* axes, int rank,
              const Scalar* padding) {
  RequireArch(call, 3510, "with NdDmaParams", "Copy rows with DataCopyPad.");
  const Path path = FindPath(call, dst, src, {paths::kGmToUb});
  if (!TakesPath(call, path)) return;
  Instruction instruction(call, path.pipe);
  if (std::any_of(axes, axes + rank, [](const CopiedAxis& axis) { return axis.length == 0; })) return;
  ++instruction.core.counters.copies_in;
  AxisCopy{instruction, dst, src, axes, padding}.Along(rank - 1, 0, 0, false);
}

}  // namespace ascemu
