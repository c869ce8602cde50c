// Makes a Matmul's tiling: the split between cores, then the base tile, then the steps in L1.

#include <cstdlib>
#include <string>

#include "emulator/l1_steps.h"
#include "host/matmul/problem.h"
#include "report/notes.h"
#include "rules/chosen_splits.h"
#include "support/text.h"
#include "tiling/matmul_tiling_base.h"

namespace ascemu {
namespace planner {
namespace {

using matmul_tiling::MatrixTraverse;
using matmul_tiling::ScheduleType;
using matmul_tiling::TPosition;

// The NBuffer33 policy keeps three by three tiles of A in L1.
constexpr int64_t kBufferedTiles = 3;

struct NoPlan {
  std::string reason;
};

// A step's answer, and what the vendor's would probably be.
struct Choice {
  Shape ours, vendors;
  bool departs_for_request = false;
};

bool Buffers33(const Problem& problem) { return problem.request.scheduleType == ScheduleType::N_BUFFER_33; }

void CheckTypes(const MatmulRequest& asked) {
  if (BitsOf(asked.aType_.dataType) == 0 || BitsOf(asked.bType_.dataType) == 0 ||
      BitsOf(asked.cType_.dataType) == 0 || BitsOf(asked.biasType_.dataType) == 0)
    throw NoPlan{"A, B, C or the bias has a type that no Matmul takes"};
}

void CheckSizes(const Problem& problem) {
  const MatmulRequest& asked = problem.request;
  const Shape& whole = problem.whole;
  if (std::min({whole.m, whole.n, whole.k}) <= 0)
    throw NoPlan{Format("the shape is %ld x %ld x %ld; give SetShape three positive lengths", whole.m,
                        whole.n, whole.k)};
  if (asked.blockDim <= 0) throw NoPlan{Format("SetDim gave %d cores", asked.blockDim)};
  const Shape least{
      std::max<int64_t>(asked.baseM, kFractalSide), std::max<int64_t>(asked.baseN, kFractalSide),
      asked.adjust_.minBaseK == asked.adjust_.maxBaseK ? asked.adjust_.minBaseK : problem.k_unit};
  if (!TileFits(problem, least, 1)) {
    const matmul_tiling::BufferPool& room = problem.room;
    throw NoPlan{Format(
        "a base tile of %ld x %ld x %ld does not fit L0A, L0B, L0C, L1 and the bias table, which "
        "have %d, %d, %d, %d and %d bytes",
        least.m, least.n, least.k, room.l0ASize, room.l0BSize, room.l0CSize, room.l1Size, room.btSize)};
  }
}

Shape UsualTile(const Problem& problem) {
  const MatmulRequest& asked = problem.request;
  return {asked.baseM > 0 ? asked.baseM : kUsualM, asked.baseN > 0 ? asked.baseN : kUsualN,
          kUsualK * 16 / problem.a_bits};
}

// The kernel loops if this gives more shares than there are cores.
Shape ShareFor33(const Problem& problem) {
  const Shape &whole = problem.whole, tile = UsualTile(problem);
  const int64_t along_m = DivideUp(whole.m, kBufferedTiles * tile.m);
  const int64_t along_k = DivideUp(whole.k, kBufferedTiles * tile.k);
  if (along_k > 1 && !problem.request.enableSplitK_)
    throw NoPlan{"with N_BUFFER_33, K has more than three base tiles; call EnableMultiCoreSplitK"};
  const int64_t along_n =
      std::max<int64_t>(std::min(whole.n / tile.n, problem.request.blockDim / (along_m * along_k)), 1);
  return {std::min(whole.m, kBufferedTiles * tile.m),
          std::min(whole.n, RoundUp(DivideUp(whole.n, along_n), kFractalSide)),
          std::min(whole.k, kBufferedTiles * tile.k)};
}

bool MayEven() {
  const char* uneven = std::getenv(kUnevenSplitsVariable);
  return uneven == nullptr || std::string(uneven) != "1";
}

// An even split may leave cores idle. That is worth a few tiles, or a tenth of a long run.
bool IsAffordable(const Shape& even, const Shape& uneven) {
  const double ratio = 1.0 * even.m * even.n * even.k / (1.0 * uneven.m * uneven.n * uneven.k);
  return ratio <= 1.1 || (ratio <= 2 && (ratio - 1) * uneven.m * uneven.n <= 3 * kUsualM * kUsualN);
}

Choice ChooseShare(const Problem& problem) {
  const MatmulRequest& asked = problem.request;
  if (!problem.cuts_freely()) {
    const Shape share{asked.singleCoreM > 0 ? asked.singleCoreM : problem.whole.m,
                      asked.singleCoreN > 0 ? asked.singleCoreN : problem.whole.n,
                      asked.singleCoreK > 0 ? asked.singleCoreK : problem.whole.k};
    return {share, share};
  }
  if (Buffers33(problem)) return {ShareFor33(problem), ShareFor33(problem)};

  const Shape vendors = *SplitBetweenCores(problem, Aim::kVendors);
  Shape ours = vendors;
  if (!ObeysRequests(problem, ours)) ours = SplitBetweenCores(problem, Aim::kRequests).value_or(ours);
  const bool departs_for_request = !(ours == vendors);
  if (MayEven() && asked.batchNum <= 0 && (problem.whole.m % ours.m != 0 || problem.whole.n % ours.n != 0)) {
    const std::optional<Shape> even = SplitBetweenCores(problem, Aim::kEven);
    if (even && IsAffordable(*even, ours)) ours = *even;
  }
  return {ours, vendors, departs_for_request};
}

// The usual tile, cut down to the share.
Shape UsualTileFor(const Problem& problem, const Shape& share) {
  const MatmulRequest& asked = problem.request;
  const Shape usual = UsualTile(problem);
  return {asked.baseM > 0 ? usual.m : std::min(usual.m, RoundUp(share.m, kFractalSide)),
          asked.baseN > 0 ? usual.n : std::min(usual.n, RoundUp(share.n, problem.n_unit)),
          std::min(RoundUp(usual.k, problem.k_unit), RoundUp(share.k, problem.k_unit))};
}

Shape TileFor33(const Problem& problem, const Shape& share, Shape tile) {
  const MatmulRequest& asked = problem.request;
  if (asked.baseM <= 0) tile.m = std::max(tile.m, RoundUp(DivideUp(share.m, kBufferedTiles), kFractalSide));
  tile.k = std::max(tile.k, RoundUp(DivideUp(share.k, kBufferedTiles), problem.k_unit));
  while (asked.baseN <= 0 && tile.n > problem.n_unit && !TileFits(problem, tile, 1)) tile.n -= problem.n_unit;
  if (DivideUp(share.m, tile.m) > kBufferedTiles || !TileFits(problem, tile, 1))
    throw NoPlan{
        Format("with N_BUFFER_33, three by three base tiles cannot cover %ld x %ld of A", share.m, share.k)};
  return tile;
}

void CheckFixedTile(const Problem& problem, const Shape& share) {
  const MatmulRequest& asked = problem.request;
  if (problem.plans_by_traffic() || (Buffers33(problem) && problem.cuts_freely())) return;
  if (asked.baseM <= RoundUp(share.m, kFractalSide) && asked.baseN <= RoundUp(share.n, problem.n_unit))
    return;
  throw NoPlan{
      Format("the fixed base tile is larger than one core's %ld x %ld%s", share.m, share.n,
             problem.cuts_freely()
                 ? "; the split between cores pays it no heed, so give SetDim fewer or call SetSingleShape"
                 : "")};
}

Choice ChooseTile(const Problem& problem, const Shape& share) {
  std::optional<Shape> vendors = UsualTileFor(problem, share);
  const bool is_usual = problem.plans_by_traffic() || (Buffers33(problem) && problem.cuts_freely());
  if (!is_usual || !TileFits(problem, *vendors, 1)) vendors = ChooseBaseTile(problem, share, Aim::kVendors);
  if (!vendors) vendors = ChooseBaseTile(problem, share, Aim::kRequests);
  if (!vendors) throw NoPlan{"no base tile fits the spaces that SetBufferSpace left"};
  if (Buffers33(problem)) return {TileFor33(problem, share, *vendors), TileFor33(problem, share, *vendors)};

  Shape ours = *vendors;
  if (!TileMeets(problem, share, ours, Aim::kRequests))
    ours = ChooseBaseTile(problem, share, Aim::kRequests).value_or(ours);
  if (MayEven() && !TileMeets(problem, share, ours, Aim::kEven)) {
    // The cube's work for each byte that it loads may fall by a fifth. A larger tile might overflow the
    // kernel's UB.
    const auto intensity = [](const Shape& tile) { return 1.0 * tile.m * tile.n / (tile.m + tile.n); };
    const std::optional<Shape> even = ChooseBaseTile(problem, share, Aim::kEven);
    if (even && intensity(*even) >= 0.8 * intensity(ours) && even->m * even->n <= ours.m * ours.n)
      ours = *even;
  }
  return {ours, *vendors};
}

L1Operand OperandOf(const matmul_tiling::MatTilingType& type, int64_t across, int64_t tile_bytes) {
  const bool from_ub =
      type.pos == TPosition::VECIN || type.pos == TPosition::VECOUT || type.pos == TPosition::VECCALC;
  // Each 32 elements of a microscaled operand share a byte.
  const int64_t scale_bytes = type.hasSetScaleType ? DivideUp(tile_bytes * 8 / BitsOf(type.dataType), 32) : 0;
  return {across, type.pos == TPosition::TSCM ? 0 : tile_bytes + scale_bytes, 0, from_ub};
}

void SetTile(const Problem& problem, const Shape& tile, TCubeTiling& tiling) {
  const MatmulRequest& asked = problem.request;
  tiling.baseM = tile.m;
  tiling.baseN = tile.n;
  tiling.baseK = tile.k;
  tiling.dbL0A = 2 * problem.ABytes(tile.m, tile.k) <= problem.room.l0ASize ? 2 : 1;
  tiling.dbL0B = 2 * problem.BBytes(tile.n, tile.k) <= problem.room.l0BSize ? 2 : 1;
  tiling.dbL0C = 1;
  tiling.shareL0CSize = tile.m * tile.n * kAccumulatorBytes;

  L1Operand a = OperandOf(asked.aType_, DivideUp(tiling.singleCoreM, tile.m), problem.ABytes(tile.m, tile.k));
  L1Operand b = OperandOf(asked.bType_, DivideUp(tiling.singleCoreN, tile.n), problem.BBytes(tile.n, tile.k));
  b.extra_bytes = problem.ColumnBytes(tile.n);
  const int64_t k_tiles = DivideUp(tiling.singleCoreK, tile.k), room = problem.room.l1Size;
  L1Steps steps = PlanL1Steps(a, b, k_tiles, room);
  if (!steps.fit()) {
    // The vendor plans all the same for operands that only the kernel can place.
    a.stays_whole = b.stays_whole = false;
    if (a.tile_bytes == 0) a.across = 1;
    if (b.tile_bytes == 0) b.across = 1;
    steps = PlanL1Steps(a, b, k_tiles, room);
  }
  // A step across the other side would break into the order that was asked for.
  const bool both_whole = steps.a.depth() == a.across * k_tiles && steps.b.depth() == b.across * k_tiles;
  if (!both_whole && asked.traverse_ == MatrixTraverse::FIRSTM && !b.stays_whole) steps.b.across = 1;
  if (!both_whole && asked.traverse_ == MatrixTraverse::FIRSTN && !a.stays_whole) steps.a.across = 1;
  if (Buffers33(problem)) {
    steps = {{a.across, k_tiles, 1}, {1, k_tiles, 2}};
    if (steps.a.BytesOf(a) + steps.b.BytesOf(b) > room) steps.b.buffers = 1;
  }
  if (!steps.fit() || steps.a.BytesOf(a) + steps.b.BytesOf(b) > room)
    throw NoPlan{Format("the operands do not fit the %ld bytes of L1", room)};
  SetL1Steps(tiling, steps);
  tiling.shareL1Size = steps.a.BytesOf(a) + steps.b.BytesOf(b);
  if (asked.traverse_ != MatrixTraverse::NOSET)
    tiling.iterateOrder = asked.traverse_ == MatrixTraverse::FIRSTN;
}

// This schedule has two tiles of C in L0C at a time.
void FitOuterProduct(const Problem& problem, TCubeTiling& tiling) {
  const MatmulRequest& asked = problem.request;
  if (tiling.baseK < tiling.singleCoreK && (asked.mmConfigType == 1 || asked.batchNum != 0))
    throw NoPlan{"with OUTER_PRODUCT, one base tile must cover K"};
  if (2 * tiling.shareL0CSize <= problem.room.l0CSize) return;
  const int32_t order = tiling.iterateOrder;
  Shape tile{tiling.baseM, tiling.baseN, tiling.baseK};
  int64_t& halved = order == 0 ? tile.n : tile.m;
  halved = std::max(RoundDown(halved / 2, kFractalSide), kFractalSide);
  SetTile(problem, tile, tiling);
  tiling.iterateOrder = order;
}

// Other layouts than the normal one load a whole batch at once.
void CheckBatch(const Problem& problem, const Shape& share) {
  const MatmulRequest& asked = problem.request;
  if (asked.batchNum <= 0 || asked.isBMNKBmm) return;
  const double elements = 1.0 * (share.m + share.n) * share.k + (asked.isBias ? share.n : 0);
  if (elements * asked.batchNum * problem.a_bits / 8 > problem.room.l1Size)
    throw NoPlan{Format("%d batches do not fit the %d bytes of L1", asked.batchNum, problem.room.l1Size)};
}

// The fields that only repeat the request.
TCubeTiling Restate(const MatmulRequest& asked) {
  TCubeTiling tiling;
  std::tie(tiling.M, tiling.N, tiling.Ka, tiling.Kb) =
      std::tie(asked.orgM, asked.orgN, asked.orgKa, asked.orgKb);
  std::tie(tiling.batchM, tiling.batchN, tiling.singleBatchM, tiling.singleBatchN, tiling.BatchNum) =
      std::tie(asked.batchM, asked.batchN, asked.singleBatchM, asked.singleBatchN, asked.batchNum);
  std::tie(tiling.ALayoutInfoB, tiling.ALayoutInfoS, tiling.ALayoutInfoN, tiling.ALayoutInfoG,
           tiling.ALayoutInfoD) = std::tie(asked.aLayoutInfoB, asked.aLayoutInfoS, asked.aLayoutInfoN,
                                           asked.aLayoutInfoG, asked.aLayoutInfoD);
  std::tie(tiling.BLayoutInfoB, tiling.BLayoutInfoS, tiling.BLayoutInfoN, tiling.BLayoutInfoG,
           tiling.BLayoutInfoD) = std::tie(asked.bLayoutInfoB, asked.bLayoutInfoS, asked.bLayoutInfoN,
                                           asked.bLayoutInfoG, asked.bLayoutInfoD);
  std::tie(tiling.CLayoutInfoB, tiling.CLayoutInfoS1, tiling.CLayoutInfoN, tiling.CLayoutInfoG,
           tiling.CLayoutInfoS2) = std::tie(asked.cLayoutInfoB, asked.cLayoutInfoS1, asked.cLayoutInfoN,
                                            asked.cLayoutInfoG, asked.cLayoutInfoS2);
  tiling.isBias = asked.isBias;
  // Scales are loaded in step with their operands: a factor of 1 in each byte.
  if (asked.madType_ == matmul_tiling::MatrixMadType::MXMODE) tiling.mxTypePara = 0x01010101;
  return tiling;
}

ChosenSplit Plan(const MatmulRequest& asked) {
  CheckTypes(asked);
  const Problem problem(asked);
  CheckSizes(problem);
  const Choice share = ChooseShare(problem);
  CheckFixedTile(problem, share.vendors);
  const Choice tile = ChooseTile(problem, share.ours);
  CheckBatch(problem, share.ours);

  TCubeTiling tiling = Restate(asked);
  tiling.singleCoreM = share.ours.m;
  tiling.singleCoreN = share.ours.n;
  tiling.singleCoreK = share.ours.k;
  // With SetSingleShape the vendor passes SetDim's count on, whatever the shapes.
  const int64_t shares = DivideUp(problem.whole.m, share.ours.m) * DivideUp(problem.whole.n, share.ours.n) *
                         DivideUp(problem.whole.k, share.ours.k);
  tiling.usedCoreNum =
      problem.has_single_shape() ? asked.blockDim : std::min<int64_t>(shares, asked.blockDim);
  SetTile(problem, tile.ours, tiling);
  if (asked.scheduleType == ScheduleType::OUTER_PRODUCT) FitOuterProduct(problem, tiling);

  ChosenSplit chosen{};
  chosen.tiling = tiling;
  chosen.departs_for_request = share.departs_for_request;
  chosen.m = {problem.whole.m, share.vendors.m, tile.vendors.m,
              asked.adjust_.minBaseM == asked.adjust_.maxBaseM};
  chosen.n = {problem.whole.n, share.vendors.n, tile.vendors.n,
              asked.adjust_.minBaseN == asked.adjust_.maxBaseN};
  chosen.cores = problem.cuts_freely() ? asked.blockDim : 1;
  chosen.order_is_fixed = asked.traverse_ != MatrixTraverse::NOSET;
  return chosen;
}

}  // namespace
}  // namespace planner

bool PlanMatmul(const MatmulRequest& request, TCubeTiling& tiling, const Site& site) {
  try {
    const ChosenSplit chosen = planner::Plan(request);
    RememberChosenSplit(chosen, site);
    tiling = chosen.tiling;
    return true;
  } catch (const planner::NoPlan& refusal) {
    // Hosts also probe with it, so it matters only to a run that fails.
    NoteIfRunFails("GetTiling", site, Format("GetTiling returned -1: %s.", refusal.reason.c_str()));
    return false;
  }
}

}  // namespace ascemu
