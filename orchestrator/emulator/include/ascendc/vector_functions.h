// Starting a vector function, and the special register that one leaves a result in.
#pragma once

#include <cstdint>
#include <type_traits>

#include "emulator/abi.h"
#include "emulator/vector_function.h"

struct dim3;

namespace ascemu {

template <typename... Arguments>
inline constexpr bool kStartsThreads = false;
template <typename First, typename... Rest>
inline constexpr bool kStartsThreads<First, Rest...> = std::is_same_v<std::decay_t<First>, ::dim3>;

}  // namespace ascemu

// A cube core skips the call.
template <auto function, typename... Arguments,
          std::enable_if_t<!ascemu::kStartsThreads<Arguments...>, int> = 0>
void asc_vf_call([[maybe_unused]] Arguments&&... arguments) {
  static_assert(
      !std::is_member_function_pointer_v<decltype(function)>,
      "A vector function that asc_vf_call starts is a member. Make it static. [vector_function_invalid]");
#ifndef __DAV_CUBE__
  const ascemu::VectorFunctionScope scope(ascemu::Site::Unknown());
  if constexpr (!std::is_member_function_pointer_v<decltype(function)>) function(arguments...);
#endif
}

namespace AscendC {

using ::asc_vf_call;

template <auto function, typename... Arguments,
          std::enable_if_t<!ascemu::kStartsThreads<Arguments...>, int> = 0>
void VF_CALL(Arguments&&... arguments) {
  ::asc_vf_call<function>(arguments...);
}

enum class SpecialPurposeReg { AR };

template <SpecialPurposeReg>
int64_t GetSpr(ASCEMU_SITE) {
  return ascemu::reg::SqueezedBytes({"GetSpr", site});
}

template <SpecialPurposeReg>
void ClearSpr(ASCEMU_SITE) {
  ascemu::reg::ClearSqueezedBytes({"ClearSpr", site});
}

}  // namespace AscendC
