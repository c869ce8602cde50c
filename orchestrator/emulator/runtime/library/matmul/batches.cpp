// IterateBatch and IterateNBatch: many small products, whose places a layout gives.

#include <vector>

#include "ascendc/copy.h"
#include "emulator/builtins.h"
#include "library/matmul/results.h"
#include "library/matmul/service.h"
#include "library/matmul/settings.h"
#include "library/matmul/staging.h"
#include "machine/event.h"
#include "machine/scheduler.h"

namespace ascemu {

using namespace matmul;

namespace {

// The axes of a layout: batch, sequence, head, group and the length of a row.
struct Axes {
  bool interleaves() const { return mode == LayoutMode::BSNGD || mode == LayoutMode::SBNGD; }
  int64_t Pitch() const { return d * n * g * (mode == LayoutMode::SBNGD ? b : 1); }

  // Where matrix `index` starts, if they lie `stride` apart.
  int64_t Offset(int64_t index, int64_t stride) const {
    if (mode != LayoutMode::BSNGD) return index * stride;
    return index / (n * g) * s * Pitch() + index % (n * g) * stride;
  }

  LayoutMode mode;
  int64_t b, s, n, g, d;
};

struct Batch {
  Axes a, b, c;
  int64_t a_count, b_count;
  // Elements from one matrix to the next.
  int64_t a_stride, b_stride, c_stride;
  // How many products add up to one matrix of C.
  int64_t group;

