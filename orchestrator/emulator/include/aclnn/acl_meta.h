// What describes the arguments of an aclnn operator.
#pragma once

#include "../acl/acl.h"

struct aclTensor;
struct aclIntArray;
struct aclOpExecutor;
using aclnnStatus = int32_t;

extern "C" {

// Strides and the offset count elements. Without strides, the tensor is contiguous.
aclTensor* aclCreateTensor(const int64_t* sizes, uint64_t rank, aclDataType type, const int64_t* strides,
                           int64_t offset, aclFormat format, const int64_t* storage_sizes,
                           uint64_t storage_rank, void* data);
aclnnStatus aclDestroyTensor(const aclTensor* tensor);
aclIntArray* aclCreateIntArray(const int64_t* values, uint64_t count);
aclnnStatus aclDestroyIntArray(const aclIntArray* array);

}  // extern "C"
