// Turns an operand into addresses, and reports it if they lie outside its buffer or allocation.
#pragma once

#include <cstdint>
#include <string>

#include "machine/core.h"
#include "machine/device_memory.h"

namespace ascemu {

// The end of a buffer that is as large as its space.
inline constexpr uint32_t kEndOfSpace = 1 << 30;

inline constexpr int64_t kReservedScratchOf2201 = 184 * 1024;

// What the vendor promises to this kernel. The chip may have more.
int64_t UsableUbBytes(const Core& core);
// For a buffer, or an access without one, that ends at byte `end` of UB.
void WarnOfReservedUb(const Call& call, const Core& core, int64_t end);

inline Local WholeSpace(Space space, uint32_t address) {
  Local view;
  view.space = space;
  view.address = address;
  view.buffer_end = kEndOfSpace;
  return view;
}

inline bool Overruns(const Local& tensor, int64_t offset, int64_t bytes) {
  const int64_t begin = tensor.address + offset;
  return begin < tensor.buffer_begin || begin + bytes > tensor.buffer_end;
}

Range LocateLocal(const Call& call, const Core& core, const Local& tensor, const char* verb, const char* role,
                  int64_t offset, int64_t bytes);

struct GmRange {
  Range range;
  Allocation& allocation;
};

// The hint for an access that runs out of `allocation`.
std::string HintForOverrun(const Allocation& allocation, const char* usual);

GmRange LocateInGm(const Call& call, const Global& tensor, const char* verb, int64_t offset, int64_t bytes);

}  // namespace ascemu
