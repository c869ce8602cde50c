// TPipe, which lays out a core's memory, and the queues and scratch buffers that it fills.
#pragma once

#include <cstdint>

#include "ascendc/sync.h"
#include "ascendc/tensor.h"
#include "emulator/abi.h"

namespace AscendC {
class TPipe;

namespace Std {
template <typename... Elements>
class tuple;
}

// A queue's last template argument may point to one. It only spares the chip some bookkeeping.
struct TQueConfig {
  bool nd2nz = false;
  bool nz2nd = false;
  bool scmBlockGroup = false;
  uint32_t bufferLen = 0;
  uint32_t bufferNumber = 0;
  uint32_t consumerSize = 0;
  TPosition consumer[8] = {};
  bool enableStaticEvtId = false;
  bool enableLoopQueue = false;
};

constexpr TQueConfig GetTQueConfig(bool nd2nz, bool nz2nd, bool scm_block_group, uint32_t bytes,
                                   uint32_t buffers, uint32_t consumer_count, const TPosition consumers[],
                                   bool static_event_ids, bool loops) {
  TQueConfig config{nd2nz,          nz2nd, scm_block_group,  bytes, buffers,
                    consumer_count, {},    static_event_ids, loops};
  for (uint32_t i = 0; i < consumer_count; ++i) config.consumer[i] = consumers[i];
  return config;
}

}  // namespace AscendC

namespace ascemu {

// The two pipes that a queue orders.
struct Route {
  pipe_t producer;
  pipe_t consumer;
};

// Where the buffers of a queue lie: at its destination, unless that is GM.
constexpr AscendC::TPosition PositionBetween(AscendC::TPosition source, AscendC::TPosition destination) {
  return SpaceOf(destination) == Space::kGm ? source : destination;
}

constexpr Space SpaceBetween(AscendC::TPosition source, AscendC::TPosition destination) {
  return SpaceOf(PositionBetween(source, destination));
}

constexpr Route RouteBetween(AscendC::TPosition source, AscendC::TPosition destination) {
  switch (SpaceBetween(source, destination)) {
    case Space::kL1:
      return {SpaceOf(source) == Space::kUb ? PIPE_MTE3 : PIPE_MTE2, PIPE_MTE1};
    case Space::kL0A:
    case Space::kL0B:
    case Space::kBias:
      return {SpaceOf(source) == Space::kGm ? PIPE_MTE2 : PIPE_MTE1, PIPE_M};
    case Space::kL0C:
      return {PIPE_M, PIPE_FIX};
    case Space::kFixpipe:
      return {PIPE_FIX, PIPE_FIX};
    default:
      if (SpaceOf(source) == Space::kL1) return {PIPE_MTE1, PIPE_V};
      // A queue from UB to UB passes what was copied in straight on to be copied out.
      return {destination == AscendC::TPosition::GM ? PIPE_V : PIPE_MTE2,
              source == AscendC::TPosition::GM ? PIPE_V : PIPE_MTE3};
  }
}

struct QueueState {
  int32_t queued;
  bool has_free_buffer;
};

// The part of a space that a TBufPool lays out.
struct Pool {
  Local memory;
  uint32_t used_bytes = 0;
};

void OpenPipe(const Call& call, AscendC::TPipe* pipe);
void ClosePipe(AscendC::TPipe* pipe);
void ForgetPipe(AscendC::TPipe* pipe);
void ResetPipe(const Call& call);
AscendC::TPipe* CurrentPipe(const Call& call);

Local CreateScratch(const Call& call, Space space, int64_t bytes);
// What the TPipe has not given out.
Local RestOfUb(const Call& call);
Local TakeFromPool(const Call& call, Pool& pool, int64_t bytes);
// The memory of a pool that shares another's.
Local SharePool(const Call& call, const Pool& shared, int64_t bytes);
void ResetPool(const Call& call, Pool& pool);
Local ScratchPart(const Call& call, const Local& scratch, int64_t offset, int64_t bytes);

int32_t CreateQueue(const Call& call, Space space, Route route, int32_t depth, int64_t buffers,
                    int64_t bytes);
int32_t CreateQueue(const Call& call, Pool& pool, Route route, int32_t depth, int64_t buffers, int64_t bytes);
int32_t CreateQueue(const Call& call, const Local* buffers, int64_t count, Route route, int32_t depth);
Local AllocateFromQueue(const Call& call, int32_t queue);
void ReturnToQueue(const Call& call, int32_t queue, const Local& tensor);
ASCEMU_REVISION(2) void Enqueue(const Call& call, int32_t queue, const Local& tensor, Route route);
Local Dequeue(const Call& call, int32_t queue, const Local* in_place = nullptr);
void AwaitFreedBuffers(const Call& call, int32_t queue);
QueueState InspectQueue(const Call& call, int32_t queue);

}  // namespace ascemu

