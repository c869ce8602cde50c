// LocalTensor and GlobalTensor: typed views of a core's own memory and of GM.
#pragma once

#include <cstdint>

#include "ascendc/int4.h"
#include "ascendc/shape_info.h"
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
  SPM,
  SHM = SPM,
  TSCM,
  C2PIPE2GM,
  C2PIPE2LOCAL,
  MAX
};
using QuePosition = TPosition;
using TBufHandle = uint8_t*;
using TTagType = int32_t;

// Where a LocalTensor lies. Some libraries fill this in by hand.
struct TBuffAddr {
  uint32_t dataLen = 0;
  uint32_t bufferAddr = 0;
  TBufHandle bufferHandle = nullptr;
  uint8_t logicPos = 0;
};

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
    case TPosition::SHM:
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
// TPosition::MAX stands for the usual position of the view's space.
AscendC::TBuffAddr AddressOf(const Local& view, AscendC::TPosition position);
// Brings the view up to date. A tensor that was moved by hand has the whole space as its buffer.
const Local& FollowAddress(const AscendC::TBuffAddr& address, Local& view);
AscendC::TTagType& UserTag(const Call& call, const Local& tensor);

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

template <typename T>
T ElementAt(const void* unit, uint64_t index) {
  if constexpr (TypeOf<T>() == DType::kInt4) {
    return LoadUnaligned<uint8_t>(unit) >> index % 2 * 4;
  } else {
    return LoadUnaligned<T>(unit);
  }
}

template <typename T>
void SetHalfOfByte(T& unit, uint64_t index, T value) {
  const int shift = index % 2 * 4;
  unit.storage = (unit.storage & ~(0xf << shift)) | value.storage << shift;
}

class ShapedTensor {
 public:
  void SetShapeInfo(const AscendC::ShapeInfo& shape) { shapeInfo_ = shape; }
  AscendC::ShapeInfo GetShapeInfo() const { return shapeInfo_; }

  AscendC::ShapeInfo shapeInfo_;
};

// What a LocalTensor is apart from its type.
class PlacedTensor : public ShapedTensor {
 public:
  void SetAddr(const AscendC::TBuffAddr& address) { address_ = address; }
  int32_t GetPosition() const { return address_.logicPos; }
  AscendC::TBufHandle GetBufferHandle() const { return address_.bufferHandle; }
  uint32_t GetLength() const { return address_.dataLen; }
  void SetBufferLen(uint32_t bytes) { address_.dataLen = bytes; }
  void SetUserTag(AscendC::TTagType tag, ASCEMU_SITE) { UserTag({"SetUserTag", site}, view()) = tag; }
  AscendC::TTagType GetUserTag(ASCEMU_SITE) const { return UserTag({"GetUserTag", site}, view()); }

  const Local& view() const { return FollowAddress(address_, view_); }

  AscendC::TBuffAddr address_;

 protected:
  PlacedTensor(const Local& view, const AscendC::TBuffAddr& address, DType type, uint32_t element_bytes)
      : address_(address), view_(view) {
    view_.type = type;
    view_.element_bytes = element_bytes;
  }

  void Skip(uint32_t bytes) {
    view_.address = view().address + bytes;
    address_.bufferAddr += bytes;
    address_.dataLen -= bytes;
  }

 private:
  mutable Local view_;
};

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
class LocalTensor : public ascemu::PlacedTensor {
 public:
  using PrimType = T;

  LocalTensor() : LocalTensor(ascemu::Local{}, TBuffAddr{}) {}

  explicit LocalTensor(const ascemu::Local& view, TPosition position = TPosition::MAX)
      : LocalTensor(view, ascemu::AddressOf(view, position)) {}

  LocalTensor(const ascemu::Local& view, const TBuffAddr& address)
      : PlacedTensor(view, address, ascemu::TypeOf<T>(), sizeof(T)) {}

  LocalTensor(TPosition position, uint32_t address, uint32_t elements, ASCEMU_SITE)
      : LocalTensor(ascemu::PlaceBuffer({"LocalTensor", site}, ascemu::SpaceOf(position), address,
                                        ascemu::BytesOfElements<T>(elements)),
                    position) {}

  template <typename Address, std::enable_if_t<std::is_integral_v<Address>, int> = 0>
  explicit LocalTensor(Address) : LocalTensor() {
    ASCEMU_LACKS_FORM(Address, "LocalTensor from an address alone");
  }

  LocalTensor operator[](uint32_t offset) const {
    LocalTensor rest = *this;
    rest.Skip(ascemu::BytesOfElements<T>(offset));
    return rest;
  }

  // For `dst = src0 + src1`; see operators.h.
  template <typename Expression, typename = typename Expression::IsTensorExpression>
  void operator=(const Expression& expression) const {
    expression.assign_to(*this);
  }

  T GetValue(uint32_t index, ASCEMU_SITE) const {
    return ascemu::ElementAt<T>(ascemu::ReadElement({"GetValue", site}, view(), ascemu::UnitOf<T>(index)),
                                index);
  }

