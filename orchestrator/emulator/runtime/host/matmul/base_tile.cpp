// Chooses the tile that one instruction computes.

#include <functional>
#include <set>
#include <tuple>
#include <vector>

#include "emulator/l1_steps.h"
#include "host/matmul/problem.h"

namespace ascemu::planner {
namespace {

using matmul_tiling::TPosition;

constexpr int64_t kMostFractals = 64;  // In half of L0A or L0B.

// What was asked of one side of the tile.
struct Side {
  bool Allows(int64_t length, Aim aim) const {
    if (aim == Aim::kVendors || length == fixed) return true;
    const bool is_even = length >= share || share % length == 0 || share % unit != 0;
    return length >= std::min(least, RoundUp(share, unit)) && length <= std::max(most, unit) &&
           (aim != Aim::kEven || is_even);
  }

  // Every length that the aim allows, up to what L0A or L0B could hold.
  std::vector<int64_t> Lengths(Aim aim) const {
    if (fixed > 0) return {fixed};
    std::vector<int64_t> lengths;
    for (int64_t count = std::min(DivideUp(share, unit), kMostFractals); count > 0; --count) {
      if (Allows(count * unit, aim)) lengths.push_back(count * unit);
    }
    return lengths;
  }

  // The two divisors nearest to `near` fractals, of the share and of the power of two below it.
  std::vector<int64_t> LengthsNear(int64_t near, int64_t limit) const {
    if (fixed > 0) return {fixed};
    const int64_t fractals = RoundUp(share, unit) / kFractalSide;
    int64_t power = 1;
    while (2 * power <= fractals) power *= 2;
    std::set<int64_t, std::greater<>> lengths;
    for (const int64_t whole : {fractals, power}) {
      int64_t above = near + 1, below = LargestDivisor(whole, std::min(near, limit));
      while (above <= limit && whole % above != 0) ++above;
      for (const int64_t count : {below, above <= limit ? above : LargestDivisor(whole, below - 1)})
        lengths.insert(RoundUp(std::max<int64_t>(count, 1) * kFractalSide, unit));
    }
    return {lengths.begin(), lengths.end()};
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

// The vendor makes one side about that of a square tile, and the other as long as L0C then allows.
std::vector<Shape> VendorsFaces(const Problem& problem, const Sides& sides) {
  constexpr int64_t kSquareSide = 11;
  const int64_t l0c = problem.room.l0CSize / kAccumulatorBytes;
  const int64_t most_n =
      problem.request.isBias ? problem.room.btSize / kAccumulatorBytes / kFractalSide : kMostFractals;
  std::vector<Shape> faces;
  for (const int64_t m : sides.m.LengthsNear(kSquareSide, kMostFractals)) {
    const int64_t limit = std::min(l0c / m / kFractalSide, most_n);
    for (const int64_t n : sides.n.LengthsNear(limit, limit)) faces.push_back({m, n, 0});
  }
  for (const int64_t n : sides.n.LengthsNear(kSquareSide, most_n)) {
    const int64_t limit = std::min(l0c / n / kFractalSide, kMostFractals);
    for (const int64_t m : sides.m.LengthsNear(limit, limit)) faces.push_back({m, n, 0});
  }
  return faces;
}

std::vector<Shape> AllFaces(const Sides& sides, Aim aim) {
  std::vector<Shape> faces;
  for (const int64_t m : sides.m.Lengths(aim)) {
    for (const int64_t n : sides.n.Lengths(aim)) faces.push_back({m, n, 0});
  }
  return faces;
}

// The Matmul hides a tail of K from every kernel, so it need not be even.
std::vector<int64_t> Depths(const Side& k, Aim aim) {
  std::vector<int64_t> depths = k.Lengths(std::min(aim, Aim::kRequests));
  if (aim != Aim::kVendors && k.least > 0) return depths;
  const auto is_unusual = [&](int64_t depth) {
    return RoundUp(k.share, k.unit) % depth != 0 && (depth & (depth - 1)) != 0;
  };
  depths.erase(std::remove_if(depths.begin(), depths.end(), is_unusual), depths.end());
  return depths;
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
  const std::vector<int64_t> depths = Depths(sides.k, aim);
  std::optional<Shape> best;
  for (Shape tile : aim == Aim::kVendors ? VendorsFaces(problem, sides) : AllFaces(sides, aim)) {
    for (const int64_t depth : depths) {
      tile.k = depth;
      if (TileFits(problem, tile, 1) &&
          (!best || Rank(problem, share, tile, aim) < Rank(problem, share, *best, aim)))
        best = tile;
    }
  }
  return best;
}

}  // namespace ascemu::planner
