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
void SetDequantisationScale(const Call& call, float scale);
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

template <typename Scale>
void SetDeqScale(Scale, int16_t, bool) {
  ASCEMU_LACKS_FORM(Scale, "SetDeqScale with an offset");
}

}  // namespace AscendC
