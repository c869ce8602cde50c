// dav-3510's floating types of one byte. A 4-bit type holds two values.
#pragma once

#include <cstdint>

#include "emulator/abi.h"

namespace ascemu {

// Of two 4-bit values, it takes the first.
float ValueOfByteFloat(DType type, uint8_t bits);

template <DType type>
struct ByteFloat {
  static constexpr DType kEmulatedType = type;

  explicit operator float() const { return ValueOfByteFloat(type, bits); }

  uint8_t bits;
};

}  // namespace ascemu

#if defined(__NPU_ARCH__) && __NPU_ARCH__ == 3510
using fp8_e4m3fn_t = ascemu::ByteFloat<ascemu::DType::kFloat8E4M3>;
using fp8_e5m2_t = ascemu::ByteFloat<ascemu::DType::kFloat8E5M2>;
using hifloat8_t = ascemu::ByteFloat<ascemu::DType::kHiFloat8>;
using fp8_e8m0_t = ascemu::ByteFloat<ascemu::DType::kFloat8E8M0>;
using fp4x2_e2m1_t = ascemu::ByteFloat<ascemu::DType::kFloat4E2M1>;
using fp4x2_e1m2_t = ascemu::ByteFloat<ascemu::DType::kFloat4E1M2>;
using float8_e4m3_t = fp8_e4m3fn_t;
using float8_e5m2_t = fp8_e5m2_t;
using float8_e8m0_t = fp8_e8m0_t;
using float4_e2m1x2_t = fp4x2_e2m1_t;
using float4_e1m2x2_t = fp4x2_e1m2_t;
#endif
