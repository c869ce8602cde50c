#include "ascendc/library_norm.h"

#include <cmath>

#include "library/library_call.h"
#include "library/row_math.h"
#include "operations/scratch.h"
#include "operations/vector/elements.h"
#include "rules/element_types.h"
#include "rules/operands.h"
#include "support/dtypes.h"
#include "tiling/scratch_sizes.h"

namespace ascemu {
namespace {

Floats InputOf(RowMath& math, const Norm& norm, int64_t first, int64_t count) {
  Floats x = math.Read(norm.src, "src", first, count);
  if (norm.form != Norm::Form::kDeep) return x;
  const Floats addend = math.Read(norm.addend, "gx", first, count);
  for (int64_t i = 0; i < count; ++i) x[i] = norm.alpha * x[i] + addend[i];
  return x;
}

void NormaliseRow(Instruction& instruction, const Norm& norm, int64_t row) {
  const auto [rows, columns, pitch] = norm.matrix;
  const int64_t first = row * pitch;
  const bool is_centred = norm.form != Norm::Form::kRms;
  RowMath math(instruction);
  const Floats x = InputOf(math, norm, first, columns);
  const float mean = is_centred ? Total(x) / columns : 0;
  Floats squares = x;
  for (float& value : squares) value = (value - mean) * (value - mean);
  const float variance = Total(squares) / columns;
  if (is_centred) {
    math.Write(norm.mean, "mean", row, {mean});
    math.Write(norm.variance, "variance", row, {variance});
  }

  const float deviation = std::sqrt(variance + norm.epsilon);
  const auto store = [&](Floats values, int64_t column) {
    const int64_t count = values.size();
    const Floats gamma = math.Read(norm.gamma, "gamma", column, count);
    const Floats beta = is_centred ? math.Read(norm.beta, "beta", column, count) : Floats(count);
    for (int64_t i = 0; i < count; ++i) values[i] = (values[i] - mean) / deviation * gamma[i] + beta[i];
    math.Write(norm.dst, "dst", first + column, values);
  };
  store(x, 0);
  // Last, so that undefined padding spoils only itself.
  store(InputOf(math, norm, first + columns, pitch - columns), columns);
}

Floats WeightsOf(RowMath& math, const Local& counts, const AscendC::WelfordFinalizePara& plan) {
  if (counts.has_buffer()) return math.Read(counts, "counts", 0, plan.abLength);
  if (plan.tailCountLength == 0) return Floats(plan.abLength, plan.rnLength);
  Floats weights(plan.headCountLength, plan.headCount);
  weights.resize(plan.abLength, plan.tailCount);
  return weights;
}

void CopyRest(Instruction& instruction, const Local& dst, const Local& src, int64_t first, int64_t end) {
  Elements rest(src.element_bytes);
  rest.Read(instruction, src, "the input", first * src.element_bytes, end - first);
  rest.Write(instruction, dst, "the output", first * src.element_bytes);
}

}  // namespace

void Apply(const Call& call, const Norm& norm) {
  LibraryCall instruction(call);
  RequireType(call, norm.src.type, takes::kNorms);
  RequirePaddedRows(call, norm.matrix, norm.src.element_bytes);
  if (CurrentChip().is_2201()) {
    const ge::Shape row({1, 1, norm.matrix.pitch});
    const int64_t bytes = norm.src.element_bytes;
    const bool is_rms = norm.form == Norm::Form::kRms;
    RequireScratch(call, norm.scratch,
                   (is_rms ? scratch::OfRmsNorm(row, bytes) : scratch::OfLayerNorm(row, bytes, true)).least);
  }
  UseScratch(instruction, norm.scratch, kRepeatBytes);
  for (int64_t row = 0; row < norm.matrix.rows; ++row) NormaliseRow(instruction, norm, row);
}

void UpdateMoments(const Call& call, const Moments& out, const Moments& in, const Local& x,
                   const Local& scratch, const AscendC::WelfordUpdateParam& step, bool copies_rest) {
  LibraryCall instruction(call);
  RequireType(call, x.type, takes::kWelfordInput);
  RequireType(call, in.mean.type, takes::kWelfordMoments);
  const int64_t count = step.abComputeLength;
  RequirePaddedRows(call, {1, count, step.abLength}, x.element_bytes);
  RequireScratch(call, scratch, scratch::OfWelfordUpdate({}, x.element_bytes, true).least);
  UseScratch(instruction, scratch, kRepeatBytes);
  RowMath math(instruction);
  const Floats values = math.Read(x, "inputX", 0, count);
  Floats mean = math.Read(in.mean, "inputMean", 0, count);
  Floats squares = math.Read(in.variance, "inputVariance", 0, count);
  for (int64_t i = 0; i < count; ++i) {
    const float distance = values[i] - mean[i];
    mean[i] += distance * step.nRec;
    squares[i] += distance * (values[i] - mean[i]);
  }
  math.Write(out.mean, "outputMean", 0, mean);
  math.Write(out.variance, "outputVariance", 0, squares);
  if (!copies_rest || count == step.abLength) return;
  CopyRest(instruction, out.mean, in.mean, count, step.abLength);
  CopyRest(instruction, out.variance, in.variance, count, step.abLength);
}

void MergeMoments(const Call& call, const Moments& out, const Moments& in, const Local& counts,
                  const Local& scratch, const AscendC::WelfordFinalizePara& plan, bool is_corrected) {
  LibraryCall instruction(call);
  const int64_t count = plan.abLength;
  RequirePaddedRows(call, {1, count, count}, sizeof(float));
  if (CurrentChip().is_2201()) RequireScratch(call, scratch, scratch::OfWelfordFinalize({}).least);
  UseScratch(instruction, scratch, kRepeatBytes);
  RowMath math(instruction);
  const Floats means = math.Read(in.mean, "inputMean", 0, count);
  const Floats weights = WeightsOf(math, counts, plan);
  Floats weighted = means;
  for (int64_t i = 0; i < count; ++i) weighted[i] *= weights[i];
  const bool is_even = !counts.has_buffer() && plan.tailCountLength == 0;
  const float mean = is_even ? Total(means) * plan.abRec : Total(weighted) * plan.rRec;
  Floats squares = math.Read(in.variance, "inputVariance", 0, count);
  for (int64_t i = 0; i < count; ++i) squares[i] += weights[i] * (means[i] - mean) * (means[i] - mean);
  math.Write(out.mean, "outputMean", 0, {mean});
  math.Write(out.variance, "outputVariance", 0,
             {Total(squares) * (is_corrected ? plan.rRecWithCorrection : plan.rRec)});
}

}  // namespace ascemu
