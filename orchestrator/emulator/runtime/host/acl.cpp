// The ACL host API. Launches are synchronous here, so streams only have to exist.

#include "acl/acl.h"

#include <unistd.h>

#include <cstdlib>
#include <cstring>
#include <utility>

#include "emulator/host_hooks.h"
#include "machine/chip.h"
#include "machine/device_memory.h"
#include "report/findings.h"

namespace {

thread_local std::string recent_error;
thread_local aclError last_error = ACL_SUCCESS;

aclError Fail(aclError code, std::string message) {
  recent_error = std::move(message);
  return last_error = code;
}

aclError CreateHandle(void** handle) {
  if (handle == nullptr) return ACL_ERROR_INVALID_PARAM;
  *handle = std::malloc(1);
  return ACL_SUCCESS;
}

aclError Release(void* handle) {
  std::free(handle);
  return ACL_SUCCESS;
}

aclError CheckDevice(int64_t device) {
  return device == 0 ? ACL_SUCCESS : Fail(ACL_ERROR_RT_INVALID_DEVICEID, "The emulator has one device, 0.");
}

template <typename Out, typename Value>
aclError Answer(Out* out, Value value) {
  if (out == nullptr) return ACL_ERROR_INVALID_PARAM;
  *out = value;
  return ACL_SUCCESS;
}

// Callers often ignore ACL's return codes, so a range that the device would refuse is a finding too.
bool IsDeviceRange(const char* api, const char* role, const void* address, size_t bytes) {
  const ascemu::Allocation* allocation = ascemu::AllocationNear(address);
  const int64_t first = allocation != nullptr ? static_cast<const uint8_t*>(address) - allocation->data : -1;
  if (first >= 0 && first + bytes <= allocation->bytes) return true;
  recent_error = allocation == nullptr
                     ? ascemu::Format("%s: %s is not device memory.", api, role)
                     : ascemu::Format("%s: %s covers bytes %ld to %ld of a GM allocation that has %zu bytes.",
                                      api, role, first, first + bytes, allocation->bytes);
  ascemu::Report(ascemu::Severity::kError, {"gm_out_of_bounds", ascemu::Site::Unknown(), recent_error,
                                            "Check the size in bytes and the direction of the copy."});
  return false;
}

}  // namespace

