// The extremes and special values of each element type, as a scalar or in a tensor.
#pragma once

#include <cstdint>

#include "ascendc/arithmetic.h"

namespace AscendC {

template <typename T>
struct NumericLimits {
 private:
  static constexpr int kBits = 8 * sizeof(T);
  static constexpr uint64_t kSign = uint64_t{1} << (kBits - 1);
  static constexpr bool kIsInteger = std::is_integral_v<T>;
  static constexpr uint64_t kLowestInteger = std::is_signed_v<T> ? kSign : 0;
  static constexpr uint64_t kLeastNormal = 1 << (kBits == 32 ? 23 : std::is_same_v<T, half> ? 10 : 7);
  static constexpr uint64_t kInfinity = kSign - kLeastNormal;

 public:
#define ASCEMU_LIMIT(Name, bits)                                             \
  static T Name() { return ascemu::ValueOf<T>({bits}); }                     \
  static void Name(const LocalTensor<T>& dst, uint32_t count, ASCEMU_SITE) { \
    Duplicate(dst, Name(), count, site);                                     \
  }

  ASCEMU_LIMIT(Max, kIsInteger ? ~kLowestInteger : kInfinity - 1)
  ASCEMU_LIMIT(Lowest, kIsInteger ? kLowestInteger : kSign | (kInfinity - 1))
  ASCEMU_LIMIT(Min, kIsInteger ? kLowestInteger : kLeastNormal)
  ASCEMU_LIMIT(Infinity, kInfinity)
  ASCEMU_LIMIT(NegativeInfinity, kSign | kInfinity)
  ASCEMU_LIMIT(QuietNaN, kInfinity | kLeastNormal / 2)
  ASCEMU_LIMIT(SignalingNaN, kInfinity | kLeastNormal / 4)
  ASCEMU_LIMIT(DeNormMin, 1)
#undef ASCEMU_LIMIT
};

}  // namespace AscendC
