// TBufPool, which lays out a part of UB or L1 that stages of a kernel take in turn.
#pragma once

#include <cstdint>

#include "ascendc/pipe.h"
#include "emulator/abi.h"

namespace ascemu {
// The memory of a pool that shares another's.
Local SharePool(const Call& call, const Pool& shared, int64_t bytes);
}  // namespace ascemu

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

#define EXTERN_IMPL_BUFPOOL(Pool, position, buffers) \
  static_assert(false, "the emulator lacks custom buffer pools")