namespace AscendC {

template <TPosition position, uint32_t buffers = 4>
class TBufPool;

template <TPosition source, TPosition destination, int32_t depth, auto mask = 0>
class TQueBind {
 public:
  template <typename T>
  LocalTensor<T> AllocTensor(ASCEMU_SITE) {
    return LocalTensor<T>(ascemu::AllocateFromQueue({"AllocTensor", site}, id_), kPosition);
  }

  template <typename T>
  void FreeTensor(LocalTensor<T>& tensor, ASCEMU_SITE) {
    ascemu::ReturnToQueue({"FreeTensor", site}, id_, tensor.view());
  }

  template <typename T>
  bool EnQue(const LocalTensor<T>& tensor, ASCEMU_SITE) {
    return EnQue<source, destination>(tensor, site);
  }

  template <typename T>
  LocalTensor<T> DeQue(ASCEMU_SITE) {
    return LocalTensor<T>(ascemu::Dequeue({"DeQue", site}, id_), kPosition);
  }

  // These two order one leg of a TQueBind's route.
  template <TPosition from, TPosition to, typename T>
  bool EnQue(const LocalTensor<T>& tensor, ASCEMU_SITE) {
    ascemu::Enqueue({"EnQue", site}, id_, tensor.view(), ascemu::RouteBetween(from, to));
    return true;
  }

  template <TPosition from, TPosition to, typename T>
  LocalTensor<T> DeQue(ASCEMU_SITE) {
    return DeQue<T>(site);
  }

  // These two are the in-place forms.
  template <typename T>
  void AllocTensor(LocalTensor<T>& tensor, ASCEMU_SITE) {
    static_assert(depth == 0, "the in-place AllocTensor needs a queue of depth 0");
    tensor = AllocTensor<T>(site);
  }

  template <typename T>
  void DeQue(LocalTensor<T>& tensor, ASCEMU_SITE) {
    static_assert(depth == 0, "the in-place DeQue needs a queue of depth 0");
    ascemu::Dequeue({"DeQue", site}, id_, &tensor.view());
  }

  void FreeAllEvent(ASCEMU_SITE) { ascemu::AwaitFreedBuffers({"FreeAllEvent", site}, id_); }

  int32_t GetTensorCountInQue(ASCEMU_SITE) {
    return ascemu::InspectQueue({"GetTensorCountInQue", site}, id_).queued;
  }
  bool HasTensorInQue(ASCEMU_SITE) { return GetTensorCountInQue(site) > 0; }
  bool VacantInQue(ASCEMU_SITE) { return GetTensorCountInQue(site) < depth; }
  bool HasIdleBuffer(ASCEMU_SITE) {
    return ascemu::InspectQueue({"HasIdleBuffer", site}, id_).has_free_buffer;
  }

  // For a pool of the kernel's own. Until the last buffer is placed, id_ holds minus their number.
  void InitStartBufHandle(TBufHandle, uint8_t buffers, uint32_t) { id_ = -buffers; }

  template <typename Pool>
  void InitBufHandle(Pool*, uint32_t index, TBufHandle first, uint32_t address, uint32_t bytes, ASCEMU_SITE) {
    const ascemu::Call call{"InitBufHandle", site};
    ascemu::Local* const places = reinterpret_cast<ascemu::Local*>(first);
    places[index] = ascemu::PlaceBuffer(call, ascemu::SpaceOf(Pool::poolPos), address, bytes);
    if (id_ + static_cast<int32_t>(index) != -1) return;
    id_ = ascemu::CreateQueue(call, places, index + 1, ascemu::RouteBetween(source, destination), depth);
  }

 private:
  friend class TPipe;
  template <TPosition, uint32_t>
  friend class TBufPool;

  static constexpr TPosition kPosition = ascemu::PositionBetween(source, destination);
  int32_t id_ = -1;
};

template <TPosition position, int32_t depth, auto mask = 0>
class TQue : public TQueBind<position == TPosition::VECIN ? TPosition::GM : position,
                             position == TPosition::VECOUT ? TPosition::GM : position, depth, mask> {};

template <TPosition source, int32_t depth = 1, auto mask = 0>
using TSCM = TQueBind<source, TPosition::TSCM, depth, mask>;

template <TPosition position = TPosition::LCM>
class TBuf {
 public:
  template <typename T>
  LocalTensor<T> Get(ASCEMU_SITE) {
    return LocalTensor<T>(ascemu::ScratchPart({"Get", site}, scratch_, 0, scratch_.bytes), position);
  }

  template <typename T>
  LocalTensor<T> Get(uint32_t elements, ASCEMU_SITE) {
    return LocalTensor<T>(
        ascemu::ScratchPart({"Get", site}, scratch_, 0, ascemu::BytesOfElements<T>(elements)), position);
  }

  template <typename T>
  LocalTensor<T> GetWithOffset(uint32_t elements, uint32_t byte_offset, ASCEMU_SITE) {
    return LocalTensor<T>(ascemu::ScratchPart({"GetWithOffset", site}, scratch_, byte_offset,
                                              ascemu::BytesOfElements<T>(elements)),
                          position);
  }

