// ACL's allocations and copies.

#include <unistd.h>

#include <atomic>
#include <cstdlib>
#include <cstring>
#include <map>
#include <mutex>

#include "emulator/host_hooks.h"
#include "host/acl_status.h"
#include "machine/capture.h"
#include "machine/device_memory.h"
#include "report/findings.h"

namespace ascemu {
namespace {

struct PinnedMemory {
  std::mutex mutex;
  std::map<const char*, size_t> sizes;
};

// Never destroyed: tensors may be freed while the process exits.
PinnedMemory& Pinned() {
  static auto* pinned = new PinnedMemory;
  return *pinned;
}

// Work within the device that no launch shows.
std::atomic<size_t> copied_bytes = 0, filled_bytes = 0;

bool IsOnDevice(const void* address) { return AllocationNear(address) != nullptr; }

aclError ReportBadRange(const std::string& message, const char* hint) {
  Report(Severity::kError, {"gm_out_of_bounds", Site::Unknown(), message, hint});
  return Fail(ACL_ERROR_INVALID_PARAM, message);
}

aclError Copy(void* dst, size_t dst_capacity, const void* src, size_t bytes, aclrtMemcpyKind kind) {
  if (bytes == 0) return ACL_SUCCESS;
  if (dst == nullptr || src == nullptr || bytes > dst_capacity) {
    return Fail(ACL_ERROR_INVALID_PARAM, "aclrtMemcpy: a null pointer, or a count above destMax.");
  }
  const bool to_device = kind == ACL_MEMCPY_HOST_TO_DEVICE || IsOnDevice(dst);
  const bool from_device = kind == ACL_MEMCPY_DEVICE_TO_HOST || IsOnDevice(src);
  if ((to_device && !IsDeviceRange("aclrtMemcpy", "dst", dst, bytes)) ||
      (from_device && !IsDeviceRange("aclrtMemcpy", "src", src, bytes))) {
    return ACL_ERROR_INVALID_PARAM;
  }
  if (from_device && !to_device) CheckHostRead(src, bytes);
  if (from_device && to_device) copied_bytes += bytes;
  std::memmove(dst, src, bytes);
  NoteHostWrite(dst, bytes);
  return ACL_SUCCESS;
}

aclError Fill(void* dst, size_t dst_capacity, int32_t value, size_t bytes) {
  if (dst == nullptr || bytes > dst_capacity) return ACL_ERROR_INVALID_PARAM;
  if (IsOnDevice(dst) && !IsDeviceRange("aclrtMemset", "dst", dst, bytes)) return ACL_ERROR_INVALID_PARAM;
  if (IsOnDevice(dst)) filled_bytes += bytes;
  std::memset(dst, value, bytes);
  NoteHostWrite(dst, bytes);
  return ACL_SUCCESS;
}

template <typename CopyRow>
aclError CopyRows(void* dst, size_t dst_pitch, const void* src, size_t src_pitch, size_t width, size_t height,
                  CopyRow copy) {
  if (width > src_pitch) return Fail(ACL_ERROR_INVALID_PARAM, "aclrtMemcpy2d: the width exceeds a pitch.");
  aclError status = ACL_SUCCESS;
  for (size_t row = 0; row < height && status == ACL_SUCCESS; ++row) {
    status = copy(static_cast<char*>(dst) + row * dst_pitch, static_cast<const char*>(src) + row * src_pitch);
  }
  return status;
}

}  // namespace

bool IsDeviceRange(const char* api, const char* role, const void* address, size_t bytes) {
  const Allocation* allocation = AllocationNear(address);
  const int64_t first = allocation != nullptr ? static_cast<const uint8_t*>(address) - allocation->data : -1;
  if (first >= 0 && first + bytes <= allocation->bytes) return true;
  ReportBadRange(allocation == nullptr
                     ? Format("%s: %s is not device memory.", api, role)
                     : Format("%s: %s covers bytes %ld to %ld of a GM allocation that has %zu bytes.", api,
                              role, first, first + bytes, allocation->bytes),
                 "Check the size in bytes and the direction of the copy.");
  return false;
}

bool IsPinned(const void* address) {
  const auto* byte = static_cast<const char*>(address);
  const std::lock_guard lock(Pinned().mutex);
  auto after = Pinned().sizes.upper_bound(byte);
  return after != Pinned().sizes.begin() && byte < std::prev(after)->first + std::prev(after)->second;
}

bool capture::IsStillAllocated(const char* api, const void* address, size_t bytes) {
  if (bytes == 0 || ascemu_bytes_from(address) >= bytes) return true;
  if (IsPinned(address) && IsPinned(static_cast<const char*>(address) + bytes - 1)) return true;
  const std::string message =
      Format("A graph replays %s on memory that has been freed since the capture.", api);
  ReportBadRange(
      message, "A graph keeps addresses, not tensors. Keep whatever it uses alive, and refill it in place.");
  capture::FailReplay(message.c_str());
  return false;
}

}  // namespace ascemu

