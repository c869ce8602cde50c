#include "machine/local_memory.h"

#include <sys/mman.h>

#include <new>

namespace ascemu {
namespace {

// Each space starts in the middle of a window of its own, so that a stray address still tells which one it
// ran out of. Pages that are never touched cost nothing.
constexpr size_t kWindowBytes = size_t{4} << 20;
constexpr size_t kMappingBytes = kSpaceCount * kWindowBytes;

}  // namespace

LocalMemory::LocalMemory()
    : mapping_(static_cast<uint8_t*>(mmap(nullptr, kMappingBytes, PROT_READ | PROT_WRITE,
                                          MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0))) {
  if (mapping_ == MAP_FAILED) throw std::bad_alloc();
  madvise(mapping_, kMappingBytes, MADV_NOHUGEPAGE);
}

LocalMemory::~LocalMemory() { munmap(mapping_, kMappingBytes); }

bool LocalMemory::IsNear(Space space, const void* address) const {
  return Range::Of(mapping_ + static_cast<int>(space) * kWindowBytes, kWindowBytes).Holds(address);
}

void LocalMemory::Reset(const Chip& chip, CoreKind kind) {
  for (int space = 0; space < kSpaceCount; ++space) {
    spaces_[space] = Range::Of(mapping_ + space * kWindowBytes + kWindowBytes / 2,
                               chip.BytesOf(static_cast<Space>(space), kind));
  }
}

}  // namespace ascemu
