// The allocators of device memory and of pinned host memory.
//
// torch_npu caches a freed block and hands it out again only to later work, so a launch may use the memory of
// a tensor that has just died. Here such a block lasts until the next allocation that could have been given
// it.
//
// Part of device.cpp: each file that is compiled with torch's headers adds seconds to the first use.
#pragma once

#include <algorithm>
#include <memory>
#include <mutex>
#include <unordered_map>
#include <vector>

#include "acl/acl.h"
#include "device.h"
#include "emulator/host_hooks.h"

namespace ascemu {
namespace {

enum Pool { kSmall, kLarge, kPinned, kPools };
constexpr size_t kLargestSmallBlock = 1 << 20;

using Block = std::shared_ptr<void>;

struct Loan {
  Block block;
  Pool pool;
  size_t device_bytes;
};

struct Cache {
  std::mutex mutex;
  std::unordered_map<void*, Loan> in_use;
  std::vector<Block> freed[kPools];
  size_t device_bytes = 0;
  size_t most_device_bytes = 0;
};

// Never destroyed: tensors may be freed while the process exits.
Cache& Blocks() {
  static auto* cache = new Cache;
  return *cache;
}

void Free(void* data) {
  const std::lock_guard lock(Blocks().mutex);
  if (auto entry = Blocks().in_use.extract(data)) {
    Blocks().freed[entry.mapped().pool].push_back(entry.mapped().block);
    Blocks().device_bytes -= entry.mapped().device_bytes;
  }
}

void* Allocate(size_t bytes, Pool pool) {
  if (bytes == 0) return nullptr;
  const std::lock_guard lock(Blocks().mutex);
  // A capture allocates from a pool of its own.
  if (!IsCapturing()) Blocks().freed[pool].clear();
  void* data = nullptr;
  const aclError status =
      pool == kPinned ? aclrtMallocHost(&data, bytes) : aclrtMalloc(&data, bytes, ACL_MEM_MALLOC_HUGE_FIRST);
  TORCH_CHECK_WITH(OutOfMemoryError, status == ACL_SUCCESS, "The emulated NPU could not allocate ", bytes,
                   " bytes of host memory.");
  const Block block(data, pool == kPinned ? aclrtFreeHost : aclrtFree);
  const Loan& loan = Blocks().in_use[data] = {block, pool, pool == kPinned ? 0 : bytes};
  Blocks().device_bytes += loan.device_bytes;
  Blocks().most_device_bytes = std::max(Blocks().most_device_bytes, Blocks().device_bytes);
  // That pool lasts as long as the graph.
  capture::Record(CurrentStream(), [block] {});
  return data;
}

class Allocator final : public c10::Allocator {
 public:
  explicit Allocator(c10::Device device) : device_(device) {}

  c10::DataPtr allocate(size_t bytes) override {
    void* data = Allocate(bytes, device_.is_cpu() ? kPinned : bytes <= kLargestSmallBlock ? kSmall : kLarge);
    return {data, data, &Free, device_};
  }

  c10::DeleterFnPtr raw_deleter() const override { return &Free; }

  void copy_data(void* dst, const void* src, size_t bytes) const override {
    aclrtMemcpyAsync(dst, bytes, src, bytes, ACL_MEMCPY_DEFAULT, CurrentStream());
  }

 private:
  c10::Device device_;
};

}  // namespace

c10::Allocator* NpuAllocator() {
  static Allocator allocator(NpuDevice());
  return &allocator;
}

c10::Allocator* PinnedAllocator() {
  static Allocator allocator(c10::DeviceType::CPU);
  return &allocator;
}

}  // namespace ascemu

extern "C" void ascemu_empty_cache() {
  const std::lock_guard lock(ascemu::Blocks().mutex);
  for (auto& blocks : ascemu::Blocks().freed) blocks.clear();
}

extern "C" size_t ascemu_bytes_allocated() { return ascemu::Blocks().device_bytes; }
extern "C" size_t ascemu_most_bytes_allocated() { return ascemu::Blocks().most_device_bytes; }
extern "C" void ascemu_reset_most_bytes() {
  ascemu::Blocks().most_device_bytes = ascemu::Blocks().device_bytes;
}
