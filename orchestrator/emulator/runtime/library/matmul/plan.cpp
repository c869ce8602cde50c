#include "library/matmul/plan.h"

#include <algorithm>
#include <string>

#include "library/matmul/companions.h"
#include "library/matmul/objects.h"
#include "machine/chip.h"
#include "report/findings.h"

namespace ascemu::matmul {
namespace {

// The tiling's fields for A or for B.
struct Side {
  const char* name;
  char axis;
  const char* k_name;
  Space l0;
  const MatrixType& type;
  int64_t base, depth, step, step_k;
  bool has_callback;
  bool is_sparse;

  int64_t TileBytes(int64_t base_k) const { return BytesOf(type.type, base * base_k) / (is_sparse ? 2 : 1); }
  bool is_staged() const { return type.space != Space::kL1 && type.format != CubeFormat::SCALAR; }
};

std::array<Side, 2> SidesOf(const MatmulKind& kind, const TCubeTiling& t) {
  return {Side{"A", 'M', "stepKa", Space::kL0A, kind.a, t.baseM, t.depthA1, t.stepM, t.stepKa, !!kind.copy_a,
               false},
          Side{"B", 'N', "stepKb", Space::kL0B, kind.b, t.baseN, t.depthB1, t.stepN, t.stepKb, !!kind.copy_b,
               kind.has(MatmulKind::kSparse)}};
}

[[noreturn]] void Refuse(const Call& call, const std::string& problem, const char* hint) {
  Fault({"matmul_tiling_invalid", call.site, Format("%s: %s", call.api, problem.c_str()), hint});
}

void RequirePositive(const Call& call, const std::string& field, int64_t value) {
  if (value > 0) return;
  Refuse(call, Format("the tiling's %s is %ld.", field.c_str(), value),
         "Check that GetTiling did not return -1, and that the kernel has its copy of the tiling before this "
         "call. A tiling written by hand needs every base, depth and step.");
}

void RequireRoom(const Call& call, Space space, int64_t bytes, const std::string& formula, const char* hint) {
  const int64_t capacity = CurrentChip().BytesOf(space, CoreKind::kCube);
  if (bytes <= capacity) return;
  Refuse(call,
         Format("the tiling needs %ld bytes of %s, for %s, and %s has %ld.", bytes, NameOf(space),
                formula.c_str(), CurrentChip().soc, capacity),
         hint);
}

// As in the vendor's library, where one flag serves both.
bool DoublesL0ab(const TCubeTiling& tiling) { return ((tiling.dbL0A - 1) & (tiling.dbL0B - 1)) != 0; }

const char* TilesText(int copies) { return copies == 1 ? "one tile" : "two tiles"; }

void CheckFields(const Call& call, const MatmulKind& kind, const TCubeTiling& t) {
  constexpr char kSmaller[] = "Use smaller base sizes, or set the buffer's dbL0 field to 1.";
  RequirePositive(call, "baseK", t.baseK);
  for (const Side& side : SidesOf(kind, t)) {
    RequirePositive(call, Format("base%c", side.axis), side.base);
    RequirePositive(call, Format("step%c", side.axis), side.step);
    if (side.is_staged()) RequirePositive(call, Format("depth%s1", side.name), side.depth);
    if (kind.has(MatmulKind::kMultiDataLoad)) RequirePositive(call, side.k_name, side.step_k);
    const int copies = DoublesL0ab(t) ? 2 : 1;
    RequireRoom(call, side.l0, copies * side.TileBytes(t.baseK),
                Format("%s of base%c %ld by baseK %d", TilesText(copies), side.axis, side.base, t.baseK),
                kSmaller);
  }
  const int copies = t.dbL0C == 2 ? 2 : 1;
  RequireRoom(call, Space::kL0C, int64_t{copies} * t.baseM * t.baseN * sizeof(float),
              Format("%s of baseM %d by baseN %d", TilesText(copies), t.baseM, t.baseN), kSmaller);
  if (t.iterateOrder != 0 && t.iterateOrder != 1 && kind.order == IterateOrder::UNDEF) {
    Refuse(call, Format("the tiling's iterateOrder is %d.", t.iterateOrder),
           "0 moves along M first, and 1 along N.");
  }
}

void CheckL1(const Call& call, const MatmulKind& kind, const TCubeTiling& t, int64_t begin) {
  int64_t bytes = begin;
  for (const Side& side : SidesOf(kind, t)) {
    if (!side.is_staged()) continue;
    bytes += side.depth * side.TileBytes(t.baseK);
    const int64_t piece = side.step * side.step_k;
    if (!kind.has(MatmulKind::kMultiDataLoad) || side.depth == piece || side.depth == 2 * piece) continue;
    const std::string problem = Format("the tiling's depth%s1 is %ld, but step%c times %s is %ld.", side.name,
                                       side.depth, side.axis, side.k_name, piece);
    constexpr char kHint[] = "With CFG_MDL the depth is that product, or twice it to double-buffer.";
    if (side.depth < piece) Refuse(call, problem, kHint);
    WarnOfUse(call, problem, kHint);
  }
  RequireRoom(call, Space::kL1, bytes,
              Format("depthA1 %d and depthB1 %d base tiles%s", t.depthA1, t.depthB1,
                     begin > 0 ? " after the kernel's own buffers" : ""),
              "Lower the depths and the steps, or tell the planner of the room with SetBufferSpace.");
}

// These schemes load tiles of the config's sizes, whatever the tiling or the share says.
void CheckBasicBlocks(const Call& call, const Product& product, const TCubeTiling& t) {
  const MatmulKind& kind = *product.kind;
  if (std::min({kind.basic_m, kind.basic_n, kind.basic_k}) <= 0) return;
  if (t.baseM != kind.basic_m || t.baseN != kind.basic_n || t.baseK != kind.basic_k) {
    WarnOfUse(
        call,
        Format(
            "the tiling's base sizes are %d, %d and %d, but the MatmulConfig's basic block is %d, %d and %d.",
            t.baseM, t.baseN, t.baseK, kind.basic_m, kind.basic_n, kind.basic_k),
        "Pass the config's sizes to the planner's SetFixSplit.");
  } else if (product.a.length % kind.basic_m != 0 || product.b.length % kind.basic_n != 0) {
    WarnOfUse(call,
              Format("this core's M and N are %ld and %ld, which basic blocks of %d by %d do not divide.",
                     product.a.length, product.b.length, kind.basic_m, kind.basic_n),
              "The basic-block schemes have no tails in M or N. Use CFG_NORM or CFG_MDL.");
  }
}

Staging StagingFor(const MatmulKind& kind, const Side& side, int64_t base_k, bool keeps_k_in_rows) {
  const int64_t unit = SquareSide(side.type.type);
  const bool may_transpose_load = !keeps_k_in_rows || side.type.may_transpose;
  Staging staging;
  staging.step = side.step;
  int64_t depth = side.depth;
  if (kind.has(MatmulKind::kMultiDataLoad) && !side.has_callback) {
    staging.tiles_along_k = side.step_k;
    // A sparse tile, or one that starts inside a square, cannot be loaded from a wider piece.
    staging.tiles_across = side.is_sparse || (may_transpose_load && side.base % unit != 0) ? 1 : side.step;
    depth /= staging.tiles_across * staging.tiles_along_k;
  }
  // The vendor's batches fill L1 whatever the depth says.
  if (side.type.layout != LayoutMode::NONE) depth = std::max<int64_t>(depth, 2);
  const int64_t across = RoundUp(staging.tiles_across * side.base, may_transpose_load ? unit : kFractalRows);
  const int64_t k = RoundUp(staging.tiles_along_k * base_k, unit);
  staging.companion_offset = BytesOf(side.type.type, across * k) / (side.is_sparse ? 2 : 1);
  const bool has_companion = side.is_sparse || kind.has(MatmulKind::kScaled);
  staging.slots.bytes = staging.companion_offset + (has_companion ? CompanionBytes(kind, across, k) : 0);
  staging.slots.count = side.is_staged() ? depth : 0;
  return staging;
}

}  // namespace

// Our slots have more padding than a tiling allows for, so a full L1 may hold fewer of them.
void FitInL1(const Call& call, Plan& plan, int64_t end, bool with_bias) {
  const std::array<Slots*, 4> all = {&plan.a.slots, &plan.b.slots, &plan.scales, &plan.bias};
  const auto last = all.rbegin() + (with_bias ? 0 : 1);
  const auto has_fewer = [](const Slots* a, const Slots* b) { return a->count < b->count; };
  while (true) {
    for (size_t i = 1; i < all.size(); ++i) all[i]->address = all[i - 1]->end();
    if ((*last)->end() <= end) return;
    Slots* most = *std::max_element(last, all.rend(), has_fewer);
    if (most->count <= 1) {
      Refuse(call,
             Format("one step of the tiling reaches byte %ld of L1, and only %ld are free.", (*last)->end(),
                    end),
             "Use smaller steps, or smaller TSCM buffers, which each vector core has for itself.");
    }
    --most->count;
  }
}

Plan PlanFor(const Call& call, const MatmulKind& kind, const TCubeTiling& tiling, int64_t begin) {
  CheckFields(call, kind, tiling);
  if (kind.a.layout == LayoutMode::NONE) CheckL1(call, kind, tiling, begin);
  const auto [a, b] = SidesOf(kind, tiling);
  // Parts of K that start inside a band cannot be loaded. Where they end changes no sum.
  const int64_t band = HasCompanions(kind) ? kTermsOfCompanion : ElementsInBlock(kind.a.type);
  const int64_t base_k = std::max(band, RoundDown(tiling.baseK, band));
  const int64_t columns = RoundUp(tiling.baseN, 2 * kFractalRows);
  const bool has_bias = tiling.isBias != 0 && kind.has(MatmulKind::kBias);
  Plan plan{
      tiling.baseM,
      tiling.baseN,
      base_k,
      StagingFor(kind, a, base_k, kind.a.format != CubeFormat::COLUMN_MAJOR),
      StagingFor(kind, b, base_k, false),
      {0, columns * int64_t{sizeof(float)}, has_bias ? 2 : 0},
      {0, columns * int64_t{sizeof(uint64_t)}, MayScale(kind) ? 2 : 0},
      DoublesL0ab(tiling),
      tiling.dbL0C == 2,
      kind.order == IterateOrder::UNDEF ? tiling.iterateOrder == 0 : kind.order == IterateOrder::ORDER_M};
  plan.a.slots.address = begin;
  FitInL1(call, plan, CurrentChip().l1_bytes, false);
  return plan;
}

void CheckTilingFor(const Call& call, const Product& product, const TCubeTiling& tiling) {
  const MatmulKind& kind = *product.kind;
  CheckBasicBlocks(call, product, tiling);
  const int64_t k_tiles = DivideUp(product.k, tiling.baseK);
  const bool stays_in_rows = product.a.has_k_in_rows && product.b.has_k_in_rows;
  const int64_t k_unit = stays_in_rows ? std::min(kFractalRows, ElementsInBlock(kind.a.type)) : kFractalRows;
  if (k_tiles > 1 && tiling.baseK % k_unit != 0) {
    Refuse(call, Format("the tiling's baseK is %d.", tiling.baseK), "It must be a multiple of 16.");
  }
  if (product.bias) {
    RequireRoom(call, Space::kBias, std::min(product.b.length, product.b.base) * sizeof(float),
                Format("baseN %d", tiling.baseN), "Use a smaller baseN, or tell the planner of the bias.");
  }
  for (const Side& side : SidesOf(kind, tiling)) {
    const bool is_a = side.l0 == Space::kL0A;
    if ((is_a ? product.a : product.b).length <= side.base) continue;
    if (side.base % kFractalRows != 0) {
      Refuse(call, Format("the tiling's base%c is %ld.", side.axis, side.base),
             "It must be a multiple of 16.");
    }
    if (!kind.has(MatmulKind::kMultiDataLoad) || !side.is_staged() || k_tiles <= side.step_k) continue;
    const std::string partly =
        Format("%s is %ld, and K has %ld base tiles", side.k_name, side.step_k, k_tiles);
    if (side.step > (!is_a && kind.has(MatmulKind::kSpecialMultiDataLoad) ? 2 : 1)) {
      Refuse(call,
             Format("the tiling's step%c is %ld, although its %s.", side.axis, side.step, partly.c_str()),
             "With CFG_MDL, stepM or stepN may exceed 1 only if that matrix has all of K in L1.");
    }
    if (kind.has(is_a ? MatmulKind::kPreloadsM : MatmulKind::kPreloadsN)) {
      Refuse(call,
             Format("doMTE2Preload is on along %c, although the tiling's %s.", side.axis, partly.c_str()),
             "Preloading needs all of K in L1. Turn it off, or raise that step and its depth.");
    }
  }
  const auto [fewer, more] = std::minmax(tiling.stepKa, tiling.stepKb);
  if (kind.has(MatmulKind::kMultiDataLoad) && more < k_tiles && more % fewer != 0) {
    Refuse(call, Format("the tiling's stepKa is %d and its stepKb %d.", tiling.stepKa, tiling.stepKb),
           "With CFG_MDL one must be a multiple of the other, unless it covers all of K.");
  }
}

}  // namespace ascemu::matmul
