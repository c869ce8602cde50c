#include "ascendc/library_standardise.h"

#include <cmath>

#include "library/library_call.h"
#include "library/row_math.h"
#include "operations/scratch.h"
#include "rules/element_types.h"
#include "rules/operands.h"
#include "tiling/scratch_sizes.h"

namespace ascemu {
namespace {

struct Spread {
  static Spread Of(Floats values) {
    const float mean = Total(values) / values.size();
    for (float& value : values) value = (value - mean) * (value - mean);
    return {mean, Total(values) / values.size()};
  }

  float Rstd(float epsilon) const { return 1 / std::sqrt(variance + epsilon); }

  float mean, variance;
};

// dav-3510 takes the statistics of a single row at any address.
std::pair<Local, int64_t> PlaceOfStatistic(Local tensor, const PaddedMatrix& matrix, int64_t row) {
  const uint32_t excess = matrix.rows == 1 && !CurrentChip().is_2201() ? tensor.address % kBlockBytes : 0;
  tensor.address -= excess;
  tensor.bytes += excess;
  return {tensor, row + excess / sizeof(float)};
}

}  // namespace

void StandardiseRows(const Call& call, const Standardised& job, const PaddedMatrix& matrix,
                     bool is_given_moments) {
  LibraryCall instruction(call);
  RequireType(call, job.src.type, takes::kNormalize);
  RequirePaddedRows(call, matrix, job.src.element_bytes);
  const ge::Shape shape({matrix.rows, matrix.columns});
  RequireScratch(call, job.scratch, scratch::OfNormalize(shape, sizeof(float), job.src.element_bytes).least);
  UseScratch(instruction, job.scratch, kRepeatBytes);
  for (int64_t row = 0; row < matrix.rows; ++row) {
    RowMath math(instruction);
    const auto recall = [&](const Local& tensor, const char* role) {
      const auto [aligned, index] = PlaceOfStatistic(tensor, matrix, row);
      return math.Read(aligned, role, index, 1)[0];
    };
    const auto keep = [&](const Local& tensor, const char* role, float value) {
      const auto [aligned, index] = PlaceOfStatistic(tensor, matrix, row);
      if (tensor.has_buffer()) math.Write(aligned, role, index, {value});
    };
    const int64_t start = row * matrix.pitch;
    const Spread spread = is_given_moments
                              ? Spread{recall(job.mean, "inputMean"), recall(job.variance, "inputVariance")}
                              : Spread::Of(math.Read(job.src, "inputX", start, matrix.columns));
    const float rstd = spread.Rstd(job.epsilon);
    if (!is_given_moments) {
      keep(job.mean, "outputMean", spread.mean);
      keep(job.variance, "outputVariance", spread.variance);
    }
    keep(job.rstd, "outputRstd", rstd);
    const auto store = [&](int64_t first, int64_t count) {
      Floats x = math.Read(job.src, "inputX", start + first, count);
      const Floats gamma =
          job.gamma.has_buffer() ? math.Read(job.gamma, "gamma", first, count) : Floats(count, 1);
      const Floats beta = job.beta.has_buffer() ? math.Read(job.beta, "beta", first, count) : Floats(count);
      for (int64_t i = 0; i < count; ++i) x[i] = (x[i] - spread.mean) * rstd * gamma[i] + beta[i];
      math.Write(job.dst, "output", start + first, x);
    };
    store(0, matrix.columns);
    // Last, so that undefined padding spoils only itself. dav-3510 masks it out.
    if (CurrentChip().is_2201()) store(matrix.columns, matrix.pitch - matrix.columns);
  }
}

void StandardiseColumns(const Call& call, const Standardised& job, int64_t rows, int64_t columns) {
  LibraryCall instruction(call);
  RequireType(call, job.src.type, takes::kNorms);
  RequirePaddedRows(call, {rows, columns, columns}, job.src.element_bytes);
  if (CurrentChip().is_2201()) {
    RequireScratch(call, job.scratch, scratch::OfBatchNorm(ge::Shape({rows, 1, 0}), rows, 4, false).least);
  }
  UseScratch(instruction, job.scratch, kRepeatBytes);
  RowMath math(instruction);
  Floats x = math.Read(job.src, "inputX", 0, rows * columns);
  const Floats gamma = math.Read(job.gamma, "gamma", 0, rows), beta = math.Read(job.beta, "beta", 0, rows);
  Floats means, variances, column(rows);
  for (int64_t j = 0; j < columns; ++j) {
    for (int64_t i = 0; i < rows; ++i) column[i] = x[i * columns + j];
    const Spread spread = Spread::Of(column);
    for (int64_t i = 0; i < rows; ++i) {
      x[i * columns + j] = (column[i] - spread.mean) * spread.Rstd(job.epsilon) * gamma[i] + beta[i];
    }
    means.push_back(spread.mean);
    variances.push_back(spread.variance);
  }
  math.Write(job.mean, "outputMean", 0, means);
  math.Write(job.variance, "outputVariance", 0, variances);
  math.Write(job.dst, "output", 0, x);
}

void StandardiseGroups(const Call& call, const Standardised& job, const GroupNormTiling& shape) {
  LibraryCall instruction(call);
  RequireType(call, job.src.type, takes::kNorms);
  const int64_t area = shape.hw, pitch = shape.hwAlignSize;
  RequirePaddedRows(call, {shape.n * shape.c, area, pitch}, job.src.element_bytes);
  if (CurrentChip().is_2201()) {
    RequireScratch(call, job.scratch,
                   scratch::OfGroupNorm(ge::Shape({0, shape.d, 1, area}), 4, true, 1).least);
  }
  UseScratch(instruction, job.scratch, kRepeatBytes);
  for (int64_t group = 0; group < int64_t{shape.n} * shape.g; ++group) {
    RowMath math(instruction);
    const int64_t first = group * shape.d;
    Floats all;
    for (int64_t channel = first; channel < first + shape.d; ++channel) {
      const Floats x = math.Read(job.src, "inputX", channel * pitch, area);
      all.insert(all.end(), x.begin(), x.end());
    }
    const Spread spread = Spread::Of(all);
    math.Write(job.mean, "outputMean", group, {spread.mean});
    math.Write(job.variance, "outputVariance", group, {spread.variance});
    const Floats gamma = math.Read(job.gamma, "gamma", first % shape.c, shape.d);
    const Floats beta = math.Read(job.beta, "beta", first % shape.c, shape.d);
    for (int64_t i = 0; i < shape.d; ++i) {
      // The vendor's reference does not say what the padding gets.
      Floats y(pitch);
      for (int64_t j = 0; j < area; ++j) {
        y[j] = (all[i * area + j] - spread.mean) * spread.Rstd(job.epsilon) * gamma[i] + beta[i];
      }
      math.Write(job.dst, "output", (first + i) * pitch, y);
    }
  }
}

}  // namespace ascemu
