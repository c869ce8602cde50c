// Under ascendc_library(), a kernel's stub takes void* for each pointer into GM. Ours keeps the kernel's own
// types, so the driver passes the arguments of `<<<>>>` through these.
#pragma once

namespace ascemu {

struct AnyPointer {
  template <typename T>
  operator T*() const {
    return (T*)address;
  }

  void* address;
};

template <typename T>
constexpr T&& LaunchArgument(T&& argument) {
  return static_cast<T&&>(argument);
}

inline AnyPointer LaunchArgument(void* address) { return {address}; }

}  // namespace ascemu
