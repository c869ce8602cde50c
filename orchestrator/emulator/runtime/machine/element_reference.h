// `tensor(i)` gives a reference, and only later does it show whether the kernel read or wrote through it.
#pragma once

#include <cstdint>
#include <vector>

#include "emulator/abi.h"

namespace ascemu {

struct Core;

struct ElementReference {
  Call call;
  // One of the two is set.
  Local local;
  Global global;
  int64_t index;
  uint8_t* address;
  std::vector<uint8_t> before;
};

// Accounts for what the kernel did with the last reference. Every API call begins with this.
void SettleElementReference(Core& core);

}  // namespace ascemu
