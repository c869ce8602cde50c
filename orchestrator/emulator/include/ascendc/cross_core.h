// Waits between cores, and the scalar unit's cache.
#pragma once

#include <cstdint>

#include "ascendc/sync.h"
#include "ascendc/tensor.h"
#include "emulator/abi.h"

namespace AscendC {
enum class CacheLine : uint8_t { SINGLE_CACHE_LINE, ENTIRE_DATA_CACHE };
enum class DcciDst : uint8_t { CACHELINE_ALL, CACHELINE_UB, CACHELINE_OUT, CACHELINE_ATOMIC };
}  // namespace AscendC

namespace ascemu {
void MeetAllCores(const Call& call, bool vector_cores_only);
void MeetInWorkspace(const Call& call, const Global& workspace, const Local& scratch, int32_t used_cores);
ASCEMU_REVISION(2) void RaiseCrossCoreFlag(const Call& call, int mode, pipe_t pipe, int id);
void AwaitCrossCoreFlag(const Call& call, int mode, pipe_t pipe, int id);

// For mode 4, whose counters are apart from those of the other modes.
inline constexpr int kModeOfOnePeer = 4;

void UseMailbox(const Call& call, const Global& workspace, const Local& scratch, int32_t block, int32_t event,
                bool post);
void FlushDataCache(const Call& call, const void* address, AscendC::CacheLine lines,
                    AscendC::DcciDst destination);
const void* ReadPastCache(const Call& call, const Global& element);
void WritePastCache(const Call& call, const Global& element, const void* value);
}  // namespace ascemu

