// Filling a tensor with a sequence, with copies of a smaller one, or in GM with one value.
#pragma once

#include <cstdint>

#include "ascendc/element_types.h"
#include "ascendc/sync.h"
#include "ascendc/tensor.h"
#include "emulator/abi.h"
#include "emulator/fields.h"

namespace ascemu {
void FillWithSequence(const Call& call, const Extent& extent, const Operand& dst, Scalar first, Scalar step);
void SpreadOverBlocks(const Call& call, const Operand& dst, const Local& src, int64_t repeats);
void BroadcastTo(const Call& call, const Local& dst, const Local& src, const uint32_t* dst_shape,
                 const uint32_t* src_shape, int rank, const Local& scratch);
void FillGlobal(const Call& call, const Global& dst, uint64_t count, Scalar value);
}  // namespace ascemu

namespace AscendC {

template <typename T>
void CreateVecIndex(LocalTensor<T> dst, const T& first, uint32_t count, ASCEMU_SITE) {
  ASCEMU_REQUIRE_TYPE("CreateVecIndex", kSequences, T);
  ascemu::FillWithSequence({"CreateVecIndex", site}, ascemu::Extent::Count(count), {dst.view()},
                           ascemu::Scalar::Of(first), ascemu::Scalar::Of(T(1)));
}

template <typename T>
void CreateVecIndex(const LocalTensor<T>& dst, const T& first, ascemu::Mask mask, ascemu::AnyInteger repeats,
                    uint16_t block_stride, uint8_t repeat_stride, ASCEMU_SITE) {
  ASCEMU_REQUIRE_TYPE("CreateVecIndex", kSequences, T);
  ascemu::FillWithSequence({"CreateVecIndex", site}, ascemu::Extent::Repeat(mask, repeats),
                           {dst.view(), block_stride, repeat_stride}, ascemu::Scalar::Of(first),
                           ascemu::Scalar::Of(T(1)));
}

#define ASCEMU_SEQUENCE(Name)                                                           \
  template <typename T>                                                                 \
  void Name(const LocalTensor<T>& dst, T first, T step, int32_t count, ASCEMU_SITE) {   \
    ASCEMU_REQUIRE_TYPE(#Name, kSequences, T);                                          \
    ascemu::FillWithSequence({#Name, site}, ascemu::Extent::Count(count), {dst.view()}, \
                             ascemu::Scalar::Of(first), ascemu::Scalar::Of(step));      \
  }

ASCEMU_SEQUENCE(Arange)
ASCEMU_SEQUENCE(ArithProgression)
#undef ASCEMU_SEQUENCE

struct BrcbRepeatParams {
  BrcbRepeatParams() = default;
  BrcbRepeatParams(ascemu::Argument<uint16_t> dst_block, ascemu::Argument<uint16_t> dst_repeat)
      : dstBlkStride(dst_block), dstRepStride(dst_repeat) {}

  uint16_t dstBlkStride = 1;
  uint16_t dstRepStride = 8;
};

template <typename T>
void Brcb(const LocalTensor<T>& dst, const LocalTensor<T>& src, ascemu::AnyInteger repeats,
          const BrcbRepeatParams& strides, ASCEMU_SITE) {
  ascemu::SpreadOverBlocks({"Brcb", site}, {dst.view(), strides.dstBlkStride, strides.dstRepStride},
                           src.view(), repeats.value);
}

#define ASCEMU_BROADCAST(Name)                                                                              \
  template <typename T, int32_t rank, int32_t axis, bool isReuseSource = false>                             \
  void Name(const LocalTensor<T>& dst, const LocalTensor<T>& src, const uint32_t* dst_shape,                \
            const uint32_t* src_shape, const LocalTensor<uint8_t>& scratch = {}, ASCEMU_SITE) {             \
    static_assert(rank == 1 || rank == 2, #Name " takes one or two dimensions");                            \
    ascemu::BroadcastTo({#Name, site}, dst.view(), src.view(), dst_shape, src_shape, rank, scratch.view()); \
  }

ASCEMU_BROADCAST(Broadcast)
ASCEMU_BROADCAST(BroadCast)
#undef ASCEMU_BROADCAST

template <typename T>
void InitOutput(GlobalTensor<T> dst, uint32_t count, T value = 0, ASCEMU_SITE) {
  ascemu::FillGlobal({"InitOutput", site}, dst.view(), count, ascemu::Scalar::Of(value));
}

#define ASCEMU_FILL(Name)                                                            \
  template <typename T>                                                              \
  void Name(const GlobalTensor<T>& dst, uint64_t count, T value, ASCEMU_SITE) {      \
    ascemu::FillGlobal({#Name, site}, dst.view(), count, ascemu::Scalar::Of(value)); \
    PipeBarrier<PIPE_MTE3>(site);                                                    \
  }

ASCEMU_FILL(Fill)
ASCEMU_FILL(InitGlobalMemory)
#undef ASCEMU_FILL

}  // namespace AscendC
