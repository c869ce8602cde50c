// The shapes of the graph runtime, which projects keep when they move an operator's tiling to a direct
// launch.
#pragma once

#include <algorithm>
#include <cstdint>
#include <initializer_list>
#include <limits>

namespace gert {

struct Shape {
  static constexpr size_t kMaxDimNum = 25;
  static constexpr int64_t kInvalidDimValue = std::numeric_limits<int64_t>::min();

  Shape() = default;
  // Too many lengths give a scalar.
  Shape(const std::initializer_list<int64_t>& lengths) {
    if (lengths.size() > kMaxDimNum) return;
    for (const int64_t length : lengths) AppendDim(length);
  }

  size_t GetDimNum() const { return rank_; }
  void SetDimNum(size_t rank) { rank_ = rank; }
  bool IsScalar() const { return rank_ == 0; }
  void SetScalar() { rank_ = 0; }

  int64_t GetDim(size_t axis) const { return axis < kMaxDimNum ? lengths_[axis] : kInvalidDimValue; }
  const int64_t& operator[](size_t axis) const { return lengths_[axis]; }
  int64_t& operator[](size_t axis) { return lengths_[axis]; }

  // As in CANN, the rank grows to `axis`, which leaves this axis out: callers use SetDimNum first.
  void SetDim(size_t axis, int64_t length) {
    if (axis >= kMaxDimNum) return;
    lengths_[axis] = length;
    rank_ = std::max(rank_, axis);
  }

  Shape& AppendDim(int64_t length) {
    if (rank_ < kMaxDimNum) lengths_[rank_++] = length;
    return *this;
  }

  // 1 for a scalar, unlike ge::Shape.
  int64_t GetShapeSize() const {
    int64_t size = 1;
    bool overflows = false;
    for (size_t axis = 0; axis < rank_; ++axis)
      overflows |= __builtin_mul_overflow(size, lengths_[axis], &size);
    return overflows ? kInvalidDimValue : size;
  }

  bool operator==(const Shape& other) const {
    return std::equal(lengths_, lengths_ + rank_, other.lengths_, other.lengths_ + other.rank_);
  }
  bool operator!=(const Shape& other) const { return !(*this == other); }

 private:
  size_t rank_ = 0;
  int64_t lengths_[kMaxDimNum] = {};
};

// A tensor's shape as its user sees it, and as it lies in memory.
struct StorageShape {
  StorageShape() = default;
  StorageShape(const std::initializer_list<int64_t>& seen, const std::initializer_list<int64_t>& stored)
      : seen_(seen), stored_(stored) {}

  const Shape& GetShape() const { return seen_; }
  const Shape& GetOriginShape() const { return seen_; }
  const Shape& GetStorageShape() const { return stored_; }
  Shape& MutableShape() { return seen_; }
  Shape& MutableOriginShape() { return seen_; }
  Shape& MutableStorageShape() { return stored_; }

  bool operator==(const StorageShape& other) const {
    return seen_ == other.seen_ && stored_ == other.stored_;
  }
  bool operator!=(const StorageShape& other) const { return !(*this == other); }

 private:
  Shape seen_, stored_;
};

}  // namespace gert
