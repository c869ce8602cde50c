// Laying out a core's memory without a TPipe. Synchronisation is then the kernel's own business.
#pragma once

#include <cstdint>

#include "ascendc/tensor.h"
#include "emulator/abi.h"

namespace ascemu {
// Of those that the kernel declares in that space.
uint32_t EndOfArrays(Space space);
}  // namespace ascemu

namespace AscendC {

enum class Hardware : uint8_t {
  GM,
  UB,
  L1,
  L0A,
  L0B,
  L0C,
  BIAS,
  FIXBUF,
  MAX
};  // In the order of ascemu::Space.

constexpr Hardware GetPhyType(TPosition position) { return static_cast<Hardware>(ascemu::SpaceOf(position)); }

template <Hardware hardware = Hardware::UB>
class LocalMemAllocator {
 public:
  uint32_t GetCurAddr() const { return next_; }

  template <typename T>
  LocalTensor<T> Alloc(uint32_t elements, ASCEMU_SITE) {
    const ascemu::Local view = ascemu::PlaceBuffer({"Alloc", site}, static_cast<ascemu::Space>(hardware),
                                                   next_, ascemu::BytesOfElements<T>(elements));
    next_ += view.bytes;
    return LocalTensor<T>(view);
  }

  template <typename T, uint32_t elements>
  LocalTensor<T> Alloc(ASCEMU_SITE) {
    return Alloc<T>(elements, site);
  }

  template <TPosition position, typename T>
  LocalTensor<T> Alloc(uint32_t elements, ASCEMU_SITE) {
    return Alloc<T>(elements, site);
  }

  template <TPosition position, typename T, uint32_t elements>
  LocalTensor<T> Alloc(ASCEMU_SITE) {
    return Alloc<T>(elements, site);
  }

 private:
  uint32_t next_ = ascemu::EndOfArrays(static_cast<ascemu::Space>(hardware));
};

}  // namespace AscendC
