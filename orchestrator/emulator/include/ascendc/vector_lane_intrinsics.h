// The compiler's intrinsics on dav-2201 that compare, reduce or reorder the lanes of a repeat.
#pragma once

#include <cstdint>

#include "ascendc/compare.h"
#include "ascendc/fill.h"
#include "ascendc/gather.h"
#include "ascendc/intrinsic_operands.h"
#include "ascendc/reduce.h"
#include "ascendc/sort.h"
#include "ascendc/transpose.h"

enum Order_t : uint8_t { VALUE_INDEX, INDEX_VALUE, ONLY_VALUE, ONLY_INDEX };
// The registers that each hold the addresses of eight blocks.
enum ub_addr8_t : uint8_t { VA0, VA1, VA2, VA3, VA4, VA5, VA6, VA7 };

namespace ascemu {

// Adds up all repeats, for get_acc_val.
void Accumulate(const Call& call, const Extent& extent, const Operand& src);
// GatherMask in the mode and with the count of the mask register, which it leaves as they are.
void KeepUnderMask(const Call& call, const Local& dst, const Local& src, const Source& pattern,
                   const AscendC::GatherMaskParams& params);
int64_t KeptCount(const Call& call);
void SetAddressList(const Call& call, ub_addr8_t list, const uint64_t* addresses);
// Each of `dst` and `src` is the first of two lists.
void TransposeAtAddresses(const Call& call, ub_addr8_t dst, ub_addr8_t src, DType type,
                          const AscendC::TransDataTo5HDParams& params);

// The table may start anywhere.
template <typename T>
void GatherAt(const Call& call, const Extent& extent, const Operand& dst, const __ubuf__ T* table,
              const __ubuf__ uint32_t* offsets) {
  const uint32_t base = (uint64_t)table % kBlockBytes;
  MoveByOffsets(call, Indexed::kSource, extent, dst, UbView<T>(call, (__ubuf__ T*)((uint64_t)table - base)),
                UbView<uint32_t>(call, offsets), base);
}

// Pattern 0 is the one in `bits`.
template <typename T>
void KeepAt(const Call& call, __ubuf__ T* dst, const __ubuf__ T* src, const __ubuf__ T* bits, uint8_t pattern,
            const AscendC::GatherMaskParams& params) {
  KeepUnderMask(call, UbAt(call, dst), UbAt(call, src),
                pattern == 0 ? Source(UbAt(call, bits)) : Source(Scalar{pattern}), params);
}

template <typename T>
void MergeAt(const Call& call, __ubuf__ T* dst, __ubuf__ T* const* queues, MergeRequest merge) {
  for (int i = 0; i < kMergeQueues; ++i) {
    if (merge.valid_queues >> i & 1) merge.queues[i] = UbView<T>(call, queues[i]);
  }
  MergeRecords(call, UbView<T>(call, dst), merge);
}

}  // namespace ascemu

