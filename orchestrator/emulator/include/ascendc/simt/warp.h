// What SIMT threads do together: barriers, fences, and the calls that exchange values within a warp.
#pragma once

#include <cstdint>

#include "ascendc/simt/targets.h"
#include "ascendc/vector_threads.h"
#include "emulator/abi.h"

namespace ascemu {

enum class Shuffle : uint8_t { kIndex, kUp, kDown, kXor };
enum class WarpSum : uint8_t { kAdd, kMax, kMin, kBallot };

void MeetBlock(const Call& call);
void Fence(const Call& call, bool reaches_other_blocks);
uint32_t LaneIndex();
// These two act on the threads that reach the call together.
Scalar ShuffleInWarp(const Call& call, Shuffle kind, Scalar value, int64_t operand, int32_t width);
Scalar SumInWarp(const Call& call, WarpSum kind, DType type, Scalar value);

template <typename T>
T Shuffled(const Call& call, Shuffle kind, T value, int64_t operand, int32_t width) {
  static_assert(sizeof(T) <= sizeof(uint64_t), "a shuffle moves at most 64 bits");
  return ValueOf<T>(ShuffleInWarp(call, kind, Scalar::Of(value), operand, width));
}

template <typename T>
auto Summed(const Call& call, WarpSum kind, T value) {
  using Promoted = std::conditional_t<std::is_integral_v<T> && sizeof(T) < sizeof(int32_t), int32_t, T>;
  static_assert(sizeof(T) <= sizeof(int32_t), "a warp reduces int32_t, uint32_t, float and half");
  return ValueOf<Promoted>(SumInWarp(call, kind, TypeOf<Promoted>(), Scalar::Of<Promoted>(value)));
}

inline uint32_t Ballot(const Call& call, bool vote) { return Summed<uint32_t>(call, WarpSum::kBallot, vote); }

}  // namespace ascemu

