// Conversions between element types.
#pragma once

#include <cstdint>

#include "ascendc/conversions.h"
#include "ascendc/repeat.h"
#include "ascendc/tensor.h"
#include "emulator/abi.h"

namespace ascemu {
void Convert(const Call& call, AscendC::RoundMode mode, const Extent& extent, const Operand& dst,
             const Operand& src);
Scalar ConvertScalar(float value, DType to, AscendC::RoundMode mode);
Scalar ConvertScalar(Scalar value, DType from, DType to, AscendC::RoundMode mode);
void SetDequantisationScale(const Call& call, float scale);
// For CastDequant to 8 bits: one factor, or a tensor with one for each lane of a block.
void SetQuantisationFactor(const Call& call, uint64_t factor, const Local& of_each_lane);

inline uint64_t PackFactor(float scale, int16_t offset, bool is_signed) {
  return Scalar::Of(scale).bits | (static_cast<uint64_t>(offset) & 0x1ff) << 37 | uint64_t{is_signed} << 46;
}
}  // namespace ascemu

namespace AscendC {

// The factor that a Cast from int32_t to half applies.
inline void SetDeqScale(half scale, ASCEMU_SITE) {
  ascemu::SetDequantisationScale({"SetDeqScale", site}, static_cast<float>(scale));
}

template <typename T, typename U>
void Cast(const LocalTensor<T>& dst, const LocalTensor<U>& src, RoundMode mode, uint32_t count, ASCEMU_SITE) {
  ASCEMU_REQUIRE_CAST(U, T);
  ascemu::Convert({"Cast", site}, mode, ascemu::Extent::Count(count), {dst.view()}, {src.view()});
}

template <typename T, typename U, bool isSetMask = true>
void Cast(const LocalTensor<T>& dst, const LocalTensor<U>& src, RoundMode mode, ascemu::Mask mask,
          ascemu::AnyInteger repeats, const UnaryRepeatParams& strides, ASCEMU_SITE) {
  ASCEMU_REQUIRE_CAST(U, T);
  ascemu::Convert({"Cast", site}, mode, ascemu::Extent::Repeat(mask, repeats, isSetMask),
                  strides.Dst(dst.view()), strides.Src(src.view()));
}

inline void SetDeqScale(float scale, int16_t offset, bool is_signed, ASCEMU_SITE) {
  ascemu::SetQuantisationFactor({"SetDeqScale", site}, ascemu::PackFactor(scale, offset, is_signed), {});
}

inline constexpr int VDEQ_TENSOR_SIZE = 16;

struct VdeqInfo {
  VdeqInfo() = default;
  VdeqInfo(const float* scales, const int16_t* offsets, const bool* are_signed) {
    for (int i = 0; i < VDEQ_TENSOR_SIZE; ++i) {
      vdeqScale[i] = scales[i];
      vdeqOffset[i] = offsets[i];
      vdeqSignMode[i] = are_signed[i];
    }
  }

  float vdeqScale[VDEQ_TENSOR_SIZE] = {};
  int16_t vdeqOffset[VDEQ_TENSOR_SIZE] = {};
  bool vdeqSignMode[VDEQ_TENSOR_SIZE] = {};
};

template <typename T>
void SetDeqScale(const LocalTensor<T>& factors, const VdeqInfo& info, ASCEMU_SITE) {
  for (int i = 0; i < VDEQ_TENSOR_SIZE; ++i) {
    factors.SetValue(i, ascemu::PackFactor(info.vdeqScale[i], info.vdeqOffset[i], info.vdeqSignMode[i]),
                     site);
  }
  ascemu::SetQuantisationFactor({"SetDeqScale", site}, 0, factors.view());
}

}  // namespace AscendC