// vcmp leaves its bits in the compare register. Findings name these without their mode.
#define ASCEMU_COMPARISON(suffix, mode)                                                                     \
  template <typename T>                                                                                     \
  void vcmp_##suffix(const __ubuf__ T* src0, const __ubuf__ T* src1, ascemu::AnyInteger repeats,            \
                     uint8_t /*dst_block*/, uint8_t src0_block, uint8_t src1_block, uint8_t /*dst_repeat*/, \
                     ascemu::AnyInteger src0_repeat, ascemu::AnyInteger src1_repeat, ASCEMU_SITE) {         \
    const ascemu::Call call{"vcmp", site};                                                                  \
    ascemu::CompareLanes(call, AscendC::CMPMODE::mode, ascemu::UnderMask(repeats), nullptr,                 \
                         ASCEMU_OPERAND_OF_TWO(src0), ASCEMU_OPERAND_OF_TWO(src1));                         \
  }                                                                                                         \
  template <typename T, typename Bits>                                                                      \
  void vcmpv_##suffix(__ubuf__ Bits* dst, const __ubuf__ T* src0, const __ubuf__ T* src1,                   \
                      ascemu::AnyInteger repeats, uint8_t /*dst_block*/, uint8_t src0_block,                \
                      uint8_t src1_block, uint8_t /*dst_repeat*/, ascemu::AnyInteger src0_repeat,           \
                      ascemu::AnyInteger src1_repeat, ASCEMU_SITE) {                                        \
    const ascemu::Call call{"vcmpv", site};                                                                 \
    const ascemu::Local bits = ascemu::UbAt(call, dst);                                                     \
    ascemu::CompareLanes(call, AscendC::CMPMODE::mode, ascemu::UnderMask(repeats), &bits,                   \
                         ASCEMU_OPERAND_OF_TWO(src0), ASCEMU_OPERAND_OF_TWO(src1));                         \
  }                                                                                                         \
  template <typename T, typename Bits>                                                                      \
  void vcmpvs_##suffix(__ubuf__ Bits* dst, const __ubuf__ T* src, std::common_type_t<T> scalar,             \
                       ascemu::AnyInteger repeats, uint16_t /*dst_block*/, uint16_t src_block,              \
                       uint16_t /*dst_repeat*/, uint16_t src_repeat, ASCEMU_SITE) {                         \
    const ascemu::Call call{"vcmpvs", site};                                                                \
    const ascemu::Local bits = ascemu::UbAt(call, dst);                                                     \
    ascemu::CompareLanes(call, AscendC::CMPMODE::mode, ascemu::UnderMask(repeats), &bits,                   \
                         ASCEMU_OPERAND_OF_ONE(src), ascemu::Scalar::Of(scalar));                           \
  }

ASCEMU_COMPARISON(lt, LT)
ASCEMU_COMPARISON(gt, GT)
ASCEMU_COMPARISON(eq, EQ)
ASCEMU_COMPARISON(le, LE)
ASCEMU_COMPARISON(ge, GE)
ASCEMU_COMPARISON(ne, NE)
#undef ASCEMU_COMPARISON

// The compare register holds the bits in mode 0, the scalar in mode 1, and the bits' address in mode 2.
// In mode 1, `src1` is the bits.
template <typename T, typename U>
void vsel(__ubuf__ T* dst, const __ubuf__ T* src0, const __ubuf__ U* src1, ascemu::AnyInteger repeats,
          ASCEMU_STRIDES_OF_TWO, ascemu::AnyInteger mode = 0, ASCEMU_SITE) {
  const ascemu::Call call{"vsel", site};
  const auto selects = static_cast<AscendC::SELMODE>(mode.value);
  const bool has_scalar = selects == AscendC::SELMODE::VSEL_TENSOR_SCALAR_MODE;
  const ascemu::Local bits = ascemu::UbAs<uint8_t>(call, src1);
  const ascemu::Source second =
      ascemu::Operand::Narrow(ascemu::UbAs<T>(call, src1), src1_block, src1_repeat.field());
  ascemu::SelectLanes(call, selects, ascemu::UnderMask(repeats), ASCEMU_OPERAND_OF_TWO(dst),
                      has_scalar ? &bits : nullptr, ASCEMU_OPERAND_OF_TWO(src0),
                      has_scalar ? nullptr : &second);
}

template <typename T>
void get_cmpmask(__ubuf__ T* dst, ASCEMU_SITE) {
  const ascemu::Call call{"get_cmpmask", site};
  ascemu::StoreCompareRegister(call, ascemu::UbAt(call, dst));
}

template <typename T>
void set_cmpmask(const __ubuf__ T* src, ASCEMU_SITE) {
  const ascemu::Call call{"set_cmpmask", site};
  ascemu::LoadCompareRegister(call, ascemu::UbAt(call, src));
}

#define ASCEMU_REDUCTION_PARAMETERS                                                        \
  __ubuf__ T *dst, const __ubuf__ T *src, ascemu::AnyInteger repeats, uint16_t dst_stride, \
      uint16_t src_block, uint16_t src_repeat
#define ASCEMU_REDUCE(type, group, order)                                               \
  ascemu::ReduceGroups(call, AscendC::ReduceType::type, ascemu::ReduceGroup::group,     \
                       ascemu::UnderMask(repeats), ascemu::UbAt(call, dst), dst_stride, \
                       ASCEMU_OPERAND_OF_ONE(src), static_cast<AscendC::ReduceOrder>(order))
