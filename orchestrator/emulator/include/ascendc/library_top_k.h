// The library's sorting of plain values, and its selection of the largest or smallest elements of each row.
#pragma once

#include <cstdint>

#include "ascendc/algorithms.h"
#include "ascendc/element_types.h"
#include "ascendc/library_tiling.h"
#include "ascendc/scratch_forms.h"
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
// Either tensor of indices may have no buffer.
void SortValues(const Call& call, const Local& dst, const Local& dst_indices, const Local& src,
                const Local& src_indices, const Local& scratch, int64_t count, AscendC::SortConfig config,
                bool reuses);

}  // namespace ascemu

namespace AscendC {

template <typename T, bool isInitIndex = false, bool isHasfinish = false, bool isReuseSrc = false,
          TopKMode mode = TopKMode::TOPK_NORMAL, const TopKConfig& config = defaultTopKConfig>
void TopK(const LocalTensor<T>& dst, const LocalTensor<int32_t>& dst_indices, const LocalTensor<T>& src,
          const LocalTensor<int32_t>& src_indices, const LocalTensor<bool>& finished,
          const LocalTensor<uint8_t>& scratch, int32_t k, const TopkTiling&, const TopKInfo& shape,
          bool largest = true, ASCEMU_SITE) {
  if (config.order != TopKOrder::UNSET) largest = config.order == TopKOrder::LARGEST;
  ascemu::Apply({"TopK", site},
                {mode, shape, k, largest, isInitIndex, isHasfinish, dst.view(), dst_indices.view(),
                 src.view(), src_indices.view(), finished.view(), scratch.view()});
}

template <typename T, bool isInitIndex = false, bool isHasfinish = false, bool isReuseSrc = false,
          TopKMode mode = TopKMode::TOPK_NORMAL, const TopKConfig& config = defaultTopKConfig>
void TopK(const LocalTensor<T>& dst, const LocalTensor<int32_t>& dst_indices, const LocalTensor<T>& src,
          const LocalTensor<int32_t>& src_indices, const LocalTensor<bool>& finished, int32_t k,
          const TopkTiling& tiling, const TopKInfo& shape, bool largest = true, ASCEMU_SITE) {
  TopK<T, isInitIndex, isHasfinish, false, mode, config>(dst, dst_indices, src, src_indices, finished, {}, k,
                                                         tiling, shape, largest, site);
}

#define ASCEMU_SORT(space, Scratch, Template, parameters, dst_indices, src_indices)                    \
  template <ASCEMU_UNPACK Template, bool isReuseSource = false,                                        \
            const SortConfig& config = DEFAULT_SORT_CONFIG>                                            \
  void Sort(const LocalTensor<T>& dst, ASCEMU_UNPACK parameters, ASCEMU_UNPACK Scratch uint32_t count, \
            ASCEMU_SITE) {                                                                             \
    ASCEMU_REQUIRE_TYPE("Sort of plain values", kSortOfValues, T);                                     \
    ascemu::SortValues({"Sort", site}, dst.view(), dst_indices, src.view(), src_indices, space, count, \
                       config, isReuseSource);                                                         \
  }

ASCEMU_BOTH(ASCEMU_SORT, (typename T), (const LocalTensor<T>& src), {}, {})
ASCEMU_BOTH(ASCEMU_SORT, (typename T), (const LocalTensor<uint32_t>& order, const LocalTensor<T>& src),
            order.view(), {})
ASCEMU_BOTH(ASCEMU_SORT, (typename T, typename U),
            (const LocalTensor<U>& order, const LocalTensor<T>& src, const LocalTensor<U>& given),
            order.view(), given.view())
#undef ASCEMU_SORT

}  // namespace AscendC
