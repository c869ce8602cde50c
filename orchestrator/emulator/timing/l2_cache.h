// Which lines of GM the L2 cache holds. It drops those that were used longest ago.
#pragma once

#include <array>
#include <cstdint>
#include <deque>
#include <unordered_map>

namespace timing {

// In lines.
struct L2Traffic {
  int64_t misses = 0;
  int64_t write_backs = 0;
};

// A line only knows the generation in which it was last used, and a generation leaves at once. That is far
// cheaper than an exact order, and wrong by at most one generation's share of the cache.
class L2Cache {
 public:
  explicit L2Cache(int64_t lines) : capacity_(lines) {}

  void Use(int64_t allocation, int64_t first_line, int64_t last_line, bool writes, L2Traffic& traffic);
  // For lines that other work brings in.
  void Crowd(int64_t lines);
  bool has_dropped_lines() const { return oldest_ > 1; }

  // While this is set, a line that has not been used yet counts as left by an earlier call.
  bool assumes_earlier_call = false;

 private:
  static constexpr int64_t kGenerations = 64;
  static constexpr int64_t kPageLines = 1024;

  struct Line {
    uint32_t generation : 31;
    uint32_t is_dirty : 1;
  };
  struct Page {
    uint32_t last_generation = 0;
    std::array<Line, kPageLines> lines = {};
  };
  struct Generation {
    int64_t lines = 0;
    int64_t dirty_lines = 0;
  };

  uint32_t newest() const { return oldest_ + generations_.size() - 1; }
  void UseInPage(Page& page, int64_t first, int64_t end, bool writes, L2Traffic& traffic);
  void MakeRoom();

  int64_t capacity_;
  int64_t held_ = 0;
  // Each new line sends one of these to HBM.
  int64_t dropped_dirty_lines_ = 0;
  uint32_t oldest_ = 1;
  std::deque<Generation> generations_{1};
  std::unordered_map<uint64_t, Page> pages_;
};

}  // namespace timing