  int64_t products() const { return std::max(a_count, b_count); }
  int64_t results() const { return products() / group; }
};

int64_t StrideOf(const Factor& factor, const Axes& axes, int64_t k) {
  const int64_t rows = factor.has_k_in_rows ? factor.length : k;
  const int64_t columns = factor.has_k_in_rows ? k : factor.length;
  if (factor.is_nz) return factor.pitch * RoundUp(columns, ElementsInBlock(factor.type));
  return axes.interleaves() ? columns : rows * factor.pitch;
}

// The matrix of one factor that a product takes, where it has fewer than the other along an axis.
int64_t Broadcast(int64_t product, const Axes& own, const Axes& other, int64_t repeats) {
  if (own.mode == LayoutMode::NORMAL) return product / repeats;
  if (own.g == 1 && other.g != 1) return product / other.g;
  if (own.n == 1 && other.n != 1) return product % other.g + product / (other.g * other.n) * other.g;
  if (own.b == 1 && other.b != 1) return product % (other.g * other.n);
  return product / repeats;
}

void CheckBatch(const Call& call, const MatmulKind& kind, const Batch& batch) {
  if (kind.a.layout == LayoutMode::NONE || kind.has(MatmulKind::kMultiDataLoad)) {
    Misuse(call, "batches need MatmulTypes with a LayoutMode, and the Norm scheme.",
           "Give A, B and C a LayoutMode such as NORMAL, and do not use CFG_MDL.");
  }
  for (const Axes* axes : {&batch.a, &batch.b, &batch.c}) {
    if (!axes->interleaves() || std::min({axes->b, axes->s, axes->n, axes->g, axes->d}) > 0) continue;
    Misuse(call, "the tiling lacks the axes of a layout.",
           "Call SetALayout, SetBLayout and SetCLayout on the planner.");
  }
  if (std::min(batch.a_count, batch.b_count) <= 0 ||
      batch.products() % std::min(batch.a_count, batch.b_count) != 0) {
    Misuse(call, Format("A has %ld matrices and B %ld.", batch.a_count, batch.b_count),
           "Each needs at least one, and one count must be a multiple of the other.");
  }
}

Batch DescribeBatch(const Call& call, const Object& object, const MatmulBatch& asked) {
  const MatmulKind& kind = *object.kind;
  const TCubeTiling& t = *object.tiling;
  const int64_t unit = kind.c.format == CubeFormat::ND_ALIGN ? ElementsInBlock(kind.c.type) : 1;
  Batch batch{};
  batch.a = {kind.a.layout, t.ALayoutInfoB, t.ALayoutInfoS, t.ALayoutInfoN, t.ALayoutInfoG, t.ALayoutInfoD};
  batch.b = {kind.b.layout, t.BLayoutInfoB, t.BLayoutInfoS, t.BLayoutInfoN, t.BLayoutInfoG, t.BLayoutInfoD};
  batch.c = {kind.c.layout,  t.CLayoutInfoB, t.CLayoutInfoS1,
             t.CLayoutInfoN, t.CLayoutInfoG, RoundUp(t.CLayoutInfoS2, unit)};
  const auto count = [&](int64_t given, int64_t set, const Axes& axes) {
    if (given != 0 || object.is_client()) return given;
    return set != 0 ? set : axes.mode == LayoutMode::NORMAL ? axes.b : t.BatchNum;
  };
  batch.a_count = count(asked.a_count, object.settings.a_batches, batch.a);
  batch.b_count = count(asked.b_count, object.settings.b_batches, batch.b);
  const bool reduces = batch.a.mode != LayoutMode::NORMAL && batch.c.g == 1;
  batch.group = reduces ? std::max({batch.a.g, batch.b.g, int64_t{1}}) : 1;
  const int64_t width = RoundUp(t.singleCoreN, kind.c.format == CubeFormat::NZ ? kFractalRows : unit);
  batch.c_stride = width * (batch.c.interleaves() ? 1 : t.singleCoreM);
  CheckBatch(call, kind, batch);
  return batch;
}

// The first product, with the pitches of its layouts.
Product StartBatch(const Call& call, Object& object, const MatmulBatch& asked, Batch& batch) {
  if (asked.accumulates) ReportGap("batches with enPartialSum", call.site.file, call.site.line);
  Product product = StartProduct(call, object);
  batch.a_stride = asked.a_stride != 0 ? asked.a_stride : StrideOf(product.a, batch.a, product.k);
  batch.b_stride = asked.b_stride != 0 ? asked.b_stride : StrideOf(product.b, batch.b, product.k);
  if (batch.a.interleaves()) product.a.pitch = batch.a.Pitch();
  if (batch.b.interleaves()) product.b.pitch = batch.b.Pitch();
  if (batch.c.interleaves()) product.c_pitch = batch.c.Pitch();
  object.progress = {};
  return product;
}

// `round` counts whole batches.
void MultiplyBatch(const Call& call, Engine& engine, const Product& first, const Batch& batch, int64_t round,
                   const Output& c) {
  const MatmulKind& kind = *first.kind;
  for (int64_t index = 0; index < batch.products(); ++index) {
    const int64_t a =
        round * batch.a_count + Broadcast(index, batch.a, batch.b, batch.products() / batch.a_count);
    const int64_t b =
        round * batch.b_count + Broadcast(index, batch.b, batch.a, batch.products() / batch.b_count);
    const int64_t result = round * batch.results() + index / batch.group;
    Product product = first;
    product.number = NewLink(CoreFor(call).launch);
    product.a.data = Skip(first.a.data, BytesOf(kind.a.type, batch.a.Offset(a, batch.a_stride)));
    product.b.data = Skip(first.b.data, BytesOf(kind.b.type, batch.b.Offset(b, batch.b_stride)));
    if (index % batch.group != 0) product.bias.reset();
    if (product.bias && kind.has(MatmulKind::kBiasPerBatch)) {
      product.bias = Skip(*first.bias, BytesOf(kind.bias.type, result * first.b.length));
    }
    Output output = c;
    output.c = Skip(c.c, BytesOf(kind.c.type, batch.c.Offset(result, batch.c_stride)));
    if (batch.group > 1) output.atomic = AtomicOperation::kAdd;
    engine.MultiplyAll(call, product, output);
  }
}

int64_t ExtentOfBatches(const Product& product, const Batch& batch, int64_t rounds, const Output& output) {
  return batch.c.Offset(rounds * batch.results() - 1, batch.c_stride) + ExtentOf(product, output);
}

}  // namespace

void IterateMatmulBatch(const Call& call, MatmulHandle& handle, const MatmulBatch& asked,
                        const MatmulResult& result) {
  Event{call};
  Object& object = ObjectFor(call, handle);
  if (!IsActive(call, object)) return;
  CheckServed(call, object, MatmulKind::kServesBatch, "iterateMode");
  Batch batch = DescribeBatch(call, object, asked);
  const Product product = StartBatch(call, object, asked, batch);
  const int64_t elements = ExtentOfBatches(product, batch, 1, OutputFor(call, object, result));
  Deliver(call, object, result, elements, false, [=](Engine& engine, const Output& output) {
    MultiplyBatch(call, engine, product, batch, 0, output);
  });
}

void IterateMatmulBatches(const Call& call, MatmulHandle& handle, int64_t rounds, const MatmulBatch& asked,
                          MatmulResult result) {
  Event{call};
  Object& object = ObjectFor(call, handle);
  if (!IsActive(call, object) || rounds == 0) return;
  if (!object.kind->has(MatmulKind::kManyBatches)) {
    Misuse(call, "it does nothing unless the MatmulConfig has isNBatch.",
           "Set that, with MatmulBatchParams.");
  }
  CheckServed(call, object, MatmulKind::kServesBatches, "iterateMode");
  const MatmulKind& kind = *object.kind;
  if (kind.a.layout == LayoutMode::NORMAL || kind.b.layout == LayoutMode::NORMAL ||
      kind.c.layout == LayoutMode::NORMAL) {
    Misuse(call, "the vendor's library does not compile it for LayoutMode::NORMAL.",
           "Call IterateBatch in a loop, or use BNGS1S2.");
  }
  Batch batch = DescribeBatch(call, object, asked);
  const Product product = StartBatch(call, object, asked, batch);
  result.c = object.settings.workspace;
  const Output c = OutputFor(call, object, result);
  RequireWorkspace(call, object, ExtentOfBatches(product, batch, rounds, c));
  if (!result.waits && !result.will_wait) {
    return SubmitEach(call, object, rounds, [=](Engine& engine, int64_t round) {
      MultiplyBatch(call, engine, product, batch, round, c);
    });
  }
  Deliver(call, object, result, 0, false, [=](Engine& engine, const Output& output) {
    for (int64_t round = 0; round < rounds; ++round)
      MultiplyBatch(call, engine, product, batch, round, output);
  });
}

Global NextMatmulBatch(const Call& call, MatmulHandle& handle, const MatmulBatch& asked, uint64_t& elements,
                       const Local& copy) {
  Object& object = ObjectFor(call, handle);
  if (!IsActive(call, object)) return {};
  const Batch batch = DescribeBatch(call, object, asked);
  const TCubeTiling& tiling = *object.tiling;
  const Global& workspace = object.settings.workspace;
  const int64_t round = AwaitNext(call, object);
  elements = batch.products() * tiling.singleCoreM * tiling.singleCoreN;
  if (!copy.has_buffer()) return Skip(workspace, BytesOf(workspace.type, round * elements)).global;
  // The results keep their layout in UB, gaps and all.
  const Global first =
      Skip(workspace, BytesOf(workspace.type, batch.c.Offset(round * batch.results(), batch.c_stride)))
          .global;
  const int64_t rows = batch.c.interleaves() ? tiling.singleCoreM : 1;
  const int64_t width = batch.results() * batch.c_stride;
  const int64_t gap = rows > 1 ? batch.c.Pitch() - width : 0;
  RequireRoomForC(call, copy, rows * (width + gap) - gap);
  const auto blocks = [&](int64_t count) {
    return static_cast<uint32_t>(BytesOf(copy.type, count) / kBlockBytes);
  };
  CopyChunks(call, copy, first,
             {Chunks::Form::kBlocks, static_cast<uint32_t>(rows), blocks(width), blocks(gap), blocks(gap)});
  OrderPipes(call, PIPE_MTE2, PIPE_V);
  return first;
}

}  // namespace ascemu
