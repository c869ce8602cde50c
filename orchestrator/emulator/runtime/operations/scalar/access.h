// The scalar unit's loads and stores. GetValue, SetValue, `()` and raw pointers all end here.
#pragma once

#include <cstdint>
#include <optional>

#include "emulator/abi.h"

namespace ascemu {

// One value of `tensor.element_bytes` bytes, at the start of the view or at an index.
struct ScalarAccess {
  Call call;
  std::optional<int64_t> index;
  // Whether the compiler's automatic synchronisation covers it.
  bool is_seen_by_compiler;
  bool bypasses_cache = false;
};

// A load returns the bytes that the kernel gets to see.
const void* LoadScalar(const ScalarAccess& access, const Local& tensor);
const void* LoadScalar(const ScalarAccess& access, const Global& tensor);
// Returns where to put the value.
void* StoreScalar(const ScalarAccess& access, const Local& tensor);
void StoreScalar(const ScalarAccess& access, const Global& tensor, const void* value);

}  // namespace ascemu
