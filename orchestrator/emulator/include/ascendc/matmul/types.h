// The template arguments of a Matmul: its matrices' types, the kernel's own copies, and its policy.
#pragma once

#include <cstdint>
#include <type_traits>

#include "ascendc/matmul/description.h"
#include "ascendc/matmul_static_tiling.h"

namespace AscendC {

template <TPosition position, CubeFormat cube_format, typename Element, bool may_transpose = false,
          LayoutMode batch_layout = LayoutMode::NONE, bool is_shared = false,
          TPosition source = TPosition::GM>
struct MatmulType {
  using T = Element;
  static constexpr TPosition pos = position;
  static constexpr CubeFormat format = cube_format;
  static constexpr bool isTrans = may_transpose;
  static constexpr LayoutMode layout = batch_layout;
  static constexpr bool ibShare = is_shared;
  static constexpr TPosition srcPos = source;
};

template <TPosition position, TPosition scale_position, CubeFormat cube_format, typename Element,
          bool may_transpose = false, TPosition source = TPosition::GM, CubeFormat scale_format = cube_format,
          bool may_transpose_scales = may_transpose, TPosition scale_source = source>
struct MatmulTypeWithScale
    : MatmulType<position, cube_format, Element, may_transpose, LayoutMode::NONE, false, source> {
  static constexpr TPosition scalePosition = scale_position;
  static constexpr CubeFormat scaleFormat = scale_format;
  static constexpr bool isScaleTrans = may_transpose_scales;
  static constexpr TPosition srcScalePos = scale_source;
};

template <TPosition position, TPosition index_position, CubeFormat cube_format, typename Element,
          bool may_transpose = false, LayoutMode batch_layout = LayoutMode::NONE, bool is_shared = false>
struct SparseMatmulType : MatmulType<position, cube_format, Element, may_transpose, batch_layout, is_shared> {
  static constexpr TPosition indexPosition = index_position;
};

template <typename T>
struct GetMmDstType {
  using Type = std::conditional_t<std::is_same_v<T, int8_t> || std::is_same_v<T, int4b_t>, int32_t, float>;
};

template <typename T>
using GetDstType = GetMmDstType<T>;

struct DataCopyOutParams {
  uint8_t quantMode = 0;
  uint16_t cBurstNum = 0, burstLen = 0, srcStride = 0;
  uint32_t dstStride = 0;
  uint16_t oriNSize = 0;
  bool enUnitFlag = false;
  uint64_t quantScalar = 0;
  int curM = 0, curN = 0;
  uint64_t cbufWorkspaceAddr = 0;
};

}  // namespace AscendC

namespace ascemu {

using CopyOutFunction = void (*)(const __gm__ void*, const AscendC::LocalTensor<int8_t>&, const void*,
                                 uint64_t, uint64_t);
using CopyInFunction = void (*)(const AscendC::LocalTensor<int8_t>&, const __gm__ void*, int, int, int, int,
                                uint64_t, uint64_t);

template <CopyInFunction copy>
void CallCopyIn(const CallbackTile& tile, const CallbackWords& words) {
  copy(AscendC::LocalTensor<int8_t>(tile.local), (const __gm__ void*)tile.global, tile.row, tile.column,
       tile.height, tile.width, words.tiling, words.data);
}

template <CopyOutFunction copy>
void CallCopyOut(const CallbackTile& tile, const CallbackWords& words) {
  constexpr int kColumnsOfBand = 16;
  AscendC::DataCopyOutParams params;
  params.cBurstNum = (tile.width + kColumnsOfBand - 1) / kColumnsOfBand;
  params.burstLen = tile.height * kColumnsOfBand * sizeof(float) / kBlockBytes;
  params.dstStride = tile.pitch;
  params.oriNSize = tile.width;
  params.curM = tile.row;
  params.curN = tile.column;
  copy((const __gm__ void*)tile.global, AscendC::LocalTensor<int8_t>(tile.local), &params, words.tiling,
       words.data);
}

template <auto copy>
constexpr MatmulCallback CallbackFor() {
  if constexpr (copy == nullptr) {
    return nullptr;
  } else if constexpr (std::is_same_v<decltype(copy), CopyInFunction>) {
    return CallCopyIn<copy>;
  } else {
    return CallCopyOut<copy>;
  }
}

}  // namespace ascemu

namespace AscendC {

template <ascemu::CopyOutFunction copy_out = nullptr, ascemu::CopyInFunction copy_a = nullptr,
          ascemu::CopyInFunction copy_b = nullptr>
struct MatmulCallBackFunc {
  static constexpr ascemu::CopyOutFunction DataCopyOutPtr = copy_out;
  static constexpr ascemu::CopyInFunction CopyA1Ptr = copy_a;
  static constexpr ascemu::CopyInFunction CopyB1Ptr = copy_b;
};

}  // namespace AscendC