  void InitStartBufHandle(TBufHandle, uint8_t, uint32_t) {}

  template <typename Pool>
  void InitBufHandle(Pool*, uint32_t, TBufHandle, uint32_t address, uint32_t bytes, ASCEMU_SITE) {
    scratch_ = ascemu::PlaceBuffer({"InitBufHandle", site}, ascemu::SpaceOf(Pool::poolPos), address, bytes);
  }

  // A TBuf accepts these, and they order nothing.
  template <typename T>
  LocalTensor<T> AllocTensor(ASCEMU_SITE) {
    return Get<T>(site);
  }

  template <typename T>
  void FreeTensor(LocalTensor<T>&) {}

  template <typename T>
  void EnQue(const LocalTensor<T>&) {}

  template <typename T>
  LocalTensor<T> DeQue(ASCEMU_SITE) {
    return Get<T>(site);
  }

 private:
  friend class TPipe;
  template <TPosition, uint32_t>
  friend class TBufPool;

  ascemu::Local scratch_;
};

class TPipe {
 public:
  TPipe(ASCEMU_SITE) { Init(site); }
  ~TPipe() { ascemu::ForgetPipe(this); }

  void Init(ASCEMU_SITE) { ascemu::OpenPipe({"TPipe", site}, this); }
  void DestroyWithoutPipeAll() { Destroy(); }
  void Destroy() { ascemu::ClosePipe(this); }
  void Reset(ASCEMU_SITE) { ascemu::ResetPipe({"Reset", site}); }

  template <TPosition source, TPosition destination, int32_t depth, auto mask>
  bool InitBuffer(TQueBind<source, destination, depth, mask>& queue, ascemu::AnyInteger buffers,
                  uint32_t bytes, ASCEMU_SITE) {
    queue.id_ = ascemu::CreateQueue({"InitBuffer", site}, ascemu::SpaceBetween(source, destination),
                                    ascemu::RouteBetween(source, destination), depth, buffers.value, bytes);
    return true;
  }

  template <TPosition position>
  bool InitBuffer(TBuf<position>& buffer, uint32_t bytes, ASCEMU_SITE) {
    buffer.scratch_ = ascemu::CreateScratch({"InitBuffer", site}, ascemu::SpaceOf(position), bytes);
    return true;
  }

  // Each tuple is the address and the bytes of one buffer.
  template <TPosition source, TPosition destination, int32_t depth, auto mask, typename... Addresses,
            typename... Sizes>
  bool InitBuffer(TQueBind<source, destination, depth, mask>& queue,
                  const Std::tuple<Addresses, Sizes>&... places) {
    const ascemu::Call call{"InitBuffer", ascemu::Site::Here()};
    const ascemu::Local buffers[] = {ascemu::PlaceBuffer(call, ascemu::SpaceBetween(source, destination),
                                                         places.first, places.rest.first)...};
    queue.id_ = ascemu::CreateQueue(call, buffers, sizeof...(places),
                                    ascemu::RouteBetween(source, destination), depth);
    return true;
  }

  template <typename Pool>
  bool InitBufPool(Pool& pool, uint32_t bytes, ASCEMU_SITE) {
    pool.pool_ = {ascemu::CreateScratch({"InitBufPool", site}, ascemu::SpaceOf(Pool::poolPos), bytes)};
    return true;
  }

  template <typename Pool, typename Shared>
  bool InitBufPool(Pool& pool, uint32_t bytes, Shared& shared, ASCEMU_SITE) {
    pool.pool_ = {ascemu::SharePool({"InitBufPool", site}, shared.pool_, bytes)};
    return true;
  }

  template <TPosition position, typename T>
  LocalTensor<T> GetAbsAddr(int32_t address, int32_t elements, ASCEMU_SITE) const {
    return LocalTensor<T>(position, address, elements, site);
  }

  template <TPosition position>
  TBuffAddr GetAbsAddr(int32_t address, int32_t bytes, ASCEMU_SITE) const {
    return GetAbsAddr<position, uint8_t>(address, bytes, site).address_;
  }

  TEventID FetchEventID(HardEvent event, ASCEMU_SITE) {
    return ascemu::FreeEventId({"FetchEventID", site}, event, false);
  }

  template <HardEvent event>
  TEventID FetchEventID(ASCEMU_SITE) {
    return FetchEventID(event, site);
  }

  template <HardEvent event>
  TEventID AllocEventID(ASCEMU_SITE) {
    return ascemu::FreeEventId({"AllocEventID", site}, event, true);
  }

  template <HardEvent event>
  void ReleaseEventID(TEventID id, ASCEMU_SITE) {
    ascemu::ReleaseEventId({"ReleaseEventID", site}, event, id);
  }
};

}  // namespace AscendC

inline AscendC::TPipe* GetTPipePtr(ASCEMU_SITE) { return ascemu::CurrentPipe({"GetTPipePtr", site}); }
