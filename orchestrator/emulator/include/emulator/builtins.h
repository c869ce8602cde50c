// What the device compiler provides without any include. The driver puts this ahead of every ASC source.
#pragma once

#include <cstddef>
#include <cstdint>

#include "emulator/abi.h"

// The driver finds this word after preprocessing and turns the kernel into its launch stub.
#define __global__ __ascemu_kernel__
#define __aicore__
#define __host__
#define __host_aicore__
#define __vector__
#define __mix__(cube_cores, vector_cores)
#define __gm__
#define __ubuf__
#define __forceinline__ inline

namespace ascemu {

struct KernelLaunch {
  const char* name;
  Site site;
  int compiled_for;
  uint32_t blocks;
  void* stream;
  void (*run_block)(const void* body);
  const void* body;
};

void RunKernel(const KernelLaunch& launch);

// Notes where `<<<>>>` was written, and gives its first value back.
uint32_t LaunchBlocks(Wide blocks, ASCEMU_SITE);

// The second value of `<<<>>>` is a null pointer in older code and a size in newer.
template <typename T>
constexpr void* UnusedLaunchSlot(T) {
  return nullptr;
}

template <typename Body>
void LaunchKernel(const char* name, int compiled_for, uint32_t blocks, void* stream, Site site,
                  const Body& body) {
  const auto run_block = [](const void* shared) {
    Body own = *static_cast<const Body*>(shared);  // Each core may change its parameters.
    own();
  };
  RunKernel({name, site, compiled_for, blocks, stream, run_block, &body});
}

template <size_t kIndex, typename Function>
struct ParameterOf;

template <typename First, typename... Rest>
struct ParameterOf<0, void(First, Rest...)> {
  using Type = First;
};

template <size_t kIndex, typename First, typename... Rest>
struct ParameterOf<kIndex, void(First, Rest...)> : ParameterOf<kIndex - 1, void(Rest...)> {};

}  // namespace ascemu
