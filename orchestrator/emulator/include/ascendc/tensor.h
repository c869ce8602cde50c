// LocalTensor and GlobalTensor: typed views of a core's own memory and of GM.
#pragma once

#include <cstdint>

#include "ascendc/int4.h"
#include "emulator/abi.h"

namespace AscendC {

enum class TPosition : uint8_t {
  GM,
  A1,
  A2,
  B1,
  B2,
  C1,
  C2,
  CO1,
  CO2,
  VECIN,
  VECOUT,
  VECCALC,
  LCM = VECCALC,
  TSCM = 13,
  C2PIPE2GM,
  MAX = 16
};
using QuePosition = TPosition;

}  // namespace AscendC

namespace ascemu {

constexpr Space SpaceOf(AscendC::TPosition position) {
  using AscendC::TPosition;
  switch (position) {
    case TPosition::GM:
    case TPosition::CO2:
      return Space::kGm;
    case TPosition::A1:
    case TPosition::B1:
    case TPosition::C1:
    case TPosition::TSCM:
      return Space::kL1;
    case TPosition::A2:
      return Space::kL0A;
    case TPosition::B2:
      return Space::kL0B;
    case TPosition::CO1:
      return Space::kL0C;
    case TPosition::C2:
      return Space::kBias;
    case TPosition::C2PIPE2GM:
      return Space::kFixpipe;
    default:
      return Space::kUb;
  }
}

Local PlaceBuffer(const Call& call, Space space, int64_t address, int64_t bytes);

const void* ReadElement(const Call& call, const Local& tensor, int64_t index);
void* WriteElement(const Call& call, const Local& tensor, int64_t index);
ASCEMU_REVISION(2) const void* ReadElement(const Call& call, const Global& tensor, int64_t index);
void WriteElement(const Call& call, const Global& tensor, int64_t index, const void* value);
ASCEMU_REVISION(2) void* ReferToElement(const Call& call, const Local& tensor, int64_t index);
ASCEMU_REVISION(2) void* ReferToElement(const Call& call, const Global& tensor, int64_t index);
ASCEMU_REVISION(2) uint64_t LocalRawPointer(const Call& call, const Local& tensor);
// For instructions that take what GetPhyAddr returned. The buffer is unknown, so the view's is all of UB.
ASCEMU_REVISION(2) Local ViewAtRawPointer(const Call& call, uint64_t pointer);
// For the core's later accesses to that allocation. `directions` is a CacheRwMode, or 0 for none.
void BypassL2(const Global& tensor, int directions);

// GM elements need no alignment beyond a byte.
template <typename T>
T LoadUnaligned(const void* address) {
  std::remove_cv_t<T> value;
  __builtin_memcpy(static_cast<void*>(&value), address, sizeof(T));
  return value;
}

}  // namespace ascemu

namespace AscendC {

enum class CacheMode : uint8_t {
  CACHE_MODE_DISABLE,
  CACHE_MODE_NORMAL,
  CACHE_MODE_LAST,
  CACHE_MODE_PERSISTENT = 4
};
enum class CacheRwMode : uint8_t { READ = 1, WRITE, RW };

template <typename T>
class LocalTensor {
 public:
  using PrimType = T;

  LocalTensor() : LocalTensor(ascemu::Local{}) {}

  explicit LocalTensor(const ascemu::Local& view) : view_(view) {
    view_.type = ascemu::TypeOf<T>();
    view_.element_bytes = sizeof(T);
  }

  LocalTensor(TPosition position, uint32_t address, uint32_t elements, ASCEMU_SITE)
      : LocalTensor(ascemu::PlaceBuffer({"LocalTensor", site}, ascemu::SpaceOf(position), address,
                                        ascemu::BytesOfElements<T>(elements))) {}

  template <typename Address, std::enable_if_t<std::is_integral_v<Address>, int> = 0>
  explicit LocalTensor(Address) {
    ASCEMU_LACKS_FORM(Address, "LocalTensor from an address alone");
  }

  LocalTensor operator[](uint32_t offset) const {
    const auto skipped = static_cast<uint32_t>(ascemu::BytesOfElements<T>(offset));
    LocalTensor rest = *this;
    rest.view_.address += skipped;
    rest.view_.bytes -= skipped;
    return rest;
  }

  // For `dst = src0 + src1`; see operators.h.
  template <typename Expression, typename = typename Expression::IsTensorExpression>
  void operator=(const Expression& expression) const {
    expression.assign_to(*this);
  }

