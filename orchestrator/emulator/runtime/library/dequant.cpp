// AscendDequant, which multiplies in float.

#include <algorithm>
#include <vector>

#include "ascendc/library_dequant.h"
#include "library/library_call.h"
#include "operations/scratch.h"
#include "support/dtypes.h"
#include "support/rounding.h"
#include "tiling/scratch_sizes.h"

namespace ascemu {
namespace {

void CheckTypes(const Call& call, DType result, const Local& scales) {
  using namespace types;
  const bool is_packed = result == DType::kHalf && scales.type == DType::kUint64 && scales.has_buffer();
  if (is_packed || (IsIn(result, kF32 | kBf16) && IsIn(scales.type, kF32 | kBf16))) return;
  Fault({"dtype_unsupported", call.site,
         Format("%s cannot give %s with scales of %s.", call.api, NameOf(result), NameOf(scales.type)),
         "It gives float or bfloat16_t with scales of either, and half with a tensor of uint64_t."});
}

// A uint64_t has its float in the lower half.
float ScaleAt(DType type, const uint8_t* scales, int64_t index) {
  return LoadOne<float>(type == DType::kUint64 ? DType::kFloat : type, scales + index * BitsOf(type) / 8);
}

}  // namespace

void Dequantise(const Call& call, const Local& dst, const Local& src, Dequantisation shape, bool may_fold,
                const Local& scratch) {
  LibraryCall instruction(call);
  CheckTypes(call, dst.type, shape.scales);
  const int64_t per_block = kBlockBytes / dst.element_bytes;
  if (shape.columns <= 0 || shape.columns > shape.pitch ||
      shape.pitch * src.element_bytes % kBlockBytes != 0) {
    Fault({"parameter_invalid", call.site,
           Format("%s takes %ld elements of each row of %ld.", call.api, shape.columns, shape.pitch),
           "n must be a multiple of 8, and calCount from 1 to n."});
  }
  if (may_fold && shape.rows == 1 && shape.columns % per_block == 0 && shape.pitch % shape.columns == 0) {
    shape.pitch = shape.columns;
  }
  instruction.RequireAligned(dst, "dstTensor");
  instruction.RequireAligned(src, "srcTensor");
  if (CurrentChip().is_2201())
    RequireScratch(call, scratch, scratch::OfDequant(ge::Shape({1, shape.columns})).least);
  UseScratch(instruction, scratch, kBlockBytes);
  const Local& scales = shape.scales;
  if (scales.has_buffer()) instruction.RequireAligned(scales, "deqScale");
  const int64_t dst_pitch = RoundUp(shape.pitch, per_block);
  std::vector<float> factors, values(shape.columns);
  for (int64_t first = 0; first < shape.elements; first += shape.pitch) {
    const int64_t count = std::min(shape.columns, shape.elements - first);
    // Each row reads them, so that undefined scales reach each.
    const uint8_t* given = scales.has_buffer()
                               ? instruction.Read(scales, "deqScale", 0, count * scales.element_bytes)
                               : reinterpret_cast<const uint8_t*>(&shape.scale.bits);
    for (int64_t i = factors.size(); i < count; ++i) {
      factors.push_back(ScaleAt(scales.type, given, scales.has_buffer() ? i : 0));
    }
    const uint8_t* row = instruction.Read(src, "srcTensor", first * sizeof(int32_t), count * sizeof(int32_t));
    for (int64_t i = 0; i < count; ++i) {
      values[i] = LoadUnaligned<int32_t>(row + i * sizeof(int32_t)) * factors[i];
    }
    const int64_t start = first / shape.pitch * dst_pitch * dst.element_bytes;
    const int64_t bytes = count * dst.element_bytes;
    Store(dst.type, values.data(), instruction.Write(dst, "dstTensor", start, bytes), count);
    const int64_t rest = (std::min(shape.pitch, shape.elements - first) - count) * dst.element_bytes;
    if (rest > 0) instruction.Write(dst, "dstTensor", start + bytes, rest, Flow::kArbitrary);
  }
  instruction.core.counters.vector_repeats += DivideUp(shape.elements * sizeof(int32_t), kRepeatBytes);
}

}  // namespace ascemu
