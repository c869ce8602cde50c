#include "ascendc/library_softmax.h"

#include <cmath>
#include <cstring>
#include <numeric>

#include "library/library_call.h"
#include "library/row_math.h"
#include "operations/core_kinds.h"
#include "operations/scratch.h"
#include "rules/element_types.h"
#include "rules/operands.h"
#include "support/dtypes.h"
#include "support/extremes.h"
#include "support/rounding.h"
#include "tiling/scratch_sizes.h"

namespace ascemu {
namespace {

PaddedMatrix MatrixOf(const Softmax& softmax) {
  const AscendC::SoftMaxShapeInfo& shape = softmax.shape;
  if (shape.srcM == 0) return {softmax.tiling.srcM, softmax.tiling.srcK, softmax.tiling.srcK};
  if (softmax.form == Softmax::Form::kSimple) return {shape.srcM, shape.srcK, shape.srcK};
  return {shape.oriSrcM, shape.oriSrcK, shape.srcK};
}

Floats Exponentials(Floats values, float max) {
  for (float& value : values) value = std::exp(value - max);
  return values;
}

Floats Divided(Floats values, float divisor) {
  for (float& value : values) value /= divisor;
  return values;
}

// SoftmaxFlashV3's first step, which returns the row's mean. The vendor's mean of a part takes its eighth of
// the first 512 elements, and its eighth of each later 64.
float MoveTowardsMean(Floats& x, float weight) {
  constexpr size_t kParts = 8;
  const size_t length = x.size() / kParts;
  Floats means(kParts);
  for (size_t i = 0; i < x.size(); ++i) means[i < 512 ? i / 64 : i % 64 / 8] += x[i] / length;
  const float mean = Total(means) / kParts;
  for (size_t i = 0; i < x.size(); ++i) x[i] -= (mean - means[i / length]) * weight;
  return mean;
}

void ApplyToRow(Instruction& instruction, const Softmax& softmax, const SoftmaxExtras& extras, Row row,
                int64_t columns) {
  using Form = Softmax::Form;
  const bool divides = softmax.form != Form::kFirstPiece && softmax.form != Form::kLaterPiece;
  const bool updates = softmax.form == Form::kLaterPiece || softmax.form == Form::kDividedPiece;
  // A statistic of the row fills a block, unless a flash form is told otherwise.
  const bool is_packed = !divides && softmax.config.mode == AscendC::SoftmaxMode::SOFTMAX_OUTPUT_WITHOUT_BRC;
  const auto copies = [&](const Local& tensor) { return is_packed ? 1 : kBlockBytes / tensor.element_bytes; };
  RowMath math(instruction);
  const auto recall = [&](const Local& tensor, const char* role) {
    return math.Read(tensor, role, row.number * copies(tensor), 1)[0];
  };
  const auto keep = [&](const Local& tensor, const char* role, float value) {
    if (tensor.has_buffer())
      math.Write(tensor, role, row.number * copies(tensor), Floats(copies(tensor), value));
  };

  Floats x = math.Read(softmax.src, "src", row, 0, columns);
  float earlier_max = updates ? recall(softmax.earlier_max, "inMax") : -INFINITY;
  if (extras.shift != nullptr) {
    const float weight = extras.shift->alpha / (1 - extras.shift->alpha), pieces = extras.shift->loopCnt;
    const float own_mean = MoveTowardsMean(x, weight);
    const float earlier_mean = updates ? recall(extras.earlier_mean, "inMean") : own_mean;
    const float mean = updates ? (own_mean + earlier_mean * (pieces - 1)) / pieces : own_mean;
    for (float& value : x) value += (own_mean - mean) * weight;
    earlier_max += (earlier_mean - mean) * weight;
    keep(extras.mean, "mean", mean);
  }
  const float own_max = std::accumulate(x.begin(), x.end(), x[0], Larger<float>);
  const float max = Larger(own_max, earlier_max);
  const Floats exponentials = Exponentials(x, max);
  float sum = Total(exponentials);
  if (updates) {
    const float rescale = std::exp(earlier_max - max);
    const float earlier_sum = rescale * recall(softmax.earlier_sum, "inExpSum");
    sum += earlier_sum;
    keep(softmax.rescale, "expMax", divides ? earlier_sum / sum : rescale);
    keep(extras.own_max, "outReduceMax", own_max);
  }
  keep(softmax.max, "max", max);
  keep(softmax.sum, "sum", sum);
  const auto finish = [&](Floats values, int64_t column) {
    if (divides) values = Divided(values, sum);
    if (softmax.form == Form::kLog) {
      for (float& value : values) value = std::log(value) * 0.4342944819f;
    }
    math.Write(softmax.dst, "dst", row, column, values);
  };
  finish(exponentials, 0);
  finish(Exponentials(math.Read(softmax.src, "src", row, columns, row.pitch - columns), max), columns);
}

// No element depends on another, so undefined padding stays in the padding.
void ApplySimplyToRow(Instruction& instruction, const Softmax& softmax, Row row) {
  RowMath math(instruction);
  const int64_t statistic = row.number * kBlockBytes / softmax.max.element_bytes;
  const float max = math.Read(softmax.max, "inMax", statistic, 1)[0];
  const float sum = math.Read(softmax.sum, "inSum", statistic, 1)[0];
  const int64_t columns = row.nz_rows == 0 ? row.pitch : 16;
  const int64_t bytes = columns * softmax.src.element_bytes;
  instruction.RequireAligned(softmax.src, "src");
  instruction.RequireAligned(softmax.dst, "dst");
  Floats x(columns);
  for (int64_t strip = 0; strip < row.pitch / columns; ++strip) {
    const int64_t start = (strip * row.nz_rows + row.number) * bytes;
    Load(softmax.src.type, instruction.Read(softmax.src, "src", start, bytes), x.data(), columns);
    uint8_t* to = instruction.Write(softmax.dst, "dst", start, bytes);
    Store(softmax.dst.type, Divided(Exponentials(x, max), sum).data(), to, columns);
    if (math.undefined()) instruction.core.undefined.Mark(Range::Of(to, bytes), *math.undefined());
  }
  instruction.core.counters.vector_repeats += DivideUp(row.pitch * softmax.src.element_bytes, kRepeatBytes);
}

int64_t LeastScratchOf(const Softmax& softmax, const SoftmaxExtras& extras, const PaddedMatrix& matrix) {
  using Form = Softmax::Form;
  const ge::Shape shape({matrix.rows, matrix.pitch});
  const int64_t bytes = softmax.src.element_bytes;
  const bool updates = softmax.form == Form::kLaterPiece || softmax.form == Form::kDividedPiece;
  if (softmax.form == Form::kSimple) return 0;
  if (extras.shift != nullptr) return scratch::OfSoftmaxFlashV3(shape, sizeof(float), updates).least;
  if (softmax.form == Form::kFirstPiece || softmax.form == Form::kLaterPiece) {
    const auto least = [&](bool is_basic_block) {
      return scratch::OfSoftmaxFlashV2(shape, bytes, sizeof(float), updates, is_basic_block, false).least;
    };
    return std::min(least(false), least(true));
  }
  return scratch::OfSoftmaxFlash(shape, sizeof(float), updates).least;
}

}  // namespace

void Apply(const Call& call, const Softmax& softmax, const SoftmaxExtras& extras) {
  LibraryCall instruction(call);
  RequireType(call, softmax.src.type, takes::kSoftMax);
  const PaddedMatrix matrix = MatrixOf(softmax);
  RequirePaddedRows(call, matrix, softmax.src.element_bytes);
  if (extras.shift != nullptr && (matrix.columns < 512 || matrix.columns % 64 != 0)) {
    Fault({"parameter_invalid", call.site,
           Format("%s is given rows of %ld elements.", call.api, matrix.columns),
           "It takes at least 512, and a multiple of 64."});
  }
  if (CurrentChip().is_2201()) {
    RequireScratch(call, softmax.scratch, LeastScratchOf(softmax, extras, matrix));
  } else if (extras.keeps_exponentials_in_scratch) {
    // How much more of its least it uses depends on the shape.
    RequireScratch(call, softmax.scratch, matrix.rows * matrix.columns * sizeof(float));
  }
  UseScratch(instruction, softmax.scratch, kRepeatBytes);
  const int64_t nz_rows = extras.is_nz ? ShapeOrPlan(softmax.shape, softmax.tiling).srcM : 0;
  for (int64_t number = 0; number < matrix.rows; ++number) {
    const Row row{number, matrix.pitch, nz_rows};
    if (softmax.form == Softmax::Form::kSimple) {
      ApplySimplyToRow(instruction, softmax, row);
    } else {
      ApplyToRow(instruction, softmax, extras, row, matrix.columns);
    }
  }
}

bool ReplaceRows(const Call& call, const Local& rows, const Local& max, bool is_max_packed, uint32_t from,
                 float to, const AscendC::SoftMaxShapeInfo& shape, bool is_nz) {
  if (!RunsOn(CoreKind::kVector, call)) return false;
  LibraryCall instruction(call);
  const int64_t bytes = max.element_bytes;
  bool has_replaced = false;
  for (int64_t row = 0; row < shape.srcM; ++row) {
    const uint8_t* found = instruction.Read(max, "max", row * (is_max_packed ? bytes : kBlockBytes), bytes);
    instruction.ForgetReads();
    if (std::memcmp(found, &from, bytes) != 0) continue;
    RowMath(instruction)
        .Write(rows, "softMaxRes", {row, shape.srcK, is_nz ? shape.srcM : 0}, 0, Floats(shape.srcK, to));
    has_replaced = true;
  }
  return has_replaced;
}

}  // namespace ascemu
