#include "ascendc/library_softmax.h"

#include <cmath>
#include <numeric>

#include "library/library_call.h"
#include "library/row_math.h"
#include "operations/scratch.h"
#include "rules/element_types.h"
#include "rules/operands.h"
#include "support/dtypes.h"
#include "support/extremes.h"
#include "support/rounding.h"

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

void ApplyToRow(Instruction& instruction, const Softmax& softmax, const PaddedMatrix& matrix, int64_t row) {
  // A statistic of the row fills a block, unless a flash form is told otherwise.
  const bool is_packed = softmax.form != Softmax::Form::kWhole &&
                         softmax.config.mode == AscendC::SoftmaxMode::SOFTMAX_OUTPUT_WITHOUT_BRC;
  const auto copies = [&](const Local& tensor) { return is_packed ? 1 : kBlockBytes / tensor.element_bytes; };
  RowMath math(instruction);
  const auto recall = [&](const Local& tensor, const char* role) {
    return math.Read(tensor, role, row * copies(tensor), 1)[0];
  };
  const auto keep = [&](const Local& tensor, const char* role, float value) {
    if (tensor.has_buffer()) math.Write(tensor, role, row * copies(tensor), Floats(copies(tensor), value));
  };

  const int64_t first = row * matrix.pitch;
  const Floats x = math.Read(softmax.src, "src", first, matrix.columns);
  const bool updates = softmax.form == Softmax::Form::kLaterPiece;
  const float earlier_max = updates ? recall(softmax.earlier_max, "inMax") : x[0];
  const float max = std::accumulate(x.begin(), x.end(), earlier_max, Larger<float>);
  const Floats exponentials = Exponentials(x, max);
  float sum = Total(exponentials);
  if (updates) {
    const float rescale = std::exp(earlier_max - max);
    sum += rescale * recall(softmax.earlier_sum, "inExpSum");
    keep(softmax.rescale, "expMax", rescale);
  }
  keep(softmax.max, "max", max);
  keep(softmax.sum, "sum", sum);
  const float divisor = softmax.form == Softmax::Form::kWhole ? sum : 1;
  math.Write(softmax.dst, "dst", first, Divided(exponentials, divisor));

  const int64_t end = first + matrix.columns;
  const Floats padding = math.Read(softmax.src, "src", end, matrix.pitch - matrix.columns);
  math.Write(softmax.dst, "dst", end, Divided(Exponentials(padding, max), divisor));
}

// No element depends on another, so undefined padding stays in the padding.
void ApplySimplyToRow(Instruction& instruction, const Softmax& softmax, int64_t columns, int64_t row) {
  RowMath math(instruction);
  const int64_t statistic = row * kBlockBytes / softmax.max.element_bytes;
  const float max = math.Read(softmax.max, "inMax", statistic, 1)[0];
  const float sum = math.Read(softmax.sum, "inSum", statistic, 1)[0];
  const int64_t bytes = columns * softmax.src.element_bytes;
  instruction.RequireAligned(softmax.src, "src");
  instruction.RequireAligned(softmax.dst, "dst");
  Floats x(columns);
  Load(softmax.src.type, instruction.Read(softmax.src, "src", row * bytes, bytes), x.data(), columns);
  uint8_t* to = instruction.Write(softmax.dst, "dst", row * bytes, bytes);
  Store(softmax.dst.type, Divided(Exponentials(x, max), sum).data(), to, columns);
  if (math.undefined()) instruction.core.undefined.Mark(Range::Of(to, bytes), *math.undefined());
  instruction.core.counters.vector_repeats += DivideUp(bytes, kRepeatBytes);
}

}  // namespace

void Apply(const Call& call, const Softmax& softmax) {
  LibraryCall instruction(call);
  RequireType(call, softmax.src.type, takes::kSoftMax);
  const PaddedMatrix matrix = MatrixOf(softmax);
  RequirePaddedRows(call, matrix, softmax.src.element_bytes);
  UseScratch(instruction, softmax.scratch, kRepeatBytes);
  for (int64_t row = 0; row < matrix.rows; ++row) {
    if (softmax.form == Softmax::Form::kSimple) {
      ApplySimplyToRow(instruction, softmax, matrix.columns, row);
    } else {
      ApplyToRow(instruction, softmax, matrix, row);
    }
  }
}

}  // namespace ascemu
