// A path to memory that carries one transfer at a time.
#pragma once

#include <algorithm>
#include <vector>

namespace timing {

// Cores book it only roughly in order of time, so a transfer may fill the gaps between those booked earlier.
class SharedLink {
 public:
  // When a transfer ends that can begin at `start` and needs the link for `cycles`.
  double Book(double start, double cycles) {
    if (cycles <= 0) return start;
    if (busy_.size() >= kMostSpans) busy_.erase(busy_.begin(), busy_.begin() + kMostSpans / 2);
    auto first = busy_.end();
    while (first != busy_.begin() && std::prev(first)->end >= start) --first;
    Span whole{start, start};
    auto next = first;
    for (; next != busy_.end() && next->start <= whole.end + cycles; ++next) {
      cycles -= std::max(0.0, next->start - whole.end);
      whole = {std::min(whole.start, next->start), next->end};
    }
    whole.end += cycles;
    if (first == next) {
      busy_.insert(first, whole);
    } else {
      *first = whole;
      busy_.erase(first + 1, next);
    }
    return whole.end;
  }

 private:
  static constexpr size_t kMostSpans = 512;

  struct Span {
    double start;
    double end;
  };

  std::vector<Span> busy_;
};

}  // namespace timing
