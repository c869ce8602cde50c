// aclnn's descriptions of arguments, and its sum.

#include <algorithm>
#include <memory>
#include <optional>
#include <vector>

#include "aclnnop/aclnn_reduce_sum.h"
#include "host/acl_status.h"
#include "support/dtypes.h"

struct aclIntArray {
  std::vector<int64_t> values;
};

struct aclTensor {
  std::vector<int64_t> sizes, strides;
  aclDataType type;
  uint8_t* data;
};

struct aclOpExecutor {
  aclTensor self, out;
  // For each axis of `self`, the step that it makes among the sums: 0 if it is summed over.
  std::vector<int64_t> steps;
};

namespace ascemu {
namespace {

constexpr aclnnStatus kNullArgument = 161001, kInvalidArgument = 161002;

std::optional<DType> SummedType(aclDataType type) {
  switch (type) {
    case ACL_INT8:
      return DType::kInt8;
    case ACL_UINT8:
      return DType::kUint8;
    case ACL_INT16:
      return DType::kInt16;
    case ACL_INT32:
      return DType::kInt32;
    case ACL_INT64:
      return DType::kInt64;
    case ACL_FLOAT16:
      return DType::kHalf;
    case ACL_BF16:
      return DType::kBfloat16;
    case ACL_FLOAT:
      return DType::kFloat;
    default:
      return std::nullopt;
  }
}

int64_t ElementsOf(const std::vector<int64_t>& sizes) {
  int64_t count = 1;
  for (int64_t size : sizes) count *= size;
  return count;
}

std::vector<int64_t> ContiguousStrides(const std::vector<int64_t>& sizes) {
  std::vector<int64_t> strides(sizes.size(), 1);
  for (size_t axis = sizes.size(); axis > 1; --axis) strides[axis - 2] = strides[axis - 1] * sizes[axis - 1];
  return strides;
}

int64_t PlaceOf(int64_t index, const std::vector<int64_t>& sizes, const std::vector<int64_t>& strides) {
  int64_t place = 0;
  for (size_t axis = sizes.size(); axis-- > 0; index /= sizes[axis])
    place += index % sizes[axis] * strides[axis];
  return place;
}

uint8_t* ElementAt(const aclTensor& tensor, int64_t index) {
  return tensor.data + PlaceOf(index, tensor.sizes, tensor.strides) * aclDataTypeSize(tensor.type);
}

size_t SpanOf(const aclTensor& tensor) {
  const int64_t count = ElementsOf(tensor.sizes);
  return count == 0 ? 0 : ElementAt(tensor, count - 1) - tensor.data + aclDataTypeSize(tensor.type);
}

aclnnStatus Sum(const aclOpExecutor& sum) {
  const auto is_in_gm = [](const char* role, const aclTensor& tensor) {
    return SpanOf(tensor) == 0 || IsDeviceRange("aclnnReduceSum", role, tensor.data, SpanOf(tensor));
  };
  if (!is_in_gm("self", sum.self) || !is_in_gm("out", sum.out)) return kInvalidArgument;
  const int64_t count = ElementsOf(sum.self.sizes);
  const size_t element_bytes = aclDataTypeSize(sum.self.type);
  // The gaps between a strided tensor's elements need no values.
  if (count > 0 && SpanOf(sum.self) == count * element_bytes) CheckHostRead(sum.self.data, SpanOf(sum.self));
  const DType from = *SummedType(sum.self.type), to = *SummedType(sum.out.type);
  WithNumberType(to, [&](auto zero) {
    using Number = decltype(zero);
    // In float, a long sum would lose more than the chip's tree of additions does.
    std::vector<std::conditional_t<std::is_integral_v<Number>, Number, double>> totals(
        ElementsOf(sum.out.sizes));
    for (int64_t index = 0; index < count; ++index) {
      totals[PlaceOf(index, sum.self.sizes, sum.steps)] +=
          Narrow(to, LoadOne<Number>(from, ElementAt(sum.self, index)));
    }
    for (size_t index = 0; index < totals.size(); ++index) {
      const auto total = static_cast<Number>(totals[index]);
      Store(to, &total, ElementAt(sum.out, index), 1);
      NoteHostWrite(ElementAt(sum.out, index), aclDataTypeSize(sum.out.type));
    }
  });
  return ACL_SUCCESS;
}

aclnnStatus Lack(const char* what) {
  ReportMissing(what);
  return Fail(ACL_ERROR_API_NOT_SUPPORT, std::string("The emulator lacks ") + what + ".");
}

}  // namespace
}  // namespace ascemu

