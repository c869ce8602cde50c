// The planner of the cube's Matmul, which the emulator lacks.
//
// It is declared so that a library of many operators builds. Asking it for a plan gives no verdict.
#pragma once

#include <cstdint>

#include "ascendc/library_tiling.h"
#include "emulator/abi.h"
#include "tiling/platform/platform_ascendc.h"

namespace ascemu {
// Reports it, and returns the vendor's code for failure.
int64_t RefuseMatmulPlan(const Site& site);
}  // namespace ascemu

namespace matmul_tiling {

enum class DataType : int32_t {
  DT_FLOAT = 0,
  DT_FLOAT16 = 1,
  DT_INT8 = 2,
  DT_INT32 = 3,
  DT_BF16 = 27,
  DT_INT4 = 29,
  DT_BFLOAT16 = 33,
};
enum class TPosition : int32_t { GM, A1, A2, B1, B2, C1, C2, CO1, CO2, VECIN, VECOUT, VECCALC, SPM, TSCM };
enum class CubeFormat : int32_t { ND, NZ, ZN, ZZ, NN, ND_ALIGN, SCALAR, VECTOR };
enum class MatrixTraverse : int32_t { NOSET, FIRSTM, FIRSTN };

class MatmulApiTiling {
 public:
  MatmulApiTiling() = default;
  explicit MatmulApiTiling(const platform_ascendc::PlatformAscendC&) {}

  int32_t SetAType(TPosition, CubeFormat, DataType, bool = false) { return 0; }
  int32_t SetBType(TPosition, CubeFormat, DataType, bool = false) { return 0; }
  int32_t SetCType(TPosition, CubeFormat, DataType) { return 0; }
  int32_t SetBiasType(TPosition, CubeFormat, DataType) { return 0; }
  int32_t SetShape(int32_t, int32_t, int32_t) { return 0; }
  int32_t SetOrgShape(int32_t, int32_t, int32_t, int32_t = 0) { return 0; }
  int32_t EnableBias(bool = false) { return 0; }
  int32_t SetBias(bool = false) { return 0; }
  int32_t SetFixSplit(int32_t = -1, int32_t = -1, int32_t = -1) { return 0; }
  int32_t SetBufferSpace(int32_t = -1, int32_t = -1, int32_t = -1, int32_t = -1) { return 0; }
  int32_t SetTraverse(MatrixTraverse) { return 0; }

  int64_t GetTiling(TCubeTiling&, ASCEMU_SITE) { return ascemu::RefuseMatmulPlan(site); }
};

class MultiCoreMatmulTiling : public MatmulApiTiling {
 public:
  using MatmulApiTiling::MatmulApiTiling;

  int32_t SetDim(int32_t) { return 0; }
  int32_t SetSingleShape(int32_t = -1, int32_t = -1, int32_t = -1) { return 0; }
};

}  // namespace matmul_tiling
