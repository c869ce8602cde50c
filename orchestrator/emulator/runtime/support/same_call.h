// Lets a call be the key of a hash table.
#pragma once

#include <functional>

#include "emulator/abi.h"

namespace ascemu {

// Compares names by address, which is cheap; the readers of what we write merge equal ones.
struct SameCall {
  size_t operator()(const Call& call) const {
    return std::hash<const void*>()(call.api) * 31 + call.site.line;
  }
  bool operator()(const Call& a, const Call& b) const {
    return a.api == b.api && a.site.line == b.site.line && a.site.file == b.site.file;
  }
};

}  // namespace ascemu