extern "C" {

aclError aclInit(const char*) { return ACL_SUCCESS; }
aclError aclFinalize() { return ACL_SUCCESS; }
const char* aclGetRecentErrMsg() { return recent_error.empty() ? nullptr : recent_error.c_str(); }
aclError aclrtGetLastError(aclrtLastErrLevel) { return std::exchange(last_error, ACL_SUCCESS); }
aclError aclrtPeekAtLastError(aclrtLastErrLevel) { return last_error; }
aclError aclrtGetRunMode(aclrtRunMode* mode) { return Answer(mode, ACL_HOST); }

aclError aclrtSetDevice(int32_t device) { return CheckDevice(device); }
aclError aclrtResetDevice(int32_t device) { return CheckDevice(device); }
aclError aclrtGetDevice(int32_t* device) { return Answer(device, 0); }
aclError aclrtGetDeviceCount(uint32_t* count) { return Answer(count, 1); }
const char* aclrtGetSocName() { return ascemu::CurrentChip().soc; }

aclError aclrtGetDeviceInfo(uint32_t device, aclrtDevAttr attribute, int64_t* value) {
  if (const aclError status = CheckDevice(device); status != ACL_SUCCESS) return status;
  const ascemu::Chip& chip = ascemu::CurrentChip();
  switch (attribute) {
    case ACL_DEV_ATTR_AICORE_CORE_NUM:
      return Answer(value, chip.ai_cores);
    case ACL_DEV_ATTR_CUBE_CORE_NUM:
      return Answer(value, chip.cube_cores);
    case ACL_DEV_ATTR_VECTOR_CORE_NUM:
      return Answer(value, chip.vector_cores);
    case ACL_DEV_ATTR_UBUF_PER_VECTOR_CORE:
      return Answer(value, chip.ub_bytes);
    case ACL_DEV_ATTR_NPU_ARCH:
      return Answer(value, chip.arch);
  }
  return ACL_ERROR_INVALID_PARAM;
}

aclError aclrtCreateContext(aclrtContext* context, int32_t device) {
  const aclError status = CheckDevice(device);
  return status == ACL_SUCCESS ? CreateHandle(context) : status;
}
aclError aclrtDestroyContext(aclrtContext context) { return Release(context); }
aclError aclrtSetCurrentContext(aclrtContext) { return ACL_SUCCESS; }
aclError aclrtCreateStream(aclrtStream* stream) { return CreateHandle(stream); }
aclError aclrtDestroyStream(aclrtStream stream) { return Release(stream); }
aclError aclrtCreateStreamWithConfig(aclrtStream* stream, uint32_t, uint32_t) { return CreateHandle(stream); }
aclError aclrtDestroyStreamForce(aclrtStream stream) { return Release(stream); }
aclError aclrtStreamQuery(aclrtStream, aclrtStreamStatus* status) {
  return Answer(status, ACL_STREAM_STATUS_COMPLETE);
}

aclError aclrtSynchronizeDevice() {
  std::string fault = ascemu::TakeFault();
  return fault.empty() ? ACL_SUCCESS : Fail(ACL_ERROR_RT_VECTOR_CORE_EXCEPTION, std::move(fault));
}
aclError aclrtSynchronizeStream(aclrtStream) { return aclrtSynchronizeDevice(); }
aclError aclrtSynchronizeStreamWithTimeout(aclrtStream, int32_t) { return aclrtSynchronizeDevice(); }

aclError aclrtMalloc(void** pointer, size_t bytes, aclrtMemMallocPolicy) {
  if (pointer == nullptr || bytes == 0)
    return Fail(ACL_ERROR_INVALID_PARAM, "aclrtMalloc needs a size above 0.");
  *pointer = ascemu::AllocateDevice(bytes);
  return *pointer != nullptr ? ACL_SUCCESS
                             : Fail(ACL_ERROR_RT_MEMORY_ALLOCATION, "The host is out of memory.");
}

aclError aclrtMallocAlign32(void** pointer, size_t bytes, aclrtMemMallocPolicy policy) {
  return aclrtMalloc(pointer, (bytes + 31) / 32 * 32, policy);
}

aclError aclrtGetMemInfo(aclrtMemAttr, size_t* free_bytes, size_t* total_bytes) {
  const long page = sysconf(_SC_PAGESIZE);
  const aclError status = Answer(free_bytes, sysconf(_SC_AVPHYS_PAGES) * page);
  return status == ACL_SUCCESS ? Answer(total_bytes, sysconf(_SC_PHYS_PAGES) * page) : status;
}

aclError aclrtFree(void* pointer) {
  return ascemu::FreeDevice(pointer) ? ACL_SUCCESS
                                     : Fail(ACL_ERROR_INVALID_PARAM, "Not a device allocation.");
}

aclError aclrtMallocHost(void** pointer, size_t bytes) {
  if (pointer == nullptr || bytes == 0) return ACL_ERROR_INVALID_PARAM;
  if (posix_memalign(pointer, 64, bytes) != 0) return ACL_ERROR_RT_MEMORY_ALLOCATION;
  std::memset(*pointer, 0, bytes);  // What the heap held before would make runs differ.
  return ACL_SUCCESS;
}
aclError aclrtFreeHost(void* pointer) { return Release(pointer); }

aclError aclrtMemcpy(void* dst, size_t dst_capacity, const void* src, size_t bytes, aclrtMemcpyKind kind) {
  if (bytes == 0) return ACL_SUCCESS;
  if (dst == nullptr || src == nullptr || bytes > dst_capacity) {
    return Fail(ACL_ERROR_INVALID_PARAM, "aclrtMemcpy: a null pointer, or a count above destMax.");
  }
  const bool to_device = kind == ACL_MEMCPY_HOST_TO_DEVICE || ascemu::AllocationNear(dst) != nullptr;
  const bool from_device = kind == ACL_MEMCPY_DEVICE_TO_HOST || ascemu::AllocationNear(src) != nullptr;
  if ((to_device && !IsDeviceRange("aclrtMemcpy", "dst", dst, bytes)) ||
      (from_device && !IsDeviceRange("aclrtMemcpy", "src", src, bytes))) {
    return ACL_ERROR_INVALID_PARAM;
  }
  if (from_device && !to_device) ascemu::CheckHostRead(src, bytes);
  std::memmove(dst, src, bytes);
  ascemu::NoteHostWrite(dst, bytes);
  return ACL_SUCCESS;
}

aclError aclrtMemcpyAsync(void* dst, size_t dst_capacity, const void* src, size_t bytes, aclrtMemcpyKind kind,
                          aclrtStream) {
  return aclrtMemcpy(dst, dst_capacity, src, bytes, kind);
}

aclError aclrtMemcpy2d(void* dst, size_t dst_pitch, const void* src, size_t src_pitch, size_t width,
                       size_t height, aclrtMemcpyKind kind) {
  if (width > src_pitch) return Fail(ACL_ERROR_INVALID_PARAM, "aclrtMemcpy2d: the width exceeds a pitch.");
  aclError status = ACL_SUCCESS;
  for (size_t row = 0; row < height && status == ACL_SUCCESS; ++row) {
    status = aclrtMemcpy(static_cast<char*>(dst) + row * dst_pitch, dst_pitch,
                         static_cast<const char*>(src) + row * src_pitch, width, kind);
  }
  return status;
}

aclError aclrtMemset(void* dst, size_t dst_capacity, int32_t value, size_t bytes) {
  if (dst == nullptr || bytes > dst_capacity) return ACL_ERROR_INVALID_PARAM;
  if (ascemu::AllocationNear(dst) != nullptr && !IsDeviceRange("aclrtMemset", "dst", dst, bytes)) {
    return ACL_ERROR_INVALID_PARAM;
  }
  std::memset(dst, value, bytes);
  ascemu::NoteHostWrite(dst, bytes);
  return ACL_SUCCESS;
}

aclError aclrtMemsetAsync(void* dst, size_t dst_capacity, int32_t value, size_t bytes, aclrtStream) {
  return aclrtMemset(dst, dst_capacity, value, bytes);
}

float aclFloat16ToFloat(aclFloat16 value) { return half::FromBits(value); }
aclFloat16 aclFloatToFloat16(float value) { return half(value).bits; }

}  // extern "C"
