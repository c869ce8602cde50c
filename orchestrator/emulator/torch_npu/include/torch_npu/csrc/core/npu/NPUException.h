// torch_npu's check of an ACL call.
#pragma once

#include <c10/util/Exception.h>

#include "acl/acl.h"

#define NPU_CHECK_ERROR(call, ...)                                                              \
  do {                                                                                          \
    const aclError ascemu_status = (call);                                                      \
    TORCH_CHECK(ascemu_status == ACL_SUCCESS, #call " failed with error code ", ascemu_status); \
  } while (false)
