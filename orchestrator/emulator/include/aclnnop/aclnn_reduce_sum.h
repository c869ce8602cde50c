// The one aclnn operator that the emulator has. Libraries of kernels use it to add up their counters.
#pragma once

#include "../aclnn/acl_meta.h"

extern "C" {

aclnnStatus aclnnReduceSumGetWorkspaceSize(const aclTensor* self, const aclIntArray* axes, bool keeps_axes,
                                           aclDataType type, aclTensor* out, uint64_t* workspace_bytes,
                                           aclOpExecutor** executor);
// Uses the executor up.
aclnnStatus aclnnReduceSum(void* workspace, uint64_t workspace_bytes, aclOpExecutor* executor,
                           aclrtStream stream);

}  // extern "C"
