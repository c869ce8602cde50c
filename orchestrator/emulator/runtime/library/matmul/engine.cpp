#include "library/matmul/engine.h"

#include "ascendc/copy.h"
#include "ascendc/cube/fixpipe.h"
#include "ascendc/cube/mmad.h"
#include "machine/scheduler.h"
#include "report/findings.h"

namespace ascemu::matmul {
namespace {

constexpr uint32_t kKeepsUnitFlag = 2;
constexpr uint32_t kFlipsUnitFlag = 3;

// The whole of a space, or one of its halves in turn.
Local TakeTurn(const Call& call, Space space, int64_t turn, bool halves, DType type) {
  const int64_t bytes = CoreFor(call).memory.Of(space).size() / (halves ? 2 : 1);
  return ViewOf(space, halves ? turn % 2 * bytes : 0, bytes, type);
}

bool FitsHalf(const Call& call, Space space, int64_t bytes) {
  return 2 * bytes <= static_cast<int64_t>(CoreFor(call).memory.Of(space).size());
}

// A transposed factor of 8 bits or fewer comes in squares, whose padding Mmad must step over.
int64_t MmadLength(const Factor& factor, int64_t length) {
  const int64_t padded = PaddedLength(factor, length);
  return padded > RoundUp(length, kFractalRows) ? padded : length;
}

int64_t BytesInL0(const Product& product, const Factor& factor) {
  return BytesOf(factor.type, PaddedLength(factor, factor.base) * factor.StoredTerms(product.plan.base_k));
}

// Holds an atomic mode for one copy out.
class AtomicScope {
 public:
  AtomicScope(const Call& call, AtomicOperation operation, DType type) : call_(call), operation_(operation) {
    if (operation_ == AtomicOperation::kNone) return;
    SetAtomicElement(call, type);
    SetAtomicOperation(call, operation);
  }
  ~AtomicScope() {
    if (operation_ != AtomicOperation::kNone) SetAtomicOperation(call_, AtomicOperation::kNone);
  }

