// How ACL's functions answer and fail.
#pragma once

#include <string>

#include "acl/acl.h"
#include "machine/capture.h"

namespace ascemu {

// Makes this the thread's last error, and gives the code back.
aclError Fail(aclError code, std::string message);

inline aclError RefuseInCapture(const char* what, aclError code = ACL_ERROR_RT_STREAM_CAPTURED) {
  return Fail(code, capture::Refuse(what));
}

template <typename Out, typename Value>
aclError Answer(Out* out, Value value) {
  if (out == nullptr) return ACL_ERROR_INVALID_PARAM;
  *out = value;
  return ACL_SUCCESS;
}

}  // namespace ascemu
