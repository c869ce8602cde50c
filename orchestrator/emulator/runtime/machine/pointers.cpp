#include "machine/pointers.h"

namespace ascemu {

Range Pointers::BufferFor(int64_t begin, int64_t end) const {
  const auto distance = [&](const std::pair<int64_t, int64_t>& buffer) {
    return std::max(buffer.first - begin, end - buffer.second);
  };
  auto nearest = buffers_.upper_bound({begin, INT64_MAX});
  if (nearest == buffers_.begin() || distance(*--nearest) > 0) {
    nearest = std::min_element(buffers_.begin(), buffers_.end(), [&](const auto& one, const auto& other) {
      return distance(one) < distance(other);
    });
  }
  return {static_cast<uint64_t>(nearest->first), static_cast<uint64_t>(nearest->second)};
}

bool Pointers::HasNeighbour(Range buffer) const {
  const auto next = buffers_.lower_bound({buffer.end, 0});
  return next != buffers_.end() && next->first == static_cast<int64_t>(buffer.end);
}

}  // namespace ascemu
