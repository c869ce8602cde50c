// Printing and assertions in device code. What is printed goes to stdout at once.
#pragma once

#include <cstdint>
#include <cstdio>

#include "ascendc/shape_info.h"
#include "ascendc/tensor.h"
#include "emulator/abi.h"

namespace ascemu {

// Unlike printf, it draws no warning for "%d" with an int64_t, which is usual in kernels.
int Print(const char* format, ...);
void Dump(const Call& call, const Local& tensor, uint32_t label, uint32_t count,
          const AscendC::ShapeInfo& shape);
void Dump(const Call& call, const Global& tensor, uint32_t label, uint32_t count,
          const AscendC::ShapeInfo& shape);
[[noreturn]] void FailAssertion(const Call& call, const char* condition);

template <typename T>
auto Printable(T value) {
  if constexpr (TypeOf<T>() == DType::kHalf || TypeOf<T>() == DType::kBfloat16) {
    return static_cast<float>(value);
  } else if constexpr (std::is_class_v<T> && std::is_convertible_v<T, int64_t>) {
    return static_cast<int64_t>(value);
  } else {
    return value;
  }
}

template <typename... Values>
void PrintUnlessEmpty(Values... values) {
  if constexpr (sizeof...(values) > 0) Print(Printable(values)...);
}

}  // namespace ascemu

template <typename First, typename... Rest>
int printf(const char* format, First first, Rest... rest) {
  return ascemu::Print(format, ascemu::Printable(first), ascemu::Printable(rest)...);
}

#define ascendc_assert(condition, ...)                     \
  ((condition) ? void()                                    \
               : (::ascemu::PrintUnlessEmpty(__VA_ARGS__), \
                  ::ascemu::FailAssertion({"assert", ::ascemu::Site::Here()}, #condition)))
#ifndef NDEBUG
#undef assert
#define assert ascendc_assert
#endif

// These act only in the vendor's own CPU mode.
#define ASSERT(...)
#define ASCENDC_ASSERT(...)
#define KERNEL_LOG(...)

namespace AscendC {

using ::printf;

template <typename... Values>
void PRINTF(const char* format, Values... values) {
  ascemu::PrintUnlessEmpty(format, values...);
}

template <typename T, template <typename> typename Tensor>
void DumpTensor(const Tensor<T>& tensor, uint32_t label, uint32_t count, const ShapeInfo& shape = {},
                ASCEMU_SITE) {
  ASCEMU_REQUIRE_WHOLE_BYTES(T);
  ascemu::Dump({"DumpTensor", site}, tensor.view(), label, count, shape);
}

template <typename T, template <typename> typename Tensor>
void DumpAccChkPoint(const Tensor<T>& tensor, uint32_t label, uint32_t offset, uint32_t count, ASCEMU_SITE) {
  ASCEMU_REQUIRE_WHOLE_BYTES(T);
  ascemu::Dump({"DumpAccChkPoint", site}, tensor[offset].view(), label, count, {});
}

// These mark places in a device's profile.
inline void PrintTimeStamp(uint32_t) {}
inline void MetricsProfStart() {}
inline void MetricsProfStop() {}

}  // namespace AscendC
