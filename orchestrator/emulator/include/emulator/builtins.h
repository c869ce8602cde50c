// What the device compiler provides without any include. The driver puts this ahead of every ASC source.
#pragma once

#include <cstddef>
#include <cstdint>

#include "emulator/abi.h"
#include "emulator/address_spaces.h"
#include "emulator/byte_floats.h"
#include "emulator/gap.h"
#include "emulator/kernel_launch.h"
#include "emulator/launch_arguments.h"
#include "emulator/launch_shape.h"
#include "emulator/pipes.h"
#include "emulator/vector_function.h"

// The driver finds these marks in the preprocessed text and in the IR.
#define __global__ __attribute__((annotate("ascemu_global")))
#define __aicore__ __attribute__((annotate("ascemu_aicore")))
#define __host__ __attribute__((annotate("ascemu_host")))
#define __host_aicore__ __host__ __aicore__
#define __vector__ __attribute__((annotate("ascemu_vector")))
#define __cube__ __attribute__((annotate("ascemu_cube")))
#define __mix__(cube_cores, vector_cores) ASCEMU_MIX(cube_cores, vector_cores)
#define ASCEMU_MIX(cube_cores, vector_cores) ASCEMU_MARK(ascemu_mix_##cube_cores##_##vector_cores)
#define ASCEMU_MARK(word) __attribute__((annotate(#word)))
#define __kfc_workspace__ __attribute__((annotate("ascemu_workspace")))
#define __disable_kernel_type_autoinfer__
#define cce_aicore annotate("ascemu_aicore")
#define __schedmode__(mode)
#define __forceinline__ inline
#define __simd_vf__ __aicore__ ASCEMU_MARK(ascemu_simd_vf)
#define __simd_callee__ __aicore__
// These guide the compiler's fusion and its automatic synchronisation.
#define __no_simd_vf_fusion__
#define __in_pipe__(...)
#define __out_pipe__(...)
#define __inout_pipe__(...)
#define __VEC_SCOPE__ if (const ::ascemu::VectorFunctionScope ascemu_scope; true)
#define __local_mem__ __ubuf__
#define __align__(bytes) __attribute__((aligned(bytes)))

// The driver leaves out the declaration that has this mark.
#define ASCEMU_LACKS(what) __ascemu_lacks__(#what)
#define __aicpu__ ASCEMU_LACKS(__aicpu__ kernels)
#define __sk__ ASCEMU_LACKS(the functions of a SuperKernel)

// Unlike the arch's own macro, it stays in the host's pass.
#if defined(__NPU_ARCH__) && __NPU_ARCH__ == 3510
#define ASCEMU_HAS_SIMT
#define __simt_vf__ __aicore__ __attribute__((annotate("ascemu_simt_entry")))
#else
#define __simt_vf__ __aicore__ __attribute__((unavailable("only dav-3510 has SIMT")))
#endif
#define __simt_callee__ __aicore__ __attribute__((annotate("ascemu_simt")))
#define __launch_bounds__(threads) __attribute__((annotate("ascemu_most_threads", int(threads))))
#define LAUNCH_BOUND(threads) __launch_bounds__(threads)
#define __maxnreg__(count) \
  __launch_bounds__((count) <= 16 ? 2048 : (count) <= 32 ? 1024 : (count) <= 64 ? 512 : 256)

// Kernels that are specialised ahead of time make their tiling with this.
template <typename T>
constexpr T convert_from_bytes(const uint8_t* bytes) {
  struct {
    uint8_t each[sizeof(T)];
  } copy = {};
  for (uint64_t index = 0; index < sizeof(T); ++index) copy.each[index] = bytes[index];
  return __builtin_bit_cast(T, copy);
}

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

// Notes where `<<<>>>` was written, and gives its first value back.
uint32_t LaunchBlocks(AnyInteger blocks, ASCEMU_SITE);

// The second value of `<<<>>>` is a null pointer in older code and a size in newer.
template <typename T>
void* DynamicUb([[maybe_unused]] T bytes) {
  if constexpr (std::is_convertible_v<T, uint64_t>) NextLaunchShape().dynamic_ub_bytes = bytes;
  return nullptr;
}

#ifdef __NPU_COMPILER_INTERNAL_PURE_SIMT__
// The driver finds this mark too.
struct PureSimtSource;
#endif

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
  const KernelLaunch launch{build, name, site, blocks, stream, run_block, &body, sizeof(body)};
#ifdef __DAV_CUBE__
  OfferCubeHalf(launch);
#else
  RunKernel(launch);
#endif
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
