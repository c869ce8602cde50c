// Printing and assertions in device code. What is printed goes to stdout at once.
#pragma once

#include <cstdint>
#include <cstdio>

#include "ascendc/cube/raw_views.h"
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

// DumpTensor for plain pointers. The line keeps overloads apart where a source is compiled without address
// spaces.
#define ASCEMU_DUMP_POINTER(name, space, view)                               \
  template <typename T, char (*)[__LINE__] = nullptr>                        \
  void name(space T* pointer, uint32_t label, uint32_t count, ASCEMU_SITE) { \
    ASCEMU_REQUIRE_WHOLE_BYTES(T);                                           \
    const ascemu::Call call{#name, site};                                    \
    ascemu::Dump(call, view, label, count, {});                              \
  }
#define ASCEMU_IN_UB AscendC::LocalTensor<T>(ascemu::ViewAtRawPointer(call, (uint64_t)pointer)).view()

ASCEMU_DUMP_POINTER(asc_dump_gm, __gm__, ASCEMU_RAW_GM(T, pointer))
ASCEMU_DUMP_POINTER(asc_dump_ubuf, __ubuf__, ASCEMU_IN_UB)
ASCEMU_DUMP_POINTER(asc_dump_l1buf, __cbuf__, ASCEMU_RAW(T, kL1, pointer))
ASCEMU_DUMP_POINTER(asc_dump_cbuf, __cc__, ASCEMU_RAW(T, kL0C, pointer))
ASCEMU_DUMP_POINTER(asc_dump, __gm__, ASCEMU_RAW_GM(T, pointer))
ASCEMU_DUMP_POINTER(asc_dump, __ubuf__, ASCEMU_IN_UB)
ASCEMU_DUMP_POINTER(asc_dump, __cbuf__, ASCEMU_RAW(T, kL1, pointer))
ASCEMU_DUMP_POINTER(asc_dump, __cc__, ASCEMU_RAW(T, kL0C, pointer))
ASCEMU_DUMP_POINTER(asc_dump, __biasbuf__, ASCEMU_RAW(T, kBias, pointer))
ASCEMU_DUMP_POINTER(asc_dump, __fbuf__, ASCEMU_RAW(T, kFixpipe, pointer))
#undef ASCEMU_IN_UB
#undef ASCEMU_DUMP_POINTER
