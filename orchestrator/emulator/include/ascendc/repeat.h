// The strides and the mask state of the vector unit's repeat forms.
#pragma once

#include <cstdint>

#include "emulator/abi.h"
#include "emulator/fields.h"

namespace ascemu {
void UseCounterMask(const Call& call, bool counts_elements);
void SetMaskBits(const Call& call, uint64_t high, uint64_t low);
void SetMaskLanes(const Call& call, int64_t leading_lanes);
}  // namespace ascemu

namespace AscendC {

inline constexpr uint64_t MASK_PLACEHOLDER = 0;
inline constexpr uint64_t MASK_PLACEHOLDER_LIST[2] = {0, 0};

enum class MaskMode : uint8_t { NORMAL, COUNTER };

struct UnaryRepeatParams {
  constexpr UnaryRepeatParams() = default;
  constexpr UnaryRepeatParams(ascemu::Argument<uint16_t> dst_block, ascemu::Argument<uint16_t> src_block,
                              ascemu::Argument<uint8_t> dst_repeat, ascemu::Argument<uint8_t> src_repeat,
                              bool /*reserved*/ = false)
      : dstBlkStride(dst_block),
        srcBlkStride(src_block),
        dstRepStride(dst_repeat),
        srcRepStride(src_repeat) {}

  ascemu::Operand Dst(const ascemu::Local& tensor) const {
    return ascemu::Operand::Narrow(tensor, dstBlkStride, dstRepStride);
  }
  ascemu::Operand Src(const ascemu::Local& tensor) const {
    return ascemu::Operand::Narrow(tensor, srcBlkStride, srcRepStride);
  }

  uint16_t dstBlkStride = 1;
  uint16_t srcBlkStride = 1;
  ascemu::Field<uint8_t> dstRepStride = 8;
  ascemu::Field<uint8_t> srcRepStride = 8;
};

struct BinaryRepeatParams {
  constexpr BinaryRepeatParams() = default;
  constexpr BinaryRepeatParams(ascemu::Argument<uint8_t> dst_block, ascemu::Argument<uint8_t> src0_block,
                               ascemu::Argument<uint8_t> src1_block, ascemu::Argument<uint8_t> dst_repeat,
                               ascemu::Argument<uint8_t> src0_repeat, ascemu::Argument<uint8_t> src1_repeat)
      : dstBlkStride(dst_block),
        src0BlkStride(src0_block),
        src1BlkStride(src1_block),
        dstRepStride(dst_repeat),
        src0RepStride(src0_repeat),
        src1RepStride(src1_repeat) {}

  ascemu::Operand Dst(const ascemu::Local& tensor) const {
    return ascemu::Operand::Narrow(tensor, dstBlkStride, dstRepStride);
  }
  ascemu::Operand Src0(const ascemu::Local& tensor) const {
    return ascemu::Operand::Narrow(tensor, src0BlkStride, src0RepStride);
  }
  ascemu::Operand Src1(const ascemu::Local& tensor) const {
    return ascemu::Operand::Narrow(tensor, src1BlkStride, src1RepStride);
  }

  uint8_t dstBlkStride = 1;
  uint8_t src0BlkStride = 1;
  uint8_t src1BlkStride = 1;
  ascemu::Field<uint8_t> dstRepStride = 8;
  ascemu::Field<uint8_t> src0RepStride = 8;
  ascemu::Field<uint8_t> src1RepStride = 8;
};

inline void SetMaskCount(ASCEMU_SITE) { ascemu::UseCounterMask({"SetMaskCount", site}, true); }
inline void SetMaskNorm(ASCEMU_SITE) { ascemu::UseCounterMask({"SetMaskNorm", site}, false); }
inline void ResetMask(ASCEMU_SITE) { ascemu::SetMaskBits({"ResetMask", site}, ~uint64_t{0}, ~uint64_t{0}); }

template <typename T, MaskMode mode = MaskMode::NORMAL>
void SetVectorMask(uint64_t high, uint64_t low, ASCEMU_SITE) {
  ascemu::SetMaskBits({"SetVectorMask", site}, high, low);
}

template <typename T, MaskMode mode = MaskMode::NORMAL>
void SetVectorMask(int32_t length, ASCEMU_SITE) {
  if constexpr (mode == MaskMode::COUNTER) {
    ascemu::SetMaskBits({"SetVectorMask", site}, 0, length);
  } else {
    ascemu::SetMaskLanes({"SetVectorMask", site}, length);
  }
}

}  // namespace AscendC

// The compiler's own spellings.

inline void set_mask_count(ASCEMU_SITE) { AscendC::SetMaskCount(site); }
inline void set_mask_norm(ASCEMU_SITE) { AscendC::SetMaskNorm(site); }
inline void set_vector_mask(uint64_t high, uint64_t low, ASCEMU_SITE) {
  ascemu::SetMaskBits({"set_vector_mask", site}, high, low);
}
