#include "machine/device_memory.h"

#include <sys/mman.h>
#include <unistd.h>

#include <array>
#include <atomic>
#include <cstring>
#include <deque>
#include <map>
#include <mutex>

#include "emulator/code_hooks.h"
#include "machine/launch.h"
#include "support/rounding.h"

namespace ascemu {
namespace {

constexpr size_t kSmallestGuard = size_t{2} << 20;
constexpr size_t kHugePage = size_t{2} << 20;
constexpr size_t kLargestAllocation = size_t{1} << 40;
constexpr size_t kMostRetiredSpans = 256;
constexpr uint8_t kFiniteInEveryType = 0x3d;

struct Registry {
  std::mutex mutex;
  std::map<const uint8_t*, Allocation> by_span;
  uint64_t made = 0;
  // Freed spans keep their addresses for a while, so that a stale pointer does not lead into a new
  // allocation.
  std::deque<Range> retired;
};

// Never destroyed: tensors may be freed while the process exits.
Registry& Allocations() {
  static auto* registry = new Registry;
  return *registry;
}

std::atomic<uint64_t> frees = 0;

// The allocations that this thread last looked up, which spare a scalar loop the lock and the search.
struct Recent {
  struct Entry {
    Range span;
    Allocation* allocation;
  };

  uint64_t frees;
  std::array<Entry, 8> entries;
  size_t added;
};

}  // namespace

void* AllocateDevice(size_t bytes) {
  if (bytes > kLargestAllocation) return nullptr;
  const size_t usable = RoundUp(bytes + 2 * kBlockBytes, sysconf(_SC_PAGESIZE));
  const size_t guard = RoundUp(usable, kSmallestGuard);
  // A kernel's part of a workspace that lacks the system's must not land in another allocation.
  const size_t span_bytes = usable + 2 * guard + kSystemWorkspaceBytes;
  auto* span =
      static_cast<uint8_t*>(mmap(nullptr, span_bytes, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0));
  if (span == MAP_FAILED) return nullptr;
  uint8_t* data = span + guard;
  if (mprotect(data, usable, PROT_READ | PROT_WRITE) != 0) {
    munmap(span, span_bytes);
    return nullptr;
  }
  if (usable >= kHugePage) madvise(data, usable, MADV_HUGEPAGE);
  if (AreKernelsSuppressed()) {
    std::memset(data, kFiniteInEveryType, usable);
  } else {
    Poison(Range::Of(data, usable));
  }
  const std::lock_guard lock(Allocations().mutex);
  Allocations()
      .by_span.emplace(span, Allocation{data, bytes, span, span_bytes, ++Allocations().made})
      .first->second.undefined.Mark(Range::Of(data, usable));
  return data;
}

bool FreeDevice(void* data) {
  const Allocation* allocation = AllocationNear(data);
  if (allocation == nullptr || allocation->data != data || allocation->span == data) return false;
  uint8_t* const span = allocation->span;
  const std::lock_guard lock(Allocations().mutex);
  mmap(span, allocation->span_bytes, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED, -1, 0);
  std::deque<Range>& retired = Allocations().retired;
  retired.push_back(Range::Of(span, allocation->span_bytes));
  if (retired.size() > kMostRetiredSpans) {
    munmap(retired.front().data(), retired.front().size());
    retired.pop_front();
  }
  Allocations().by_span.erase(span);
  ++frees;
  return true;
}

bool MapToDevice(const void* address, size_t bytes) {
  if (AllocationNear(address) != nullptr) return false;
  auto* data = static_cast<uint8_t*>(const_cast<void*>(address));
  const std::lock_guard lock(Allocations().mutex);
  const auto next = Allocations().by_span.upper_bound(data);
  if (next != Allocations().by_span.end() && next->first < data + bytes) return false;
  Allocations().by_span.emplace(data, Allocation{data, bytes, data, bytes, ++Allocations().made});
  return true;
}

bool UnmapFromDevice(const void* address) {
  const Allocation* allocation = AllocationNear(address);
  if (allocation == nullptr || allocation->span != address) return false;
  const std::lock_guard lock(Allocations().mutex);
  Allocations().by_span.erase(static_cast<const uint8_t*>(address));
  ++frees;
  return true;
}

Allocation* AllocationNear(const void* address) {
  thread_local Recent of_thread;
  Recent& recent = of_thread;
  if (const uint64_t now = frees; recent.frees != now) recent = {now, {}, 0};
  for (const Recent::Entry& entry : recent.entries) {
    if (entry.span.Holds(address)) return entry.allocation;
  }
  const auto* byte = static_cast<const uint8_t*>(address);
  const std::lock_guard lock(Allocations().mutex);
  auto after = Allocations().by_span.upper_bound(byte);
  if (after == Allocations().by_span.begin()) return nullptr;
  Allocation& allocation = std::prev(after)->second;
  const Range span = Range::Of(allocation.span, allocation.span_bytes);
  if (!span.Holds(address)) return nullptr;
  recent.entries[recent.added++ % recent.entries.size()] = {span, &allocation};
  return &allocation;
}

}  // namespace ascemu

void ascemu_gm_variable(const void* address, uint64_t bytes) { ascemu::MapToDevice(address, bytes); }
