// The library's reductions over a matrix. They combine neighbours first, like the instructions they use.

#include "ascendc/library_reduce.h"

#include <algorithm>
#include <vector>

#include "library/library_call.h"
#include "machine/chip.h"
#include "operations/scratch.h"
#include "operations/vector/elements.h"
#include "report/findings.h"
#include "report/notes.h"
#include "rules/element_types.h"
#include "rules/operands.h"
#include "support/dtypes.h"
#include "support/extremes.h"
#include "support/rounding.h"
#include "tiling/scratch_sizes.h"

namespace ascemu {
namespace {

using namespace types;

template <typename Number>
Number FoldAll(Fold fold, DType accumulator, std::vector<Number>& values) {
  for (size_t step = 1; step < values.size(); step *= 2) {
    for (size_t i = 0; i + step < values.size(); i += 2 * step) {
      const Number a = values[i];
      const Number b = values[i + step];
      values[i] = fold == Fold::kMax || fold == Fold::kAny ? Larger(a, b)
                  : fold == Fold::kMin || fold == Fold::kAll
                      ? Smaller(a, b)
                      : Narrow<Number>(accumulator, fold == Fold::kProd ? a * b : a + b);
    }
  }
  return fold == Fold::kMean ? values[0] / static_cast<Number>(values.size()) : values[0];
}

template <typename Number>
Elements FoldMatrix(const MatrixFold& matrix, const Local& src, const Elements& dense) {
  const bool along_rows = matrix.along == MatrixFold::Along::kRows;
  Elements result(src.element_bytes);
  std::vector<Number> line(along_rows ? matrix.columns : matrix.rows);
  for (int64_t kept = 0; kept < (along_rows ? matrix.rows : matrix.columns); ++kept) {
    for (size_t i = 0; i < line.size(); ++i) {
      const int64_t index = along_rows ? kept * matrix.columns + i : i * matrix.columns + kept;
      line[i] = LoadOne<Number>(src.type, dense.at(index));
      result.MarkUndefined(kept, dense.OriginOf(index));
    }
    const Number value = FoldAll(matrix.fold, matrix.accumulator, line);
    uint8_t stored[sizeof(uint64_t)];
    Store(src.type, &value, stored, 1);
    result.Add(stored);
  }
  return result;
}

void FoldTensor(Instruction& instruction, const MatrixFold& matrix, const Local& dst, const Local& src,
                const Local& scratch) {
  if (matrix.rows == 0 || matrix.columns == 0) return;
  const int64_t size = src.element_bytes;
  instruction.RequireAligned(dst, "dst", matrix.along == MatrixFold::Along::kRows ? size : kBlockBytes);
  instruction.RequireAligned(src, "src");
  Elements dense(size);
  for (int64_t row = 0; row < matrix.rows; ++row)
    dense.Read(instruction, src, "src", row * matrix.pitch * size, matrix.columns);
  instruction.core.counters.vector_repeats += matrix.rows * DivideUp(matrix.columns * size, kRepeatBytes);
  WithNumberType(src.type, [&](auto number) {
    const Elements result = FoldMatrix<decltype(number)>(matrix, src, dense);
    WarnOfOverlap(instruction.call, dst, result.size() * size, src, dense.size() * size);
    UseScratch(instruction, scratch, kBlockBytes);
    result.Write(instruction, dst, "dst", 0);
  });
}

void RequireWholeBlocks(const Call& call, const MatrixFold& matrix, int64_t element_bytes, const char* hint) {
  if (matrix.pitch >= matrix.columns && matrix.pitch * element_bytes % kBlockBytes == 0) return;
  Fault({"parameter_invalid", call.site,
         Format("%s: rows of %ld bytes lie %ld bytes apart.", call.api, matrix.columns * element_bytes,
                matrix.pitch * element_bytes),
         hint});
}

Supported TypesOf(Fold fold) {
  if (fold == Fold::kSum) return takes::kSumByPattern;
  if (fold == Fold::kMean) return takes::kMeanByPattern;
  if (fold == Fold::kProd) return takes::kProdByPattern;
  if (fold >= Fold::kAny) return takes::kAnyByPattern;
  return fold == Fold::kMax ? takes::kMaxByPattern : takes::kMinByPattern;
}

}  // namespace

void FoldRows(const Call& call, const MatrixFold& matrix, const Local& dst, const Local& src,
              const Local& scratch) {
  LibraryCall instruction(call);
  RequireType(call, src.type, takes::kSumOfRows);
  if (matrix.rows > 1)
    RequireWholeBlocks(call, matrix, src.element_bytes, "inner is n, rounded up to whole 32-byte blocks.");
  FoldTensor(instruction, matrix, dst, src, scratch);
}

void RequireScratchToFold(const Call& call, const MatrixFold& matrix, bool reuses, const Local& scratch) {
  using scratch::Reduction;
  if (!CurrentChip().is_2201()) return;
  const Reduction reduction = matrix.fold <= Fold::kMean   ? Reduction::kSum
                              : matrix.fold <= Fold::kMin  ? Reduction::kExtreme
                              : matrix.fold == Fold::kProd ? Reduction::kProduct
                                                           : Reduction::kTruth;
  const ge::DataType type = matrix.accumulator == DType::kHalf    ? ge::DT_FLOAT16
                            : matrix.accumulator == DType::kUint8 ? ge::DT_UINT8
                                                                  : ge::DT_FLOAT;
  const bool along_rows = matrix.along == MatrixFold::Along::kRows;
  // A single row whose length is a power of two is folded in half as much as the vendor asks for.
  const int64_t excess = along_rows && matrix.rows == 1 ? 2 : 1;
  const auto pattern = along_rows ? AscendC::ReducePattern::AR : AscendC::ReducePattern::RA;
  if (!along_rows && matrix.rows == 1) return;
  RequireScratch(
      call, scratch,
      scratch::OfReduction(reduction, ge::Shape({matrix.rows, matrix.columns}), type, pattern, reuses).least /
          excess);
}

void SumOfXor(const Call& call, const Local& dst, const Local& src0, const Local& src1, int64_t count,
              const Local& scratch) {
  LibraryCall instruction(call);
  if (count == 0) return;
  instruction.RequireAligned(src0, "src0");
  instruction.RequireAligned(src1, "src1");
  if (CurrentChip().is_2201()) RequireScratch(call, scratch, count * sizeof(float));
  UseScratch(instruction, scratch, kBlockBytes);
  const uint8_t* first = instruction.Read(src0, "src0", 0, count * sizeof(int16_t));
  const uint8_t* second = instruction.Read(src1, "src1", 0, count * sizeof(int16_t));
  int64_t sum = 0;
  for (int64_t i = 0; i < count; ++i) {
    sum += LoadUnaligned<int16_t>(first + 2 * i) ^ LoadUnaligned<int16_t>(second + 2 * i);
  }
  sum = std::clamp<int64_t>(sum, INT16_MIN, INT16_MAX);
  Store(dst.type, &sum, instruction.Write(dst, "dst", 0, sizeof(int16_t), Flow::kMixed), 1);
  instruction.core.counters.vector_repeats += DivideUp(count * sizeof(int16_t), kRepeatBytes);
}

void FoldByPattern(const Call& call, MatrixFold matrix, bool rows_are_padded, const Local& dst,
                   const Local& src, const Local& scratch) {
  LibraryCall instruction(call);
  RequireType(call, src.type, TypesOf(matrix.fold));
  const uint32_t padded = RoundUp(matrix.columns, kBlockBytes / src.element_bytes);
  if (!CurrentChip().is_2201()) {
    const bool is_one_column = matrix.along == MatrixFold::Along::kRows && matrix.columns == 1;
    if (matrix.fold >= Fold::kProd && matrix.rows > 1 && !is_one_column) {
      RequireWholeBlocks(
          call, matrix, src.element_bytes,
          "Pad rows to whole 32-byte blocks with a neutral value, and give that width. dav-3510 "
          "ignores srcInnerPad.");
    }
    if (rows_are_padded && matrix.rows > 1 && padded != matrix.columns) {
      NoteIfRunFails(
          "padded rows", call.site,
          Format("dav-3510 ignores srcInnerPad, so %s takes its rows to lie %u elements apart, not %u.",
                 call.api, matrix.columns, padded));
    }
  } else if (matrix.rows > 1) {
    if (rows_are_padded) matrix.pitch = padded;
    RequireWholeBlocks(call, matrix, src.element_bytes,
                       "On dav-2201, pad rows to whole 32-byte blocks and set srcInnerPad.");
  }
  FoldTensor(instruction, matrix, dst, src, scratch);
}

}  // namespace ascemu