using namespace ascemu;

extern "C" {

aclError aclrtMalloc(void** pointer, size_t bytes, aclrtMemMallocPolicy) {
  if (pointer == nullptr || bytes == 0)
    return Fail(ACL_ERROR_INVALID_PARAM, "aclrtMalloc needs a size above 0.");
  *pointer = AllocateDevice(bytes);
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
  return FreeDevice(pointer) ? ACL_SUCCESS : Fail(ACL_ERROR_INVALID_PARAM, "Not a device allocation.");
}

aclError aclrtMallocCached(void** pointer, size_t bytes, aclrtMemMallocPolicy policy) {
  return aclrtMalloc(pointer, bytes, policy);
}

aclError aclrtGetHardwareSyncAddr(void** address) {
  static void* const control_block = AllocateDevice(kBlockBytes);
  return Answer(address, control_block);
}

aclError aclrtMallocHost(void** pointer, size_t bytes) {
  if (pointer == nullptr || bytes == 0) return ACL_ERROR_INVALID_PARAM;
  if (posix_memalign(pointer, 64, bytes) != 0) return ACL_ERROR_RT_MEMORY_ALLOCATION;
  std::memset(*pointer, 0, bytes);  // What the heap held before would make runs differ.
  const std::lock_guard lock(Pinned().mutex);
  Pinned().sizes[static_cast<char*>(*pointer)] = bytes;
  return ACL_SUCCESS;
}

aclError aclrtFreeHost(void* pointer) {
  const std::lock_guard lock(Pinned().mutex);
  if (Pinned().sizes.erase(static_cast<char*>(pointer)) == 0) {
    return Fail(ACL_ERROR_INVALID_PARAM, "Not an allocation of aclrtMallocHost.");
  }
  UnmapFromDevice(pointer);
  std::free(pointer);
  return ACL_SUCCESS;
}

aclError aclrtHostRegister(void* pointer, uint64_t bytes, aclrtHostRegisterType, void** on_device) {
  if (pointer == nullptr || bytes == 0 || on_device == nullptr) return ACL_ERROR_INVALID_PARAM;
  return MapToDevice(pointer, bytes) ? Answer(on_device, pointer)
                                     : Fail(ACL_ERROR_INVALID_PARAM, "The device has this memory already.");
}

aclError aclrtHostUnregister(void* pointer) {
  return UnmapFromDevice(pointer) ? ACL_SUCCESS : Fail(ACL_ERROR_INVALID_PARAM, "Not registered memory.");
}

aclError aclrtPointerGetAttributes(const void* pointer, aclrtPtrAttributes* attributes) {
  const aclrtMemLocationType type = IsPinned(pointer)     ? ACL_MEM_LOCATION_TYPE_HOST
                                    : IsOnDevice(pointer) ? ACL_MEM_LOCATION_TYPE_DEVICE
                                                          : ACL_MEM_LOCATION_TYPE_UNREGISTERED;
  return Answer(attributes, aclrtPtrAttributes{{0, type}, static_cast<uint32_t>(sysconf(_SC_PAGESIZE)), {}});
}

aclError aclrtMemcpy(void* dst, size_t dst_capacity, const void* src, size_t bytes, aclrtMemcpyKind kind) {
  if (capture::ForbidsBlockingCalls())
    return RefuseInCapture("aclrtMemcpy", ACL_ERROR_RT_CAPTURE_MODE_NOT_SUPPORT);
  // This call goes by the pointers. Its `kind` only shows that the caller took one of them for the device's.
  return Copy(dst, dst_capacity, src, bytes, IsOnDevice(dst) || IsOnDevice(src) ? ACL_MEMCPY_DEFAULT : kind);
}

aclError aclrtMemcpyAsync(void* dst, size_t dst_capacity, const void* src, size_t bytes, aclrtMemcpyKind kind,
                          aclrtStream stream) {
  if (!capture::IsActive(stream) || bytes == 0 || bytes > dst_capacity)
    return Copy(dst, dst_capacity, src, bytes, kind);
  if (!(IsOnDevice(dst) || IsPinned(dst)) || !(IsOnDevice(src) || IsPinned(src))) {
    return RefuseInCapture("aclrtMemcpyAsync with host memory that is not pinned");
  }
  capture::Record(stream, [=] {
    if (capture::IsStillAllocated("aclrtMemcpyAsync", dst, bytes) &&
        capture::IsStillAllocated("aclrtMemcpyAsync", src, bytes))
      Copy(dst, dst_capacity, src, bytes, kind);
  });
  return ACL_SUCCESS;
}

aclError aclrtMemcpy2d(void* dst, size_t dst_pitch, const void* src, size_t src_pitch, size_t width,
                       size_t height, aclrtMemcpyKind kind) {
  return CopyRows(dst, dst_pitch, src, src_pitch, width, height,
                  [=](void* to, const void* from) { return aclrtMemcpy(to, dst_pitch, from, width, kind); });
}

aclError aclrtMemcpy2dAsync(void* dst, size_t dst_pitch, const void* src, size_t src_pitch, size_t width,
                            size_t height, aclrtMemcpyKind kind, aclrtStream stream) {
  return CopyRows(dst, dst_pitch, src, src_pitch, width, height, [=](void* to, const void* from) {
    return aclrtMemcpyAsync(to, dst_pitch, from, width, kind, stream);
  });
}

aclError aclrtMemcpyBatchAsync(void** dsts, size_t* dst_capacities, void** srcs, size_t* bytes, size_t copies,
                               aclrtMemcpyBatchAttr*, size_t*, size_t, size_t* failed, aclrtStream stream) {
  for (size_t index = 0; index < copies; ++index) {
    const aclError status = aclrtMemcpyAsync(dsts[index], dst_capacities[index], srcs[index], bytes[index],
                                             ACL_MEMCPY_DEFAULT, stream);
    if (status != ACL_SUCCESS) {
      Answer(failed, index);
      return status;
    }
  }
  return Answer(failed, SIZE_MAX);
}

aclError aclrtMemset(void* dst, size_t dst_capacity, int32_t value, size_t bytes) {
  if (capture::ForbidsBlockingCalls())
    return RefuseInCapture("aclrtMemset", ACL_ERROR_RT_CAPTURE_MODE_NOT_SUPPORT);
  return Fill(dst, dst_capacity, value, bytes);
}

aclError aclrtMemsetAsync(void* dst, size_t dst_capacity, int32_t value, size_t bytes, aclrtStream stream) {
  const auto replay = [=] {
    if (capture::IsStillAllocated("aclrtMemsetAsync", dst, bytes)) Fill(dst, dst_capacity, value, bytes);
  };
  return capture::Record(stream, replay) ? ACL_SUCCESS : Fill(dst, dst_capacity, value, bytes);
}

size_t ascemu_bytes_copied_so_far() { return ascemu::copied_bytes; }
size_t ascemu_bytes_filled_so_far() { return ascemu::filled_bytes; }

}  // extern "C"
