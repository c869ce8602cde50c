#include "ascendc/library_top_k.h"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "library/library_call.h"
#include "operations/scratch.h"
#include "operations/vector/elements.h"
#include "report/findings.h"
#include "rules/element_types.h"
#include "support/dtypes.h"
#include "support/rounding.h"
#include "tiling/scratch_sizes.h"

namespace ascemu {
namespace {

constexpr int64_t kSortedAtOnce = 32;

// Ties keep their order. NaN counts as the largest, or with `puts_nan_first` comes first in either direction.
std::vector<int32_t> Ranking(const Elements& elements, DType type, bool largest, bool puts_nan_first) {
  std::vector<int32_t> order(elements.size());
  std::iota(order.begin(), order.end(), 0);
  WithNumberType(type, [&](auto number) {
    std::vector<decltype(number)> values(order.size());
    Load(type, elements.at(0), values.data(), values.size());
    std::stable_sort(order.begin(), order.end(), [&](int32_t left, int32_t right) {
      const auto a = values[left], b = values[right];
      if (a != a || b != b) return largest || puts_nan_first ? b == b : a == a;
      return largest ? a > b : a < b;
    });
  });
  return order;
}

// An undefined element could belong anywhere in the order.
const Origin* AnyUndefined(const Elements& elements) {
  for (int64_t i = 0; i < elements.size(); ++i) {
    if (const Origin* origin = elements.OriginOf(i)) return origin;
  }
  return nullptr;
}

void SelectInRow(Instruction& instruction, const TopKSelection& top, int64_t row) {
  const auto [rows, pitch, columns] = top.shape;
  const bool is_small = top.mode == AscendC::TopKMode::TOPK_NSMALL;
  const auto first_result = [&](const Local& tensor) {
    return row * (is_small ? top.k : RoundUp(top.k, kBlockBytes / tensor.element_bytes));
  };
  const int64_t bytes = top.src.element_bytes;
  Elements values(bytes);
  values.Read(instruction, top.src, "src", row * pitch * bytes, columns);
  const Origin* undefined = AnyUndefined(values);
  Elements given(sizeof(int32_t));
  if (top.has_indices)
    given.Read(instruction, top.src_indices, "srcIndex", (is_small ? row * pitch : 0) * sizeof(int32_t),
               columns);
  const bool is_finished = top.has_finished_rows && *instruction.Read(top.finished, "finish", row, 1) != 0;
  instruction.ForgetReads();

  const std::vector<int32_t> order = Ranking(values, top.src.type, top.largest, true);
  Elements chosen(bytes), indices(sizeof(int32_t));
  for (int32_t place = 0; place < top.k; ++place) {
    chosen.Take(values, order[place]);
    chosen.MarkUndefined(place, undefined);
    if (top.has_indices && !is_finished) {
      indices.Take(given, order[place]);
    } else {
      indices.Add(is_finished ? &top.shape.n : &order[place]);
    }
    indices.MarkUndefined(place, undefined);
  }
  chosen.Write(instruction, top.dst, "dstValue", first_result(top.dst) * bytes);
  instruction.core.counters.vector_repeats += DivideUp(top.k * bytes, kRepeatBytes);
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
  instruction.RequireAligned(top.dst, "dstValue");
  instruction.RequireAligned(top.src, "src");
  // The least of the sizes for dav-3510's two algorithms.
  const bool is_2201 = CurrentChip().is_2201();
  RequireScratch(call, top.scratch,
                 is_2201 ? scratch::OfTopK(pitch, rows, top.has_indices, top.mode, top.largest).least
                         : pitch * sizeof(int32_t));
  UseScratch(instruction, top.scratch, kRepeatBytes);
  for (int64_t row = 0; row < rows; ++row) SelectInRow(instruction, top, row);
}

void SortValues(const Call& call, const Local& dst, const Local& dst_indices, const Local& src,
                const Local& src_indices, const Local& scratch, int64_t count, AscendC::SortConfig config,
                bool reuses) {
  LibraryCall instruction(call);
  if (count == 0) return;
  config.hasSrcIndex = src_indices.has_buffer();
  config.hasDstIndex = dst_indices.has_buffer();
  if (config.type == AscendC::SortType::MERGE_SORT) RequireType(call, src.type, takes::kSort);
  RequireScratch(call, scratch,
                 scratch::OfSort(count, src.element_bytes, dst_indices.element_bytes, reuses, config).least);
  instruction.RequireAligned(dst, "dst");
  instruction.RequireAligned(src, "src");
  Elements values(src.element_bytes), given(dst_indices.element_bytes), sorted = values, indices = given;
  values.Read(instruction, src, "src", 0, count);
  if (config.hasSrcIndex) given.Read(instruction, src_indices, "srcIndex", 0, count);
  const Origin* undefined = AnyUndefined(values);
  for (const int32_t place : Ranking(values, src.type, config.isDescend, false)) {
    sorted.Take(values, place);
    config.hasSrcIndex ? indices.Take(given, place) : indices.Add(&place);
    sorted.MarkUndefined(sorted.size() - 1, undefined);
    indices.MarkUndefined(indices.size() - 1, undefined);
  }
  sorted.Write(instruction, dst, "dst", 0);
  instruction.core.counters.vector_repeats += DivideUp(count * src.element_bytes, kRepeatBytes);
  if (!config.hasDstIndex) return;
  instruction.RequireAligned(dst_indices, "dstIndex");
  indices.Write(instruction, dst_indices, "dstIndex", 0);
}

}  // namespace ascemu
