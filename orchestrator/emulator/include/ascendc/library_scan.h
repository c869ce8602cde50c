// The running sums of the vendor's library.
#pragma once

#include <cstdint>

#include "ascendc/element_types.h"
#include "ascendc/tensor.h"
#include "emulator/abi.h"

namespace ascemu {

struct MatrixScan {
  uint32_t rows;
  uint32_t columns;
  bool is_along_rows;
  // Sklansky's order: each half is scanned, and the first one's total is added to the second.
  bool adds_by_halves;
};

// `last_row` may be null.
void ScanMatrix(const Call& call, const MatrixScan& scan, const Local& dst, const Local* last_row,
                const Local& src, const Local& scratch);

}  // namespace ascemu

namespace AscendC {

enum class CumSumAlgorithm : uint8_t { CUMSUM_ALGORITHM_LINEBYLINE, CUMSUM_ALGORITHM_SKLANSKY };

struct CumSumConfig {
  bool isLastAxis = true;
  bool isReuseSource = false;
  bool outputLastRow = false;
  CumSumAlgorithm algorithm = CumSumAlgorithm::CUMSUM_ALGORITHM_LINEBYLINE;
};

struct CumSumInfo {
  uint32_t outter = 0;
  uint32_t inner = 0;
};

inline constexpr CumSumConfig defaultCumSumConfig{true, false, true};

template <typename T, const CumSumConfig& config = defaultCumSumConfig>
void CumSum(const LocalTensor<T>& dst, const LocalTensor<T>& last_row, const LocalTensor<T>& src,
            const LocalTensor<uint8_t>& scratch, const CumSumInfo& shape, ASCEMU_SITE) {
  ASCEMU_REQUIRE_TYPE("CumSum", kSumOfRows, T);
  const ascemu::Local last = last_row.view();
  const bool by_halves = config.algorithm == CumSumAlgorithm::CUMSUM_ALGORITHM_SKLANSKY;
  ascemu::ScanMatrix({"CumSum", site}, {shape.outter, shape.inner, config.isLastAxis, by_halves}, dst.view(),
                     config.outputLastRow ? &last : nullptr, src.view(), scratch.view());
}

template <typename T, const CumSumConfig& config = defaultCumSumConfig>
void CumSum(const LocalTensor<T>& dst, const LocalTensor<T>& last_row, const LocalTensor<T>& src,
            const CumSumInfo& shape, ASCEMU_SITE) {
  CumSum<T, config>(dst, last_row, src, {}, shape, site);
}

}  // namespace AscendC
