// CumSum. It adds in float, and rounds each result once.

#include "ascendc/library_scan.h"

#include <vector>

#include "library/library_call.h"
#include "machine/chip.h"
#include "operations/scratch.h"
#include "operations/vector/elements.h"
#include "report/findings.h"
#include "rules/element_types.h"
#include "support/dtypes.h"
#include "support/rounding.h"
#include "tiling/scratch_sizes.h"

namespace ascemu {
namespace {

// The line has `length` values, which lie `step` apart.
void ScanLine(float* line, int64_t length, int64_t step, bool adds_by_halves) {
  if (!adds_by_halves) {
    for (int64_t i = 1; i < length; ++i) line[i * step] += line[(i - 1) * step];
    return;
  }
  for (int64_t half = 1; half < length; half *= 2) {
    for (int64_t i = half; i < length; ++i) {
      if (i & half) line[i * step] += line[(RoundDown(i, half) - 1) * step];
    }
  }
}

Elements Scanned(const MatrixScan& scan, const Local& src, const Elements& values) {
  std::vector<float> sums(values.size());
  Load(src.type, values.at(0), sums.data(), sums.size());
  // dav-2201 has only the one algorithm.
  const bool adds_by_halves = scan.adds_by_halves && !CurrentChip().is_2201();
  const int64_t step = scan.is_along_rows ? 1 : scan.columns;
  for (int64_t line = 0; line < (scan.is_along_rows ? scan.rows : scan.columns); ++line) {
    ScanLine(&sums[scan.is_along_rows ? line * scan.columns : line],
             scan.is_along_rows ? scan.columns : scan.rows, step, adds_by_halves);
  }
  Elements result(src.element_bytes);
  for (int64_t i = 0; i < values.size(); ++i) {
    uint8_t stored[sizeof(float)];
    Store(src.type, &sums[i], stored, 1);
    result.Add(stored);
    const bool follows = scan.is_along_rows ? i % scan.columns > 0 : i >= scan.columns;
    const Origin* undefined =
        follows && values.OriginOf(i) == nullptr ? result.OriginOf(i - step) : values.OriginOf(i);
    if (undefined == nullptr) continue;
    const Origin origin = *undefined;  // Marking may move the earlier ones.
    result.MarkUndefined(i, &origin);
  }
  return result;
}

}  // namespace

void ScanMatrix(const Call& call, const MatrixScan& scan, const Local& dst, const Local* last_row,
                const Local& src, const Local& scratch) {
  LibraryCall instruction(call);
  RequireType(call, src.type, takes::kSumOfRows);
  const int64_t row_bytes = int64_t{scan.columns} * src.element_bytes;
  if (scan.rows == 0 || row_bytes == 0 || row_bytes % kBlockBytes != 0) {
    Fault({"parameter_invalid", call.site,
           Format("%s is given %u rows of %ld bytes.", call.api, scan.rows, row_bytes),
           "It takes at least one row, and rows of whole 32-byte blocks. Pad inner."});
  }
  instruction.RequireAligned(dst, "dst");
  instruction.RequireAligned(src, "src");
  instruction.core.counters.vector_repeats += scan.rows * DivideUp(row_bytes, kRepeatBytes);
  Elements values(src.element_bytes);
  values.Read(instruction, src, "src", 0, int64_t{scan.rows} * scan.columns);
  const Elements sums = Scanned(scan, src, values);
  if (CurrentChip().is_2201()) {
    const ge::Shape shape({scan.rows, scan.columns});
    RequireScratch(call, scratch, scratch::OfCumSum(shape, src.element_bytes, scan.is_along_rows).least);
  }
  // Rows of float are added to each other in place.
  if (scan.is_along_rows || src.type != DType::kFloat) UseScratch(instruction, scratch, kBlockBytes);
  sums.Write(instruction, dst, "dst", 0);
  if (last_row == nullptr) return;
  instruction.RequireAligned(*last_row, "lastRow");
  values.Clear();
  values.Take(sums, sums.size() - scan.columns, scan.columns);
  values.Write(instruction, *last_row, "lastRow", 0);
}

}  // namespace ascemu
