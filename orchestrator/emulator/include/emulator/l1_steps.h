// How many base tiles of a Matmul are loaded into L1 at a time. The host's planner and constant tilings share
// it.
#pragma once

#include <cstdint>

namespace ascemu {

// One operand of one core: `across` base tiles along M or N, for each base tile along K.
struct L1Operand {
  int64_t across;
  int64_t tile_bytes;        // 0 if the kernel keeps it in L1 itself.
  int64_t extra_bytes = 0;   // Of bias and scales, for each tile of a step across.
  bool stays_whole = false;  // It comes from UB, which is copied in one piece.
};

struct L1Step {
  constexpr int64_t depth() const { return across * along_k * buffers; }
  constexpr int64_t BytesOf(const L1Operand& operand) const {
    return depth() * operand.tile_bytes + across * operand.extra_bytes;
  }

  int64_t across = 0, along_k = 0, buffers = 0;
};

struct L1Steps {
  constexpr bool fit() const { return a.buffers != 0 && b.buffers != 0; }

  L1Step a, b;
};

constexpr int64_t LargestDivisor(int64_t number, int64_t most) {
  int64_t divisor = most < number ? most : number;
  while (divisor > 1 && number % divisor != 0) --divisor;
  return divisor;
}

// The longest step of `operand` that divides K and fits, double-buffered if possible.
constexpr L1Step StepWithin(const L1Operand& operand, int64_t k_tiles, int64_t bytes) {
  for (int64_t buffers = 2; buffers > 0 && !operand.stays_whole && operand.tile_bytes != 0; --buffers) {
    const int64_t most = (bytes - operand.extra_bytes) / (buffers * operand.tile_bytes);
    if (most > 0) return {1, LargestDivisor(k_tiles, most), buffers};
  }
  return {};
}

// Both operands whole if they fit, else one of them, else equal steps along K, double-buffered if possible.
constexpr L1Steps PlanL1Steps(const L1Operand& a, const L1Operand& b, int64_t k_tiles, int64_t bytes) {
  const L1Step whole_a{a.across, k_tiles, 1}, whole_b{b.across, k_tiles, 1};
  if (whole_a.BytesOf(a) + whole_b.BytesOf(b) <= bytes) return {whole_a, whole_b};

  const L1Steps a_stays{whole_a, StepWithin(b, k_tiles, bytes - whole_a.BytesOf(a))};
  const L1Steps b_stays{StepWithin(a, k_tiles, bytes - whole_b.BytesOf(b)), whole_b};
  const bool a_is_pinned = a.stays_whole || a.tile_bytes == 0,
             b_is_pinned = b.stays_whole || b.tile_bytes == 0;
  if (a_is_pinned || (!b_is_pinned && a_stays.b.buffers == 2)) return a_stays;
  if (b_is_pinned || b_stays.a.buffers == 2) return b_stays;

  // The operand with the larger tile gets the shorter step, and the other a multiple of it.
  const bool a_is_larger = a.tile_bytes > b.tile_bytes;
  const L1Operand &large = a_is_larger ? a : b, &small = a_is_larger ? b : a;
  for (int64_t buffers = 2; buffers > 0; --buffers) {
    const int64_t room = bytes - a.extra_bytes - b.extra_bytes;
    const int64_t most = room / (buffers * (a.tile_bytes + b.tile_bytes));
    if (most < 1) continue;
    // A divisor of K, unless that halves the step.
    const int64_t divisor = LargestDivisor(k_tiles, most);
    const L1Step of_large{1, divisor == k_tiles || 2 * divisor > most ? divisor : most, buffers};
    L1Step of_small = of_large;
    const L1Step doubled{1, 2 * of_large.along_k, buffers};
    if (k_tiles % doubled.along_k == 0 && of_large.BytesOf(large) + doubled.BytesOf(small) <= bytes)
      of_small = doubled;
    return a_is_larger ? L1Steps{of_large, of_small} : L1Steps{of_small, of_large};
  }
  return {};
}

// Sets the steps, the depths, and the order that reloads least.
template <typename Tiling>
constexpr void SetL1Steps(Tiling& tiling, const L1Steps& steps) {
  tiling.stepM = steps.a.across;
  tiling.stepN = steps.b.across;
  tiling.stepKa = steps.a.along_k;
  tiling.stepKb = steps.b.along_k;
  tiling.depthA1 = steps.a.depth();
  tiling.depthB1 = steps.b.depth();

  const int64_t m = tiling.singleCoreM, n = tiling.singleCoreN;
  const bool a_spans_k = steps.a.along_k * tiling.baseK >= tiling.singleCoreK;
  const bool b_spans_k = steps.b.along_k * tiling.baseK >= tiling.singleCoreK;
  const int64_t loads_n_first = m + n * ((m - 1) / (steps.a.across * tiling.baseM) + 1);
  const int64_t loads_m_first = n + m * ((n - 1) / (steps.b.across * tiling.baseN) + 1);
  tiling.iterateOrder = a_spans_k && (!b_spans_k || loads_n_first < loads_m_first);
}

}  // namespace ascemu
