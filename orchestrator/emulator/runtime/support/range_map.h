// A value for each of some disjoint ranges of addresses. The rules keep their state in these, so their
// cost follows the number of instructions and not the number of elements.
#pragma once

#include <algorithm>
#include <cstdint>
#include <iterator>
#include <map>

namespace ascemu {

struct Range {
  uint64_t begin;
  uint64_t end;

  static Range Of(const void* address, uint64_t bytes) {
    const auto first = reinterpret_cast<uint64_t>(address);
    return {first, first + bytes};
  }
  uint64_t size() const { return end - begin; }
  uint8_t* data() const { return reinterpret_cast<uint8_t*>(begin); }
  bool operator==(const Range& other) const { return begin == other.begin && end == other.end; }
};

// Empty if they have nothing in common.
inline Range Overlap(Range a, Range b) {
  const uint64_t begin = std::max(a.begin, b.begin);
  return {begin, std::max(begin, std::min(a.end, b.end))};
}

inline bool IsUnchanged(Range range, const uint8_t* data) {
  return std::equal(data, data + range.size(), range.data());
}

// Neighbouring ranges with equal values are merged.
template <typename Value>
class RangeMap {
 public:
  // Calls `visit(part, value)` for each stored range's part that lies within `range`, in order.
  template <typename Visitor>
  void ForEach(Range range, Visitor visit) const {
    for (auto it = by_end_.upper_bound(range.begin); it != by_end_.end() && it->second.begin < range.end;
         ++it) {
      visit(Range{std::max(it->second.begin, range.begin), std::min(it->first, range.end)}, it->second.value);
    }
  }

  void Erase(Range range) {
    if (range.size() > 0) Cut(by_end_.upper_bound(range.begin), range);
  }

  void Assign(Range range, const Value& value) {
    if (range.size() == 0) return;
    auto it = by_end_.upper_bound(range.begin);
    if (it != by_end_.end() && it->second.begin == range.begin && it->first == range.end) {
      it->second.value = value;  // A loop over tiles meets the same ranges again and again.
      return;
    }
    it = Cut(it, range);
    if (it != by_end_.begin()) {
      const auto before = std::prev(it);
      if (before->first == range.begin && before->second.value == value) {
        range.begin = before->second.begin;
        by_end_.erase(before);
      }
    }
    if (it != by_end_.end() && it->second.begin == range.end && it->second.value == value) {
      it->second.begin = range.begin;
    } else {
      by_end_.emplace_hint(it, range.end, Entry{range.begin, value});
    }
  }

  uint64_t CoveredBytes() const {
    uint64_t bytes = 0;
    for (const auto& [end, entry] : by_end_) bytes += end - entry.begin;
    return bytes;
  }

  size_t size() const { return by_end_.size(); }

 private:
  struct Entry {
    uint64_t begin;
    Value value;
  };
  using Iterator = typename std::map<uint64_t, Entry>::iterator;

  // `it` is the first entry that ends after the range begins. Returns the first entry after the range.
  Iterator Cut(Iterator it, Range range) {
    if (it != by_end_.end() && it->second.begin < range.begin) {
      by_end_.emplace_hint(it, range.begin, it->second);
      it->second.begin = range.begin;
    }
    while (it != by_end_.end() && it->first <= range.end) it = by_end_.erase(it);
    if (it != by_end_.end() && it->second.begin < range.end) it->second.begin = range.end;
    return it;
  }

  std::map<uint64_t, Entry> by_end_;
};

// For a RangeMap that only records which ranges are covered.
struct Covered {
  bool operator==(const Covered&) const { return true; }
};

}  // namespace ascemu
