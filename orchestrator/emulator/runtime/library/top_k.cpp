#include "ascendc/library_top_k.h"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "library/library_call.h"
#include "library/row_math.h"
#include "operations/scratch.h"
#include "operations/vector/elements.h"
#include "report/findings.h"
#include "rules/element_types.h"
#include "support/dtypes.h"
#include "support/rounding.h"

namespace ascemu {
namespace {

constexpr int64_t kSortedAtOnce = 32;

// NaN comes first in either direction, and ties keep their order.
std::vector<int32_t> Ranking(const Floats& values, bool largest) {
  std::vector<int32_t> order(values.size());
  std::iota(order.begin(), order.end(), 0);
  std::stable_sort(order.begin(), order.end(), [&](int32_t left, int32_t right) {
    const float a = values[left];
    const float b = values[right];
    return !std::isnan(b) && (std::isnan(a) || (largest ? a > b : a < b));
  });
  return order;
}

void SelectInRow(Instruction& instruction, const TopKSelection& top, int64_t row) {
  const auto [rows, pitch, columns] = top.shape;
  const bool is_small = top.mode == AscendC::TopKMode::TOPK_NSMALL;
  const auto first_result = [&](const Local& tensor) {
    return row * (is_small ? top.k : RoundUp(top.k, kBlockBytes / tensor.element_bytes));
  };
  RowMath math(instruction);
  const Floats values = math.Read(top.src, "src", row * pitch, columns);
  Elements given(sizeof(int32_t));
  if (top.has_indices)
    given.Read(instruction, top.src_indices, "srcIndex", (is_small ? row * pitch : 0) * sizeof(int32_t),
               columns);
  const bool is_finished = top.has_finished_rows && *instruction.Read(top.finished, "finish", row, 1) != 0;
  instruction.ForgetReads();

  const std::vector<int32_t> order = Ranking(values, top.largest);
  Floats chosen;
  Elements indices(sizeof(int32_t));
  for (int32_t place = 0; place < top.k; ++place) {
    chosen.push_back(values[order[place]]);
    if (top.has_indices && !is_finished) {
      indices.Take(given, order[place]);
    } else {
      indices.Add(is_finished ? &top.shape.n : &order[place]);
    }
    indices.MarkUndefined(place, math.undefined());
  }
  math.Write(top.dst, "dstValue", first_result(top.dst), chosen);
  indices.Write(instruction, top.dst_indices, "dstIndex", first_result(top.dst_indices) * sizeof(int32_t));
}

}  // namespace

void Apply(const Call& call, const TopKSelection& top) {
  LibraryCall instruction(call);
  RequireType(call, top.src.type, takes::kTopK);
  const auto [rows, pitch, columns] = top.shape;
  if (top.k < 1 || top.k > columns || columns > pitch || pitch % kSortedAtOnce != 0) {
    Fault({"parameter_invalid", call.site,
           Format("%s: k is %d, n is %d and inner is %d.", call.api, top.k, columns, pitch),
           "Keep 1 <= k <= n <= inner, with inner a multiple of 32."});
  }
  instruction.RequireAligned(top.dst_indices, "dstIndex");
  UseScratch(instruction, top.scratch, kRepeatBytes);
  for (int64_t row = 0; row < rows; ++row) SelectInRow(instruction, top, row);
}

}  // namespace ascemu
