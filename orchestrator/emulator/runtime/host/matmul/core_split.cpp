// Cuts a matrix product between cores.

#include <cmath>
#include <set>

#include "host/matmul/problem.h"

namespace ascemu::planner {
namespace {

using matmul_tiling::CubeFormat;

constexpr int64_t kFractalBytes = 512;
constexpr int64_t kWideRow = 16;  // In fractals: shorter rows of GM load slowly.

// M, N or K, with what was asked of it.
struct Axis {
  int64_t fractals() const { return DivideUp(length, unit); }

  // A share of whole fractals if the layout needs that, and of whole lines of GM if no core is lost by it.
  int64_t ShareOf(int64_t parts, Aim aim) const {
    if (parts == 1) return length;
    int64_t share = DivideUp(RoundUp(length, unit), parts);
    if (aim == Aim::kEven && length % parts == 0) share = length / parts;
    if (line != 0) share = RoundUp(share, DivideUp(length, RoundUp(share, line)) == parts ? line : unit);
    return std::min(length, aim == Aim::kVendors ? share : RoundUp(share, multiple));
  }

  bool Allows(int64_t share, Aim aim) const {
    if (aim == Aim::kVendors) return true;
    if ((share < length && share < least) || (most > 0 && share > most)) return false;
    if (aim != Aim::kEven || share == length) return true;
    const int64_t grain = tile > 0 && length % tile == 0 ? tile : length % unit == 0 ? unit : 1;
    return length % share == 0 && share % grain == 0 && share >= tile;
  }

  int64_t length, unit;
  int64_t line;  // 0 where a share may have any length.
  int64_t multiple, least, most;
  int64_t tile;  // The fixed base tile, or -1.
};

struct Axes {
  explicit Axes(const Problem& problem) {
    const MatmulRequest& asked = problem.request;
    const auto is_nz = [](const matmul_tiling::MatTilingType& type) { return type.type == CubeFormat::NZ; };
    const bool by_lines = problem.plans_by_traffic() || is_nz(asked.aType_) || is_nz(asked.bType_);
    const auto line = [&](const matmul_tiling::MatTilingType& type, bool along_memory) -> int64_t {
      if (is_nz(asked.cType_) || (by_lines && along_memory)) return 256 * 8 / BitsOf(type.dataType);
      return is_nz(type) ? kFractalSide : 0;
    };
    m = {problem.whole.m,    kFractalSide,     line(asked.aType_, asked.aType_.isTrans),
         asked.alignSingleM, asked.minSingleM, asked.maxSingleM,
         asked.baseM};
    n = {problem.whole.n,    kFractalSide,     line(asked.bType_, !asked.bType_.isTrans),
         asked.alignSingleN, asked.minSingleN, asked.maxSingleN,
         asked.baseN};
    k = {problem.whole.k,
         problem.c0,
         problem.c0,
         asked.alignSingleK,
         asked.minSingleK,
         asked.enableSplitK_ ? asked.maxSingleK : -1,
         -1};
  }

  Axis m, n, k;
};

struct Split {
  int64_t cores() const { return parts.m * parts.n * parts.k; }

