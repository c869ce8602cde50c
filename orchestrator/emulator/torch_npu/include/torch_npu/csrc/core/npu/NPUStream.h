// torch_npu's streams, as the emulator implements them: work on any of them runs at once.
#pragma once

#include <c10/core/DeviceGuard.h>
#include <c10/core/Stream.h>

#include "acl/acl.h"
#include "torch_npu/csrc/core/npu/NPUException.h"

namespace c10_npu {

class NPUStream {
 public:
  explicit NPUStream(c10::Stream stream) : stream_(stream) {}

  aclrtStream stream(bool drain_task_queue = true) const;
  operator aclrtStream() const { return stream(); }
  operator c10::Stream() const { return stream_; }

  c10::Stream unwrap() const { return stream_; }
  c10::Device device() const { return stream_.device(); }
  c10::DeviceIndex device_index() const { return stream_.device_index(); }
  c10::StreamId id() const { return stream_.id(); }
  void synchronize() const;
  bool query() const { return true; }
  bool operator==(const NPUStream& other) const { return stream_ == other.stream_; }
  bool operator!=(const NPUStream& other) const { return stream_ != other.stream_; }

 private:
  c10::Stream stream_;
};

NPUStream getCurrentNPUStream(c10::DeviceIndex device = -1);
NPUStream getDefaultNPUStream(c10::DeviceIndex device = -1);
NPUStream getNPUStreamFromPool(c10::DeviceIndex device = -1);
inline NPUStream getStreamFromPool(bool, c10::DeviceIndex device) { return getNPUStreamFromPool(device); }
void setCurrentNPUStream(NPUStream stream);
bool npuSynchronizeDevice(bool check_error = true);

}  // namespace c10_npu
