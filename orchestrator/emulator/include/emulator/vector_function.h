// The start and the end of a vector function (VF), which is one piece of work on pipe V.
#pragma once

#include "emulator/abi.h"

// The driver puts these around the body of each __simd_vf__ function. They nest.
extern "C" {
void ascemu_enter_vector_function(const char* file, int line);
void ascemu_leave_vector_function();
}

namespace ascemu {

struct VectorFunctionScope {
  explicit VectorFunctionScope(ASCEMU_SITE) { ascemu_enter_vector_function(site.file, site.line); }
  ~VectorFunctionScope() { ascemu_leave_vector_function(); }
  VectorFunctionScope(const VectorFunctionScope&) = delete;
};

namespace reg {
// The special register AR. These two also work outside a vector function.
void ClearSqueezedBytes(const Call& call);
int64_t SqueezedBytes(const Call& call);
}  // namespace reg

}  // namespace ascemu
