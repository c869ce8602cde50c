// The `npu` device in host memory: its allocator, guard, hooks and stream.

#include "device.h"

#include <ATen/detail/PrivateUse1HooksInterface.h>
#include <c10/core/impl/DeviceGuardImplInterface.h>

#include "emulator/host_hooks.h"
#include "torch_npu/csrc/core/npu/NPUStream.h"

namespace ascemu {
namespace {

class Allocator final : public c10::Allocator {
 public:
  c10::DataPtr allocate(size_t bytes) override {
    void* data = nullptr;
    TORCH_CHECK_WITH(OutOfMemoryError,
                     bytes == 0 || aclrtMalloc(&data, bytes, ACL_MEM_MALLOC_HUGE_FIRST) == ACL_SUCCESS,
                     "The emulated NPU could not allocate ", bytes, " bytes of host memory.");
    return {data, data, &Free, NpuDevice()};
  }

  c10::DeleterFnPtr raw_deleter() const override { return &Free; }

  void copy_data(void* dst, const void* src, size_t bytes) const override {
    aclrtMemcpy(dst, bytes, src, bytes, ACL_MEMCPY_DEVICE_TO_DEVICE);
  }

 private:
  static void Free(void* data) { aclrtFree(data); }
};

// Not derived from NoOpDeviceGuardImpl, which is final in older versions of torch.
class Guard final : public c10::impl::DeviceGuardImplInterface {
 public:
  c10::DeviceType type() const override { return c10::DeviceType::PrivateUse1; }
  c10::DeviceIndex deviceCount() const noexcept override { return 1; }
  void uncheckedSetDevice(c10::Device) const noexcept override {}
  c10::Stream getNewStream(c10::Device device, int) const override { return getStream(device); }
  bool queryStream(const c10::Stream&) const override { return true; }
  c10::Device exchangeDevice(c10::Device device) const override {
    setDevice(device);
    return NpuDevice();
  }
  c10::Device getDevice() const override { return NpuDevice(); }
  void setDevice(c10::Device device) const override {
    TORCH_CHECK(device.index() <= 0, "The emulator has one device, npu:0, not ", device, ".");
  }
  c10::Stream getStream(c10::Device) const noexcept override {
    return c10::Stream(c10::Stream::DEFAULT, NpuDevice());
  }
  c10::Stream exchangeStream(c10::Stream) const noexcept override { return getStream(NpuDevice()); }
  void synchronizeStream(const c10::Stream&) const override { Synchronize(); }
  void synchronizeDevice(c10::DeviceIndex) const override { Synchronize(); }
};

class Hooks final : public at::PrivateUse1HooksInterface {
 public:
  bool hasPrimaryContext(c10::DeviceIndex) const override { return true; }
  // Not marked `override`: older versions of torch lack them.
  virtual bool isBuilt() const { return true; }
  virtual bool isAvailable() const { return true; }
  c10::Allocator* getPinnedMemoryAllocator() const override {
    return c10::GetAllocator(c10::DeviceType::CPU);
  }
};

const bool registered = [] {
  c10::SetAllocator(c10::DeviceType::PrivateUse1, NpuAllocator());
  at::RegisterPrivateUse1HooksInterface(new Hooks);
  return true;
}();

C10_REGISTER_GUARD_IMPL(PrivateUse1, Guard);

}  // namespace

c10::Allocator* NpuAllocator() {
  static Allocator allocator;
  return &allocator;
}

void Synchronize() {
  task_queue::NoteSynchronised();
  const aclError status = aclrtSynchronizeDevice();
  TORCH_CHECK(status == ACL_SUCCESS, "A kernel faulted on the emulated NPU: ", aclGetRecentErrMsg());
}

}  // namespace ascemu

namespace c10_npu {

aclrtStream NPUStream::stream(bool drain) const { return ascemu::task_queue::Stream(drain); }

void NPUStream::synchronize() const { ascemu::Synchronize(); }

NPUStream getCurrentNPUStream(c10::DeviceIndex) {
  return NPUStream(c10::Stream(c10::Stream::DEFAULT, ascemu::NpuDevice()));
}

NPUStream getDefaultNPUStream(c10::DeviceIndex device) { return getCurrentNPUStream(device); }

}  // namespace c10_npu
