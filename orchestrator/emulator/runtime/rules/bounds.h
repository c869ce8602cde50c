// Turns an operand into addresses, or faults if they lie outside its buffer or allocation.
#pragma once

#include <cstdint>

#include "machine/core.h"
#include "machine/device_memory.h"

namespace ascemu {

Range LocateInUb(const Call& call, const Core& core, const Local& tensor, const char* verb, const char* role,
                 int64_t offset, int64_t bytes);

struct GmRange {
  Range range;
  Allocation& allocation;
};

GmRange LocateInGm(const Call& call, const Global& tensor, const char* verb, int64_t offset, int64_t bytes);

}  // namespace ascemu
