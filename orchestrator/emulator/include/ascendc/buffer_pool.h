// TBufPool, which lays out a part of UB or L1 that stages of a kernel take in turn.
#pragma once

#include <cstdint>

#include "ascendc/pipe.h"
#include "ascendc/sync.h"
#include "emulator/abi.h"

namespace AscendC {

template <TPosition position, uint32_t most_buffers>
class TBufPool {
  static_assert(ascemu::SpaceOf(position) == ascemu::Space::kUb ||
                    ascemu::SpaceOf(position) == ascemu::Space::kL1,
                "a TBufPool lies in UB or in L1");

 public:
  static constexpr TPosition poolPos = position;

  TBufPool(ASCEMU_SITE) : created_at_(site) {}
  ~TBufPool() { ascemu::ResetPool({"~TBufPool", created_at_}, pool_); }

  void Reset(ASCEMU_SITE) { ascemu::ResetPool({"Reset", site}, pool_); }

  template <TPosition source, TPosition destination, int32_t depth, auto mask>
  bool InitBuffer(TQueBind<source, destination, depth, mask>& queue, ascemu::AnyInteger buffers,
                  uint32_t bytes, ASCEMU_SITE) {
    queue.id_ = ascemu::CreateQueue({"InitBuffer", site}, pool_, ascemu::RouteBetween(source, destination),
                                    depth, buffers.value, bytes);
    return true;
  }

  template <TPosition its_position>
  bool InitBuffer(TBuf<its_position>& buffer, uint32_t bytes, ASCEMU_SITE) {
    buffer.scratch_ = ascemu::TakeFromPool({"InitBuffer", site}, pool_, bytes);
    return true;
  }

  template <TPosition its_position, uint32_t buffers>
  bool InitBufPool(TBufPool<its_position, buffers>& part, uint32_t bytes, ASCEMU_SITE) {
    part.pool_ = {ascemu::TakeFromPool({"InitBufPool", site}, pool_, bytes)};
    return true;
  }

  template <TPosition its_position, uint32_t buffers, TPosition other_position, uint32_t other_buffers>
  bool InitBufPool(TBufPool<its_position, buffers>& part, uint32_t bytes,
                   TBufPool<other_position, other_buffers>& shared, ASCEMU_SITE) {
    part.pool_ = {ascemu::SharePool({"InitBufPool", site}, shared.pool_, bytes)};
    return true;
  }

 private:
  friend class TPipe;
  template <TPosition, uint32_t>
  friend class TBufPool;

  ascemu::Pool pool_;
  ascemu::Site created_at_;
};

template <typename T, TPosition position>
bool PopStackBuffer(LocalTensor<T>& rest, ASCEMU_SITE) {
  rest = LocalTensor<T>(ascemu::RestOfUb({"PopStackBuffer", site}), position);
  return true;
}

}  // namespace AscendC

// The members with which a pool of the kernel's own places buffers, through their InitBufHandle.
#define EXTERN_IMPL_BUFPOOL(Name, position, buffers)                                                  \
 public:                                                                                              \
  static constexpr AscendC::TPosition poolPos = position;                                             \
  static constexpr bool isTbufPool = true;                                                            \
  __aicore__ void Init() { buffers_in_use_ = 0; }                                                     \
  __aicore__ void Reset(ASCEMU_SITE) {                                                                \
    AscendC::PipeBarrier<PIPE_ALL>(site);                                                             \
    pool_.used_bytes = buffers_in_use_ = 0;                                                           \
  }                                                                                                   \
  __aicore__ AscendC::TBufHandle GetBufHandle(uint8_t index) {                                        \
    return reinterpret_cast<uint8_t*>(&places_[index]);                                               \
  }                                                                                                   \
  __aicore__ uint32_t GetCurAddr() { return pool_.memory.address + pool_.used_bytes; }                \
  __aicore__ void SetCurAddr(uint32_t address) { pool_.used_bytes = address - pool_.memory.address; } \
  __aicore__ uint8_t GetCurBufSize() { return buffers_in_use_; }                                      \
  __aicore__ void SetCurBufSize(uint8_t count) { buffers_in_use_ = count; }                           \
  ::ascemu::Pool pool_;                                                                               \
  ::ascemu::Local places_[buffers];                                                                   \
  uint8_t buffers_in_use_ = 0
