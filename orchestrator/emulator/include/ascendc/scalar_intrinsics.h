// The compiler's intrinsics for the scalar unit: bits, its cache and its registers.
//
// They are templates so that a project's own function of such a short name comes first.
#pragma once

#include <cstdint>

#include "ascendc/cross_core.h"
#include "ascendc/scalar.h"
#include "ascendc/system.h"

enum cache_line_t : uint8_t { SINGLE_CACHE_LINE, ENTIRE_DATA_CACHE };
enum dcci_dst_t : uint8_t { CACHELINE_ALL, CACHELINE_UB, CACHELINE_OUT, CACHELINE_ATOMIC };
enum mem_dsb_t : uint8_t { DSB_ALL, DSB_DDR, DSB_UB, DSB_SEQ };

#define ASCEMU_INTRINSIC template <typename = void>

ASCEMU_INTRINSIC int64_t clz(uint64_t word) { return AscendC::ScalarCountLeadingZero(word); }
ASCEMU_INTRINSIC int64_t sflbits(int64_t word) { return AscendC::CountBitsCntSameAsSignBit(word); }
ASCEMU_INTRINSIC int64_t bcnt0(uint64_t word) { return AscendC::ScalarGetCountOfValue<0>(word); }
ASCEMU_INTRINSIC int64_t bcnt1(uint64_t word) { return AscendC::ScalarGetCountOfValue<1>(word); }
ASCEMU_INTRINSIC int64_t sff0(uint64_t word) { return AscendC::ScalarGetSFFValue<0>(word); }
ASCEMU_INTRINSIC int64_t sff1(uint64_t word) { return AscendC::ScalarGetSFFValue<1>(word); }
ASCEMU_INTRINSIC uint64_t sbitset0(uint64_t word, int64_t bit) { return word & ~(uint64_t{1} << (bit & 63)); }
ASCEMU_INTRINSIC uint64_t sbitset1(uint64_t word, int64_t bit) { return word | uint64_t{1} << (bit & 63); }

// Kernels make addresses in a core's memories with it.
ASCEMU_INTRINSIC constexpr uint64_t get_imm(uint64_t value) { return value; }
ASCEMU_INTRINSIC int64_t get_sys_cnt() { return AscendC::GetSystemCycle(); }
ASCEMU_INTRINSIC void trap(ASCEMU_SITE) { ascemu::Trap({"trap", site}); }

ASCEMU_INTRINSIC int64_t get_ctrl(ASCEMU_SITE) { return ascemu::ReadControlBits({"get_ctrl", site}, 0, 63); }

ASCEMU_INTRINSIC void set_ctrl(uint64_t word, ASCEMU_SITE) {
  ascemu::WriteControlBits({"set_ctrl", site}, 0, 63, word);
}

// Scalar accesses take effect in program order here anyway.
ASCEMU_INTRINSIC void dsb(mem_dsb_t) {}
#undef ASCEMU_INTRINSIC

// `address` is a pointer, or 0 for the whole cache.
template <typename Address>
void dcci(Address address, uint64_t lines, uint64_t destination = CACHELINE_OUT, ASCEMU_SITE) {
  ascemu::FlushDataCache({"dcci", site}, (const void*)(uint64_t)address,
                         static_cast<AscendC::CacheLine>(lines), static_cast<AscendC::DcciDst>(destination));
}

// Hints that change only the time.
#define PRELOAD(length) static_cast<void>(length)

template <typename T>
void dc_preload(const __gm__ T*, int64_t) {}
