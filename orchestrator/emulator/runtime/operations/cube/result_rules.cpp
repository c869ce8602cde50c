#include "operations/cube/result_rules.h"

#include "operations/cube/cube_unit.h"
#include "operations/cube/operand_places.h"
#include "rules/parameters.h"
#include "support/dtypes.h"
#include "support/rounding.h"

namespace ascemu {
namespace {

using Split = ResultCopy::Split;

constexpr uint32_t kMostColumns = 4095;

[[noreturn]] void Reject(const Call& call, const std::string& what, const char* hint) {
  Fault({"parameter_invalid", call.site, Format("%s: %s.", call.api, what.c_str()), hint});
}

void RequireFormOf2201(const Call& call, Space to, DType type, const ResultCopy& copy) {
  if (copy.layout == ResultCopy::Layout::kColumns) {
    Reject(call, "dav-2201 has no CFG_COLUMN_MAJOR",
           "Swap and transpose the operands of the product instead.");
  }
  if (to == Space::kL1 && copy.layout != ResultCopy::Layout::kNz) {
    Reject(call, "dav-2201 writes only fractals to L1", "Use CFG_NZ. The default is CFG_ROW_MAJOR.");
  }
  if (to == Space::kL1 && BitsOf(type) == 32) {
    Fault({"dtype_unsupported", call.site,
           Format("%s does not write %s to L1 on dav-2201.", call.api, NameOf(type)),
           "Convert to a type of 16 or 8 bits, or go through GM."});
  }
}

void RequirePossibleSplit(const Call& call, const ResultCopy& copy) {
  if (copy.split > Split::kByColumns) Reject(call, "dualDstCtl is above 2", "1 splits M, and 2 splits N.");
  if (copy.layout == ResultCopy::Layout::kColumns || copy.quantisation != NoQuant || copy.has_relu) {
    Reject(call, "dualDstCtl goes with neither quantPre, ReLU nor CFG_COLUMN_MAJOR",
           "Copy each half by itself, with subBlockId.");
  }
  if (copy.split == Split::kByRows ? copy.m % 2 != 0 : copy.n % (2 * kFractalSide) != 0) {
    Reject(call, Format("dualDstCtl cannot halve %u rows of %u columns", copy.m, copy.n),
           "Round mSize up to an even number to split M, or nSize to a multiple of 32 to split N.");
  }
}

// The vendor forbids these, and does not say what the chip then does.
void WarnOfForbiddenForms(const Call& call, Space to, DType type, const ResultCopy& copy) {
  if (copy.unit_flag != 0 && (copy.splits_channels || copy.source_row_stride != 1)) {
    WarnOfParameter(call, "unitFlag goes with neither isChannelSplit nor a srcNzC0Stride other than 1.",
                    "Order this copy with SetFlag and WaitFlag.");
  }
  const bool to_columns = copy.layout == ResultCopy::Layout::kColumns;
  const int64_t run_bytes = (to_columns ? copy.m : copy.n) * BitsOf(type) / 8;
  if (to != Space::kGm && copy.layout != ResultCopy::Layout::kNz && run_bytes % kBlockBytes != 0) {
    WarnOfParameter(call,
                    Format("each %s in %s has %ld bytes, which is no multiple of 32.",
                           to_columns ? "column" : "row", NameOf(to), run_bytes),
                    to_columns ? "Round mSize up." : "Round nSize up.");
  }
}

}  // namespace

void RequirePossibleCopy(const Instruction& instruction, Space to, DType type, const Local& src,
                         const ResultCopy& copy) {
  const Call& call = instruction.call;
  RequirePlace(instruction, src, "src", Space::kL0C, kResultRowBytes);
  if (CurrentChip().is_2201()) RequireFormOf2201(call, to, type, copy);
  if (to == Space::kUb && copy.split != Split::kNone) RequirePossibleSplit(call, copy);
  RequireWithin(call, "nSize", copy.n, 0, kMostColumns);
  if (copy.splits_channels &&
      (to != Space::kGm || type != DType::kFloat || copy.layout != ResultCopy::Layout::kNz)) {
    Reject(call, "only fractals of float on their way to GM can split their channels",
           "Use CFG_NZ, or do not split.");
  }
  const int64_t unit = copy.splits_channels ? kFractalSide / 2 : kFractalSide;
  if (copy.layout == ResultCopy::Layout::kNz && copy.n % unit != 0) {
    Reject(call, Format("nSize is %u, but fractals need a multiple of %ld", copy.n, unit), "Round it up.");
  }
  if (copy.layout == ResultCopy::Layout::kColumns && copy.source_row_stride == 0) {
    Reject(call, "srcNzC0Stride is 0", "Set it to 1, to copy each row.");
  }
  WarnOfForbiddenForms(call, to, type, copy);
  if (copy.has_relu > 1) {
    StopWithoutVerdict(call.site, Format("The emulator lacks %s with a leaky ReLU.", call.api));
  }
}

void CheckViewOfResult(const Instruction& instruction, const Local& src, const ResultCopy& copy) {
  if (copy.n <= kFractalSide) return;
  const auto compare = [&](Range, const ResultTile& tile) {
    const int64_t rows = RoundUp(tile.m, kFractalSide);
    if (tile.n <= kFractalSide || rows == copy.source_stride) return;
    Report(Severity::kWarning,
           {"fractal_mismatch", instruction.call.site,
            Format("%s: srcStride is %u, but %s at %s, with m = %u, put its bands of columns %ld rows apart.",
                   instruction.call.api, copy.source_stride, tile.by.api, Describe(tile.by.site).c_str(),
                   tile.m, rows),
            "srcStride is the m of the Mmad, rounded up to 16. In a tail it is that of the tail."});
  };
  StateOf(instruction.core.cube_unit).tiles.ForEach({src.address, src.address + 1}, compare);
}

}  // namespace ascemu
