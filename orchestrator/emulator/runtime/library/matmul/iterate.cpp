// Iterate, GetTensorC, IterateAll and End.

#include "emulator/builtins.h"
#include "library/matmul/results.h"
#include "library/matmul/service.h"
#include "library/matmul/settings.h"
#include "library/matmul/staging.h"
#include "machine/event.h"
#include "machine/scheduler.h"
#include "rules/chosen_splits.h"

namespace ascemu {

using namespace matmul;

namespace {

void RequireUnbatched(const Call& call, const Object& object) {
  if (object.kind->a.layout == LayoutMode::NONE) return;
  Misuse(call, "an object whose MatmulTypes have a LayoutMode computes only batches.",
         "Call IterateBatch, or drop the LayoutMode.");
}

// An object on the cube core follows its settings at once, and a client from its next product on.
std::shared_ptr<const Product> CurrentProduct(const Call& call, Object& object) {
  Progress& progress = object.progress;
  if (!object.is_client() && !object.restarted_by) {
    progress.product = std::make_shared<Product>(DescribeProduct(call, object, progress.product->number));
  }
  return progress.product;
}

// For a tile that does not go to its own place in C.
void JudgeLooseTile(const Call& call, const Object& object) {
  if (object.progress.iterations != 1) return;
  JudgeChosenTiles(*object.tiling, CoreFor(call).launch.cube.sets_matmul_tails, call.site);
}

Output PackedIn(const Object& object, const Global& workspace, int64_t index) {
  const Plan& plan = object.plan;
  Output output{Skip(workspace, BytesOf(workspace.type, index * plan.base_m * plan.base_n)), true};
  output.is_for_ub = object.kind->c.space == Space::kUb;
  return output;
}

void IterateIntoWorkspace(const Call& call, Object& object) {
  const std::shared_ptr<const Product> product = object.progress.product;
  const Output first = PackedIn(object, object.settings.workspace, 0);
  RequireWorkspace(call, object, ExtentOf(*product, first));
  SubmitEach(call, object, TileCount(*product), [=](Engine& engine, int64_t index) {
    Output output = first;
    output.c = Skip(first.c, BytesOf(product->kind->c.type, index * product->a.base * product->b.base));
    engine.MultiplyAndStore(call, *product, TileAt(*product, index), output);
  });
}

// For the tile after the last one, which stays in L0C.
void SubmitTile(const Call& call, Object& object, int64_t index, bool accumulates, const Local& accumulator) {
  const std::shared_ptr<const Product> product = object.progress.product;
  const BaseTile tile = TileAt(*product, index);
  if (accumulates && TileCount(*product) > 1 && !accumulator.has_buffer() &&
      !object.kind->has(MatmulKind::kPartialOutput)) {
    Misuse(call,
           Format("enPartialSum adds to the one tile in L0C, but this core has %ld.", TileCount(*product)),
           "Make this core's M and N at most baseM and baseN, or add in GM with enAtomic.");
  }
  object.progress.tile = tile;
  Submit(call, object, {0, true}, [=, owner = &object](Engine& engine, const Reply&) {
    engine.Multiply(call, owner, *product, tile, accumulates, accumulator);
  });
}

// Where results go straight to UB, Iterate<false> needs no workspace: each GetTensorC starts the next tile.
bool RunsOneAhead(const Object& object) {
  return object.kind->has(MatmulKind::kReachesUb) && object.settings.workspace.address == nullptr;
}

void FetchFromWorkspace(const Call& call, Object& object, const MatmulResult& result,
                        bool orders_vector_pipe) {
  if (!result.c.is_local()) {
    Misuse(call, "after Iterate<false> the tiles are in the workspace, and go on only to UB.",
           "Pass a LocalTensor, or no tensor to be told where the tile is. For GM, use IterateAll<false>.");
  }
  const Product& product = *object.progress.product;
  const int64_t index = AwaitNext(call, object);
  const Output output = PackedIn(object, object.settings.workspace, index);
  const int64_t elements = PlacementOf(product, TileAt(product, index), output).end;
  RequireRoomForC(call, result.c.local, elements);
  CopyToUb(call, result.c.local, output.c.global, BytesOf(object.kind->c.type, elements));
  if (orders_vector_pipe) OrderPipes(call, PIPE_MTE2, PIPE_V);
}

// Returns how many elements of the tensor it has filled.
int64_t FetchFromL0c(const Call& call, Object& object, const MatmulResult& result) {
  CheckServed(call, object, MatmulKind::kServesGetTensorC, "enableGetTensorC");
  Progress& progress = object.progress;
  if (!progress.tile) {
    Misuse(call, "no tile is waiting in L0C.",
           "Each GetTensorC needs an Iterate of its own that returned true.");
  }
  const BaseTile tile = *std::exchange(progress.tile, std::nullopt);
  const std::shared_ptr<const Product> product = CurrentProduct(call, object);
  const int64_t elements = PlacementOf(*product, tile, OutputFor(call, object, result)).end;
  Deliver(call, object, result, elements, true, [=, owner = &object](Engine& engine, const Output& output) {
    engine.Store(call, owner, *product, tile, output);
  });
  if (progress.results == 0) return elements;
  if (++progress.taken < progress.results) {
    SubmitTile(call, object, progress.taken, false, {});
  } else {
    Submit(call, object, {}, [](Engine&, const Reply&) {});
  }
  return elements;
}

}  // namespace

bool IterateMatmul(const Call& call, MatmulHandle& handle, bool waits, bool accumulates,
                   const Local& accumulator) {
  Event{call};
  Object& object = ObjectFor(call, handle);
  if (!IsActive(call, object)) return false;
  RequireUnbatched(call, object);
  if (object.kind->has(MatmulKind::kClient) && !object.is_client()) {
    Misuse(call, "enableMixDualMaster allows only IterateAll.", "Call that, or turn the option off.");
  }
  CheckServed(call, object, MatmulKind::kServesIterate, "iterateMode");
  Progress& progress = object.progress;
  // The bias is among the sums already, and the vendor's library turns it off for good.
  if (accumulates) object.settings[MatmulInput::kBias].reset();
  if (object.restarted_by || progress.product == nullptr) {
    progress = {std::make_shared<Product>(StartProduct(call, object))};
  } else if (progress.iterations >= TileCount(*CurrentProduct(call, object))) {
    return false;
  }
  const int64_t index = progress.iterations++;
  if (waits || !object.is_client()) {
    SubmitTile(call, object, index, accumulates, accumulator);
  } else if (index == 0 && RunsOneAhead(object)) {
    progress.results = TileCount(*progress.product);
    SubmitTile(call, object, 0, accumulates, {});
  } else if (index == 0) {
    if (accumulates)
      ReportGap("Iterate<false> with enPartialSum and a workspace", call.site.file, call.site.line);
    IterateIntoWorkspace(call, object);
  }
  return true;
}

void FetchMatmulTile(const Call& call, MatmulHandle& handle, const MatmulResult& result,
                     bool orders_vector_pipe) {
  Object& object = ObjectFor(call, handle);
  if (!IsActive(call, object)) return;
  if (result.is_sequential || object.progress.is_asynchronous) JudgeLooseTile(call, object);
  if (object.progress.is_asynchronous) return FetchFromWorkspace(call, object, result, orders_vector_pipe);
  FetchFromL0c(call, object, result);
}

void FetchMatmulTileTwice(const Call& call, MatmulHandle& handle, const MatmulResult& result,
                          const Local& copy) {
  Object& object = ObjectFor(call, handle);
  if (!IsActive(call, object)) return;
  if (!object.is_client())
    Misuse(call, "only a vector core can get a tile into GM and UB at once.", "Pass one tensor.");
  const int64_t elements = FetchFromL0c(call, object, result);
  // The client copies from the start of the tensor in GM, wherever the tile went.
  CopyToUb(call, copy, result.c.global, std::min<int64_t>(copy.bytes, BytesOf(copy.type, elements)));
  OrderPipes(call, PIPE_MTE2, PIPE_V);
}

Global NextMatmulTile(const Call& call, MatmulHandle& handle, uint64_t& elements) {
  Object& object = ObjectFor(call, handle);
  if (!IsActive(call, object)) return {};
  JudgeLooseTile(call, object);
  elements = object.plan.base_m * object.plan.base_n;
  return PackedIn(object, object.settings.workspace, AwaitNext(call, object)).c.global;
}

void AwaitMatmulTile(const Call& call, MatmulHandle&) {
  if (CoreFor(call).kind == CoreKind::kVector) OrderPipes(call, PIPE_MTE2, PIPE_V);
}

void IterateWholeMatmul(const Call& call, MatmulHandle& handle, const MatmulResult& asked, bool is_idle) {
  Event{call};
  Object& object = ObjectFor(call, handle);
  if (!IsActive(call, object)) return;
  RequireUnbatched(call, object);
  CheckServed(call, object, MatmulKind::kServesIterateAll, "iterateMode");
  MatmulResult result = asked;
  // The vendor's library drops it on the cube core.
  result.is_sequential &= object.is_client();
  if (is_idle && object.is_client())
    return Deliver(call, object, result, 0, false, [](Engine&, const Output&) {});
  if (object.kind->has(MatmulKind::kPartialOutput)) {
    Misuse(call, "isPartialOutput allows only Iterate.", "Call Iterate and GetTensorC for each part of K.");
  }
  if (!object.restarted_by && object.progress.product != nullptr) {
    Misuse(call, "the last product is over, and only SetTensorA or SetTensorB starts another.",
           "Call at least one of them before each IterateAll, even with the same tensor.");
  }
  const auto product = std::make_shared<Product>(StartProduct(call, object));
  object.progress = {product, TileCount(*product)};
  const int64_t elements = result.c.is_local() ? ExtentOf(*product, OutputFor(call, object, result)) : 0;
  Deliver(call, object, result, elements, false,
          [=](Engine& engine, const Output& output) { engine.MultiplyAll(call, *product, output); });
}

void EndMatmul(const Call& call, MatmulHandle& handle) {
  const Core& core = Event(call).core;
  Object& object = ObjectFor(call, handle);
  if (core.matmul_objects->holds_server && object.is_client())
    Submit(call, object, {}, [](Engine&, const Reply&) {});
}

}  // namespace ascemu
