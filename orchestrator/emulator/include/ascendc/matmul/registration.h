// What REGIST_MATMUL_OBJ does with its list of objects, each of which its tiling may follow.
#pragma once

#include <type_traits>

#include "ascendc/matmul/object.h"

namespace ascemu {

inline void EnrolMatmuls(const Call&) {}

template <typename Object>
void EnrolMatmuls(const Call& call, Object& object) {
  EnrolMatmul(call, object.handle());
  object.Adopt(call, nullptr);
}

template <typename Object, typename Next, typename... Rest>
void EnrolMatmuls(const Call& call, Object& object, Next&& next, Rest&&... rest) {
  if constexpr (std::is_class_v<std::remove_reference_t<Next>>) {
    EnrolMatmuls(call, object);
    EnrolMatmuls(call, next, rest...);
  } else {
    EnrolMatmul(call, object.handle());
    object.Adopt(call, next);
    EnrolMatmuls(call, rest...);
  }
}

// False if the caller is to return.
template <typename... Arguments>
bool RegisterMatmuls(Site site, AscendC::TPipe*, const __gm__ void* workspace, Arguments&&... arguments) {
  const Call call{"REGIST_MATMUL_OBJ", site};
  EnrolMatmuls(call, arguments...);
  return StartMatmuls(call, (uint8_t*)workspace);
}

template <typename... Arguments>
bool RegisterMatmulsOnCube(Site site, AscendC::TPipe*, Arguments&&... arguments) {
  const Call call{"REGIST_MATMUL_OBJ", site};
  EnrolMatmuls(call, arguments...);
  return StartMatmulsOnCube(call);
}

// A vector core dismisses its cube core when it leaves the scope of the macro.
struct MatmulScope {
  ~MatmulScope() { StopMatmuls({"REGIST_MATMUL_OBJ", site}); }

  Site site;
};

}  // namespace ascemu