#define ASCEMU_SHUFFLE(name, kind)                                                        \
  template <typename T>                                                                   \
  T name(T value, int64_t operand, int32_t width = warpSize, ASCEMU_SITE) {               \
    return ascemu::Shuffled({#name, site}, ascemu::Shuffle::kind, value, operand, width); \
  }
#define ASCEMU_WARP_SUM(name, kind)                                     \
  template <typename T>                                                 \
  auto name(T value, ASCEMU_SITE) {                                     \
    return ascemu::Summed({#name, site}, ascemu::WarpSum::kind, value); \
  }
#define ASCEMU_VOTE(name, Result, result)         \
  inline Result name(int32_t vote, ASCEMU_SITE) { \
    const ascemu::Call call{#name, site};         \
    return result;                                \
  }
#define ASCEMU_THREAD_CALL(name, Result, result) \
  inline Result name(ASCEMU_SITE) {              \
    const ascemu::Call call{#name, site};        \
    return result;                               \
  }

ASCEMU_BOTH_NAMES(ASCEMU_SHUFFLE, asc_shfl, WarpShflSync, kIndex)
ASCEMU_BOTH_NAMES(ASCEMU_SHUFFLE, asc_shfl_up, WarpShflUpSync, kUp)
ASCEMU_BOTH_NAMES(ASCEMU_SHUFFLE, asc_shfl_down, WarpShflDownSync, kDown)
ASCEMU_BOTH_NAMES(ASCEMU_SHUFFLE, asc_shfl_xor, WarpShflXorSync, kXor)
ASCEMU_BOTH_NAMES(ASCEMU_WARP_SUM, asc_reduce_add, WarpReduceAddSync, kAdd)
ASCEMU_BOTH_NAMES(ASCEMU_WARP_SUM, asc_reduce_max, WarpReduceMaxSync, kMax)
ASCEMU_BOTH_NAMES(ASCEMU_WARP_SUM, asc_reduce_min, WarpReduceMinSync, kMin)
ASCEMU_BOTH_NAMES(ASCEMU_VOTE, asc_all, WarpAllSync, int32_t, ascemu::Ballot(call, !vote) == 0)
ASCEMU_BOTH_NAMES(ASCEMU_VOTE, asc_any, WarpAnySync, int32_t, ascemu::Ballot(call, vote) != 0)
ASCEMU_BOTH_NAMES(ASCEMU_VOTE, asc_ballot, WarpBallotSync, uint32_t, ascemu::Ballot(call, vote))
ASCEMU_BOTH_NAMES(ASCEMU_THREAD_CALL, asc_activemask, WarpActiveMask, uint32_t, ascemu::Ballot(call, true))
ASCEMU_BOTH_NAMES(ASCEMU_THREAD_CALL, asc_syncthreads, ThreadBarrier, void, ascemu::MeetBlock(call))
ASCEMU_BOTH_NAMES(ASCEMU_THREAD_CALL, asc_threadfence, ThreadFence, void, ascemu::Fence(call, true))
ASCEMU_THREAD_CALL(asc_threadfence_block, void, ascemu::Fence(call, false))

// The compiler's own names.
ASCEMU_SHUFFLE(__shfl, kIndex)
ASCEMU_SHUFFLE(__shfl_up, kUp)
ASCEMU_SHUFFLE(__shfl_down, kDown)
ASCEMU_SHUFFLE(__shfl_xor, kXor)
ASCEMU_WARP_SUM(__reduce_add, kAdd)
ASCEMU_WARP_SUM(__reduce_max, kMax)
ASCEMU_WARP_SUM(__reduce_min, kMin)
ASCEMU_VOTE(__all, int32_t, ascemu::Ballot(call, !vote) == 0)
ASCEMU_VOTE(__any, int32_t, ascemu::Ballot(call, vote) != 0)
ASCEMU_VOTE(__ballot, uint32_t, ascemu::Ballot(call, vote))
ASCEMU_THREAD_CALL(__activemask, uint32_t, ascemu::Ballot(call, true))
ASCEMU_THREAD_CALL(__syncthreads, void, ascemu::MeetBlock(call))
ASCEMU_THREAD_CALL(__sync_workitems, void, ascemu::MeetBlock(call))
ASCEMU_THREAD_CALL(__threadfence, void, ascemu::Fence(call, true))

namespace AscendC::Simt {

ASCEMU_VOTE(Uni, int32_t, ascemu::Ballot(call, vote) == 0 || ascemu::Ballot(call, !vote) == 0)

template <int32_t axis = 0>
uint32_t GetThreadIdx() {
  return axis == 0 ? threadIdx.x : axis == 1 ? threadIdx.y : threadIdx.z;
}

template <int32_t axis = 0>
uint32_t GetThreadNum() {
  return axis == 0 ? blockDim.x : axis == 1 ? blockDim.y : blockDim.z;
}

inline uint32_t GetBlockIdx() { return blockIdx.x; }
inline uint32_t GetBlockNum() { return gridDim.x; }
constexpr int32_t GetWarpSize() { return warpSize; }

}  // namespace AscendC::Simt

#undef ASCEMU_SHUFFLE
#undef ASCEMU_WARP_SUM
#undef ASCEMU_VOTE
#undef ASCEMU_THREAD_CALL

inline int32_t laneid() { return ascemu::LaneIndex(); }
inline int32_t lanemask_eq() { return 1u << laneid(); }
inline int32_t lanemask_lt() { return (1u << laneid()) - 1; }
inline int32_t lanemask_le() { return lanemask_lt() | lanemask_eq(); }
inline int32_t lanemask_gt() { return ~lanemask_le(); }
inline int32_t lanemask_ge() { return ~lanemask_lt(); }
inline void asc_nop() {}

// Memory here is coherent. These yield to the C API's calls of the same name, for the scalar unit's cache.
#define ASCEMU_CACHE_CALL(name)               \
  template <typename = void>                  \
  void name(const volatile void*) {}          \
  template <typename = void, typename = void> \
  void name(const volatile __gm__ void*) {}
ASCEMU_CACHE_CALL(asc_dcci_single)
ASCEMU_CACHE_CALL(asc_dcci_entire)
#undef ASCEMU_CACHE_CALL
