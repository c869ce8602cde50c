// Global memory (GM): host memory whose every allocation is known.
#pragma once

#include <cstddef>
#include <cstdint>

#include "rules/undefined.h"

namespace ascemu {

struct Allocation {
  uint8_t* data;
  size_t bytes;
  // The allocation lies within this inaccessible span. A stray address therefore still tells
  // which allocation it ran out of, and a raw pointer that strays far crashes instead of corrupting.
  uint8_t* span;
  size_t span_bytes;
  // Counts from 1, and names it in a trace.
  uint64_t number;
  UndefinedBytes undefined = {};
  Call last_store = {};
  // The last launch that had its address among the arguments.
  Site passed_at = Site::Unknown();
  // Whether a kernel has skipped the system's workspace at its start.
  bool is_workspace = false;
};

inline constexpr int64_t kSystemWorkspaceBytes = 16 << 20;

// Null when the host has no memory left.
void* AllocateDevice(size_t bytes);
bool FreeDevice(void* data);

// Makes the program's own memory GM too, with no span around it. False if some of it is GM already.
bool MapToDevice(const void* address, size_t bytes);
bool UnmapFromDevice(const void* address);

// The allocation whose span holds `address`, or null.
Allocation* AllocationNear(const void* address);

}  // namespace ascemu
