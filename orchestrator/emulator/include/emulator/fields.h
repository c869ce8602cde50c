// The integers of the vendor's parameter structs, such as DataCopyParams.
//
// They are wider here, so that the runtime sees the value which the chip would have truncated. That hides
// narrowing in braces, which bisheng refuses. Where a source may narrow, the driver therefore checks it once
// more with the vendor's types, by changing the constant below.
#pragma once

#include <cstdint>
#include <type_traits>

namespace ascemu {

inline constexpr bool kFieldsAreWide = true;

template <typename Vendors>
struct WideArgument {
  template <typename T, std::enable_if_t<std::is_convertible_v<T, int64_t>, int> = 0>
  constexpr WideArgument(T number) : value(static_cast<uint32_t>(static_cast<int64_t>(number))) {}
  constexpr operator uint32_t() const { return value; }

  uint32_t value;
};

template <typename Vendors>
using Argument = std::conditional_t<kFieldsAreWide, WideArgument<Vendors>, Vendors>;

template <typename Vendors>
using Field = std::conditional_t<kFieldsAreWide, uint32_t, Vendors>;

}  // namespace ascemu
