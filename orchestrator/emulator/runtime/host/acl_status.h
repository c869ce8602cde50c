// How ACL's functions answer and fail.
#pragma once

#include <string>

#include "acl/acl.h"
#include "machine/capture.h"

namespace ascemu {

// Makes this the thread's last error, and gives the code back.
aclError Fail(aclError code, std::string message);

// Callers often ignore ACL's return codes, so a range that the device would refuse is a finding too.
bool IsDeviceRange(const char* api, const char* role, const void* address, size_t bytes);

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
