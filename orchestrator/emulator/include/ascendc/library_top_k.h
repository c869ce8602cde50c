// The library's selection of the largest or smallest elements of each row.
#pragma once

#include <cstdint>

#include "ascendc/library_tiling.h"
#include "ascendc/tensor.h"
#include "emulator/abi.h"

namespace AscendC {

struct TopKInfo {
  int32_t outter = 1;
  int32_t inner;
  int32_t n;
};

}  // namespace AscendC

namespace ascemu {

struct TopKSelection {
  AscendC::TopKMode mode;
  AscendC::TopKInfo shape;
  int32_t k;
  bool largest;
  bool has_indices;
  bool has_finished_rows;
  Local dst, dst_indices, src, src_indices, finished, scratch;
};

void Apply(const Call& call, const TopKSelection& selection);

}  // namespace ascemu

namespace AscendC {

template <typename T, bool isInitIndex = false, bool isHasfinish = false, bool isReuseSrc = false,
          TopKMode mode = TopKMode::TOPK_NORMAL>
void TopK(const LocalTensor<T>& dst, const LocalTensor<int32_t>& dst_indices, const LocalTensor<T>& src,
          const LocalTensor<int32_t>& src_indices, const LocalTensor<bool>& finished,
          const LocalTensor<uint8_t>& scratch, int32_t k, const TopkTiling&, const TopKInfo& shape,
          bool largest = true, ASCEMU_SITE) {
  ascemu::Apply({"TopK", site},
                {mode, shape, k, largest, isInitIndex, isHasfinish, dst.view(), dst_indices.view(),
                 src.view(), src_indices.view(), finished.view(), scratch.view()});
}

template <typename T, bool isInitIndex = false, bool isHasfinish = false, bool isReuseSrc = false,
          TopKMode mode = TopKMode::TOPK_NORMAL>
void TopK(const LocalTensor<T>& dst, const LocalTensor<int32_t>& dst_indices, const LocalTensor<T>& src,
          const LocalTensor<int32_t>& src_indices, const LocalTensor<bool>& finished, int32_t k,
          const TopkTiling& tiling, const TopKInfo& shape, bool largest = true, ASCEMU_SITE) {
  TopK<T, isInitIndex, isHasfinish, false, mode>(dst, dst_indices, src, src_indices, finished, {}, k, tiling,
                                                 shape, largest, site);
}

}  // namespace AscendC
