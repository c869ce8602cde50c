#include "machine/pointers.h"

namespace ascemu {

void Pointers::NoteBuffer(Range range) {
  const Buffer buffer{range.begin, range.end};
  for (auto old = outdated_.begin(); old != outdated_.end() && old->first < buffer.second;) {
    if (old->second <= buffer.first) {
      ++old;
    } else {
      buffers_.erase(*old);
      old = outdated_.erase(old);
    }
  }
  buffers_.insert(buffer);
}

Pointers::Owner Pointers::OwnerOf(int64_t begin, int64_t end, bool has_origin) const {
  const auto holds_origin = [&](const Buffer& buffer) {
    return buffer.first <= origin_ && origin_ <= buffer.second;
  };
  const Buffer* owner = &Nearest(begin, end);
  if (has_origin && !holds_origin(*owner)) {
    // Buffers may overlap, as those of pools do. One that holds both the origin and the range clears the
    // access.
    for (const Buffer& buffer : buffers_) {
      if (!holds_origin(buffer)) continue;
      owner = &buffer;
      if (buffer.first <= begin && end <= buffer.second) break;
    }
  }
  const bool is_traced = has_origin && origin_ == owner->first;
  return {{static_cast<uint64_t>(owner->first), static_cast<uint64_t>(owner->second)},
          !is_traced && HasNeighbour(*owner)};
}

const Pointers::Buffer& Pointers::Nearest(int64_t begin, int64_t end) const {
  const auto distance = [&](const Buffer& buffer) {
    return std::max(buffer.first - begin, end - buffer.second);
  };
  auto nearest = buffers_.upper_bound({begin, INT64_MAX});
  if (nearest == buffers_.begin() || distance(*--nearest) > 0) {
    nearest = std::min_element(buffers_.begin(), buffers_.end(), [&](const auto& one, const auto& other) {
      return distance(one) < distance(other);
    });
  }
  return *nearest;
}

bool Pointers::HasNeighbour(const Buffer& buffer) const {
  const auto next = buffers_.lower_bound({buffer.second, 0});
  return next != buffers_.end() && next->first == buffer.second;
}

}  // namespace ascemu
