// Prints a line for each use of aclnnReduceSum. An argument adds one that must draw a finding.
#include <cstdio>
#include <string>
#include <vector>

#include "aclnn/aclnn_base.h"
#include "aclnnop/aclnn_reduce_sum.h"

extern "C" void ascemu_suppress_kernels(bool suppress);

using Numbers = std::vector<int64_t>;

template <typename T>
void* OnDevice(const std::vector<T>& values) {
  void* data = nullptr;
  const size_t bytes = values.size() * sizeof(T);
  aclrtMalloc(&data, bytes, ACL_MEM_MALLOC_HUGE_FIRST);
  aclrtMemcpy(data, bytes, values.data(), bytes, ACL_MEMCPY_HOST_TO_DEVICE);
  return data;
}

aclTensor* Tensor(void* data, aclDataType type, Numbers sizes, Numbers strides = {}, int64_t offset = 0) {
  return aclCreateTensor(sizes.data(), sizes.size(), type, strides.empty() ? nullptr : strides.data(), offset,
                         ACL_FORMAT_ND, sizes.data(), sizes.size(), data);
}

template <typename T>
void Sum(const char* name, aclTensor* self, Numbers axes, bool keeps_axes, aclDataType type, Numbers sizes) {
  std::vector<T> sums(sizes[0]);
  void* data = OnDevice(sums);
  aclTensor* out = Tensor(data, type, sizes);
  aclIntArray* array = aclCreateIntArray(axes.data(), axes.size());
  uint64_t bytes = 0;
  aclOpExecutor* executor = nullptr;
  aclnnStatus status = aclnnReduceSumGetWorkspaceSize(self, array, keeps_axes, type, out, &bytes, &executor);
  aclDestroyIntArray(array);
  aclDestroyTensor(out);
  aclDestroyTensor(self);
  if (status == ACL_SUCCESS) status = aclnnReduceSum(nullptr, bytes, executor, nullptr);
  bytes = sums.size() * sizeof(T);
  aclrtMemcpy(sums.data(), bytes, data, bytes, ACL_MEMCPY_DEVICE_TO_HOST);
  std::printf("%s=%d", name, status);
  for (T sum : sums) std::printf(",%.12g", double(sum));
  std::puts("");
}

int main(int count, char** arguments) {
  const std::string extra = count > 1 ? arguments[1] : "";
  void* counts = OnDevice<int32_t>({2000000000, 2000000000, 3, -4, 5, 6});
  void* floats = OnDevice<float>({1, 2, 3, 4, 5, 6.5});
  Sum<int64_t>("widened", Tensor(counts, ACL_INT32, {6}), {0}, false, ACL_INT64, {1});
  Sum<float>("rows", Tensor(floats, ACL_FLOAT, {2, 3}), {-1}, true, ACL_FLOAT, {2, 1});
  Sum<float>("view", Tensor(floats, ACL_FLOAT, {2, 2}, {1, 3}, 1), {0}, false, ACL_FLOAT, {2});
  Sum<float>("all", Tensor(floats, ACL_FLOAT, {2, 3}), {}, false, ACL_FLOAT, {1});
  Sum<float>("repeated", Tensor(floats, ACL_FLOAT, {2, 3}), {1, -1}, false, ACL_FLOAT, {2});
  Sum<float>("misshapen", Tensor(floats, ACL_FLOAT, {2, 3}), {0}, false, ACL_FLOAT, {2});
  if (extra == "task") ascemu_suppress_kernels(false);
  if (!extra.empty()) Sum<float>("long", Tensor(floats, ACL_FLOAT, {7}), {0}, false, ACL_FLOAT, {1});
}
