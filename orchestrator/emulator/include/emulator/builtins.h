// What the device compiler provides without any include. The driver puts this ahead of every ASC source.
#pragma once

#include <cstddef>
#include <cstdint>

#include "emulator/abi.h"
#include "emulator/address_spaces.h"
#include "emulator/pipes.h"

// The driver finds these marks in the preprocessed text and in the IR.
#define __global__ __attribute__((annotate("ascemu_global")))
#define __aicore__ __attribute__((annotate("ascemu_aicore")))
#define __host__ __attribute__((annotate("ascemu_host")))
#define __host_aicore__ __host__ __aicore__
#define __vector__ __attribute__((annotate("ascemu_vector")))
#define cce_aicore annotate("ascemu_aicore")
#define __schedmode__(mode)
#define __forceinline__ inline

// The driver leaves out the declaration that has this mark.
#define ASCEMU_LACKS(what) __ascemu_lacks__(#what)
#define __mix__(cube_cores, vector_cores) ASCEMU_MIX(cube_cores)
#define ASCEMU_MIX(cube_cores) ASCEMU_MIX_WITH_##cube_cores
#define ASCEMU_MIX_WITH_0 __attribute__((annotate("ascemu_mix_vector")))
#define ASCEMU_MIX_WITH_1 ASCEMU_LACKS(__mix__ kernels with cube cores)
#define __cube__ ASCEMU_LACKS(__cube__ kernels)
#define __aicpu__ ASCEMU_LACKS(__aicpu__ kernels)
#define __simd_vf__ ASCEMU_LACKS(the register API of __simd_vf__)
#define __simd_callee__ ASCEMU_LACKS(the register API of __simd_callee__)
#define __VEC_SCOPE__ ASCEMU_LACKS(the register API of __VEC_SCOPE__)
#define __simt_vf__ ASCEMU_LACKS(the SIMT API of __simt_vf__)
#define __simt_callee__ ASCEMU_LACKS(the SIMT API of __simt_callee__)
#define __launch_bounds__(...) ASCEMU_LACKS(the SIMT API of __launch_bounds__)
#define __cbuf__ ASCEMU_LACKS(cube memory of __cbuf__)
#define __ca__ ASCEMU_LACKS(cube memory of __ca__)
#define __cb__ ASCEMU_LACKS(cube memory of __cb__)
#define __cc__ ASCEMU_LACKS(cube memory of __cc__)
#define __kfc_workspace__ ASCEMU_LACKS(the cube API of __kfc_workspace__)

// The device has a float sqrt, where C's would compute in double. A template yields to <math.h>'s overload.
template <typename T, std::enable_if_t<std::is_same_v<T, float>, int> = 0>
constexpr float sqrt(T value) {
  return __builtin_sqrtf(value);
}

// The device has these too. As variadic templates they yield to any other min or max.
template <typename... T, std::enable_if_t<sizeof...(T) == 2 && (std::is_arithmetic_v<T> && ...), int> = 0>
constexpr auto min(T... pair) {
  const std::common_type_t<T...> values[] = {static_cast<std::common_type_t<T...>>(pair)...};
  return values[values[1] < values[0]];
}

template <typename... T, std::enable_if_t<sizeof...(T) == 2 && (std::is_arithmetic_v<T> && ...), int> = 0>
constexpr auto max(T... pair) {
  const std::common_type_t<T...> values[] = {static_cast<std::common_type_t<T...>>(pair)...};
  return values[values[0] < values[1]];
}

namespace ascemu {

// What a kernel's qualifier or its KERNEL_TASK_TYPE_DEFAULT says.
enum class KernelType : uint8_t {
  kNotStated,  // The vendor's compiler then infers it from what the kernel calls.
  kVector,     // __vector__, KERNEL_TYPE_AIV_ONLY
  kMixVector,  // __mix__(0, 1), KERNEL_TYPE_MIX_AIV_1_0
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

// A kernel calls it first if its compiler options give it UB that is otherwise reserved.
void ReleaseReservedUb(uint32_t bytes);

// The body of a kernel or a function that was left out, because the emulator lacks `what`.
[[noreturn]] void ReportGap(const char* what, const char* file, int line);

// Notes where `<<<>>>` was written, and gives its first value back.
uint32_t LaunchBlocks(AnyInteger blocks, ASCEMU_SITE);

// The second value of `<<<>>>` is a null pointer in older code and a size in newer.
template <typename T>
constexpr void* UnusedLaunchSlot(T) {
  return nullptr;
}

// Gives a kernel's parameter back the address space that its stub cannot have.
template <typename T>
__gm__ T* InGm(T* pointer) {
  return (__gm__ T*)pointer;
}

template <typename Body>
void LaunchKernel(const char* name, KernelBuild build, uint32_t blocks, void* stream, Site site,
                  const Body& body) {
  const auto run_block = [](const void* shared) {
    Body own = *static_cast<const Body*>(shared);  // Each core may change its parameters.
    own();
  };
  RunKernel({build, name, site, blocks, stream, run_block, &body, sizeof(body)});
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