  Shape parts;
  int64_t instructions;  // Of the busiest core.
  int64_t loads;         // From GM, of all cores.
  bool has_wide_rows;
  bool keeps_rows_wide;  // Those that were wide before the cut.
};

int64_t PowerOfTwoFrom(int64_t number) {
  int64_t power = 1;
  while (power < number) power *= 2;
  return power;
}

// The vendor tries what divides the axis, its next power of two or the cores, and what makes square shares.
std::set<int64_t> PartsToTry(int64_t fractals, int64_t other_fractals, int64_t cores, Aim aim) {
  const double square = std::sqrt(1.0 * cores * fractals / other_fractals);
  std::set<int64_t> parts = {1, static_cast<int64_t>(std::ceil(square)),
                             cores / static_cast<int64_t>(std::ceil(cores / square))};
  const int64_t padded = fractals < 16 ? fractals : PowerOfTwoFrom(fractals);
  for (int64_t count = 1; count <= std::min(cores, fractals); ++count) {
    if (aim != Aim::kVendors || fractals % count == 0 || padded % count == 0 || cores % count == 0)
      parts.insert(count);
  }
  parts.erase(0);
  return parts;
}

// In strips of 16 rows or columns over all of K. One operand stays in L1, as far as it fits, and the other
// passes it.
int64_t LoadsOf(const Shape& all, const Shape& parts, const Shape& share, const Shape& tile, int64_t l1) {
  const int64_t strips = l1 / (share.k * kFractalBytes);
  if (std::min({share.m + share.n, share.m + 2 * tile.n, share.n + 2 * tile.m}) <= strips)
    return all.m * parts.n + all.n * parts.m;
  const auto passes = [&](int64_t length, int64_t own_tile, int64_t other_tile) {
    return DivideUp(length, RoundUp(std::max(strips / 2 - other_tile, own_tile), own_tile));
  };
  const int64_t a_passes = passes(all.n, tile.n, tile.m), b_passes = passes(all.m, tile.m, tile.n);
  return std::min(all.m * (2 * tile.m < strips ? parts.n : a_passes) + all.n * b_passes,
                  all.n * (2 * tile.n < strips ? parts.m : b_passes) + all.m * a_passes);
}

Split Weigh(const Problem& problem, const Shape& all, const Shape& parts) {
  const Shape share{DivideUp(all.m, parts.m), DivideUp(all.n, parts.n),
                    std::max<int64_t>(all.k / parts.k, 1)};
  // The largest tile that starts from the usual width, with 128 fractals in L0C and 64 in L0A and L0B.
  Shape tile{};
  tile.m = std::min({share.m, 128 / std::min(share.n, kWideRow), int64_t{64}});
  tile.n = std::min({share.n, 128 / tile.m, int64_t{64}});
  tile.k = std::min(share.k, 64 / std::max(tile.m, tile.n));
  const MatmulRequest& asked = problem.request;
  const bool a_is_narrow = asked.aType_.isTrans && share.m < kWideRow;
  const bool b_is_narrow = !asked.bType_.isTrans && share.n < kWideRow;
  return {parts, DivideUp(share.m, tile.m) * DivideUp(share.n, tile.n) * DivideUp(share.k, tile.k),
          LoadsOf(all, parts, share, tile, problem.room.l1Size) * (asked.enableSplitK_ ? share.k : 1),
          !a_is_narrow && !b_is_narrow,
          !(a_is_narrow && all.m >= kWideRow) && !(b_is_narrow && all.n >= kWideRow)};
}

// Until the vendor has found a cut with wide rows, it takes each later and finer one that narrows none.
bool IsBetter(const Split& split, const Split& best, Aim aim) {
  const bool best_is_wide = best.has_wide_rows && best.cores() > 1;
  if (!best_is_wide && (aim == Aim::kVendors ? split.keeps_rows_wide : split.has_wide_rows)) return true;
  if (best_is_wide && !split.has_wide_rows) return false;
  if (split.instructions < best.instructions) return true;
  if (split.instructions == best.instructions && split.cores() > best.cores()) return true;
  return split.cores() == best.cores() && split.loads < best.loads;
}

// Without SetShape, the vendor takes the split whose busiest core loads least with the usual tile.
Shape ShareOfLeastTraffic(const Problem& problem, const Axes& axes) {
  const auto traffic = [](const Axis& axis, int64_t share, int64_t passes) {
    const bool is_off_lines = axis.line > kFractalSide && share < axis.length && share % axis.line != 0;
    return share * passes * (is_off_lines ? 4 : 1);
  };
  const int64_t cores = problem.request.blockDim;
  Shape best = problem.whole;
  int64_t least = INT64_MAX;
  for (int64_t m = 1; m <= std::min(cores, axes.m.fractals()); ++m) {
    for (int64_t n = 1; n <= std::min(cores / m, axes.n.fractals()); ++n) {
      const Shape share{axes.m.ShareOf(m, Aim::kVendors), axes.n.ShareOf(n, Aim::kVendors), problem.whole.k};
      const int64_t loads = traffic(axes.m, share.m, DivideUp(share.n, kUsualN)) +
                            traffic(axes.n, share.n, DivideUp(share.m, kUsualM));
      if (loads < least) least = loads, best = share;
    }
  }
  return best;
}

// The vendor lengthens a share of a prime number of fractals, which no base tile would divide.
int64_t PartsWithoutPrimes(int64_t fractals, int64_t parts) {
  int64_t share = DivideUp(fractals, parts), divisor = 2;
  while (divisor * divisor <= share && share % divisor != 0) ++divisor;
  const bool is_prime = divisor * divisor > share;
  if (is_prime && share > 8 && share < DivideUp(PowerOfTwoFrom(fractals), parts)) ++share;
  return DivideUp(fractals, share);
}

bool IsTooSmallToCut(const Problem& problem, const Shape& all) {
  const int64_t l0_fractals = problem.room.l0ASize / kFractalBytes;
  return all.m * all.n <= problem.request.blockDim && std::max(all.m, all.n) <= 32 &&
         std::max(all.m, all.n) * all.k <= l0_fractals && (!problem.request.enableSplitK_ || all.k <= 32);
}

}  // namespace

std::optional<Shape> SplitBetweenCores(const Problem& problem, Aim aim) {
  const MatmulRequest& asked = problem.request;
  const Axes axes(problem);
  if (aim == Aim::kVendors && problem.plans_by_traffic()) return ShareOfLeastTraffic(problem, axes);
  const Shape all{axes.m.fractals(), axes.n.fractals(), axes.k.fractals()};
  const int64_t cores = aim == Aim::kVendors && IsTooSmallToCut(problem, all) ? 1 : asked.blockDim;
  const std::set<int64_t> along_m = PartsToTry(all.m, all.n, cores, aim);
  const std::set<int64_t> along_k = PartsToTry(all.k, all.k, asked.enableSplitK_ ? cores : 1, aim);
  const auto share_of = [&](const Shape& parts) {
    return Shape{axes.m.ShareOf(parts.m, aim), axes.n.ShareOf(parts.n, aim), axes.k.ShareOf(parts.k, aim)};
  };

  std::optional<Split> best;
  for (const int64_t n : PartsToTry(all.n, all.m, cores, aim)) {
    for (const int64_t m : along_m) {
      for (const int64_t k : along_k) {
        if (m * n * k > cores) break;
        const Shape share = share_of({m, n, k});
        if (!axes.m.Allows(share.m, aim) || !axes.n.Allows(share.n, aim) || !axes.k.Allows(share.k, aim))
          continue;
        const Split split = Weigh(problem, all, {m, n, k});
        if (!best || IsBetter(split, *best, aim)) best = split;
      }
    }
  }
  if (!best) return std::nullopt;
  Shape parts = best->parts;
  if (aim == Aim::kVendors)
    parts = {PartsWithoutPrimes(all.m, parts.m), PartsWithoutPrimes(all.n, parts.n), parts.k};
  return share_of(parts);
}

bool ObeysRequests(const Problem& problem, const Shape& share) {
  const Axes axes(problem);
  const auto meets = [&](const Axis& axis, int64_t length) {
    return axis.Allows(length, Aim::kRequests) && (length == axis.length || length % axis.multiple == 0);
  };
  return meets(axes.m, share.m) && meets(axes.n, share.n) && meets(axes.k, share.k);
}

}  // namespace ascemu::planner
