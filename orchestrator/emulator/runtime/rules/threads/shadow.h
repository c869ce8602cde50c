// A number for each cell of some memory, such as who wrote it last.
//
// Neighbouring threads mostly reach neighbouring cells, so the numbers of a chunk tend to lie on a line. Only
// a chunk whose numbers do not takes a word for each cell.
#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <cstdlib>
#include <deque>
#include <memory>
#include <vector>

#include "support/range_map.h"

namespace ascemu {

class Shadow {
 public:
  // A cell has 2^`cell_shift` bytes.
  Shadow(uint64_t bytes, int cell_shift);

  bool empty() const { return used_.empty(); }
  // 0 for a cell that has none.
  uint64_t Get(uint64_t cell) const {
    // An input is never written and an output seldom read, so their pages need not be touched.
    if (empty()) return 0;
    const Chunk& chunk = chunks_[cell / kCells];
    return (chunk.present >> cell % kCells & 1) != 0 ? chunk.At(cell % kCells) : 0;
  }

  void Set(uint64_t cell, uint64_t number) {
    Chunk& chunk = chunks_[cell / kCells];
    const int index = cell % kCells;
    if (chunk.present == 0 || chunk.At(index) != number) Refit(chunk, index, number);
    chunk.present |= 1u << index;
  }

  // The same numbers, with smaller cells.
  Shadow Refined(int cell_shift) const;

  // Calls `visit(offsets, key)` for each run of cells whose numbers have the same `key_of(number)`.
  template <typename KeyOf, typename Visitor>
  void ForEachRun(KeyOf key_of, Visitor visit) {
    // It is made of sorted stretches, which suit a merge.
    std::stable_sort(used_.begin(), used_.end());
    Range run{0, 0};
    uint64_t run_key = 0;
    const auto add = [&](uint64_t cell, uint64_t cells, uint64_t key) {
      if (run.end != cell << cell_shift_ || key != run_key) {
        if (run.size() > 0) visit(run, run_key);
        run.begin = cell << cell_shift_;
        run_key = key;
      }
      run.end = (cell + cells) << cell_shift_;
    };
    for (const uint64_t index : used_) {
      const Chunk& chunk = chunks_[index];
      if (chunk.present == ~0u && !chunk.is_spread() && key_of(chunk.At(0)) == key_of(chunk.At(kCells - 1))) {
        add(index * kCells, kCells, key_of(chunk.At(0)));
        continue;
      }
      for (uint32_t rest = chunk.present; rest != 0; rest &= rest - 1) {
        add(index * kCells + __builtin_ctz(rest), 1, key_of(chunk.At(__builtin_ctz(rest))));
      }
    }
    if (run.size() > 0) visit(run, run_key);
  }

 private:
  static constexpr int kCells = 32;

  struct Chunk {
    static constexpr int32_t kSpread = INT32_MIN;

    bool is_spread() const { return slope == kSpread; }
    uint64_t At(int index) const { return is_spread() ? numbers[index] : first + int64_t{slope} * index; }

    union {
      uint64_t first;
      uint64_t* numbers;
    };
    uint32_t present;
    int32_t slope;
  };
  struct Free {
    void operator()(Chunk* chunks) const { std::free(chunks); }
  };

  void Refit(Chunk& chunk, int index, uint64_t number);

  uint64_t bytes_;
  int cell_shift_;
  // From calloc, so that pages which no thread reaches cost nothing.
  std::unique_ptr<Chunk[], Free> chunks_;
  std::vector<uint64_t> used_;
  std::deque<std::array<uint64_t, kCells>> spread_;
};

}  // namespace ascemu