namespace ascemu {

// For a policy that the kernel defines.
template <template <const auto&, typename...> class Policy>
struct KnownPolicy {
  static constexpr bool kIsKnown = false;
  static constexpr MatmulPolicy kPolicy = MatmulPolicy::kPlain;
};

}  // namespace ascemu

#define ASCEMU_MATMUL_POLICY(Name, policy)                        \
  namespace AscendC::Impl::Detail {                               \
  template <const auto&, typename...>                             \
  struct Name {};                                                 \
  }                                                               \
  template <>                                                     \
  struct ascemu::KnownPolicy<AscendC::Impl::Detail::Name> {       \
    static constexpr bool kIsKnown = true;                        \
    static constexpr MatmulPolicy kPolicy = MatmulPolicy::policy; \
  };

ASCEMU_MATMUL_POLICY(MatmulPolicy, kPlain)
ASCEMU_MATMUL_POLICY(MatmulWithScalePolicy, kPlain)
// Its tiling keeps all of A in L1, which is all that the policy does.
ASCEMU_MATMUL_POLICY(NBuffer33MatmulPolicy, kPlain)
ASCEMU_MATMUL_POLICY(TrianUpperMatmulPolicy, kUpperTriangle)
ASCEMU_MATMUL_POLICY(TrianLowerMatmulPolicy, kLowerTriangle)
ASCEMU_MATMUL_POLICY(SplitMMatmulPolicy, kSplitRows)
ASCEMU_MATMUL_POLICY(SplitNMatmulPolicy, kSplitColumns)
#undef ASCEMU_MATMUL_POLICY

#define MATMUL_POLICY_TEMPLATE_OF(Name) \
  template <const auto&, typename...>   \
  class Name
#define MATMUL_POLICY_DEFAULT_OF(Default) \
  MATMUL_POLICY_TEMPLATE_OF(MATMUL_POLICY) = AscendC::Impl::Detail::Default

namespace ascemu {

#if defined(__NPU_ARCH__) && __NPU_ARCH__ == 3510 && ENABLE_CV_COMM_VIA_SSBUF
inline constexpr bool kCubeReachesUb = true;
#else
inline constexpr bool kCubeReachesUb = false;
#endif

constexpr uint32_t OptionsOf(const MatmulConfig& config) {
  using Kind = MatmulKind;
  const auto iterates = [&](IterateMode mode) { return (config.iterateMode & mode) != 0; };
  return Kind::kDualMaster * config.enableMixDualMaster |
         Kind::kMultiDataLoad * (config.doMultiDataLoad || config.doSpecialMDL) |
         Kind::kSpecialMultiDataLoad * config.doSpecialMDL | Kind::kPreloadsM * (config.doMTE2Preload == 1) |
         Kind::kPreloadsN * (config.doMTE2Preload == 2) | Kind::kUnitFlag * config.enUnitFlag |
         Kind::kLongRows * config.intrinsicsCheck | Kind::kBias * config.enableSetBias |
         Kind::kBiasPerBatch * config.isBiasBatch | Kind::kManyBatches * config.isNBatch |
         Kind::kPartialOutput * config.isPartialOutput | Kind::kChannelSplit * config.isEnableChannelSplit |
         Kind::kRelu * config.enableRelu | Kind::kServesGetTensorC * config.enableGetTensorC |
         Kind::kServesOrgShape * config.enableSetOrgShape | Kind::kServesTail * config.enableSetTail |
         Kind::kServesScales * config.enableQuantVector |
         Kind::kServesIterate * iterates(ITERATE_MODE_NORMAL) |
         Kind::kServesIterateAll * iterates(ITERATE_MODE_ALL) |
         Kind::kServesBatch * iterates(ITERATE_MODE_BATCH) |
         Kind::kServesBatches * iterates(ITERATE_MODE_N_BATCH);
}

// What a type adds to MatmulType.
template <typename Type, uint32_t if_nz, typename = void>
inline constexpr uint32_t kOptionsOfType = 0;
template <typename Type, uint32_t if_nz>
inline constexpr uint32_t kOptionsOfType<Type, if_nz, std::void_t<decltype(Type::scaleFormat)>> =
    MatmulKind::kScaled | if_nz * (Type::scaleFormat == CubeFormat::NZ);
template <typename Type, uint32_t if_nz>
inline constexpr uint32_t kOptionsOfType<Type, if_nz, std::enable_if_t<sizeof(Type::indexPosition) != 0>> =
    MatmulKind::kSparse;

constexpr uint32_t OptionsOf(const MatmulApiStaticTiling& tiling) {
  return OptionsOf(tiling.cfg) | MatmulKind::kConstantTiling * (tiling.singleCoreM > 0);
}

}  // namespace ascemu
