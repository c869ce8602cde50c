// The scratch space of the library's calls, for the host's queries and for the calls themselves.
// The figures are those of asc-devkit 9.1, impl/adv_api/tiling.

#include "tiling/scratch_sizes.h"

#include <algorithm>

#include "machine/chip.h"
#include "support/rounding.h"

namespace ascemu::scratch {
namespace {

constexpr int64_t kBlock = kBlockBytes;
constexpr int64_t kRepeat = kRepeatBytes;
constexpr int64_t kFloat = sizeof(float);
constexpr int64_t kLanes = kRepeat / kFloat;

bool Is3510() { return !CurrentChip().is_2201(); }
int64_t Blocks(int64_t bytes) { return RoundUp(bytes, kBlock); }
int64_t PerBlock(int64_t bytes) { return kBlock / std::max<int64_t>(bytes, 1); }
Sizes InFloats(int64_t most, int64_t least) { return {most * kFloat, least * kFloat}; }

int64_t PowerOfTwoWithin(int64_t number) {
  int64_t power = 1;
  while (2 * power <= number) power *= 2;
  return power;
}

// The last axis, and all the others as one.
struct Matrix {
  explicit Matrix(const TensorShape& shape)
      : columns(shape.GetDim(shape.GetDimNum() - 1)),
        rows(columns == 0 ? 0 : shape.GetShapeSize() / columns) {}