#define ASCEMU_WITHIN_REPEAT(name, type, group)         \
  template <typename T>                                 \
  void name(ASCEMU_REDUCTION_PARAMETERS, ASCEMU_SITE) { \
    const ascemu::Call call{#name, site};               \
    ASCEMU_REDUCE(type, group, ONLY_VALUE);             \
  }
#define ASCEMU_EXTREME(name, type)                                     \
  template <typename T>                                                \
  void name(ASCEMU_REDUCTION_PARAMETERS, Order_t order, ASCEMU_SITE) { \
    const ascemu::Call call{#name, site};                              \
    ASCEMU_REDUCE(type, kRepeat, order);                               \
  }

ASCEMU_WITHIN_REPEAT(vcgadd, SUM, kBlock)
ASCEMU_WITHIN_REPEAT(vcgmax, MAX, kBlock)
ASCEMU_WITHIN_REPEAT(vcgmin, MIN, kBlock)
ASCEMU_WITHIN_REPEAT(vcpadd, SUM, kPair)
ASCEMU_EXTREME(vcmax, MAX)
ASCEMU_EXTREME(vcmin, MIN)

template <typename T>
void vcadd(ASCEMU_REDUCTION_PARAMETERS, bool accumulates, ASCEMU_SITE) {
  const ascemu::Call call{"vcadd", site};
  if (accumulates) return ascemu::Accumulate(call, ascemu::UnderMask(repeats), ASCEMU_OPERAND_OF_ONE(src));
  ASCEMU_REDUCE(SUM, kRepeat, ONLY_VALUE);
}
#undef ASCEMU_EXTREME
#undef ASCEMU_REDUCE
#undef ASCEMU_REDUCTION_PARAMETERS
#undef ASCEMU_WITHIN_REPEAT

inline int64_t get_acc_val(ASCEMU_SITE) { return ascemu::LastSum({"get_acc_val", site}).bits; }

template <typename T>
void vbrcb(__ubuf__ T* dst, const __ubuf__ T* src, uint16_t dst_block, uint16_t dst_repeat,
           ascemu::AnyInteger repeats, ASCEMU_SITE) {
  const ascemu::Call call{"vbrcb", site};
  ascemu::SpreadOverBlocks(call, ASCEMU_OPERAND_OF_ONE(dst), ascemu::UbAt(call, src), repeats.value);
}

template <typename T>
void vcopy(__ubuf__ T* dst, const __ubuf__ T* src, ascemu::AnyInteger repeats, ASCEMU_STRIDES_OF_ONE,
           ASCEMU_SITE) {
  const ascemu::Call call{"vcopy", site};
  ascemu::CopyLanes(call, ascemu::UnderMask(repeats), ASCEMU_OPERAND_OF_ONE(dst), ASCEMU_OPERAND_OF_ONE(src));
}

// `table` is an address in UB.
template <typename T>
void vgather(__ubuf__ T* dst, const __ubuf__ uint32_t* offsets, uint32_t table, uint16_t dst_repeat,
             ascemu::AnyInteger repeats, ASCEMU_SITE) {
  const ascemu::Call call{"vgather", site};
  ascemu::GatherAt(call, ascemu::UnderMask(repeats), {ascemu::UbAt(call, dst), 1, dst_repeat},
                   (__ubuf__ T*)uint64_t{table}, offsets);
}

template <typename T>
void vgatherb(__ubuf__ T* dst, const __ubuf__ uint32_t* offsets, uint32_t table, uint16_t dst_repeat,
              uint8_t dst_block, ascemu::AnyInteger repeats, ASCEMU_SITE) {
  const ascemu::Call call{"vgatherb", site};
  ascemu::GatherBlocks(call, ASCEMU_OPERAND_OF_ONE(dst), ascemu::UbAt(call, (__ubuf__ T*)uint64_t{table}),
                       ascemu::UbAt(call, offsets), repeats.value);
}

template <typename T>
void vreducev2(__ubuf__ T* dst, const __ubuf__ T* src, const __ubuf__ std::common_type_t<T>* bits,
               ascemu::AnyInteger repeats, uint8_t src_block, uint8_t pattern, uint16_t src_repeat,
               uint8_t bits_repeat, ASCEMU_SITE) {
  ascemu::KeepAt<T>({"vreducev2", site}, dst, src, bits, pattern,
                    {src_block, ascemu::Field<uint16_t>(repeats.value), src_repeat, bits_repeat});
}

inline int64_t get_rsvd_cnt(ASCEMU_SITE) { return ascemu::KeptCount({"get_rsvd_cnt", site}); }

template <typename T>
void vtranspose(__ubuf__ T* dst, const __ubuf__ T* src, ASCEMU_SITE) {
  const ascemu::Call call{"vtranspose", site};
  ascemu::TransposeTiles(call, ascemu::UbAt(call, dst), ascemu::UbAt(call, src), {}, {});
}

inline void set_va_reg_sb(ub_addr8_t list, const uint64_t* addresses, ASCEMU_SITE) {
  ascemu::SetAddressList({"set_va_reg_sb", site}, list, addresses);
}

inline void scatter_vnchwconv_b8(ub_addr8_t dst, ub_addr8_t src, ascemu::AnyInteger repeats,
                                 uint16_t dst_repeat, uint16_t src_repeat, bool dst_high, bool src_high,
                                 ASCEMU_SITE) {
  ascemu::TransposeAtAddresses(
      {"scatter_vnchwconv", site}, dst, src, ascemu::DType::kUint8,
      {dst_high, src_high, ascemu::Field<uint8_t>(repeats.value), dst_repeat, src_repeat});
}

#define ASCEMU_TRANSPOSITION(bits)                                                                  \
  inline void scatter_vnchwconv_b##bits(ub_addr8_t dst, ub_addr8_t src, ascemu::AnyInteger repeats, \
                                        uint16_t dst_repeat, uint16_t src_repeat, ASCEMU_SITE) {    \
    ascemu::TransposeAtAddresses(                                                                   \
        {"scatter_vnchwconv", site}, dst, src, ascemu::DType::kUint##bits,                          \
        {false, false, ascemu::Field<uint8_t>(repeats.value), dst_repeat, src_repeat});             \
  }

ASCEMU_TRANSPOSITION(16)
ASCEMU_TRANSPOSITION(32)
#undef ASCEMU_TRANSPOSITION

template <typename T>
void vbitsort(__ubuf__ T* dst, const __ubuf__ T* scores, const __ubuf__ uint32_t* indices,
              ascemu::AnyInteger repeats, ASCEMU_SITE) {
  const ascemu::Call call{"vbitsort", site};
  ascemu::SortRecords(call, ascemu::UbAt(call, dst), ascemu::UbAt(call, scores), ascemu::UbAt(call, indices),
                      repeats.value);
}

template <typename T>
void vmrgsort4(__ubuf__ T* dst, __ubuf__ T* const* queues, ascemu::AnyInteger repeats, uint16_t first,
               uint16_t second, uint16_t third, uint16_t fourth, bool stops, uint8_t valid, ASCEMU_SITE) {
  const uint16_t lengths[] = {first, second, third, fourth};
  ascemu::MergeAt({"vmrgsort4", site}, dst, queues, {{}, lengths, stops, valid, repeats.value});
}

// Each length has 16 bits. From its lowest bit up, `config` has the repeats (8), the valid queues (4) and
// whether to stop at an empty one.
template <typename T>
void vmrgsort4(__ubuf__ T* dst, __ubuf__ T* const* queues, uint64_t lengths, uint64_t config, ASCEMU_SITE) {
  vmrgsort4(dst, queues, config & 0xff, lengths, lengths >> 16, lengths >> 32, lengths >> 48,
            config >> 12 & 1, config >> 8 & 0xf, site);
}

inline int64_t get_vms4_sr(ASCEMU_SITE) {
  return ascemu::LoadUnaligned<int64_t>(ascemu::MergedCounts({"get_vms4_sr", site}));
}
