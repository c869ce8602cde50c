// The library's random numbers, and DropOut, which applies a mask made of them.
#pragma once

#include <cstdint>

#include "ascendc/element_types.h"
#include "ascendc/scratch_forms.h"
#include "ascendc/tensor.h"
#include "emulator/abi.h"

namespace AscendC {

inline constexpr uint16_t PHILOX_KEY_SIZE = 2;
inline constexpr uint16_t PHILOX_COUNTER_SIZE = 4;
using PhiloxKey = uint32_t[PHILOX_KEY_SIZE];
using PhiloxCounter = uint32_t[PHILOX_COUNTER_SIZE];

struct PhiloxRandomParams {
  uint32_t stride, row, column;
};

struct DropOutShapeInfo {
  uint32_t firstAxis = 0;
  uint32_t srcLastAxis = 0;
  uint32_t maskLastAxis = 0;
};

inline constexpr uint32_t DROPOUT_MODE_BYTE_MISALIGN = 1;
inline constexpr uint32_t DROPOUT_MODE_BYTE_ALIGN = 2;
inline constexpr uint32_t DROPOUT_MODE_BIT_ALIGN = 3;
inline constexpr uint32_t DROPOUT_MODE_BIT_MISALIGN = 4;

}  // namespace AscendC

namespace ascemu {
void DrawPhilox(const Call& call, const Local& dst, const uint32_t* key, const uint32_t* counter, int rounds,
                const AscendC::PhiloxRandomParams& shape);
// With `mode` 0, the shape tells whether the mask has bits or bytes.
void DropElements(const Call& call, const Local& dst, const Local& src, const Local& mask,
                  const Local& scratch, float kept_share, const AscendC::DropOutShapeInfo& shape,
                  uint32_t mode);
}  // namespace ascemu

namespace AscendC {

template <uint16_t rounds = 7, typename T>
void PhiloxRandom(const LocalTensor<T>& dst, const PhiloxKey& key, const PhiloxCounter& counter,
                  const PhiloxRandomParams& shape, ASCEMU_SITE) {
  static_assert(rounds == 7 || rounds == 10, "PhiloxRandom takes 7 or 10 rounds");
  ASCEMU_REQUIRE_TYPE("PhiloxRandom", kPhilox, T);
  ascemu::DrawPhilox({"PhiloxRandom", site}, dst.view(), key, counter, rounds, shape);
}

template <uint16_t rounds = 7, typename T>
void PhiloxRandom(const LocalTensor<T>& dst, const PhiloxKey& key, const PhiloxCounter& counter,
                  uint16_t count, ASCEMU_SITE) {
  PhiloxRandom<rounds>(dst, key, counter, PhiloxRandomParams{0, 1, count}, site);
}

#define ASCEMU_DROP_OUT(space, Scratch, ...)                                                               \
  template <typename T, bool = false, uint32_t mode = 0>                                                   \
  void DropOut(const LocalTensor<T>& dst, const LocalTensor<T>& src, const LocalTensor<uint8_t>& mask,     \
               ASCEMU_UNPACK Scratch float kept_share, const DropOutShapeInfo& shape, ASCEMU_SITE) {       \
    ascemu::DropElements({"DropOut", site}, dst.view(), src.view(), mask.view(), space, kept_share, shape, \
                         mode);                                                                            \
  }

ASCEMU_BOTH(ASCEMU_DROP_OUT, )
#undef ASCEMU_DROP_OUT

}  // namespace AscendC
