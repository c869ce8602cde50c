// The few calls of the layer below ACL that projects make directly.
#pragma once

#include "../acl/acl.h"
#include "../securec.h"

using rtError_t = int32_t;
using rtStream_t = void*;

inline constexpr rtError_t RT_ERROR_NONE = 0;

extern "C" {

inline rtError_t rtGetDevice(int32_t* device) { return aclrtGetDevice(device); }
inline rtError_t rtSetDevice(int32_t device) { return aclrtSetDevice(device); }
inline rtError_t rtStreamSynchronize(rtStream_t stream) { return aclrtSynchronizeStream(stream); }
inline rtError_t rtGetSocVersion(char* name, uint32_t capacity) {
  return strcpy_s(name, capacity, aclrtGetSocName());
}
inline rtError_t rtGetAiCoreCount(uint32_t* cores) {
  return aclrtGetResInCurrentThread(ACL_RT_DEV_RES_CUBE_CORE, cores);
}

inline rtError_t rtGetC2cCtrlAddr(uint64_t* address, uint32_t* bytes) {
  *bytes = 32;
  void* block = nullptr;
  const aclError status = aclrtGetHardwareSyncAddr(&block);
  *address = reinterpret_cast<uint64_t>(block);
  return status;
}

}  // extern "C"
