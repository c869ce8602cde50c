// The library's Select, by a mask of whole elements.

#include <algorithm>

#include "ascendc/library_select.h"
#include "library/library_call.h"
#include "operations/scratch.h"
#include "operations/vector/elements.h"
#include "rules/element_types.h"
#include "rules/operands.h"
#include "support/rounding.h"
#include "tiling/scratch_sizes.h"

namespace ascemu {
namespace {

void CheckChoice(const Call& call, const MaskedChoice& choice, bool is_2201) {
  const auto [rows, columns, mask_pitch] = choice.shape;
  RequireType(call, choice.src.type, takes::kSelectByBytes);
  RequireType(call, choice.mask.type, takes::kMaskOfBytes);
  RequirePaddedRows(call, {rows, columns, columns}, choice.src.element_bytes);
  RequirePaddedRows(call, {rows, columns, mask_pitch}, choice.mask.element_bytes);
  const int64_t given = choice.src.bytes / choice.src.element_bytes;
  if (is_2201 && given != int64_t{rows} * columns) {
    Fault({"parameter_invalid", call.site,
           Format("%s: the source has %ld elements, and the shape says %u rows of %u.", call.api, given, rows,
                  columns),
           "dav-2201 goes by the tensor's size. Make them agree with SetSize."});
  }
}

}  // namespace

void Choose(const Call& call, const MaskedChoice& choice) {
  LibraryCall instruction(call);
  const bool is_2201 = instruction.core.launch.chip.is_2201();
  const auto [rows, columns, mask_pitch] = choice.shape;
  if (rows == 0 || columns == 0) return;
  CheckChoice(call, choice, is_2201);
  instruction.RequireAligned(choice.dst, "dst");
  instruction.RequireAligned(choice.src, "src");
  instruction.RequireAligned(choice.mask, "mask");
  if (is_2201) {
    const ge::Shape shape({rows, columns}), of_mask({rows, mask_pitch});
    RequireScratch(
        call, choice.scratch,
        scratch::OfSelect(shape, {}, of_mask, choice.mask.element_bytes, choice.may_change_mask).least);
  }
  UseScratch(instruction, choice.scratch, kRepeatBytes);

  const int64_t size = choice.src.element_bytes, mask_size = choice.mask.element_bytes;
  Elements mask(mask_size), src(size), result(size);
  for (int64_t row = 0; row < rows; ++row) {
    mask.Read(instruction, choice.mask, "mask", row * mask_pitch * mask_size, columns);
  }
  // dav-2201 closes the gaps between the mask's rows, in place if it may.
  if (is_2201 && choice.may_change_mask && mask_pitch != columns) {
    mask.Write(instruction, choice.mask, "mask", 0);
  }
  src.Read(instruction, choice.src, "src", 0, mask.size());
  for (int64_t i = 0; i < mask.size(); ++i) {
    const bool is_zero = std::count(mask.at(i), mask.at(i + 1), 0) == mask_size;
    if (is_zero == choice.is_scalar_first) {
      result.Add(&choice.scalar.bits);
    } else {
      result.Take(src, i);
    }
    result.MarkUndefined(i, mask.OriginOf(i));
  }
  result.Write(instruction, choice.dst, "dst", 0);
  instruction.core.counters.vector_repeats += DivideUp(mask.size() * size, kRepeatBytes);
}

}  // namespace ascemu