  template <typename S>
  void SetValue(uint32_t index, const S value, ASCEMU_SITE) const {
    T& unit = *static_cast<T*>(ascemu::WriteElement({"SetValue", site}, view(), ascemu::UnitOf<T>(index)));
    if constexpr (std::is_same_v<T, int4b_t>) {
      ascemu::SetHalfOfByte(unit, index, int4b_t(value));
    } else {
      unit = static_cast<T>(value);
    }
  }

  __ubuf__ T& operator()(ascemu::Index index) const {
    ASCEMU_REQUIRE_WHOLE_BYTES(T);
    return *(__ubuf__ T*)ascemu::ReferToElement({"operator()", index.where}, view(), index.value);
  }

  template <typename U>
  LocalTensor<U> ReinterpretCast() const {
    return LocalTensor<U>(view(), address_);
  }

  uint64_t GetPhyAddr(uint32_t offset = 0, ASCEMU_SITE) const {
    return ascemu::LocalRawPointer({"GetPhyAddr", site}, (*this)[offset].view());
  }

  uint32_t GetSize() const { return ascemu::ElementsOfBytes<T>(address_.dataLen); }
  void SetSize(uint32_t elements) { address_.dataLen = ascemu::BytesOfElements<T>(elements); }

  // The position may be given afterwards, in address_.
  void InitBuffer(uint32_t address, uint32_t elements) {
    address_.bufferAddr = address;
    SetSize(elements);
    if (address_.logicPos == 0) address_.logicPos = static_cast<uint8_t>(TPosition::VECCALC);
  }

  template <typename S>
  void SetAddrWithOffset(const LocalTensor<S>& source, uint32_t offset) {
    *this = source[offset].template ReinterpretCast<T>();
  }
};

template <typename T>
class GlobalTensor : public ascemu::ShapedTensor {
 public:
  using PrimType = T;

  // The size is only the caller's promise: accesses are checked against the real allocation.
  void SetGlobalBuffer(__gm__ T* buffer, uint64_t elements = 0) {
    address_ = buffer;
    bufferSize_ = elements;
    if (bypasses_l2_) ascemu::BypassL2(view(), static_cast<int>(CacheRwMode::RW));
  }

  GlobalTensor operator[](uint64_t offset) const {
    GlobalTensor rest;
    rest.address_ = GetPhyAddr(offset);
    rest.bufferSize_ = bufferSize_ > offset ? bufferSize_ - offset : 0;
    return rest;
  }

  T GetValue(uint64_t index, ASCEMU_SITE) const {
    return ascemu::ElementAt<T>(ascemu::ReadElement({"GetValue", site}, view(), ascemu::UnitOf<T>(index)),
                                index);
  }

  void SetValue(uint64_t index, T value, ASCEMU_SITE) {
    if constexpr (std::is_same_v<T, int4b_t>) {
      // Its neighbour in the byte need not have a value yet, so this is no read.
      T both = *static_cast<const T*>(ascemu::ReferToElement({"SetValue", site}, view(), index / 2));
      ascemu::SetHalfOfByte(both, index, value);
      ascemu::WriteElement({"SetValue", site}, view(), index / 2, &both);
    } else {
      ascemu::WriteElement({"SetValue", site}, view(), index, &value);
    }
  }

  __gm__ T& operator()(ascemu::Index index) const {
    ASCEMU_REQUIRE_WHOLE_BYTES(T);
    return *(__gm__ T*)ascemu::ReferToElement({"operator()", index.where}, view(), index.value);
  }

  const __gm__ T* GetPhyAddr() const { return GetPhyAddr(0); }
  __gm__ T* GetPhyAddr(uint64_t offset) const {
    return reinterpret_cast<__gm__ T*>(number() + ascemu::BytesOfElements<T>(offset));
  }
  void SetAddr(uint64_t offset) { address_ = GetPhyAddr(offset); }
  uint64_t GetSize() const { return bufferSize_; }

  template <typename U>
  GlobalTensor<U> ReinterpretCast() const {
    GlobalTensor<U> same;
    same.SetGlobalBuffer(reinterpret_cast<__gm__ U*>(number()),
                         ascemu::ElementsOfBytes<U>(ascemu::BytesOfElements<T>(bufferSize_)));
    return same;
  }

  // It changes only the time.
  template <CacheRwMode mode = CacheRwMode::RW>
  void SetL2CacheHint(CacheMode hint) {
    bypasses_l2_ = hint == CacheMode::CACHE_MODE_DISABLE;
    ascemu::BypassL2(view(), bypasses_l2_ ? static_cast<int>(mode) : 0);
  }

  ascemu::Global view() const {
    return {reinterpret_cast<uint8_t*>(number()), ascemu::TypeOf<T>(), sizeof(T)};
  }

  __gm__ T* address_ = nullptr;
  uint64_t bufferSize_ = 0;

 private:
  uintptr_t number() const { return reinterpret_cast<uintptr_t>(address_); }

  bool bypasses_l2_ = false;
};

}  // namespace AscendC
