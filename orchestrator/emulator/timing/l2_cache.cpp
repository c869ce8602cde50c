#include "l2_cache.h"

#include <algorithm>

namespace timing {

void L2Cache::Use(int64_t allocation, int64_t first_line, int64_t last_line, bool writes,
                  L2Traffic& traffic) {
  constexpr int kPageBits = 24;
  for (int64_t line = first_line; line <= last_line;) {
    const int64_t first = line % kPageLines;
    const int64_t end = std::min(kPageLines, first + last_line + 1 - line);
    UseInPage(pages_[static_cast<uint64_t>(allocation) << kPageBits ^ line / kPageLines], first, end, writes,
              traffic);
    MakeRoom();
    line += end - first;
  }
}

void L2Cache::UseInPage(Page& page, int64_t first, int64_t end, bool writes, L2Traffic& traffic) {
  const uint32_t now = page.last_generation = newest();
  Generation used{end - first, 0};
  int64_t misses = 0;
  for (int64_t index = first; index < end; ++index) {
    Line& line = page.lines[index];
    const bool is_held = line.generation >= oldest_;
    if (is_held) {
      Generation& earlier = generations_[line.generation - oldest_];
      --earlier.lines;
      earlier.dirty_lines -= line.is_dirty;
    }
    misses += !is_held;
    line = {now, writes || (is_held && line.is_dirty)};
    used.dirty_lines += line.is_dirty;
  }
  generations_.back().lines += used.lines;
  generations_.back().dirty_lines += used.dirty_lines;
  held_ += misses;
  const int64_t write_backs = std::min(misses, dropped_dirty_lines_);
  dropped_dirty_lines_ -= write_backs;
  traffic.write_backs += write_backs;
  if (!assumes_earlier_call) traffic.misses += misses;
}

void L2Cache::Crowd(int64_t lines) {
  const int64_t step = capacity_ / kGenerations + 1;
  for (int64_t left = std::min(lines, capacity_); left > 0; left -= step) {
    generations_.back().lines += std::min(left, step);
    held_ += std::min(left, step);
    MakeRoom();
  }
  // The other work has paid for these.
  if (lines > 0) dropped_dirty_lines_ = 0;
}

void L2Cache::MakeRoom() {
  if (generations_.back().lines > capacity_ / kGenerations) generations_.emplace_back();
  while (held_ > capacity_) {
    held_ -= generations_.front().lines;
    dropped_dirty_lines_ += generations_.front().dirty_lines;
    generations_.pop_front();
    if (++oldest_ % kGenerations != 0) continue;
    for (auto page = pages_.begin(); page != pages_.end();) {
      page = page->second.last_generation < oldest_ ? pages_.erase(page) : std::next(page);
    }
  }
}

}  // namespace timing
