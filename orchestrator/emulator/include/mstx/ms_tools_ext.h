// Marks for the vendor's profiler. As on a card with no profiler attached, they do nothing.
#pragma once

#include "../acl/acl.h"

#define MSTX_SUCCESS 0
#define MSTX_FAIL 1
#define MSTX_INVALID_ID 0

using mstxRangeId = uint64_t;
using mstxDomainHandle_t = struct mstxDomainRegistration_st*;

inline void mstxMarkA(const char*, aclrtStream) {}
inline mstxRangeId mstxRangeStartA(const char*, aclrtStream) { return MSTX_INVALID_ID; }
inline void mstxRangeEnd(mstxRangeId) {}

inline mstxDomainHandle_t mstxDomainCreateA(const char*) { return nullptr; }
inline void mstxDomainDestroy(mstxDomainHandle_t) {}
inline void mstxDomainMarkA(mstxDomainHandle_t, const char*, aclrtStream) {}
inline mstxRangeId mstxDomainRangeStartA(mstxDomainHandle_t, const char*, aclrtStream) {
  return MSTX_INVALID_ID;
}
inline void mstxDomainRangeEnd(mstxDomainHandle_t, mstxRangeId) {}
