// What a kernel's stub hands to the runtime.
#pragma once

#include <cstddef>
#include <cstdint>

#include "emulator/abi.h"

namespace ascemu {

// What a kernel's qualifier or its KERNEL_TASK_TYPE_DEFAULT says.
enum class KernelType : uint8_t {
  kNotStated,      // The vendor's compiler then infers it from what the kernel calls.
  kVector,         // __vector__, KERNEL_TYPE_AIV_ONLY
  kMixVector,      // __mix__(0, 1), KERNEL_TYPE_MIX_AIV_1_0
  kCube,           // __cube__, KERNEL_TYPE_AIC_ONLY
  kMixCube,        // __mix__(1, 0), KERNEL_TYPE_MIX_AIC_1_0
  kMixOneVector,   // __mix__(1, 1), KERNEL_TYPE_MIX_AIC_1_1
  kMixTwoVectors,  // __mix__(1, 2), KERNEL_TYPE_MIX_AIC_1_2
};

// How a kernel was declared and compiled.
struct KernelBuild {
  KernelType type;
  int compiled_for;
  bool has_auto_sync;         // False after --cce-auto-sync=off.
  bool flushes_cache_at_end;  // False after --cce-no-dcache-flush.
};

struct KernelLaunch : KernelBuild {
  const char* name;
  Site site;
  uint32_t blocks;
  void* stream;
  void (*run_block)(const void* body);
  const void* body;
  size_t body_bytes;
};

ASCEMU_REVISION(2) void RunKernel(const KernelLaunch& launch);

// What a kernel's stub calls instead where it is compiled for the cube core. The stub that the host calls
// passes its arguments to that one first, and the RunKernel that follows runs both halves.
void OfferCubeHalf(const KernelLaunch& launch);

// A kernel calls it first if its compiler options give it UB that is otherwise reserved.
void ReleaseReservedUb(uint32_t bytes);

// Gives the core its system workspace, and returns what the kernel's parameter then is: the part behind it.
// `is_marked` stands for __kfc_workspace__, which has that effect only in a client of the Matmul API.
uint8_t* TakeWorkspace(uint8_t* workspace, bool is_marked, ASCEMU_SITE);

}  // namespace ascemu
