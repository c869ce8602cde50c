// The shapes that the library's host functions take.
#pragma once

#include <cstdint>
#include <vector>

#include "graph/types.h"

namespace ge {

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
