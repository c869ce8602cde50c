// What the host asks of the Matmul's planner. The fields have the vendor's names, since its are public.
#pragma once

#include <cstdint>

#include "tiling/platform/platform_ascendc.h"

namespace matmul_tiling {

inline constexpr int32_t UINT8_BYTES = 1, INT8_BYTES = 1, FP16_BYTES = 2, FP32_BYTES = 4;
inline constexpr int32_t C0_SIZE = 16, C0_BYTE_SIZE = 32, BITS_PER_BYTE = 8;

// Up to DT_UINT2 the numbers are the graph engine's, which projects cast to this.
// clang-format off
enum class DataType : int32_t {
  DT_FLOAT, DT_FLOAT16, DT_INT8, DT_INT32, DT_UINT8, DT_INT16 = 6, DT_UINT16, DT_UINT32, DT_INT64, DT_UINT64,
  DT_DOUBLE, DT_BOOL, DT_STRING, DT_DUAL_SUB_INT8, DT_DUAL_SUB_UINT8, DT_COMPLEX64, DT_COMPLEX128, DT_QINT8,
  DT_QINT16, DT_QINT32, DT_QUINT8, DT_QUINT16, DT_RESOURCE, DT_STRING_REF, DT_DUAL, DT_VARIANT, DT_BF16,
  DT_UNDEFINED, DT_INT4, DT_UINT1, DT_INT2, DT_UINT2, DT_BFLOAT16, DT_HIFLOAT8, DT_FLOAT8_E4M3FN,
  DT_FLOAT8_E5M2, DT_FLOAT4_E2M1, DT_FLOAT8_E8M0, DT_FLOAT4_E1M2, DT_MAX,
};
enum class TPosition : int32_t {
  GM, A1, A2, B1, B2, C1, C2, CO1, CO2, VECIN, VECOUT, VECCALC, SPM, TSCM, MAX, LCM = VECCALC, SHM = SPM,
};
// clang-format on
enum class CubeFormat : int32_t {
  ND,
  NZ,
  ZN,
  ZZ,
  NN,
  ND_ALIGN,
  SCALAR,
  VECTOR,
  COLUMN_MAJOR,
  ROW_MAJOR = ND
};
enum class MatrixTraverse : int32_t { NOSET, FIRSTM, FIRSTN };
enum class MatrixMadType : int32_t { NORMAL, HF32, MXMODE };
enum class DequantType : int32_t { SCALAR, TENSOR };
enum class ScheduleType : int32_t { INNER_PRODUCT, OUTER_PRODUCT, N_BUFFER_33 };
enum class TilingPolicy : int32_t { FIXED_A_TSCM, FIXED_B_TSCM, FIXED_A_B_TSCM, NO_POLICY };

struct MatTilingType {
  TPosition pos = TPosition::GM;
  CubeFormat type = CubeFormat::ND;
  DataType dataType = DataType::DT_FLOAT;
  bool isTrans = false, isDB = true, hasSetScaleType = false;
  TPosition scalePos = TPosition::GM;
  CubeFormat scaleType = CubeFormat::ND;
  bool isScaleTrans = false;
};

struct BufferPool {
  int32_t l1Size, l0CSize, ubSize, l0ASize, l0BSize, btSize;
  int32_t l1AlignSize = 32, l0CAlignSize = 32, l0AAlignSize = 32, l0BAlignSize = 32, ubAlignSize = 32;
};

}  // namespace matmul_tiling

namespace ascemu {

// A length of -1 is not set.
struct MatmulRequest {
  struct MnmAdjust {
    int32_t maxBaseM = INT32_MAX, maxBaseN = INT32_MAX, maxBaseK = INT32_MAX;
    int32_t minBaseM = 0, minBaseN = 0, minBaseK = 0;
  };

  platform_ascendc::SocVersion socVersion = platform_ascendc::SocVersion::ASCEND910B;
  // Without a platform, the vendor plans for a 910B.
  matmul_tiling::BufferPool oriBufferPool_ = {524032, 131072, 196352, 65536, 65536, 1024};
  matmul_tiling::BufferPool bufferPool_ = oriBufferPool_;
  matmul_tiling::MatTilingType aType_, bType_, cType_, biasType_;
  int32_t blockDim = 1;
  // The whole matrices; the part to compute; one core's share of that; and one instruction's.
  int32_t orgM = -1, orgN = -1, orgKa = -1, orgKb = -1;
  int32_t singleM = -1, singleN = -1, singleK = -1;
  int32_t singleCoreM = -1, singleCoreN = -1, singleCoreK = -1;
  int32_t baseM = -1, baseN = -1, baseK = -1;
  int32_t alignSingleM = 1, alignSingleN = 1, alignSingleK = 1;
  int32_t maxSingleM = -1, maxSingleN = -1, maxSingleK = -1, minSingleM = -1, minSingleN = -1,
          minSingleK = -1;
  MnmAdjust adjust_;
  int32_t aLayoutInfoB = 0, aLayoutInfoS = 0, aLayoutInfoN = 0, aLayoutInfoG = 0, aLayoutInfoD = 0;
  int32_t bLayoutInfoB = 0, bLayoutInfoS = 0, bLayoutInfoN = 0, bLayoutInfoG = 0, bLayoutInfoD = 0;
  int32_t cLayoutInfoB = 0, cLayoutInfoS1 = 0, cLayoutInfoN = 0, cLayoutInfoG = 0, cLayoutInfoS2 = 0;
  int32_t batchNum = 0, batchM = 1, batchN = 1, singleBatchM = 1, singleBatchN = 1;
  int32_t mmConfigType = 1;  // 0 for Norm, 1 for MDL.
  matmul_tiling::MatrixTraverse traverse_ = matmul_tiling::MatrixTraverse::NOSET;
  matmul_tiling::MatrixMadType madType_ = matmul_tiling::MatrixMadType::NORMAL;
  matmul_tiling::ScheduleType scheduleType = matmul_tiling::ScheduleType::INNER_PRODUCT;
  matmul_tiling::DequantType deqType = matmul_tiling::DequantType::SCALAR;
  bool isBias = false, isSparse_ = false, enableSplitK_ = false, isBMNKBmm = false;
  bool enableL1CacheUB = false, enVecND2NZ = false;
};

// 0 for a type that no Matmul takes.
constexpr int32_t BitsOf(matmul_tiling::DataType type) {
  using T = matmul_tiling::DataType;
  switch (type) {
      // clang-format off
    case T::DT_INT4: case T::DT_FLOAT4_E2M1: case T::DT_FLOAT4_E1M2:
      return 4;
    case T::DT_INT8: case T::DT_UINT8: case T::DT_HIFLOAT8:
    case T::DT_FLOAT8_E4M3FN: case T::DT_FLOAT8_E5M2: case T::DT_FLOAT8_E8M0:
      return 8;
    case T::DT_FLOAT16: case T::DT_BF16: case T::DT_BFLOAT16: case T::DT_INT16: case T::DT_UINT16:
      return 16;
    case T::DT_FLOAT: case T::DT_INT32: case T::DT_UINT32:
      return 32;
    case T::DT_INT64: case T::DT_UINT64:
      return 64;
    // clang-format on
    default:
      return 0;
  }
}

}  // namespace ascemu