  int64_t columns, rows;
};

// The copies of its source that a function keeps. Each takes a repeat at least.
struct Copies {
  Function function;
  int of_half, of_float;
  // Saved by overwriting a source of float.
  int reused = 0;
};

constexpr Copies kCopies[] = {
    {Function::kAcos, 6, 2},       {Function::kAcosh, 2, 1},   {Function::kAsin, 6, 2},
    {Function::kAsinh, 3, 3},      {Function::kAtan, 12, 5},   {Function::kAtanh, 4, 1},
    {Function::kAxpy, 4, 0},       {Function::kCeil, 2, 1},    {Function::kCos, 8, 3, 1},
    {Function::kCosh, 6, 2},       {Function::kErf, 8, 3},     {Function::kDigamma, 16, 7, 1},
    {Function::kErfc, 16, 7},      {Function::kExp, 8, 3, 1},  {Function::kFloor, 2, 0},
    {Function::kFmod, 8, 1},       {Function::kFrac, 4, 0},    {Function::kGeGLU, 4, 0},
    {Function::kLgamma, 26, 8, 1}, {Function::kLog2, 2, 0},    {Function::kReGlu, 6, 0},
    {Function::kRound, 1, 0},      {Function::kSigmoid, 1, 1}, {Function::kSign, 3, 3},
    {Function::kSin, 8, 3, 1},     {Function::kSinh, 4, 1},    {Function::kSwiGLU, 6, 0},
    {Function::kTan, 10, 4},       {Function::kTanh, 4, 1},    {Function::kTrunc, 2, 1},
    {Function::kXor, 1, 1},
};

int64_t CopiesOf(Function function, int64_t bytes, bool reuses) {
  if (Is3510() && function == Function::kRound) return 0;
  if (Is3510() && function == Function::kDigamma) return bytes == kFloat ? 0 : 4;
  for (const Copies& row : kCopies) {
    if (row.function == function) return bytes == kFloat ? row.of_float - reuses * row.reused : row.of_half;
  }
  return 0;
}

// What dav-3510's first pass over the rows takes, in floats.
int64_t FirstPass(Matrix matrix, int64_t beside_each_row = 8) {
  return matrix.rows * (beside_each_row + matrix.columns) + 4 * kLanes + RoundUp(matrix.rows, 8);
}

// For a call that needs as much for each row that it takes at once.
Sizes ByRows(Matrix matrix, int64_t floats) { return InFloats(matrix.rows * floats, floats); }

// What a fold by halves keeps of an axis.
int64_t Halved(int64_t length, bool halves_a_power) {
  const int64_t power = PowerOfTwoWithin(length);
  return power == length && halves_a_power ? power / 2 : power;
}

bool IsFloat4(TensorDataType type) { return type == ge::DT_FLOAT4_E2M1 || type == ge::DT_FLOAT4_E1M2; }

}  // namespace

Factors FactorsOf(Function function, int64_t bytes) {
  if (function == Function::kClamp || (function == Function::kAxpy && bytes == kFloat)) return {1};
  if (function == Function::kLgamma && bytes != kFloat) return {13};
  return {CopiesOf(function, bytes, false)};
}

Sizes OfFunction(Function function, int64_t elements, int64_t bytes, bool reuses) {
  const auto copies = [&](int64_t count, int64_t each, int64_t least = kRepeat) {
    return Sizes{count * std::max(elements * each, least), count * least};
  };
  const int64_t count = CopiesOf(function, bytes, reuses);
  switch (function) {
    case Function::kAcosh:
      return {std::max(count * elements, kRepeat) * bytes, count * kRepeat};
    case Function::kClamp:
      return copies(1, 1, bytes == kFloat ? kLanes : 2 * kLanes);
    case Function::kFasterGelu:
    case Function::kFasterGeluV2:
    case Function::kGelu:
      return copies(3, kFloat);
    case Function::kExp:
    case Function::kLog2:
      return copies(count * bytes / kFloat, kFloat);
    case Function::kDigamma:
      return Is3510() ? Sizes{copies(count, bytes).most} : copies(count, bytes);
    case Function::kLgamma:
      return Is3510() ? Sizes{elements * kFloat} : copies(count, bytes);
    case Function::kReGlu:
      return bytes == kFloat ? Sizes{kRepeat} : copies(count, bytes);
    default:
      return copies(count, bytes);
  }
}

Factors FactorsOfPower(bool of_two_tensors, bool is_integer, int64_t bytes) {
  if (Is3510()) return {is_integer ? 0 : bytes == kFloat ? 3 : 6};
  if (is_integer) return {of_two_tensors ? 6 : 7};
  return {bytes != kFloat ? 14 : of_two_tensors ? 4 : 5, kRepeat};
}

Sizes OfPower(int64_t elements, bool of_two_tensors, bool is_integer, int64_t bytes) {
  if (Is3510()) return {is_integer ? 0 : 3 * kFloat * elements};
  const auto [copies, extra] = FactorsOfPower(of_two_tensors, is_integer, bytes);
  const int64_t least = bytes == kFloat ? kRepeat : kRepeat / 2;
  return {copies * std::max(elements * bytes, least) + extra,
          copies * (is_integer ? kRepeat : least) + extra};
}

Factors FactorsOfReducedAngles(int64_t bytes) {
  return bytes == 0 ? Factors{} : bytes == kFloat ? Factors{2, kBlock} : Factors{4};
}

Sizes OfReducedAngles(int64_t elements) {
  return {elements == 0 ? 0 : 2 * kFloat * RoundUp(elements, 32) + kBlock};
}

Sizes OfSoftmax(const TensorShape& shape, int64_t bytes) {
  const Matrix matrix(shape);
  const int64_t row = PerBlock(bytes) + matrix.columns;
  if (!Is3510()) return ByRows(matrix, row + kLanes);
  return InFloats(std::max(FirstPass(matrix), matrix.rows * (row + kLanes)),
                  std::max(FirstPass(matrix), matrix.rows * row));
}

Sizes OfSoftmaxFlash(const TensorShape& shape, int64_t bytes, bool updates) {
  if (!updates) return OfSoftmax(shape, bytes);
  const Matrix matrix(shape);
  const int64_t row = PerBlock(bytes) + matrix.columns;
  if (Is3510()) return InFloats(matrix.rows * (row + kLanes), matrix.rows * row);
  return ByRows(matrix, 4 * PerBlock(bytes) + 2 * matrix.columns);
}

Sizes OfSoftmaxFlashV2(const TensorShape& shape, int64_t bytes, int64_t statistic_bytes, bool updates,
                       bool is_basic_block, bool packs_statistics) {
  const Matrix matrix(shape);
  const auto [columns, rows] = matrix;
  const int64_t block = PerBlock(statistic_bytes);
  const bool is_half = bytes == 2;
  const bool has_basic_rows = is_basic_block && columns % kLanes == 0;
  const bool is_basic = has_basic_rows && rows % 8 == 0;
  const int64_t plain_row = block + kLanes + (is_half ? block + columns : 0);
  const int64_t basic_row = block + kLanes + (is_half ? columns : 0);
  if (Is3510() && !updates) {
    return InFloats(std::max(FirstPass(matrix), rows * (block + columns + kLanes)),
                    std::max(FirstPass(matrix, is_basic_block ? 4 : 8), rows * (block + columns)));
  }
  if (Is3510()) {
    const int64_t least =
        is_half ? RoundUp(2 * rows, 2 * kLanes) + rows * (columns + block * (statistic_bytes == 2 ? 2 : 3))
                : RoundUp(rows, kLanes) + rows * 2 * block;
    return InFloats(rows <= 2 ? least : rows * (is_basic ? basic_row : plain_row), least);
  }
  const int64_t row = has_basic_rows ? basic_row + (columns == 1024 ? kLanes : 0) : plain_row;
  int64_t at_once = rows;
  while (is_basic && at_once * columns >= 64 * 256) at_once /= 2;
  const int64_t fewest = packs_statistics ? std::min(PerBlock(bytes), rows) : has_basic_rows ? 8 : 1;
  return InFloats(at_once * (is_basic ? row : plain_row), fewest * row);
}

Sizes OfSoftmaxFlashV3(const TensorShape& shape, int64_t statistic_bytes, bool updates) {
  const Matrix matrix(shape);
  const int64_t block = PerBlock(statistic_bytes);
  if (Is3510()) return {kFloat * matrix.rows * (kLanes + matrix.columns + updates * block)};
  return ByRows(matrix, 5 * block + 2 * matrix.columns + kLanes);
}

Sizes OfSoftmaxGrad(const TensorShape& shape, int64_t bytes, bool is_front) {
  const Matrix matrix(shape);
  const int64_t blocks = bytes == kFloat && is_front ? 1 : 2;
  Sizes sizes =
      ByRows(matrix, blocks * PerBlock(bytes) + (bytes == kFloat ? 1 : 3) * matrix.columns + kLanes);
  if (Is3510()) sizes.least = (is_front ? 1 : 2) * kFloat * RoundUp(matrix.rows, kLanes);
  return sizes;
}

Sizes OfRmsNorm(const TensorShape& shape, int64_t bytes) {
  const int64_t rows = shape.GetDim(0) * shape.GetDim(1);
  const int64_t row = shape.GetDim(2) * (bytes == 2 ? 2 : 1);
  return InFloats(rows * row + RoundUp(rows, PerBlock(bytes)), row + 8);
}

Sizes OfLayerNorm(const TensorShape& shape, int64_t bytes, bool reuses) {
  const int64_t rows = shape.GetDim(0) * shape.GetDim(1);
  const int64_t copies = reuses && bytes == kFloat ? 2 : 3;
  const auto size = [&](int64_t at_once) {
    return copies * Blocks(at_once * shape.GetDim(2) * kFloat) + 2 * Blocks(rows * kFloat);
  };
  return {size(rows), size(1)};
}

Sizes OfLayerNormWithRstd(const TensorShape& shape, int64_t bytes, bool gives_rstd) {
  const int64_t rows = shape.GetDim(0);
  if (Is3510()) {
    return {kFloat *
            (RoundUp(DivideUp(Matrix(shape).columns, kLanes), 2 * kLanes) + (gives_rstd ? 1 : 2) * rows)};
  }
  const auto [most, least] = OfNormalize(shape, bytes, bytes);
  return {most + Blocks(rows * kFloat), least + Blocks(rows * kFloat)};
}

Sizes OfNormalize(const TensorShape& shape, int64_t weight_bytes, int64_t bytes) {
  if (Is3510()) return {};
  const int64_t row = RoundUp(shape.GetDim(1), PerBlock(bytes)) * kFloat;
  return {2 * row * (1 + RoundUp(shape.GetDim(0), 8)),
          std::max(Blocks(shape.GetDim(0) * kFloat), row * (weight_bytes == kFloat ? 2 : 4))};
}

Sizes OfBatchNorm(const TensorShape& shape, int64_t batches, int64_t bytes, bool is_basic_block) {
  const int64_t row = shape.GetDim(1) * shape.GetDim(2) * kFloat;
  const int64_t narrowest = is_basic_block ? kRepeat : PerBlock(bytes) * kFloat;
  return {3 * Blocks(batches * row) + 2 * Blocks(row), 3 * batches * narrowest + 2 * Blocks(row)};
}

Sizes OfGroupNorm(const TensorShape& shape, int64_t bytes, bool reuses, int64_t groups) {
  const int64_t channel = RoundUp(shape.GetDim(2) * shape.GetDim(3), PerBlock(bytes)) * kFloat;
  const auto size = [&](int64_t channels) {
    return (reuses && bytes == kFloat ? 2 : 3) * channels * channel +
           2 * Blocks(shape.GetDim(0) * groups * kFloat);
  };
  return {size(shape.GetDim(0) * shape.GetDim(1)), size(shape.GetDim(1) / std::max<int64_t>(groups, 1))};
}

Sizes OfLayerNormGrad(const TensorShape& shape, int64_t bytes, bool reuses) {
  const int64_t rows = shape.GetDim(0) * shape.GetDim(1);
  const int64_t columns = shape.GetDim(2);
  if (Is3510()) return {reuses && bytes == kFloat ? 0 : 2 * Blocks(columns * kFloat)};
  const int64_t row = (bytes == 2 ? 9 : reuses ? 4 : 6) * columns * bytes;
  return {std::max(rows, columns) * row, std::min(rows, columns) * row};
}

Sizes OfLayerNormGradBeta(const TensorShape& shape, int64_t bytes) {
  const int64_t row = (bytes == 2 ? 4 : 2) * shape.GetDim(2);
  return InFloats(shape.GetDim(0) * shape.GetDim(1) * row, row);
}

Sizes OfWelfordUpdate(const TensorShape& shape, int64_t bytes, bool reuses) {
  const int64_t least = Is3510() ? 0 : kRepeat * (bytes == 2 ? 3 : reuses ? 1 : 2);
  return {DivideUp(shape.GetDim(0) * shape.GetDim(1), kLanes) * least, least};
}

Sizes OfWelfordFinalize(const TensorShape& shape) {
  const int64_t columns = Matrix(shape).columns;
  if (Is3510()) return {kFloat * (columns + RoundUp(PowerOfTwoWithin(columns) / kLanes, 2 * kLanes))};
  return InFloats(2 * (kLanes + std::max(shape.GetDim(0), kLanes)), 4 * kLanes);
}

Sizes OfReduction(Reduction reduction, const TensorShape& shape, TensorDataType type, ReducePattern pattern,
                  bool reuses) {
  const int64_t rows = shape.GetDim(0);
  const int64_t columns = shape.GetDim(1);
  // The vendor takes any other type for one of a byte.
  const bool is_word = reduction == Reduction::kSum || type == ge::DT_FLOAT || type == ge::DT_INT32;
  const int64_t bytes = is_word ? kFloat : type == ge::DT_FLOAT16 ? 2 : 1;
  if (pattern != ReducePattern::AR) return {reuses ? 0 : Halved(rows, rows > 1) * Blocks(columns * bytes)};
  if (reduction == Reduction::kTruth && type == ge::DT_UINT8) return {2 * Blocks(columns) + rows * kBlock};
  const int64_t kept = Halved(columns, rows > 1);
  if (reduction == Reduction::kProduct) {
    return {kRepeat + (reuses ? 0 : std::max(kept * kFloat, kBlock) + rows * kBlock)};
  }
  if (reuses) return {};
  if (reduction == Reduction::kSum) return {columns <= kLanes ? 0 : rows * kept * kFloat};
  return {rows * (columns * bytes <= kBlock ? 0 : columns * bytes < kRepeat ? kBlock : kRepeat)};
}

Sizes OfSum(int64_t columns, int64_t bytes) { return {Blocks(DivideUp(columns * bytes, kRepeat) * bytes)}; }

Sizes OfMean(int64_t columns, int64_t bytes, int64_t sum_bytes) {
  const bool widens = bytes == 2 && sum_bytes == kFloat;
  return {Blocks(DivideUp(columns * (widens ? kFloat : bytes), kRepeat)) +
          widens * 2 * Blocks(columns * bytes)};
}

Sizes OfXorSum(int64_t elements, int64_t bytes, bool reuses) {
  const int64_t copies = reuses ? 2 : 3;
  return {copies * std::max(elements * bytes, kRepeat)};
}

Sizes OfCumSum(const TensorShape& shape, int64_t bytes, bool is_along_rows) {
  if (!is_along_rows) return {bytes == 2 ? shape.GetDim(0) * shape.GetDim(1) * kFloat : 0};
  const int64_t row = shape.GetDim(1) * bytes * (bytes == 2 ? 3 : 2);
  return {RoundUp(shape.GetDim(0), 16) * row, 16 * row};
}

Sizes OfSort(int64_t elements, int64_t bytes, int64_t index_bytes, bool reuses, AscendC::SortConfig config) {
  if (config.type == AscendC::SortType::MERGE_SORT) return {8 * elements};
  const bool numbers_elements = !config.hasSrcIndex && config.hasDstIndex;
  const int64_t copied = reuses ? 0 : bytes + config.hasSrcIndex * index_bytes;
  const int64_t each = bytes == 1 ? 7 - 2 * numbers_elements : 7 + copied + 4 * numbers_elements;
  return {RoundUp(elements, 32) * each + 2 * kRepeat};
}

Sizes OfTopK(int64_t columns, int64_t rows, bool has_indices, AscendC::TopKMode mode, bool largest) {
  const int64_t index = has_indices ? 0 : 4;
  if (mode == AscendC::TopKMode::TOPK_NORMAL) return {columns * (16 + index)};
  if (Is3510()) return {rows * columns * (8 + index)};
  return {rows * columns * (8 + index + (largest ? 0 : 4)) + 2 * kBlock};
}

Sizes OfRadixTopK(int64_t columns, int64_t rows, int64_t k, bool reuses, bool has_indices,
                  AscendC::TopKMode mode, bool largest, TensorDataType type, bool sorts) {
  const int64_t bytes = ge::GetSizeByDataType(type);
  const bool is_unsigned =
      type == ge::DT_UINT8 || type == ge::DT_UINT16 || type == ge::DT_UINT32 || type == ge::DT_UINT64;
  int64_t size =
      bytes * std::max<int64_t>(columns, bytes == 8 ? 256 : 0) + std::max(4 * columns, 2 * kRepeat);
  if (!reuses && !(is_unsigned && largest)) size += bytes * columns;
  if (!has_indices) size += 4 * columns * (mode == AscendC::TopKMode::TOPK_NSMALL ? rows : 1);
  if (sorts) size += OfSort(k, bytes, 4, false, {AscendC::SortType::RADIX_SORT, true, true, true}).most;
  return {size};
}

Sizes OfQuant(int64_t elements) { return {Blocks(2 * std::max(elements, kRepeat)), 2 * kRepeat}; }

Factors FactorsOfDequant(const TensorShape& shape) {
  return shape.GetDimNum() == 1 ? Factors{2, 8 + kLanes} : Factors{1, 8 + kLanes + shape.GetDim(1)};
}

Sizes OfDequant(const TensorShape& shape) {
  const auto [columns, rows] = Matrix(shape);
  return InFloats(8 + kLanes + (rows + 1) * columns, 8 + kLanes + 2 * columns);
}

Factors FactorsOfAntiQuant(const TensorShape& shape, int64_t scales, bool is_transposed, TensorDataType from,
                           TensorDataType to) {
  if (IsFloat4(from)) return {0, is_transposed ? 2 * Blocks(scales) : 0};
  if (to == ge::DT_FLOAT16) return {};
  if (scales == 1) return {1};
  return {0, kFloat * (is_transposed ? 80 * scales : 2 * scales + kLanes * shape.GetDim(0))};
}

Sizes OfAntiQuant(const TensorShape& shape, int64_t scales, bool is_transposed, TensorDataType from,
                  TensorDataType to) {
  const auto [copies, extra] = FactorsOfAntiQuant(shape, scales, is_transposed, from, to);
  return copies == 0 ? Sizes{extra} : Sizes{shape.GetShapeSize() * kFloat, 4 * kRepeat};
}

Sizes OfDropOut(int64_t elements) { return {2 * std::max(elements * kFloat, kRepeat), 2 * kRepeat}; }

Sizes OfSelect(const TensorShape& first, const TensorShape& second, const TensorShape& mask,
               int64_t mask_bytes, bool reuses_mask) {
  const TensorShape& src = first.GetShapeSize() <= 1 ? second : first;
  const int64_t elements = src.GetShapeSize();
  const int64_t width = Matrix(mask).columns;
  const bool packs_mask = !reuses_mask && width > 1 && width != Matrix(src).columns;
  const auto size = [&](int64_t at_once) {
    return 2 * (kRepeat + std::max(Blocks(at_once), kRepeat)) + packs_mask * Blocks(elements * mask_bytes);
  };
  return {size(elements), size(std::min<int64_t>(elements, 4096))};
}

Sizes OfBroadcast(const TensorShape& from, const TensorShape& to, int64_t bytes) {
  // Bytes go by way of half.
  const int64_t widened = bytes == 1 ? Blocks(2 * from.GetShapeSize()) + Blocks(2 * to.GetShapeSize()) : 0;
  if (from.GetShapeSize() == to.GetShapeSize() || from.GetShapeSize() == 1) {
    return {bytes == 1 ? widened + kBlock : 0};
  }
  if (Is3510()) return {};
  if (from.GetDim(1) != 1) return {widened + kBlock};
  const int64_t row = to.GetDim(1) * bytes;
  const int64_t padded = row % kBlock == 0 ? 0 : Blocks(row);
  return {widened + RoundUp(to.GetDim(0), 8) * kBlock + to.GetDim(0) * padded,
          widened + PerBlock(bytes) * (kBlock + padded)};
}

Sizes OfPad(const TensorShape& shape) {
  return {2 * kBlock * RoundUp(shape.GetDim(0) * shape.GetDim(1), 16), 2 * kBlock * 16};
}

Sizes OfTranspose(const TensorShape& shape, int64_t bytes, int64_t type) {
  constexpr int64_t kSide = 16;
  if (type == 1 || type == 2) return {RoundUp(shape.GetDim(2), kSide) * kSide * bytes, kSide * kSide * bytes};
  return {type >= 3 && type <= 6 ? 2 * kSide * kSide * bytes : 0};
}

Sizes OfTransData(const TensorShape& from, const TensorShape& to, const AscendC::TransDataConfig& formats) {
  using AscendC::DataFormat;
  const bool splits = formats.srcFormat == DataFormat::NCDHW;
  const TensorShape& plain = splits ? from : to;
  const int64_t n = plain.GetDim(0), c = plain.GetDim(1), area = plain.GetDim(3) * plain.GetDim(4);
  const int64_t channel = 2 * plain.GetDim(2) * RoundUp(area, 16);
  const int64_t image = RoundUp(c, 16) * channel;
  if ((splits ? formats.dstFormat : formats.srcFormat) == DataFormat::NDC1HWC0) {
    return {image + (splits ? channel : 2 * kRepeat)};
  }
  const int64_t all = RoundUp(n, 16) * image;
  if (splits) return {all + std::max(c * channel, 2 * plain.GetDim(2) * area * RoundUp(n, 16))};
  return {n % 16 == 0 && c % 16 == 0 ? all : 2 * all};
}

}  // namespace ascemu::scratch
