#include "library/matmul/settings.h"

#include "emulator/builtins.h"
#include "library/matmul/plan.h"
#include "library/matmul/staging.h"
#include "machine/event.h"
#include "machine/scheduler.h"
#include "report/findings.h"

namespace ascemu::matmul {
namespace {

struct Conversion {
  DType sums, result;
  QuantMode_t plain, by_scalar, by_column;
};

// NoQuant in the first column, between different types, means that it needs a scale.
constexpr Conversion kConversions[] = {
    {DType::kFloat, DType::kFloat, NoQuant, QF322F32_PRE, VQF322F32_PRE},
    {DType::kFloat, DType::kHalf, F322F16, QF322F16_PRE, VQF322F16_PRE},
    {DType::kFloat, DType::kBfloat16, F322BF16, QF322BF16_PRE, VQF322BF16_PRE},
    {DType::kFloat, DType::kInt8, NoQuant, QF322B8_PRE, VQF322B8_PRE},
    {DType::kFloat, DType::kUint8, NoQuant, QF322B8_PRE, VQF322B8_PRE},
    {DType::kFloat, DType::kFloat8E4M3, NoQuant, QF322FP8_PRE, VQF322FP8_PRE},
    {DType::kFloat, DType::kHiFloat8, NoQuant, QF322HIF8_PRE, VQF322HIF8_PRE},
    {DType::kInt32, DType::kInt32, NoQuant, NoQuant, NoQuant},
    {DType::kInt32, DType::kHalf, NoQuant, DEQF16, VDEQF16},
    {DType::kInt32, DType::kBfloat16, NoQuant, QS322BF16_PRE, VQS322BF16_PRE},
    {DType::kInt32, DType::kInt8, NoQuant, REQ8, VREQ8},
    {DType::kInt32, DType::kUint8, NoQuant, REQ8, VREQ8},
};

void ChooseConversion(const Call& call, const std::optional<Input>& scales, Product& product) {
  const MatmulKind& kind = *product.kind;
  const DType sums = SumType(kind.a.type);
  for (const Conversion& conversion : kConversions) {
    if (conversion.sums != sums || conversion.result != kind.c.type) continue;
    if (scales && MayScale(kind)) {
      product.conversion = scales->constant ? conversion.by_scalar : conversion.by_column;
      product.scale = scales->constant.value_or(Scalar{}).bits;
      if (!scales->constant) product.scales = scales->staged;
      return;
    }
    if (conversion.plain == NoQuant && sums != kind.c.type) {
      Misuse(call, Format("sums of %s need a scale to become %s.", NameOf(sums), NameOf(kind.c.type)),
             "Call SetQuantScalar or SetQuantVector first.");
    }
    if (scales) {
      WarnOfUse(call,
                Format("the scale has no effect from %s to %s.", NameOf(kind.a.type), NameOf(kind.c.type)),
                "The API scales only where the inputs or the results have 8 bits or fewer, and never into "
                "int32_t.");
    }
    product.conversion = conversion.plain;
    return;
  }
  Fault(
      {"dtype_unsupported", call.site,
       Format("%s cannot give C as %s for inputs of %s.", call.api, NameOf(kind.c.type), NameOf(kind.a.type)),
       "Floating inputs give float, half, bfloat16_t or int8_t. Integers give int32_t, half or int8_t."});
}

void RequirePitch(const Call& call, const char* name, int64_t pitch) {
  if (pitch > 0) return;
  Misuse(call, Format("the whole shape of %s is unknown.", name),
         "A constant tiling has no M, N, Ka or Kb. Pass a tiling that has them, or call SetOrgShape.");
}

Factor DescribeFactor(const Call& call, const Object& object, MatmulInput which) {
  const MatmulKind& kind = *object.kind;
  const Settings& settings = object.settings;
  const bool is_a = which == MatmulInput::kA;
  const char* name = is_a ? "A" : "B";
  const MatrixType& type = is_a ? kind.a : kind.b;
  const std::optional<Input>& input = settings[which];
  if (!input) {
    Misuse(call, Format("%s has not been set.", name),
           Format("Call SetTensor%s after REGIST_MATMUL_OBJ and Init, which forget it.", name));
  }
  const bool is_in_l1 = input->staged.is_local() && input->staged.local.space == Space::kL1;
  const bool has_k_in_rows = is_a != (input->transposes != (type.format == CubeFormat::COLUMN_MAJOR));
  const bool is_nz = type.format == CubeFormat::NZ || is_in_l1;
  const int64_t length = is_a ? settings.m : settings.n;
  int64_t across = is_a ? settings.whole_m : settings.whole_n;
  int64_t along_k = is_a ? settings.whole_ka : settings.whole_kb;
  // A matrix in a core's own memory is just that core's share, except that some schemes go by SetOrgShape in
  // L1.
  const bool follows_whole = kind.has(MatmulKind::kMultiDataLoad) && across > 0 && along_k > 0 &&
                             (kind.has(MatmulKind::kConstantTiling) || !CurrentChip().is_2201());
  if (is_in_l1 ? !follows_whole : type.space == Space::kUb || type.layout != LayoutMode::NONE) {
    across = length;
    along_k = settings.k;
  }
  int64_t pitch = has_k_in_rows != is_nz ? along_k : across;
  if (type.format == CubeFormat::VECTOR || input->constant) pitch = std::max(pitch, settings.k);
  RequirePitch(call, name, pitch);
  if (is_nz) {
    pitch = RoundUp(pitch, is_in_l1 && !has_k_in_rows ? SquareSide(type.type) : kFractalRows);
  } else if (type.space == Space::kUb && kind.has(MatmulKind::kReachesUb)) {
    pitch = RoundUp(pitch, ElementsInBlock(type.type));
  }
  return {name,
          input->staged,
          input->constant,
          type.type,
          has_k_in_rows,
          is_nz,
          pitch,
          length,
          is_a ? object.plan.base_m : object.plan.base_n,
          is_a ? object.plan.a : object.plan.b};
}

void AddCompanion(const Call& call, const Object& object, MatmulInput which, Factor& factor) {
  const MatmulKind& kind = *object.kind;
  const Settings& settings = object.settings;
  const bool is_a = which == MatmulInput::kScalesOfA;
  factor.is_sparse = which == MatmulInput::kIndices;
  const std::optional<Input>& input = settings[which];
  if (!input) {
    Misuse(call, Format("%s lacks its %s.", factor.name, factor.is_sparse ? "indices" : "scales"),
           factor.is_sparse ? "Call SetSparseIndex." : "Call SetTensorScaleA and SetTensorScaleB.");
  }
  const bool is_in_l1 = input->tensor.is_local();
  if (is_in_l1 ? input->tensor.local.space != Space::kL1 : factor.data.is_local()) {
    ReportGap("a Matmul whose scales are in UB, or in GM while their matrix is in L1", call.site.file,
              call.site.line);
  }
  if (factor.is_sparse && !factor.has_k_in_rows) {
    Misuse(call, "a sparse B must be stored transposed.", "Pass true to SetTensorB, and as isTrans.");
  }
  if (factor.is_sparse && !factor.is_nz) factor.pitch /= 2;
  const int64_t k = is_in_l1 ? settings.k : is_a ? settings.whole_ka : settings.whole_kb;
  factor.companion = {input->tensor, is_a != input->transposes,
                      kind.has(is_a ? MatmulKind::kNzScalesOfA : MatmulKind::kNzScalesOfB),
                      is_a ? settings.whole_m : settings.whole_n, DivideUp(k, kTermsOfCompanion)};
}

void CheckFactor(const Call& call, const Product& product, const Factor& factor, const Input& input) {
  const MatmulKind& kind = *product.kind;
  if (factor.constant) return;
  if (!factor.data.is_local() && factor.staging.slots.count == 0) {
    Misuse(call, Format("%s is in GM, but its MatmulType says otherwise.", factor.name),
           "Give the MatmulType the TPosition and the format of the tensor.");
  }
  const int64_t rows = factor.has_k_in_rows ? factor.length : product.k;
  const int64_t columns = factor.has_k_in_rows ? product.k : factor.length;
  if (!factor.is_nz && rows > 1 && factor.pitch > UINT16_MAX && CurrentChip().is_2201() &&
      !kind.has(MatmulKind::kLongRows)) {
    WarnOfUse(
        call,
        Format("the rows of %s are %ld elements apart, and one copy takes 65535.", factor.name, factor.pitch),
        "Set intrinsicsCheck in the MatmulConfig.");
  }
  const bool overlaps = factor.is_nz ? columns > ElementsInBlock(factor.type) && factor.pitch < rows
                                     : rows > 1 && factor.pitch < factor.StoredTerms(columns);
  if (overlaps && factor.copy_in == nullptr) {
    WarnOfUse(call,
              Format("this core's share of %s is stored as %ld by %ld, but the whole has only %ld %s.",
                     factor.name, rows, columns, factor.pitch, factor.is_nz ? "rows" : "columns"),
              "The tiling's M, N, Ka and Kb, or SetOrgShape's, are the sizes of the whole matrices. Change "
              "them along with the share, and check the transposes.");
  }
  if (!factor.is_nz && ElementBits(factor.type) == 4 && (factor.pitch % 2 != 0 || columns % 2 != 0)) {
    Misuse(call, Format("the rows of %s have an odd number of 4-bit elements.", factor.name),
           "Pad them to an even one.");
  }
  if (input.tensor.is_local() && input.tensor.local.space == Space::kUb) {
    const int64_t band = ElementsInBlock(factor.type);
    const int64_t elements =
        factor.is_nz ? factor.pitch * RoundUp(columns, band) : (rows - 1) * factor.pitch + columns;
    RequireRoomInUb(
        call, input.tensor.local, factor.name, BytesOf(factor.type, elements),
        "A matrix in UB must hold this core's whole share. Use SetSingleShape if that is smaller.");
  }
}

// A client's cube core calls the copies that were compiled for it.
const MatmulKind& KindOnCube(const Call& call, const Object& object) {
  if (!object.is_client()) return *object.kind;
  return *CoreFor(call).group.cube->matmul_objects->registered.at(object.registration)->kind;
}

}  // namespace

Product DescribeProduct(const Call& call, const Object& object, uint64_t number) {
  const Settings& settings = object.settings;
  if (settings.m <= 0 || settings.n <= 0 || settings.k <= 0) {
    Misuse(call, Format("this core's M, N and K are %ld, %ld and %ld.", settings.m, settings.n, settings.k),
           "A core that has no share must not compute: return if GetBlockIdx() >= tiling.usedCoreNum. Vector "
           "cores do that after REGIST_MATMUL_OBJ.");
  }
  Product product{};
  product.number = number;
  product.kind = object.kind;
  product.plan = object.plan;
  product.a = DescribeFactor(call, object, MatmulInput::kA);
  product.b = DescribeFactor(call, object, MatmulInput::kB);
  product.k = settings.k;
  if (object.kind->has(MatmulKind::kScaled)) {
    AddCompanion(call, object, MatmulInput::kScalesOfA, product.a);
    AddCompanion(call, object, MatmulInput::kScalesOfB, product.b);
  }
  if (object.kind->has(MatmulKind::kSparse)) AddCompanion(call, object, MatmulInput::kIndices, product.b);
  if (const std::optional<Input>& bias = settings[MatmulInput::kBias]) {
    if (object.plan.bias.count == 0) {
      Misuse(call,
             object.tiling->isBias == 0 ? "a bias is set, but the tiling's isBias is 0."
                                        : "a bias is set, but the MatmulConfig has enableSetBias false.",
             "Call EnableBias(true) on the planner, or call SetBias only if tiling.isBias.");
    }
    product.bias = bias->staged;
  }
  ChooseConversion(call, settings[MatmulInput::kScales], product);
  product.c_pitch = settings.whole_kc != 0 ? settings.whole_kc : settings.whole_n;
  product.c_height = settings.whole_m;
  const MatmulKind& on_cube = KindOnCube(call, object);
  product.a.copy_in = on_cube.copy_a;
  product.b.copy_in = on_cube.copy_b;
  product.copy_out = on_cube.copy_c;
  product.words = object.words;
  return product;
}

Product StartProduct(const Call& call, Object& object) {
  Settings& settings = object.settings;
  for (const MatmulInput which : {MatmulInput::kA, MatmulInput::kB, MatmulInput::kBias}) {
    std::optional<Input>& input = settings[which];
    if (input && input->awaits_staging) input->staged = StageInput(call, object, which, input->tensor.local);
  }
  Core& core = CoreFor(call);
  const int64_t tscm_bytes = object.is_client() ? core.layout.used_bytes[static_cast<int>(Space::kL1)] : 0;
  FitInL1(call, object.plan, core.launch.chip.l1_bytes - tscm_bytes,
          settings[MatmulInput::kBias].has_value());
  const Product product = DescribeProduct(call, object, NewLink(core.launch));
  CheckFactor(call, product, product.a, *settings[MatmulInput::kA]);
  CheckFactor(call, product, product.b, *settings[MatmulInput::kB]);
  CheckTilingFor(call, product, *object.tiling);
  const CubeFormat format = object.kind->a.format;
  if ((format == CubeFormat::VECTOR || format == CubeFormat::SCALAR) && settings.m != 1) {
    Misuse(call, Format("A is one row, by its format, but this core's M is %ld.", settings.m),
           "Use CubeFormat::ND.");
  }
  object.restarted_by.reset();
  // A client's message carries the bias once.
  if (object.is_client()) settings[MatmulInput::kBias].reset();
  return product;
}

}  // namespace ascemu::matmul
