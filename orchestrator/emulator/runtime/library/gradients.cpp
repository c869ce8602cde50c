#include "ascendc/library_gradients.h"

#include <cmath>

#include "library/library_call.h"
#include "library/row_math.h"
#include "operations/scratch.h"
#include "rules/element_types.h"
#include "rules/operands.h"
#include "tiling/scratch_sizes.h"

namespace ascemu {
namespace {

Floats Products(Floats values, const Floats& others) {
  for (size_t i = 0; i < values.size(); ++i) values[i] *= others[i];
  return values;
}

}  // namespace

void Differentiate(const Call& call, const SoftmaxGradient& job) {
  LibraryCall instruction(call);
  RequireType(call, job.src.type, takes::kSoftMax);
  const int64_t bytes = job.src.element_bytes;
  RequirePaddedRows(call, job.matrix, bytes);
  const auto [rows, columns, pitch] = job.matrix;
  RequireScratch(call, job.scratch,
                 scratch::OfSoftmaxGrad(ge::Shape({rows, pitch}), bytes, job.is_front).least);
  UseScratch(instruction, job.scratch, kRepeatBytes);
  for (int64_t number = 0; number < rows; ++number) {
    RowMath math(instruction);
    const Row row{number, pitch, job.nz_rows};
    const float sum = Total(
        Products(math.Read(job.grad, "grad", row, 0, columns), math.Read(job.src, "src", row, 0, columns)));
    if (job.is_front) {
      math.Write(job.dst, "dst", number * kBlockBytes / bytes, Floats(kBlockBytes / bytes, sum));
      continue;
    }
    // The padding comes last, so that it spoils only itself.
    for (const auto& [first, count] : {std::pair{int64_t{0}, columns}, {columns, pitch - columns}}) {
      Floats grad = math.Read(job.grad, "grad", row, first, count);
      for (float& value : grad) value -= sum;
      math.Write(job.dst, "dst", row, first, Products(grad, math.Read(job.src, "src", row, first, count)));
    }
  }
}

void Differentiate(const Call& call, const NormGradient& job) {
  LibraryCall instruction(call);
  RequireType(call, job.x.type, takes::kNorms);
  RequirePaddedRows(call, job.matrix, job.x.element_bytes);
  const auto [rows, columns, pitch] = job.matrix;
  // The vendor's query answers for many rows, though its code can take one at a time.
  RequireScratch(call, job.scratch,
                 scratch::OfLayerNormGrad(ge::Shape({1, 1, pitch}), job.x.element_bytes, true).least);
  UseScratch(instruction, job.scratch, kRepeatBytes);
  for (int64_t row = 0; row < rows; ++row) {
    RowMath math(instruction);
    const float mean = math.Read(job.mean, "inputMean", row, 1)[0];
    const float rstd = 1 / std::sqrt(math.Read(job.variance, "inputVariance", row, 1)[0] + job.epsilon);
    float of_variance = 0, of_mean = 0;
    for (const auto& [first, count] : {std::pair{int64_t{0}, columns}, {columns, pitch - columns}}) {
      const int64_t start = row * pitch + first;
      Floats dx = Products(math.Read(job.dy, "inputDy", start, count),
                           math.Read(job.gamma, "inputGamma", first, count));
      Floats x = math.Read(job.x, "inputX", start, count);
      for (float& value : x) value -= mean;
      if (first == 0) {
        of_variance = -0.5f * Total(Products(dx, x)) * rstd * rstd * rstd;
        of_mean = -Total(dx) * rstd - 2 * of_variance * Total(x) / columns;
      }
      for (int64_t i = 0; i < count; ++i) {
        dx[i] = dx[i] * rstd + (2 * of_variance * x[i] + of_mean) / columns;
        x[i] *= rstd;
      }
      math.Write(job.dx, "outputPdX", start, dx);
      math.Write(job.normalised, "resForGamma", start, x);
    }
  }
}

void SumGradientsOfWeights(const Call& call, const PaddedMatrix& matrix, const Local& of_gamma,
                           const Local& of_beta, const Local& normalised, const Local& dy,
                           const Local& scratch) {
  LibraryCall instruction(call);
  RequireType(call, dy.type, takes::kNorms);
  RequirePaddedRows(call, matrix, dy.element_bytes);
  const auto [rows, columns, pitch] = matrix;
  if (CurrentChip().is_2201() && dy.type == DType::kHalf) {
    RequireScratch(call, scratch, scratch::OfLayerNormGradBeta(ge::Shape({1, rows, pitch}), 2).least);
  }
  UseScratch(instruction, scratch, kRepeatBytes);
  for (const auto& [first, count] : {std::pair{int64_t{0}, columns}, {columns, pitch - columns}}) {
    RowMath math(instruction);
    Floats gamma(count), beta(count);
    for (int64_t row = 0; row < rows; ++row) {
      const Floats grad = math.Read(dy, "inputDy", row * pitch + first, count);
      const Floats x = math.Read(normalised, "resForGamma", row * pitch + first, count);
      for (int64_t i = 0; i < count; ++i) {
        gamma[i] += grad[i] * x[i];
        beta[i] += grad[i];
      }
    }
    math.Write(of_gamma, "outputPdGamma", first, gamma);
    math.Write(of_beta, "outputPdBeta", first, beta);
  }
}

}  // namespace ascemu
