// A value for each of some disjoint ranges of addresses. The rules keep their state in these, so their
// cost follows the number of instructions and not the number of elements.
#pragma once

#include <algorithm>
#include <cstdint>
#include <iterator>
#include <set>

namespace ascemu {

struct Range {
  uint64_t begin;
  uint64_t end;

  static Range Of(const void* address, uint64_t bytes) {
    const auto first = reinterpret_cast<uint64_t>(address);
    return {first, first + bytes};
  }
  uint64_t size() const { return end - begin; }
  bool Holds(const void* address) const { return reinterpret_cast<uint64_t>(address) - begin < size(); }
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
    for (auto it = entries_.upper_bound(range.begin); it != entries_.end() && it->begin < range.end; ++it) {
      visit(Range{std::max(it->begin, range.begin), std::min(it->end, range.end)}, it->value);
    }
  }

  void Erase(Range range) {
    if (range.size() > 0) Cut(entries_.upper_bound(range.begin), range);
  }

  // A loop over tiles meets the same ranges again and again, and a scalar loop extends one by an element at a
  // time. Neither allocates.
  void Assign(Range range, const Value& value) {
    if (range.size() == 0) return;
    auto next = entries_.upper_bound(range.begin);
    if (next != entries_.end() && next->begin <= range.begin && range.end <= next->end) {
      if (next->value == value) return;
      if (next->begin == range.begin && next->end == range.end && !ContinuesEarlier(next, range, value)) {
        next->value = value;
        return;
      }
    }
    next = Cut(next, range);
    const bool joins_next = next != entries_.end() && next->begin == range.end && next->value == value;
    if (!ContinuesEarlier(next, range, value)) {
      if (joins_next) {
        next->begin = range.begin;
      } else {
        entries_.insert(next, Entry{range.begin, range.end, value});
      }
    } else if (const auto earlier = std::prev(next); joins_next) {
      next->begin = earlier->begin;
      entries_.erase(earlier);
    } else {
      earlier->end = range.end;
    }
  }

  uint64_t CoveredBytes() const {
    uint64_t bytes = 0;
    for (const Entry& entry : entries_) bytes += entry.end - entry.begin;
    return bytes;
  }

  size_t size() const { return entries_.size(); }

 private:
  // Entries never overlap, so changing one in place keeps their order.
  struct Entry {
    mutable uint64_t begin;
    mutable uint64_t end;
    mutable Value value;
  };
  struct ByEnd {
    using is_transparent = void;
    bool operator()(const Entry& left, const Entry& right) const { return left.end < right.end; }
    bool operator()(uint64_t address, const Entry& entry) const { return address < entry.end; }
  };
  using Iterator = typename std::set<Entry, ByEnd>::const_iterator;

  // Whether the entry before `next` ends where the range begins, and has this value.
  bool ContinuesEarlier(Iterator next, Range range, const Value& value) const {
    if (next == entries_.begin()) return false;
    const Entry& earlier = *std::prev(next);
    return earlier.end == range.begin && earlier.value == value;
  }

  // `it` is the first entry that ends after the range begins. Returns the first entry after the range.
  Iterator Cut(Iterator it, Range range) {
    if (it != entries_.end() && it->begin < range.begin) {
      if (it->end <= range.end) {
        (it++)->end = range.begin;
      } else {
        entries_.insert(it, Entry{it->begin, range.begin, it->value});
      }
    }
    while (it != entries_.end() && it->end <= range.end) it = entries_.erase(it);
    if (it != entries_.end() && it->begin < range.end) it->begin = range.end;
    return it;
  }

  std::set<Entry, ByEnd> entries_;
};

// For a RangeMap that only records which ranges are covered.
struct Covered {
  bool operator==(const Covered&) const { return true; }
};

}  // namespace ascemu