namespace AscendC {

template <bool isAIVOnly = true>
void SyncAll(ASCEMU_SITE) {
  ascemu::MeetAllCores({"SyncAll", site}, isAIVOnly);
}

template <bool isAIVOnly = true>
void SyncAll(const GlobalTensor<int32_t>& workspace, const LocalTensor<int32_t>& scratch,
             int32_t used_cores = 0, ASCEMU_SITE) {
  ascemu::MeetInWorkspace({"SyncAll", site}, workspace.view(), scratch.view(), used_cores);
}

template <uint8_t mode, pipe_t pipe>
void CrossCoreSetFlag(uint16_t id, ASCEMU_SITE) {
  ascemu::RaiseCrossCoreFlag({"CrossCoreSetFlag", site}, mode, pipe, id);
}

template <uint8_t mode = 0, pipe_t pipe = PIPE_S>
void CrossCoreWaitFlag(uint16_t id, ASCEMU_SITE) {
  ascemu::AwaitCrossCoreFlag({"CrossCoreWaitFlag", site}, mode, pipe, id);
}

// The earlier names of those two.
template <pipe_t pipe, uint8_t mode = 2>
void NotifyEvent(uint16_t id, ASCEMU_SITE) {
  ascemu::RaiseCrossCoreFlag({"NotifyEvent", site}, mode, pipe, id);
}

template <pipe_t pipe = PIPE_S>
void WaitEvent(uint16_t id, ASCEMU_SITE) {
  ascemu::AwaitCrossCoreFlag({"WaitEvent", site}, 0, pipe, id);
}

inline constexpr uint16_t SYNC_MODE_SHIFT_VALUE = 4;
inline constexpr uint16_t SYNC_FLAG_SHIFT_VALUE = 8;
inline constexpr uint16_t SYNC_AIC_FLAG = 11;
inline constexpr uint16_t SYNC_AIV_FLAG = 12;
inline constexpr uint16_t SYNC_AIC_AIV_FLAG = 13;
inline constexpr uint16_t SYNC_AIV_ONLY_ALL = 14;

// The word that ffts_cross_core_sync takes.
constexpr uint16_t GetffstMsg(uint16_t mode, uint16_t id) {
  return 1 | mode % 4 << SYNC_MODE_SHIFT_VALUE | id % 16 << SYNC_FLAG_SHIFT_VALUE;
}

// The emulator's cores are connected without it.
inline void SetSyncBaseAddr(uint64_t) {}

template <bool isAIVOnly = true>
void IBSet(const GlobalTensor<int32_t>& workspace, const LocalTensor<int32_t>& scratch, int32_t block,
           int32_t event, ASCEMU_SITE) {
  ascemu::UseMailbox({"IBSet", site}, workspace.view(), scratch.view(), block, event, true);
}

template <bool isAIVOnly = true>
void IBWait(const GlobalTensor<int32_t>& workspace, const LocalTensor<int32_t>& scratch, int32_t block,
            int32_t event, ASCEMU_SITE) {
  ascemu::UseMailbox({"IBWait", site}, workspace.view(), scratch.view(), block, event, false);
}

template <typename T, CacheLine lines, DcciDst destination = DcciDst::CACHELINE_OUT>
void DataCacheCleanAndInvalid(const GlobalTensor<T>& tensor, ASCEMU_SITE) {
  ascemu::FlushDataCache({"DataCacheCleanAndInvalid", site}, tensor.view().address, lines, destination);
}

template <typename T, CacheLine lines, DcciDst destination>
void DataCacheCleanAndInvalid(const LocalTensor<T>&, ASCEMU_SITE) {
  ascemu::FlushDataCache({"DataCacheCleanAndInvalid", site}, nullptr, lines, destination);
}

template <typename T>
T ReadGmByPassDCache(__gm__ T* address, ASCEMU_SITE) {
  GlobalTensor<T> element;
  element.SetGlobalBuffer(address);
  return ascemu::LoadUnaligned<T>(ascemu::ReadPastCache({"ReadGmByPassDCache", site}, element.view()));
}

template <typename T>
void WriteGmByPassDCache(__gm__ T* address, T value, ASCEMU_SITE) {
  GlobalTensor<T> element;
  element.SetGlobalBuffer(address);
  ascemu::WritePastCache({"WriteGmByPassDCache", site}, element.view(), &value);
}

enum class MemDsbT : uint8_t { ALL, DDR, UB, SEQ };

// Scalar accesses take effect in program order here anyway.
template <MemDsbT memory>
void DataSyncBarrier() {}

// Hints that change only the time.
template <typename T>
void DataCachePreload(const GlobalTensor<uint64_t>&, T) {}
inline void ICachePreLoad(int64_t) {}

}  // namespace AscendC

// The compiler's own spellings.

inline void set_ffts_base_addr(uint64_t) {}

inline void ffts_cross_core_sync(pipe_t pipe, uint64_t word, ASCEMU_SITE) {
  ascemu::RaiseCrossCoreFlag({"ffts_cross_core_sync", site}, (word >> AscendC::SYNC_MODE_SHIFT_VALUE) % 4,
                             pipe, (word >> AscendC::SYNC_FLAG_SHIFT_VALUE) % 16);
}

inline void wait_flag_dev(int64_t id, ASCEMU_SITE) {
  ascemu::AwaitCrossCoreFlag({"wait_flag_dev", site}, 0, PIPE_S, id);
}

#if defined(__NPU_ARCH__) && __NPU_ARCH__ == 3510
inline void wait_flag_dev(pipe_t pipe, int64_t id, ASCEMU_SITE) {
  ascemu::AwaitCrossCoreFlag({"wait_flag_dev", site}, 0, pipe, id);
}

inline void set_intra_block(pipe_t pipe, int64_t id, ASCEMU_SITE) {
  ascemu::RaiseCrossCoreFlag({"set_intra_block", site}, ascemu::kModeOfOnePeer, pipe, id);
}

inline void wait_intra_block(pipe_t pipe, int64_t id, ASCEMU_SITE) {
  ascemu::AwaitCrossCoreFlag({"wait_intra_block", site}, ascemu::kModeOfOnePeer, pipe, id);
}
#endif
