// A SIMT thread's loads and stores with cache hints, and what it can ask about a pointer.
#pragma once

#include <cstddef>
#include <cstdint>

#include "ascendc/simt/targets.h"
#include "emulator/abi.h"

namespace ascemu {

// An access past the cache may race on purpose, as a volatile one may.
void LoadInThread(const Call& call, const Target& target, void* value, bool passes_cache = false);
void StoreInThread(const Call& call, const Target& target, const void* value, bool passes_cache = false);

enum class Residence : uint8_t { kGm, kUb, kStack };
Residence ResidenceOf(uint64_t pointer);
// Between a plain pointer into UB and an offset.
uint64_t OffsetInUb(uint64_t pointer);
uint64_t PointerIntoUb(uint64_t offset);

#ifdef __clang__

template <typename T>
ValueAt<T> LoadThrough(const Call& call, T* pointer, bool passes_cache = false) {
  ValueAt<T> value;
  LoadInThread(call, TargetOf(pointer), &value, passes_cache);
  return value;
}

template <typename T>
void StoreThrough(const Call& call, T* pointer, ValueAt<T> value, bool passes_cache = false) {
  StoreInThread(call, TargetOf(pointer), &value, passes_cache);
}

#endif

}  // namespace ascemu

#ifdef __clang__

template <typename T>
ascemu::ValueAt<T> asc_ldca(T* address, ASCEMU_SITE) {
  return ascemu::LoadThrough({"asc_ldca", site}, address);
}

template <typename T>
ascemu::ValueAt<T> asc_ldcg(T* address, ASCEMU_SITE) {
  return ascemu::LoadThrough({"asc_ldcg", site}, address, true);
}

template <typename T>
void asc_stwt(T* address, ascemu::ValueAt<T> value, ASCEMU_SITE) {
  ascemu::StoreThrough({"asc_stwt", site}, address, value);
}

template <typename T>
void asc_stcg(T* address, ascemu::ValueAt<T> value, ASCEMU_SITE) {
  ascemu::StoreThrough({"asc_stcg", site}, address, value, true);
}

// The compiler's own forms. A hint for L2 changes neither the result nor the time.
enum L1CacheType : uint32_t { NON_CACHEABLE, CACHEABLE };
enum class LD_L2CacheType : uint32_t { L2_CACHE_HINT_NORMAL_FV = 0, L2_CACHE_HINT_NOTALLOC_CLEAN = 5 };
enum class ST_L2CacheType : uint32_t { L2_CACHE_HINT_NORMAL_FV = 0, L2_CACHE_HINT_NOTALLOC_CI = 4 };

template <LD_L2CacheType = LD_L2CacheType{}, L1CacheType cache = NON_CACHEABLE, typename T>
ascemu::ValueAt<T> __ldg(T* address, ASCEMU_SITE) {
  return ascemu::LoadThrough({"__ldg", site}, address, cache == NON_CACHEABLE);
}

template <ST_L2CacheType = ST_L2CacheType{}, L1CacheType cache = NON_CACHEABLE, typename T>
void __stg(T* address, ascemu::ValueAt<T> value, ASCEMU_SITE) {
  ascemu::StoreThrough({"__stg", site}, address, value, cache == NON_CACHEABLE);
}

inline unsigned __isGlobal(const void* pointer) {
  return ascemu::ResidenceOf((uint64_t)pointer) == ascemu::Residence::kGm;
}
inline unsigned __isUbuf(const void* pointer) {
  return ascemu::ResidenceOf((uint64_t)pointer) == ascemu::Residence::kUb;
}
inline unsigned __isLocal(const void* pointer) {
  return ascemu::ResidenceOf((uint64_t)pointer) == ascemu::Residence::kStack;
}
inline size_t __cvta_generic_to_global(const void* pointer) { return (size_t)pointer; }
inline size_t __cvta_generic_to_local(const void* pointer) { return (size_t)pointer; }
inline size_t __cvta_generic_to_ubuf(const void* pointer) { return ascemu::OffsetInUb((uint64_t)pointer); }
inline void* __cvta_global_to_generic(size_t address) { return (void*)address; }
inline void* __cvta_local_to_generic(size_t address) { return (void*)address; }
inline void* __cvta_ubuf_to_generic(size_t offset) { return (void*)ascemu::PointerIntoUb(offset); }

#endif
