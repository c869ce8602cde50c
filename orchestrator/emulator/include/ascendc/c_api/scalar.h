// The C API's calls for the scalar unit: bits, conversions and its cache.
#pragma once

#include <cstdint>
#include <type_traits>

#include "ascendc/c_api/forms.h"
#include "ascendc/scalar_intrinsics.h"

inline int64_t asc_clz(uint64_t word) { return clz(word); }
inline int64_t asc_sflbits(int64_t word) { return sflbits(word); }
inline int64_t asc_ffs(uint64_t word) { return sff1(word); }
inline int64_t asc_ffz(uint64_t word) { return sff0(word); }
inline int64_t asc_popc(uint64_t word) { return bcnt1(word); }
inline int64_t asc_zero_bits_cnt(uint64_t word) { return bcnt0(word); }
inline uint64_t asc_set_nthbit(uint64_t word, int64_t bit) { return sbitset1(word, bit); }
inline uint64_t asc_clear_nthbit(uint64_t word, int64_t bit) { return sbitset0(word, bit); }

#define ASCEMU_TO_INTEGER(name, mode)                                            \
  inline int32_t name(float value) {                                             \
    return AscendC::ScalarCast<float, int32_t, AscendC::RoundMode::mode>(value); \
  }

ASCEMU_TO_INTEGER(asc_float2int32_rn, CAST_RINT)
ASCEMU_TO_INTEGER(asc_float2int32_rna, CAST_ROUND)
ASCEMU_TO_INTEGER(asc_float2int32_rd, CAST_FLOOR)
ASCEMU_TO_INTEGER(asc_float2int32_ru, CAST_CEIL)
#undef ASCEMU_TO_INTEGER

ASCEMU_C_CALL(asc_store_dev, kOfT, (__gm__ T * address, std::common_type_t<T> value),
              ascemu::WritePastCache(call, {(uint8_t*)address, ascemu::TypeOf<T>(), sizeof(T)}, &value))

#define ASCEMU_FLUSH(address, lines, destination) \
  ascemu::FlushDataCache(call, address, AscendC::CacheLine::lines, AscendC::DcciDst::destination)

ASCEMU_C_CALL(asc_dcci_single, kOfT, (__gm__ T * address),
              ASCEMU_FLUSH((const void*)address, SINGLE_CACHE_LINE, CACHELINE_OUT))
ASCEMU_C_CALL(asc_ub_dcci_single, kOfT, (__ubuf__ T*), ASCEMU_FLUSH(nullptr, SINGLE_CACHE_LINE, CACHELINE_UB))
ASCEMU_C_SETTER(asc_dcci_entire_all, ASCEMU_FLUSH(nullptr, ENTIRE_DATA_CACHE, CACHELINE_ALL))
ASCEMU_C_SETTER(asc_dcci_entire_out, ASCEMU_FLUSH(nullptr, ENTIRE_DATA_CACHE, CACHELINE_OUT))
ASCEMU_C_SETTER(asc_dcci_entire_ub, ASCEMU_FLUSH(nullptr, ENTIRE_DATA_CACHE, CACHELINE_UB))
ASCEMU_C_SETTER(asc_dcci_entire_atomic, ASCEMU_FLUSH(nullptr, ENTIRE_DATA_CACHE, CACHELINE_ATOMIC))
#undef ASCEMU_FLUSH

// Hints that change only the time. A preload is over at once.
inline void asc_datacache_preload(__gm__ uint64_t*, int64_t) {}
inline void asc_icache_preload(const void*, int64_t) {}
inline int64_t asc_get_icache_preload_status() { return 0; }
