// The `npu` device in host memory: its allocator, guard, hooks and stream.

#include "device.h"

#include <ATen/detail/PrivateUse1HooksInterface.h>
#include <c10/core/impl/DeviceGuardImplInterface.h>

#include <atomic>
#include <utility>

#include "allocator.h"
#include "emulator/host_hooks.h"
#include "torch_npu/csrc/core/npu/NPUStream.h"

namespace ascemu {
namespace {

thread_local c10::StreamId current_stream = 0;

c10::Stream StreamNumbered(c10::StreamId number) {
  return c10::Stream(c10::Stream::UNSAFE, NpuDevice(), number);
}

void* Handle(c10::StreamId number) { return reinterpret_cast<void*>(number); }

void CheckSynchronised(aclError status) {
  task_queue::NoteSynchronised();
  TORCH_CHECK(status != ACL_ERROR_RT_VECTOR_CORE_EXCEPTION,
              "A kernel faulted on the emulated NPU: ", aclGetRecentErrMsg());
  TORCH_CHECK(status == ACL_SUCCESS, aclGetRecentErrMsg());
}

// Not derived from NoOpDeviceGuardImpl, which is final in older versions of torch.
class Guard final : public c10::impl::DeviceGuardImplInterface {
 public:
  c10::DeviceType type() const override { return c10::DeviceType::PrivateUse1; }
  c10::DeviceIndex deviceCount() const noexcept override { return 1; }
  void uncheckedSetDevice(c10::Device) const noexcept override {}
  c10::Stream getNewStream(c10::Device, int) const override { return c10_npu::getNPUStreamFromPool(); }
  c10::Stream getDefaultStream(c10::Device) const override { return StreamNumbered(0); }
  bool queryStream(const c10::Stream&) const override { return true; }
  c10::Device exchangeDevice(c10::Device device) const override {
    setDevice(device);
    return NpuDevice();
  }
  c10::Device getDevice() const override { return NpuDevice(); }
  void setDevice(c10::Device device) const override {
    TORCH_CHECK(device.index() <= 0, "The emulator has one device, npu:0, not ", device, ".");
  }
  c10::Stream getStream(c10::Device) const noexcept override { return StreamNumbered(current_stream); }
  c10::Stream exchangeStream(c10::Stream stream) const noexcept override {
    return StreamNumbered(std::exchange(current_stream, stream.id()));
  }
  void synchronizeStream(const c10::Stream& stream) const override {
    c10_npu::NPUStream(stream).synchronize();
  }
  void synchronizeDevice(c10::DeviceIndex) const override { c10_npu::npuSynchronizeDevice(); }

  void record(void** event, const c10::Stream& stream, c10::DeviceIndex, c10::EventFlag) const override {
    if (*event == nullptr) aclrtCreateEvent(event);
    aclrtRecordEvent(*event, Handle(stream.id()));
  }
  void block(void* event, const c10::Stream& stream) const override {
    aclrtStreamWaitEvent(Handle(stream.id()), event);
  }
  bool queryEvent(void*) const override { return true; }
  void synchronizeEvent(void* event) const override {
    if (event != nullptr) CheckSynchronised(aclrtSynchronizeEvent(event));
  }
  void destroyEvent(void* event, c10::DeviceIndex) const noexcept override { aclrtDestroyEvent(event); }
};

class Hooks final : public at::PrivateUse1HooksInterface {
 public:
  bool hasPrimaryContext(c10::DeviceIndex) const override { return true; }
  // Not marked `override`: older versions of torch lack them.
  virtual bool isBuilt() const { return true; }
  virtual bool isAvailable() const { return true; }
  c10::Allocator* getPinnedMemoryAllocator() const override { return PinnedAllocator(); }
  bool isPinnedPtr(const void* data) const override { return IsPinned(data); }
};

const bool registered = [] {
  c10::SetAllocator(c10::DeviceType::PrivateUse1, NpuAllocator());
  at::RegisterPrivateUse1HooksInterface(new Hooks);
  return true;
}();

C10_REGISTER_GUARD_IMPL(PrivateUse1, Guard);

}  // namespace

void* CurrentStream() { return Handle(current_stream); }

bool IsCapturing() { return capture::IsActive(CurrentStream()); }

void Synchronize() { CheckSynchronised(aclrtSynchronizeStream(CurrentStream())); }

}  // namespace ascemu

namespace c10_npu {

aclrtStream NPUStream::stream(bool drain) const { return ascemu::task_queue::Stream(id(), drain); }

void NPUStream::synchronize() const {
  ascemu::CheckSynchronised(aclrtSynchronizeStream(ascemu::Handle(id())));
}

NPUStream getCurrentNPUStream(c10::DeviceIndex) {
  return NPUStream(ascemu::StreamNumbered(ascemu::current_stream));
}

NPUStream getDefaultNPUStream(c10::DeviceIndex) { return NPUStream(ascemu::StreamNumbered(0)); }

NPUStream getNPUStreamFromPool(c10::DeviceIndex) {
  static std::atomic<unsigned> taken = 0;
  return NPUStream(ascemu::StreamNumbered(1 + taken++ % (ascemu::task_queue::kStreams - 1)));
}

void setCurrentNPUStream(NPUStream stream) { ascemu::current_stream = stream.id(); }

bool npuSynchronizeDevice(bool) {
  ascemu::CheckSynchronised(aclrtSynchronizeDevice());
  return true;
}

}  // namespace c10_npu

// For torch.npu's Python.
extern "C" {
int ascemu_new_stream() { return c10_npu::getNPUStreamFromPool().id(); }
int ascemu_current_stream() { return ascemu::current_stream; }
void ascemu_set_stream(int number) { ascemu::current_stream = number; }
void ascemu_drain_task_queue() { ascemu::task_queue::NoteSynchronised(); }
}
