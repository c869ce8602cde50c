// The shapes and type names that the library's host functions take.
#pragma once

#include <cstdint>
#include <vector>

namespace ge {

enum DataType {
  DT_FLOAT = 0,
  DT_FLOAT16 = 1,
  DT_INT8 = 2,
  DT_INT32 = 3,
  DT_UINT8 = 4,
  DT_INT16 = 6,
  DT_UINT16 = 7,
  DT_UINT32 = 8,
  DT_INT64 = 9,
  DT_UINT64 = 10,
  DT_BOOL = 12,
  DT_BF16 = 27,
};

class Shape {
 public:
  Shape() = default;
  explicit Shape(const std::vector<int64_t>& lengths) : lengths_(lengths) {}

  size_t GetDimNum() const { return lengths_.size(); }
  int64_t GetDim(size_t axis) const { return axis < lengths_.size() ? lengths_[axis] : 0; }
  std::vector<int64_t> GetDims() const { return lengths_; }

  int64_t GetShapeSize() const {
    int64_t size = lengths_.empty() ? 0 : 1;
    for (const int64_t length : lengths_) size *= length;
    return size;
  }

 private:
  std::vector<int64_t> lengths_;
};

}  // namespace ge

namespace AscendC {
using TensorShape = ge::Shape;
using TensorDataType = ge::DataType;
}  // namespace AscendC