  T GetValue(uint32_t index, ASCEMU_SITE) const {
    ASCEMU_REQUIRE_WHOLE_BYTES(T);
    return ascemu::LoadUnaligned<T>(ascemu::ReadElement({"GetValue", site}, view_, index));
  }

  template <typename S>
  void SetValue(uint32_t index, const S value, ASCEMU_SITE) const {
    ASCEMU_REQUIRE_WHOLE_BYTES(T);
    *static_cast<T*>(ascemu::WriteElement({"SetValue", site}, view_, index)) = static_cast<T>(value);
  }

  __ubuf__ T& operator()(ascemu::Index index) const {
    ASCEMU_REQUIRE_WHOLE_BYTES(T);
    return *(__ubuf__ T*)ascemu::ReferToElement({"operator()", index.where}, view_, index.value);
  }

  template <typename U>
  LocalTensor<U> ReinterpretCast() const {
    return LocalTensor<U>(view_);
  }

  uint64_t GetPhyAddr(uint32_t offset = 0, ASCEMU_SITE) const {
    return ascemu::LocalRawPointer({"GetPhyAddr", site}, (*this)[offset].view_);
  }

  uint32_t GetSize() const { return ascemu::ElementsOfBytes<T>(view_.bytes); }
  void SetSize(uint32_t elements) { view_.bytes = ascemu::BytesOfElements<T>(elements); }
  void SetBufferLen(uint32_t bytes) { view_.bytes = bytes; }

  const ascemu::Local& view() const { return view_; }

 private:
  ascemu::Local view_;
};

template <typename T>
class GlobalTensor {
 public:
  using PrimType = T;

  // The size is only the caller's promise: accesses are checked against the real allocation.
  void SetGlobalBuffer(__gm__ T* buffer, uint64_t elements = 0) {
    data_ = reinterpret_cast<uintptr_t>(buffer);
    elements_ = elements;
    if (bypasses_l2_) ascemu::BypassL2(view(), static_cast<int>(CacheRwMode::RW));
  }

  GlobalTensor operator[](uint64_t offset) const {
    GlobalTensor rest;
    rest.data_ = data_ + ascemu::BytesOfElements<T>(offset);
    rest.elements_ = elements_ > offset ? elements_ - offset : 0;
    return rest;
  }

  T GetValue(uint64_t index, ASCEMU_SITE) const {
    ASCEMU_REQUIRE_WHOLE_BYTES(T);
    return ascemu::LoadUnaligned<T>(ascemu::ReadElement({"GetValue", site}, view(), index));
  }

  void SetValue(uint64_t index, T value, ASCEMU_SITE) {
    ASCEMU_REQUIRE_WHOLE_BYTES(T);
    ascemu::WriteElement({"SetValue", site}, view(), index, &value);
  }

  __gm__ T& operator()(ascemu::Index index) const {
    ASCEMU_REQUIRE_WHOLE_BYTES(T);
    return *(__gm__ T*)ascemu::ReferToElement({"operator()", index.where}, view(), index.value);
  }

  const __gm__ T* GetPhyAddr() const { return GetPhyAddr(0); }
  __gm__ T* GetPhyAddr(uint64_t offset) const {
    return reinterpret_cast<__gm__ T*>(data_ + ascemu::BytesOfElements<T>(offset));
  }
  uint64_t GetSize() const { return elements_; }

  template <typename U>
  GlobalTensor<U> ReinterpretCast() const {
    GlobalTensor<U> same;
    same.SetGlobalBuffer(reinterpret_cast<__gm__ U*>(data_),
                         ascemu::ElementsOfBytes<U>(ascemu::BytesOfElements<T>(elements_)));
    return same;
  }

  // It changes only the time.
  template <CacheRwMode mode = CacheRwMode::RW>
  void SetL2CacheHint(CacheMode hint) {
    bypasses_l2_ = hint == CacheMode::CACHE_MODE_DISABLE;
    ascemu::BypassL2(view(), bypasses_l2_ ? static_cast<int>(mode) : 0);
  }

  ascemu::Global view() const { return {reinterpret_cast<uint8_t*>(data_), ascemu::TypeOf<T>(), sizeof(T)}; }

 private:
  uintptr_t data_ = 0;
  uint64_t elements_ = 0;
  bool bypasses_l2_ = false;
};

}  // namespace AscendC
