// How much scratch space the library's functions ask for.
//
// The vendor's figures differ by function, chip and release. The emulator computes outside UB, and asks for
// one repeat whatever the shape, so that it does not report an overflow that the chip would not have.
#pragma once

#include <cstdint>

#include "ascendc/library_formats.h"
#include "ascendc/library_tiling.h"
#include "graph/tensor.h"
#include "tiling/platform/platform_ascendc.h"

namespace AscendC {

enum class ReducePattern : uint8_t { AR, RA };

#define ASCEMU_PLATFORM const platform_ascendc::PlatformAscendC&
#define ASCEMU_SHAPE const TensorShape&
#define ASCEMU_RANGE(Name, ...)                                    \
  inline bool Name(__VA_ARGS__, uint32_t& most, uint32_t& least) { \
    most = least = ascemu::kRepeatBytes;                           \
    return true;                                                   \
  }
#define ASCEMU_SIZE(Name, ...) \
  inline uint32_t Name(__VA_ARGS__) { return ascemu::kRepeatBytes; }
#define ASCEMU_OF_SHAPE(Name) ASCEMU_RANGE(Name, ASCEMU_SHAPE, uint32_t, bool)
#define ASCEMU_OF_PATTERN(Name) ASCEMU_RANGE(Name, ASCEMU_SHAPE, TensorDataType, ReducePattern, bool, bool)

ASCEMU_OF_SHAPE(GetAcosMaxMinTmpSize)
ASCEMU_OF_SHAPE(GetAcoshMaxMinTmpSize)
ASCEMU_OF_SHAPE(GetAsinMaxMinTmpSize)
ASCEMU_OF_SHAPE(GetAsinhMaxMinTmpSize)
ASCEMU_OF_SHAPE(GetAtanMaxMinTmpSize)
ASCEMU_OF_SHAPE(GetAtanhMaxMinTmpSize)
ASCEMU_OF_SHAPE(GetCeilMaxMinTmpSize)
ASCEMU_OF_SHAPE(GetClampMaxMinTmpSize)
ASCEMU_OF_SHAPE(GetCosMaxMinTmpSize)
ASCEMU_OF_SHAPE(GetCoshMaxMinTmpSize)
ASCEMU_OF_SHAPE(GetErfMaxMinTmpSize)
ASCEMU_OF_SHAPE(GetErfcMaxMinTmpSize)
ASCEMU_OF_SHAPE(GetExpMaxMinTmpSize)
ASCEMU_OF_SHAPE(GetFloorMaxMinTmpSize)
ASCEMU_OF_SHAPE(GetFmodMaxMinTmpSize)
ASCEMU_OF_SHAPE(GetFracMaxMinTmpSize)
ASCEMU_OF_SHAPE(GetLayerNormMaxMinTmpSize)
ASCEMU_OF_SHAPE(GetLgammaMaxMinTmpSize)
ASCEMU_OF_SHAPE(GetLogMaxMinTmpSize)
ASCEMU_OF_SHAPE(GetLog10MaxMinTmpSize)
ASCEMU_OF_SHAPE(GetLog2MaxMinTmpSize)
ASCEMU_OF_SHAPE(GetSigmoidMaxMinTmpSize)
ASCEMU_OF_SHAPE(GetSignMaxMinTmpSize)
ASCEMU_OF_SHAPE(GetSinMaxMinTmpSize)
ASCEMU_OF_SHAPE(GetSinhMaxMinTmpSize)
ASCEMU_OF_SHAPE(GetTanMaxMinTmpSize)
ASCEMU_OF_SHAPE(GetTanhMaxMinTmpSize)
ASCEMU_OF_SHAPE(GetTruncMaxMinTmpSize)
ASCEMU_OF_SHAPE(GetWelfordFinalizeMaxMinTmpSize)
ASCEMU_OF_SHAPE(GetXorMaxMinTmpSize)
ASCEMU_OF_SHAPE(GetSiluTmpSize)
ASCEMU_OF_SHAPE(GetSwishTmpSize)
ASCEMU_OF_PATTERN(GetReduceMaxMaxMinTmpSize)
ASCEMU_OF_PATTERN(GetReduceMeanMaxMinTmpSize)
ASCEMU_OF_PATTERN(GetReduceMinMaxMinTmpSize)
ASCEMU_OF_PATTERN(GetReduceProdMaxMinTmpSize)
ASCEMU_OF_PATTERN(GetReduceSumMaxMinTmpSize)
ASCEMU_RANGE(GetAscendDequantMaxMinTmpSize, ASCEMU_SHAPE, uint32_t)
ASCEMU_RANGE(GetBroadCastMaxMinTmpSize, ASCEMU_PLATFORM, ASCEMU_SHAPE, ASCEMU_SHAPE, uint32_t, bool)
ASCEMU_RANGE(GetCumSumMaxMinTmpSize, ASCEMU_SHAPE, uint32_t, bool, bool)
ASCEMU_RANGE(GetDeepNormMaxMinTmpSize, ASCEMU_SHAPE, uint32_t, bool, bool)
ASCEMU_RANGE(GetFmaMaxMinTmpSize, ASCEMU_PLATFORM, ASCEMU_SHAPE, uint32_t, bool)
ASCEMU_RANGE(GetGeluMaxMinTmpSize, ASCEMU_SHAPE, uint32_t)
ASCEMU_RANGE(GetMeanMaxMinTmpSize, uint32_t, uint32_t, uint32_t, bool)
ASCEMU_RANGE(GetPowerMaxMinTmpSize, ASCEMU_SHAPE, ASCEMU_SHAPE, bool, uint32_t, bool)
ASCEMU_RANGE(GetRintMaxMinTmpSize, ASCEMU_PLATFORM, ASCEMU_SHAPE, uint32_t, bool)
ASCEMU_RANGE(GetRoundMaxMinTmpSize, ASCEMU_PLATFORM, ASCEMU_SHAPE, uint32_t, bool)
ASCEMU_RANGE(GetSelectMaxMinTmpSize, ASCEMU_SHAPE, ASCEMU_SHAPE, uint32_t, ASCEMU_SHAPE, uint32_t, bool)
ASCEMU_RANGE(GetSelectWithBytesMaskMaxMinTmpSize, ASCEMU_SHAPE, ASCEMU_SHAPE, uint32_t, ASCEMU_SHAPE,
             uint32_t, bool)
ASCEMU_RANGE(GetSumMaxMinTmpSize, uint32_t, uint32_t, bool)
ASCEMU_RANGE(GetTopKMaxMinTmpSize, ASCEMU_PLATFORM, int32_t, int32_t, bool, bool, TopKMode, bool, uint32_t)
ASCEMU_RANGE(GetTransDataMaxMinTmpSize, ASCEMU_PLATFORM, ASCEMU_SHAPE, ASCEMU_SHAPE, TensorDataType,
             const TransDataConfig&)
ASCEMU_RANGE(GetWelfordUpdateMaxMinTmpSize, ASCEMU_SHAPE, uint32_t, uint32_t, bool, bool)
ASCEMU_SIZE(GetGeluMaxTmpSize, ASCEMU_SHAPE, uint32_t)
ASCEMU_SIZE(GetGeluMinTmpSize, ASCEMU_SHAPE, uint32_t)
ASCEMU_SIZE(GetSelectMaxTmpSize, ASCEMU_SHAPE, ASCEMU_SHAPE, uint32_t, ASCEMU_SHAPE, uint32_t, bool)
ASCEMU_SIZE(GetSelectMinTmpSize, ASCEMU_SHAPE, ASCEMU_SHAPE, uint32_t, ASCEMU_SHAPE, uint32_t, bool)
ASCEMU_SIZE(GetSelectWithBytesMaskMaxTmpSize, ASCEMU_SHAPE, ASCEMU_SHAPE, uint32_t, ASCEMU_SHAPE, uint32_t,
            bool)
ASCEMU_SIZE(GetSelectWithBytesMaskMinTmpSize, ASCEMU_SHAPE, ASCEMU_SHAPE, uint32_t, ASCEMU_SHAPE, uint32_t,
            bool)
ASCEMU_SIZE(GetSoftMaxFlashV2MaxTmpSize, ASCEMU_SHAPE, uint32_t, uint32_t, bool, bool = false, bool = false)
ASCEMU_SIZE(GetSoftMaxFlashV2MinTmpSize, ASCEMU_SHAPE, uint32_t, uint32_t, bool, bool = false, bool = false)
ASCEMU_SIZE(GetSoftMaxMaxTmpSize, ASCEMU_SHAPE, uint32_t, bool)
ASCEMU_SIZE(GetSoftMaxMinTmpSize, ASCEMU_SHAPE, uint32_t, bool)

#undef ASCEMU_OF_PATTERN
#undef ASCEMU_OF_SHAPE
#undef ASCEMU_PLATFORM
#undef ASCEMU_RANGE
#undef ASCEMU_SHAPE
#undef ASCEMU_SIZE

inline bool GetRmsNormMaxMinTmpSize(const TensorShape& shape, uint32_t element_bytes, uint32_t& most,
                                    uint32_t& least, bool = false) {
  return GetGeluMaxMinTmpSize(shape, element_bytes, most, least);
}

inline void GetSwiGLUMaxMinTmpSize(const TensorShape& shape, uint32_t element_bytes, uint32_t& most,
                                   uint32_t& least, bool) {
  GetGeluMaxMinTmpSize(shape, element_bytes, most, least);
}

}  // namespace AscendC
