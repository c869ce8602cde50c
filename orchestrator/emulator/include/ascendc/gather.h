// Moving chosen elements within UB.
#pragma once

#include <cstdint>

#include "ascendc/element_types.h"
#include "ascendc/tensor.h"
#include "emulator/abi.h"
#include "emulator/fields.h"

namespace AscendC {

enum class GatherMaskMode : uint8_t { VERSION_V1, VERSION_V2 };

struct GatherMaskParams {
  GatherMaskParams() = default;
  GatherMaskParams(ascemu::Argument<uint8_t> src_block, ascemu::Argument<uint16_t> repeats,
                   ascemu::Argument<uint16_t> src_repeat, ascemu::Argument<uint8_t> pattern_repeat)
      : src0BlockStride(src_block),
        repeatTimes(repeats),
        src0RepeatStride(src_repeat),
        src1RepeatStride(pattern_repeat) {}

  uint8_t src0BlockStride = 1;
  ascemu::Field<uint16_t> repeatTimes = 0;
  uint16_t src0RepeatStride = 8;
  uint8_t src1RepeatStride = 8;
};

struct GatherRepeatParams {
  GatherRepeatParams() = default;
  GatherRepeatParams(ascemu::Argument<uint8_t> dst_block, ascemu::Argument<uint8_t> dst_repeat)
      : dstBlkStride(dst_block), dstRepStride(dst_repeat) {}

  uint8_t dstBlkStride = 1;
  uint8_t dstRepStride = 8;
};

struct CopyRepeatParams {
  CopyRepeatParams() = default;
  CopyRepeatParams(ascemu::Argument<uint16_t> dst_block, ascemu::Argument<uint16_t> src_block,
                   ascemu::Argument<uint16_t> dst_repeat, ascemu::Argument<uint16_t> src_repeat)
      : dstStride(dst_block), srcStride(src_block), dstRepeatSize(dst_repeat), srcRepeatSize(src_repeat) {}

  uint16_t dstStride = 0;
  uint16_t srcStride = 0;
  uint16_t dstRepeatSize = 8;
  uint16_t srcRepeatSize = 8;
};

}  // namespace AscendC

namespace ascemu {

enum class Indexed : uint8_t { kSource, kDestination };

// `table` is addressed by the byte offsets; `dense` is the other operand.
void MoveByOffsets(const Call& call, Indexed indexed, const Extent& extent, const Operand& dense,
                   const Local& table, const Local& offsets, uint32_t base);
void GatherBlocks(const Call& call, const Operand& dst, const Local& src, const Local& offsets,
                  int64_t repeats);
// The pattern is a tensor of bits, or the number of a built-in one. Returns how many elements were kept.
uint64_t KeepByPattern(const Call& call, const Local& dst, const Local& src, const Source& pattern,
                       bool counts_elements, uint32_t count, const AscendC::GatherMaskParams& params);
void CopyLanes(const Call& call, const Extent& extent, const Operand& dst, const Operand& src);

}  // namespace ascemu

namespace AscendC {

#define ASCEMU_BY_OFFSETS(Name, indexed, dense, table)                                                  \
  template <typename T>                                                                                 \
  void Name(const LocalTensor<T>& dst, const LocalTensor<T>& src, const LocalTensor<uint32_t>& offsets, \
            uint32_t base, uint32_t count, ASCEMU_SITE) {                                               \
    ascemu::MoveByOffsets({#Name, site}, indexed, ascemu::Extent::Count(count), {dense.view()},         \
                          table.view(), offsets.view(), base);                                          \
  }                                                                                                     \
  template <typename T>                                                                                 \
  void Name(const LocalTensor<T>& dst, const LocalTensor<T>& src, const LocalTensor<uint32_t>& offsets, \
            uint32_t base, ascemu::Mask mask, ascemu::AnyInteger repeats, uint16_t repeat_stride,       \
            ASCEMU_SITE) {                                                                              \
    ascemu::MoveByOffsets({#Name, site}, indexed, ascemu::Extent::Repeat(mask, repeats),                \
                          {dense.view(), 1, repeat_stride}, table.view(), offsets.view(), base);        \
  }

ASCEMU_BY_OFFSETS(Gather, ascemu::Indexed::kSource, dst, src)
ASCEMU_BY_OFFSETS(Scatter, ascemu::Indexed::kDestination, src, dst)
#undef ASCEMU_BY_OFFSETS

template <typename T>
void Gatherb(const LocalTensor<T>& dst, const LocalTensor<T>& src, const LocalTensor<uint32_t>& offsets,
             ascemu::AnyInteger repeats, const GatherRepeatParams& strides, ASCEMU_SITE) {
  ascemu::GatherBlocks({"Gatherb", site}, {dst.view(), strides.dstBlkStride, strides.dstRepStride},
                       src.view(), offsets.view(), repeats.value);
}

template <typename T, typename U, GatherMaskMode mode = GatherMaskMode::VERSION_V2>
void GatherMask(const LocalTensor<T>& dst, const LocalTensor<T>& src, const LocalTensor<U>& pattern,
                bool counts_elements, uint32_t count, const GatherMaskParams& params, uint64_t& kept,
                ASCEMU_SITE) {
  ASCEMU_REQUIRE_TYPE("GatherMask", kGatherMask, T);
  kept = ascemu::KeepByPattern({"GatherMask", site}, dst.view(), src.view(), pattern.view(), counts_elements,
                               count, params);
}

template <typename T, GatherMaskMode mode = GatherMaskMode::VERSION_V2>
void GatherMask(const LocalTensor<T>& dst, const LocalTensor<T>& src, uint8_t pattern, bool counts_elements,
                uint32_t count, const GatherMaskParams& params, uint64_t& kept, ASCEMU_SITE) {
  ASCEMU_REQUIRE_TYPE("GatherMask", kGatherMask, T);
  kept = ascemu::KeepByPattern({"GatherMask", site}, dst.view(), src.view(), ascemu::Scalar{pattern},
                               counts_elements, count, params);
}

template <typename T, bool isSetMask = true>
void Copy(const LocalTensor<T>& dst, const LocalTensor<T>& src, ascemu::Mask mask, ascemu::AnyInteger repeats,
          const CopyRepeatParams& strides, ASCEMU_SITE) {
  ascemu::CopyLanes({"Copy", site}, ascemu::Extent::Repeat(mask, repeats, isSetMask),
                    {dst.view(), strides.dstStride, strides.dstRepeatSize},
                    {src.view(), strides.srcStride, strides.srcRepeatSize});
}

template <typename T, bool isSetMask = true>
void Copy(const LocalTensor<T>& dst, const LocalTensor<T>& src, uint32_t count, ASCEMU_SITE) {
  ascemu::CopyLanes({"Copy", site}, ascemu::Extent::Count(count), {dst.view()}, {src.view()});
}

}  // namespace AscendC