using namespace ascemu;

extern "C" {

aclTensor* aclCreateTensor(const int64_t* sizes, uint64_t rank, aclDataType type, const int64_t* strides,
                           int64_t offset, aclFormat, const int64_t*, uint64_t, void* data) {
  if (sizes == nullptr && rank > 0) return nullptr;
  const std::vector<int64_t> shape(sizes, sizes + rank);
  return new aclTensor{shape,
                       strides != nullptr ? std::vector(strides, strides + rank) : ContiguousStrides(shape),
                       type, static_cast<uint8_t*>(data) + offset * aclDataTypeSize(type)};
}

aclnnStatus aclDestroyTensor(const aclTensor* tensor) {
  delete tensor;
  return ACL_SUCCESS;
}

aclIntArray* aclCreateIntArray(const int64_t* values, uint64_t count) {
  return values == nullptr && count > 0 ? nullptr : new aclIntArray{{values, values + count}};
}

aclnnStatus aclDestroyIntArray(const aclIntArray* array) {
  delete array;
  return ACL_SUCCESS;
}

aclnnStatus aclnnReduceSumGetWorkspaceSize(const aclTensor* self, const aclIntArray* axes, bool keeps_axes,
                                           aclDataType type, aclTensor* out, uint64_t* workspace_bytes,
                                           aclOpExecutor** executor) {
  // The verifier would see this work neither as a shortcut nor in its estimate.
  if (IsWatchedByVerifier()) return Lack("aclnnReduceSum in a task");
  if (!self || !axes || !out || !workspace_bytes || !executor)
    return Fail(kNullArgument, "aclnnReduceSum: an argument is null.");
  if (type != out->type) return Fail(kInvalidArgument, "aclnnReduceSum: dtype is not the type of out.");
  const std::optional<DType> from = SummedType(self->type), to = SummedType(type);
  if (!from || !to || IsIn(*from, types::kFloats) != IsIn(*to, types::kFloats))
    return Lack("aclnnReduceSum with these types");
  for (const aclTensor* tensor : {self, static_cast<const aclTensor*>(out)}) {
    if (std::any_of(tensor->strides.begin(), tensor->strides.end(), [](int64_t each) { return each < 0; }))
      return Lack("aclnnReduceSum with a negative stride");
  }

  // A scalar takes the axes 0 and -1, and no axes means all.
  const int64_t rank = std::max<int64_t>(self->sizes.size(), 1);
  std::vector<bool> is_summed(rank, axes->values.empty());
  for (int64_t axis : axes->values) {
    if (axis < -rank || axis >= rank || is_summed[(axis + rank) % rank])
      return Fail(kInvalidArgument, "aclnnReduceSum: an axis is out of range, or repeated.");
    is_summed[(axis + rank) % rank] = true;
  }
  std::vector<int64_t> kept, expected;
  for (size_t axis = 0; axis < self->sizes.size(); ++axis) {
    kept.push_back(is_summed[axis] ? 1 : self->sizes[axis]);
    if (keeps_axes || !is_summed[axis]) expected.push_back(kept.back());
  }
  const bool is_scalar = expected.empty() && out->sizes == std::vector<int64_t>{1};
  if (out->sizes != expected && !is_scalar)
    return Fail(kInvalidArgument, "aclnnReduceSum: out has another shape.");
  std::vector<int64_t> steps = ContiguousStrides(kept);
  for (size_t axis = 0; axis < steps.size(); ++axis) steps[axis] *= !is_summed[axis];
  *workspace_bytes = 0;
  return Answer(executor, new aclOpExecutor{*self, *out, steps});
}

aclnnStatus aclnnReduceSum(void*, uint64_t, aclOpExecutor* executor, aclrtStream stream) {
  if (executor == nullptr) return Fail(kNullArgument, "aclnnReduceSum: the executor is null.");
  const std::shared_ptr<aclOpExecutor> sum(executor);
  return capture::Record(stream, [sum] { Sum(*sum); }) ? ACL_SUCCESS : Sum(*sum);
}

}  // extern "C"
