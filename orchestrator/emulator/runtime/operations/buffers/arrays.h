// The variables that a kernel declares in a core's own memories. They lie at the start of their space.
#pragma once

#include <array>
#include <cstdint>
#include <vector>

#include "machine/core.h"
#include "support/rounding.h"

namespace ascemu {

// A pure SIMT kernel has plain pointers into UB. Each of its arrays gets a window at an address that the host
// never uses, so a pointer tells which array it came from, however far it has moved.
inline constexpr uint64_t kFirstArrayWindow = uint64_t{1} << 62;
inline constexpr uint64_t kArrayWindowBytes = uint64_t{1} << 40;

inline uint64_t StartOfArrayInWindow(size_t index) {
  return kFirstArrayWindow + index * kArrayWindowBytes + kArrayWindowBytes / 2;
}

struct LocalArray {
  // Null for dynamic UB, which has the size that the launch gives it.
  const void* key;
  const char* name;
  Space space;
  uint32_t address;
  uint32_t bytes;
};

struct LocalArrays {
  std::vector<LocalArray> placed;
  std::array<uint32_t, kSpaceCount> ends = {};
  // That of dynamic UB, once the kernel has named it.
  uint32_t dynamic_end = 0;
};

// Gives the view of a whole space the bounds of the array that it starts in, if there is one.
inline Local WithinArray(const Core* core, Local view) {
  if (core == nullptr || core->arrays == nullptr) return view;
  for (const LocalArray& array : core->arrays->placed) {
    if (array.space != view.space || view.address - array.address >= array.bytes) continue;
    view.buffer_begin = array.address;
    view.buffer_end = array.address + RoundUp(array.bytes, kBlockBytes);
  }
  return view;
}

// Where each space's free part starts.
inline std::array<uint32_t, kSpaceCount> EndsOfArrays(const Core& core) {
  return core.arrays != nullptr ? core.arrays->ends : std::array<uint32_t, kSpaceCount>{};
}

}  // namespace ascemu
