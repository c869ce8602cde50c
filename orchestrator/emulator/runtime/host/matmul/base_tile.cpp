// Chooses the tile that one instruction computes.

#include <tuple>
#include <vector>

#include "host/matmul/problem.h"

namespace ascemu::planner {
namespace {

using matmul_tiling::TPosition;

// What was asked of one side of the tile.
struct Side {
  bool Allows(int64_t length, Aim aim) const {
    if (aim == Aim::kVendors || length == fixed) return true;
    const bool is_even = length >= share || share % length == 0 || share % unit != 0;
    return length >= std::min(least, RoundUp(share, unit)) && length <= std::max(most, unit) &&
           (aim != Aim::kEven || is_even);
  }

  // Divisors of the share and powers of two, as the vendor tries, up to what L0A or L0B could hold.
  std::vector<int64_t> Lengths(Aim aim) const {
    if (fixed > 0) return {fixed};
    std::vector<int64_t> lengths;
    const int64_t units = DivideUp(share, unit);
    for (int64_t count = std::min<int64_t>(units, 64); count > 0; --count) {
      const bool is_usual = units % count == 0 || (count & (count - 1)) == 0;
      if ((is_usual || aim != Aim::kVendors) && Allows(count * unit, aim)) lengths.push_back(count * unit);
    }
    return lengths;
  }

  int64_t share, unit, fixed, least, most;
};

struct Sides {
  Sides(const Problem& problem, const Shape& share) {
    const MatmulRequest& asked = problem.request;
    const MatmulRequest::MnmAdjust& range = asked.adjust_;
    m = {share.m, kFractalSide, asked.baseM, range.minBaseM, range.maxBaseM};
    n = {share.n, problem.n_unit, asked.baseN, range.minBaseN, range.maxBaseN};
    // The vendor's search passes over a fixed baseK, so it counts as a range.
    k = {share.k, problem.k_unit, -1, range.minBaseK, range.maxBaseK};
    if (range.minBaseK == range.maxBaseK) k.share = std::max<int64_t>(share.k, range.minBaseK);
  }

  Side m, n, k;
};

// The rows and columns that pass through L0A and L0B.
int64_t LoadsOf(const Problem& problem, const Shape& share, const Shape& tile) {
  if (problem.ABytes(share.m, share.k) <= problem.room.l0ASize ||
      problem.BBytes(share.n, share.k) <= problem.room.l0BSize)
    return share.m + share.n;
  const int64_t of_a = DivideUp(share.n, tile.n) * share.m, of_b = DivideUp(share.m, tile.m) * share.n;
  return tile.k >= share.k ? std::min(of_a + share.n, of_b + share.m) : of_a + of_b;
}

// Less is better: double buffers, long rows of B, a cube that outlasts its loads, few loads, much work.
auto Rank(const Problem& problem, const Shape& share, const Shape& tile, Aim aim) {
  const int64_t m = tile.m / kFractalSide, n = tile.n / kFractalSide, k = DivideUp(tile.k, problem.c0);
  const int64_t long_row = aim == Aim::kEven ? 0 : problem.a_bits == 32 ? kUsualN / 2 : kUsualN;
  const int64_t load_cycles = std::max<int64_t>(6, 2 * m * k) + std::max<int64_t>(6, 4 * n * k);
  return std::make_tuple(!TileFits(problem, tile, 2), tile.n < long_row && share.n > long_row - kFractalSide,
                         load_cycles >= m * n * k, LoadsOf(problem, share, tile), -m * n * k,
                         (n > 1 ? k : 1) + (k > 1 ? m : 1));
}

}  // namespace

bool TileFits(const Problem& problem, const Shape& tile, int64_t l0_buffers) {
  const MatmulRequest& asked = problem.request;
  const int64_t a = problem.ABytes(tile.m, tile.k), b = problem.BBytes(tile.n, tile.k);
  const int64_t l1 = (asked.aType_.pos == TPosition::TSCM ? 0 : a) +
                     (asked.bType_.pos == TPosition::TSCM ? 0 : b) + problem.ColumnBytes(tile.n);
  return a * l0_buffers <= problem.room.l0ASize && b * l0_buffers <= problem.room.l0BSize &&
         tile.m * tile.n * kAccumulatorBytes <= problem.room.l0CSize && l1 <= problem.room.l1Size &&
         (!asked.isBias || tile.n * kAccumulatorBytes <= problem.room.btSize);
}

bool TileMeets(const Problem& problem, const Shape& share, const Shape& tile, Aim aim) {
  const Sides sides(problem, share);
  return sides.m.Allows(tile.m, aim) && sides.n.Allows(tile.n, aim) &&
         sides.k.Allows(tile.k, std::min(aim, Aim::kRequests));
}

std::optional<Shape> ChooseBaseTile(const Problem& problem, const Shape& share, Aim aim) {
  const Sides sides(problem, share);
  // The Matmul hides a tail of K from every kernel.
  const bool k_is_limited = sides.k.least > 0 || sides.k.most < INT32_MAX;
  const std::vector<int64_t> ks =
      sides.k.Lengths(k_is_limited ? std::min(aim, Aim::kRequests) : Aim::kVendors);
  const std::vector<int64_t> ns = sides.n.Lengths(aim);
  std::optional<Shape> best;
  for (const int64_t m : sides.m.Lengths(aim)) {
    for (const int64_t n : ns) {
      for (const int64_t k : ks) {
        const Shape tile{m, n, k};
        if (TileFits(problem, tile, 1) &&
            (!best || Rank(problem, share, tile, aim) < Rank(problem, share, *best, aim)))
          best = tile;
      }
    }
  }
  return best;
}

}  // namespace ascemu::planner
