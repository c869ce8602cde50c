// Init, and the calls of a Matmul object that only remember something.

#include <tuple>

#include "ascendc/cube/mmad.h"
#include "ascendc/cube_registers.h"
#include "library/matmul/plan.h"
#include "library/matmul/service.h"
#include "library/matmul/staging.h"
#include "machine/event.h"
#include "machine/scheduler.h"
#include "operations/buffers/layout.h"
#include "report/findings.h"
#include "rules/chosen_splits.h"

namespace ascemu {

using namespace matmul;

namespace {

// The objects of a cube core share one part of L1, after the buffers that the kernel had before the first.
Plan PlanOnCube(const Call& call, const MatmulKind& kind, const TCubeTiling& tiling) {
  Core& core = CoreFor(call);
  MatmulObjects& objects = *core.matmul_objects;
  const int64_t used = core.layout.used_bytes[static_cast<int>(Space::kL1)];
  if (objects.l1_end == objects.l1_begin || used < objects.l1_end) objects.l1_begin = objects.l1_end = used;
  const Plan plan = PlanFor(call, kind, tiling, objects.l1_begin);
  const int64_t end = std::min<int64_t>(plan.bias.end(), core.launch.chip.l1_bytes);
  if (end > used) ReserveBuffer(call, Space::kL1, end - used);
  objects.l1_end = std::max(objects.l1_end, end);
  return plan;
}

// In the vendor's library isTrans only pads the buffers in L1, and some of its own samples leave it out.
void CheckTranspose(const Call& call, const Object& object, bool is_a, bool transposes) {
  const MatrixType& type = is_a ? object.kind->a : object.kind->b;
  if (transposes && !type.may_transpose) {
    constexpr char kProblem[] = "the matrix is transposed, but its MatmulType has isTrans false.";
    constexpr char kHint[] =
        "Pass true as MatmulType's fourth argument, and to the planner's SetAType or SetBType.";
    const TCubeTiling tiling = object.tiling.value_or(TCubeTiling{});
    const int64_t side = SquareSide(type.type);
    const bool pads = (is_a ? tiling.baseM : tiling.baseN) % side != 0 || tiling.baseK % side != 0;
    if (pads && ElementBits(type.type) != 16) Misuse(call, kProblem, kHint);
    WarnOfUse(call, kProblem, kHint);
  }
  if (!transposes && type.may_transpose && ElementBits(type.type) != 16) {
    WarnOfUse(
        call,
        Format("the matrix is not transposed, but its MatmulType of %s has isTrans true.", NameOf(type.type)),
        "Only half and bfloat16_t may do both. For other types the vendor wants the two to agree.");
  }
}

}  // namespace

void InitMatmul(const Call& call, MatmulHandle& handle, const TCubeTiling& tiling) {
  const Core& core = Event(call).core;
  Object& object = ObjectFor(call, handle);
  const bool works_here = core.kind == CoreKind::kCube && !object.is_client();
  if (works_here || (object.is_client() && core.kind == CoreKind::kVector)) {
    JudgeChosenShares(tiling, core.launch.cube.sets_matmul_tails, call.site);
  }
  object.plan = works_here ? PlanOnCube(call, *object.kind, tiling) : PlanFor(call, *object.kind, tiling, 0);
  object.tiling = tiling;
  Settings& settings = object.settings;
  settings.whole_m = tiling.M;
  settings.whole_n = tiling.N;
  settings.whole_ka = tiling.Ka;
  settings.whole_kb = tiling.Kb;
  settings.whole_kc = 0;
  settings.m = tiling.singleCoreM;
  settings.n = tiling.singleCoreN;
  settings.k = tiling.singleCoreK;
  // A client forgets its inputs and its workspace too.
  if (object.is_client()) {
    settings.inputs = {};
    settings.workspace = {};
    object.restarted_by.reset();
  }
}

void SetMatmulPitches(const Call& call, MatmulHandle& handle, int m, int n, int ka, int kb, int kc) {
  Event{call};
  Object& object = ObjectFor(call, handle);
  if (object.is_client() && !IsActive(call, object)) return;
  CheckServed(call, object, MatmulKind::kServesOrgShape, "enableSetOrgShape");
  if (object.is_client() && object.restarted_by && !object.kind->has(MatmulKind::kReachesUb)) {
    Report(Severity::kError, {"matmul_misuse", call.site,
                              Format("%s comes after %s at %s, which its message then drops.", call.api,
                                     object.restarted_by->api, Describe(object.restarted_by->site).c_str()),
                              "Call SetOrgShape before SetTensorA, SetTensorB, SetBias and SetSingleShape."});
  }
  Settings& settings = object.settings;
  settings.whole_m = m;
  settings.whole_n = n;
  settings.whole_ka = ka;
  settings.whole_kb = kb;
  settings.whole_kc = kc;
}

void SetMatmulShape(const Call& call, MatmulHandle& handle, int m, int n, int k) {
  Event{call};
  Object& object = ObjectFor(call, handle);
  Settings& settings = object.settings;
  const auto before = std::tuple(settings.m, settings.n, settings.k);
  if (m != -1) settings.m = m;
  if (n != -1) settings.n = n;
  if (k != -1) settings.k = k;
  if (before != std::tuple(settings.m, settings.n, settings.k))
    CheckServed(call, object, MatmulKind::kServesTail, "enableSetTail");
}

void SetMatmulInput(const Call& call, MatmulHandle& handle, MatmulInput input, const AnyTensor& tensor,
                    bool transposes) {
  const Core& core = Event(call).core;
  Object& object = ObjectFor(call, handle);
  const bool is_factor = input == MatmulInput::kA || input == MatmulInput::kB;
  if (is_factor) CheckTranspose(call, object, input == MatmulInput::kA, transposes);
  if (input == MatmulInput::kScales)
    CheckServed(call, object, MatmulKind::kServesScales, "enableQuantVector");
  Input& given = object.settings[input].emplace(Input{tensor, transposes});
  given.staged = tensor;
  if (tensor.is_local() && object.is_client() && IsActive(call, object)) {
    if (tensor.local.space == Space::kL1) {
      // On the chip the cube core makes the client's copies into L1, and so is done with them first.
      OrderPipes(call, PIPE_MTE2, PIPE_MTE3);
    } else if (object.kind->has(MatmulKind::kReachesUb)) {
      given.awaits_staging = true;
    } else {
      given.staged = StageInput(call, object, input, tensor.local);
    }
  } else if (tensor.is_local() && tensor.local.space != Space::kL1 && !object.is_client() &&
             core.kind == CoreKind::kCube) {
    Misuse(call,
           Format("the tensor is in %s, and a cube core takes its inputs from GM or L1.",
                  NameOf(tensor.local.space)),
           "Without ASCENDC_CUBE_ONLY, vector cores can pass tensors in UB.");
  }
  if (is_factor || (input == MatmulInput::kBias && !object.is_client())) object.restarted_by = call;
}

void SetMatmulScalar(const Call& call, MatmulHandle& handle, MatmulInput input, Scalar value) {
  Event{call};
  Object& object = ObjectFor(call, handle);
  if (input == MatmulInput::kB)
    Misuse(call, "B cannot be a scalar.", "Pass a tensor. Only A may be a scalar.");
  if (input == MatmulInput::kScales)
    CheckServed(call, object, MatmulKind::kServesScales, "enableQuantVector");
  object.settings[input] = Input{{}, false, value};
  if (input == MatmulInput::kA) object.restarted_by = call;
}

void DisableMatmulBias(const Call& call, MatmulHandle& handle) {
  ObjectFor(call, handle).settings[MatmulInput::kBias].reset();
}

void SetMatmulWorkspace(const Call& call, MatmulHandle& handle, uint8_t* workspace) {
  Object& object = ObjectFor(call, handle);
  object.settings.workspace = {workspace, object.kind->c.type, object.kind->c.element_bytes};
}

void SetMatmulBatch(const Call& call, MatmulHandle& handle, int64_t a_count, int64_t b_count) {
  Settings& settings = ObjectFor(call, handle).settings;
  settings.a_batches = a_count;
  settings.b_batches = b_count;
}

void SetMatmulHf32(const Call& call, MatmulHandle& handle, bool on, bool ties_away) {
  Object& object = ObjectFor(call, handle);
  if (object.is_client() && !IsActive(call, object)) return;
  Submit(call, object, {}, [=](Engine&, const Reply&) {
    SetHf32(call, on);
    SetHf32Rounding(call, ties_away);
  });
}

CallbackWords& MatmulCallbackWords(const Call& call, MatmulHandle& handle) {
  return ObjectFor(call, handle).words;
}

uint8_t& MatmulSubBlock(const Call& call, MatmulHandle& handle) { return ObjectFor(call, handle).sub_block; }

}  // namespace ascemu