 private:
  const Call& call_;
  AtomicOperation operation_;
};

ResultCopy DescribeCopy(const Product& product, const BaseTile& tile, const Output& output,
                        const Placement& place) {
  using Layout = ResultCopy::Layout;
  using Split = ResultCopy::Split;
  const MatmulKind& kind = *product.kind;
  const MatmulPolicy split = SplitOf(kind, output);
  ResultCopy copy;
  copy.layout = kind.c.format == CubeFormat::NZ             ? Layout::kNz
                : kind.c.format == CubeFormat::COLUMN_MAJOR ? Layout::kColumns
                                                            : Layout::kRows;
  copy.m = place.m;
  copy.n = place.n;
  copy.source_stride = PaddedLength(product.a, tile.m);
  const bool counts_blocks = copy.layout == Layout::kNz && CurrentChip().is_2201();
  copy.destination_stride = place.stride / (counts_blocks ? ElementsInBlock(kind.c.type) : 1);
  copy.quantisation = product.conversion;
  copy.scale = product.scale;
  copy.has_relu = kind.has(MatmulKind::kRelu);
  copy.splits_channels = kind.has(MatmulKind::kChannelSplit);
  copy.split = split == MatmulPolicy::kSplitRows      ? Split::kByRows
               : split == MatmulPolicy::kSplitColumns ? Split::kByColumns
                                                      : Split::kNone;
  copy.sub_block = copy.split == Split::kNone ? output.sub_block : 0;
  return copy;
}

}  // namespace

Local Engine::TakeAccumulator(const Call& call, Owner owner, const Product& product, bool has_unit_flag) {
  const int64_t bytes =
      PaddedLength(product.a, product.a.base) * PaddedLength(product.b, product.b.base) * sizeof(float);
  const bool halves = product.plan.doubles_l0c && FitsHalf(call, Space::kL0C, bytes);
  const Local buffer = TakeTurn(call, Space::kL0C, l0c_turns_++, halves, SumType(product.a.type));
  l0c_.Await(call, PIPE_M, buffer, has_unit_flag);
  for (auto& [other, sums] : sums_) {
    if (sums.buffer.buffer_end <= buffer.address || buffer.buffer_end <= sums.buffer.address) continue;
    if (!sums.is_stored && !sums.overwritten_by) Barrier(call, PIPE_M);
    sums.overwritten_by = call;
  }
  if (owner != nullptr) sums_[owner] = {buffer};
  return buffer;
}

Engine::Sums& Engine::SumsOf(const Call& call, Owner owner) {
  const auto sums = sums_.find(owner);
  if (sums == sums_.end()) {
    Fault({"matmul_misuse", call.site, Format("%s adds to sums that no earlier Iterate has begun.", call.api),
           "Pass enPartialSum = false for the first part of K."});
  }
  if (const std::optional<Call>& by = sums->second.overwritten_by) {
    Fault({"matmul_misuse", call.site,
           Format("%s needs this object's tile in L0C, which %s at %s has overwritten.", call.api, by->api,
                  Describe(by->site).c_str()),
           "All Matmul objects of a core share L0C. Get a tile out before another object computes one."});
  }
  return sums->second;
}

Local Engine::LoadBias(const Call& call, const Product& product, const BaseTile& tile) {
  constexpr int64_t kUnitBytes = 64;
  const DType type = product.kind->bias.type;
  const AnyTensor source = Skip(*product.bias, BytesOf(type, tile.column * product.b.base));
  const int64_t turn = bias_turns_++;
  Local row = source.local;
  if (!source.is_local()) {
    row = product.plan.bias.Get(turn % product.plan.bias.count, type);
    l1_.Await(call, PIPE_MTE2, row);
    CopyRowIn(call, product, "the bias", row, source.global, tile.n);
    OrderPipes(call, PIPE_MTE2, PIPE_MTE1);
  }
  const int64_t elements = RoundUp(tile.n, kUnitBytes / BytesOf(type, 1));
  const bool halves = FitsHalf(call, Space::kBias, RoundUp(product.b.base, kUnitBytes) * sizeof(float));
  const Local table = TakeTurn(call, Space::kBias, turn, halves, SumType(product.a.type));
  bias_table_.Await(call, PIPE_MTE1, table);
  CopyChunks(call, table, row, Chunks::Elements(elements));
  if (!source.is_local()) l1_.Release(row, RaiseSignal(call, PIPE_MTE1));
  return table;
}

void Engine::Accumulate(const Call& call, const Product& product, const BaseTile& tile, const Local& c,
                        bool accumulates, bool has_unit_flag) {
  using Kind = MatrixProduct::Kind;
  using Start = MatrixProduct::Start;
  const Plan& plan = product.plan;
  if (tile.starts_run && !product.kind->has(MatmulKind::kMultiDataLoad)) (plan.keeps_b ? a_ : b_).Forget();
  const bool halves = plan.doubles_l0ab && FitsHalf(call, Space::kL0A, BytesInL0(product, product.a)) &&
                      FitsHalf(call, Space::kL0B, BytesInL0(product, product.b));
  // These formats have their padding copied out too.
  const bool pads =
      product.kind->c.format == CubeFormat::NZ || product.kind->c.format == CubeFormat::ND_ALIGN;
  MatrixProduct step;
  step.m = MmadLength(product.a, tile.m);
  step.n = RoundUp(MmadLength(product.b, tile.n), pads ? kFractalRows : 1);
  step.is_in_library = true;
  step.reads_one_row_flat = false;
  const bool is_scaled = product.kind->has(MatmulKind::kScaled);
  step.kind = is_scaled ? Kind::kScaled : product.b.is_sparse ? Kind::kSparse : Kind::kPlain;
  for (int64_t k_tile = tile.first_k; k_tile < tile.end_k; ++k_tile) {
    const TileInL1 a = a_.Fetch(call, product, product.a, tile.row, k_tile, l1_);
    const TileInL1 b = b_.Fetch(call, product, product.b, tile.column, k_tile, l1_);
    step.k =
        RoundUp(std::min(plan.base_k, product.k - k_tile * plan.base_k), is_scaled ? kTermsOfCompanion : 1);
    step.start = accumulates || k_tile > tile.first_k ? Start::kAccumulator
                 : product.bias && k_tile == 0        ? Start::kBias
                                                      : Start::kZero;
    step.bias = step.start == Start::kBias ? LoadBias(call, product, tile) : Local{};
    step.unit_flag = !has_unit_flag ? 0 : k_tile + 1 < tile.end_k ? kKeepsUnitFlag : kFlipsUnitFlag;

    const Local left = TakeTurn(call, Space::kL0A, l0a_turns_, halves, product.a.type);
    const Local right = TakeTurn(call, Space::kL0B, l0a_turns_++, halves, product.b.type);
    l0a_.Await(call, PIPE_MTE1, left);
    LoadIntoL0(call, left, product.a, a, tile.m, step.k);
    LoadIntoL0(call, right, product.b, b, tile.n, step.k);
    const Signal loaded = RaiseSignal(call, PIPE_MTE1);
    if (!product.a.data.is_local() && !product.a.constant) l1_.Release(a.matrix, loaded);
    if (!product.b.data.is_local()) l1_.Release(b.matrix, loaded);

    AwaitSignal(call, PIPE_M, loaded);
    MultiplyMatrices(call, c, left, right, step);
    const Signal multiplied = RaiseSignal(call, PIPE_M);
    l0a_.Release(left, multiplied);
    if (step.start == Start::kBias) bias_table_.Release(step.bias, multiplied);
  }
}

void Engine::CopyOut(const Call& call, const Product& product, const BaseTile& tile, const Local& c,
                     const Output& output, bool has_unit_flag) {
  const DType type = product.kind->c.type;
  const Placement place = PlacementOf(product, tile, output);
  const AnyTensor dst = Skip(output.c, BytesOf(type, place.offset));
  ResultCopy copy = DescribeCopy(product, tile, output, place);
  copy.unit_flag = has_unit_flag ? kFlipsUnitFlag : 0;
  const bool stages_scales = product.scales && !product.scales->is_local();
  if (product.scales) {
    const AnyTensor scales = Skip(*product.scales, tile.column * product.b.base * sizeof(uint64_t));
    copy.scales = scales.local;
    if (stages_scales) {
      copy.scales = product.plan.scales.Get(scale_turns_++ % product.plan.scales.count, DType::kUint64);
      l1_.Await(call, PIPE_MTE2, copy.scales);
      CopyRowIn(call, product, "the scales", copy.scales, scales.global, tile.n);
      OrderPipes(call, PIPE_MTE2, PIPE_FIX);
    }
  }
  if (!has_unit_flag) OrderPipes(call, PIPE_M, PIPE_FIX);
  if (dst.is_local()) {
    CopyResult(call, dst.local, c, copy);
  } else if (const AtomicScope scope(call, output.atomic, type); product.copy_out != nullptr) {
    product.copy_out({c, dst.global.address, int32_t(tile.row), int32_t(tile.column), int32_t(tile.m),
                      int32_t(tile.n), place.stride},
                     product.words);
  } else {
    RequireInside(call, product, "C", output.c.global, BytesOf(type, place.end));
    CopyResult(call, dst.global, c, copy);
  }
  const Signal copied = RaiseSignal(call, PIPE_FIX);
  l0c_.Release(c, copied, has_unit_flag);
  if (stages_scales) l1_.Release(copy.scales, copied);
}

void Engine::Multiply(const Call& call, Owner owner, const Product& product, const BaseTile& tile,
                      bool accumulates, const Local& own) {
  if (tile.is_skipped) return;
  if (own.has_buffer()) return Accumulate(call, product, tile, own, accumulates, false);
  if (!accumulates)
    return Accumulate(call, product, tile, TakeAccumulator(call, owner, product, false), false, false);
  Sums& sums = SumsOf(call, owner);
  sums.is_stored = false;
  l0c_.Await(call, PIPE_M, sums.buffer);
  Accumulate(call, product, tile, sums.buffer, true, false);
}

void Engine::Store(const Call& call, Owner owner, const Product& product, const BaseTile& tile,
                   const Output& output) {
  if (tile.is_skipped) return;
  Sums& sums = SumsOf(call, owner);
  sums.is_stored = true;
  CopyOut(call, product, tile, sums.buffer, output, false);
}

void Engine::MultiplyAndStore(const Call& call, const Product& product, const BaseTile& tile,
                              const Output& output) {
  if (tile.is_skipped) return;
  // The flag of a block that Mmad writes and no copy takes would stay raised.
  const bool has_unit_flag = product.kind->has(MatmulKind::kUnitFlag) && product.copy_out == nullptr &&
                             MmadLength(product.a, tile.m) == tile.m &&
                             MmadLength(product.b, tile.n) == tile.n &&
                             !product.kind->has(MatmulKind::kChannelSplit);
  const Local c = TakeAccumulator(call, nullptr, product, has_unit_flag);
  Accumulate(call, product, tile, c, false, has_unit_flag);
  CopyOut(call, product, tile, c, output, has_unit_flag);
}

void Engine::MultiplyAll(const Call& call, const Product& product, const Output& output) {
  Output next = output;
  for (int64_t index = 0; index < TileCount(product); ++index) {
    MultiplyAndStore(call, product, TileAt(product, index), next);
    if (output.is_packed)
      next.c = Skip(next.c, BytesOf(product.kind->c.type, product.a.base * product.b.base));
  }
}

}  // namespace ascemu::matmul
