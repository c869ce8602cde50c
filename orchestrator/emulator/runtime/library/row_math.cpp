#include "library/row_math.h"

#include <algorithm>
#include <numeric>

#include "support/dtypes.h"
#include "support/rounding.h"

namespace ascemu {
namespace {

// `visit` gets the place of each run of the row in the tensor and among the `count` columns, and its length.
template <typename Visitor>
void ForEachStrip(Row row, int64_t column, int64_t count, Visitor visit) {
  constexpr int64_t kWidth = 16;
  if (row.nz_rows == 0) return visit(row.number * row.pitch + column, 0, count);
  for (int64_t i = column, length; i < column + count; i += length) {
    length = std::min(kWidth - i % kWidth, column + count - i);
    visit((i / kWidth * row.nz_rows + row.number) * kWidth + i % kWidth, i - column, length);
  }
}

}  // namespace

Floats RowMath::Read(const Local& tensor, const char* role, int64_t first, int64_t count) {
  if (count <= 0) return {};
  const int64_t size = tensor.element_bytes;
  instruction_.RequireAligned(tensor, role);
  const uint8_t* data = instruction_.Read(tensor, role, first * size, count * size);
  if (const Origin* origin = instruction_.UndefinedRead()) undefined_ = *origin;
  instruction_.ForgetReads();
  Floats values(count);
  if (tensor.type == DType::kInt32) {
    for (int64_t i = 0; i < count; ++i) values[i] = LoadOne<int64_t>(tensor.type, data + i * size);
  } else {
    Load(tensor.type, data, values.data(), count);
  }
  return values;
}

void RowMath::Write(const Local& tensor, const char* role, int64_t first, const Floats& values) {
  if (values.empty()) return;
  const int64_t bytes = values.size() * tensor.element_bytes;
  instruction_.RequireAligned(tensor, role);
  uint8_t* to = instruction_.Write(tensor, role, first * tensor.element_bytes, bytes, Flow::kConstant);
  Store(tensor.type, values.data(), to, values.size());
  if (undefined_) instruction_.core.undefined.Mark(Range::Of(to, bytes), *undefined_);
  instruction_.core.counters.vector_repeats += DivideUp(bytes, kRepeatBytes);
}

Floats RowMath::Read(const Local& tensor, const char* role, Row row, int64_t column, int64_t count) {
  Floats values;
  ForEachStrip(row, column, count, [&](int64_t first, int64_t, int64_t length) {
    const Floats run = Read(tensor, role, first, length);
    values.insert(values.end(), run.begin(), run.end());
  });
  return values;
}

void RowMath::Write(const Local& tensor, const char* role, Row row, int64_t column, const Floats& values) {
  ForEachStrip(row, column, values.size(), [&](int64_t first, int64_t done, int64_t length) {
    Write(tensor, role, first, Floats(values.begin() + done, values.begin() + done + length));
  });
}

float Total(const Floats& values) { return std::accumulate(values.begin(), values.end(), 0.0); }

}  // namespace ascemu
