// Sorting, in descending order. Sorted data are records of 8 bytes: a score, and in the high word an index.
#pragma once

#include <cstdint>

#include "ascendc/element_types.h"
#include "ascendc/tensor.h"
#include "emulator/abi.h"
#include "emulator/fields.h"

namespace ascemu {

inline constexpr uint32_t kRecordBytes = 8;
inline constexpr int kMergeQueues = 4;

struct MergeRequest {
  Local queues[kMergeQueues];
  const uint16_t* lengths;
  bool stops_when_one_is_empty;
  uint16_t valid_queues;
  int64_t repeats;
};

// Sorts each group of 32, or with `scratch` all of them together.
void SortRecords(const Call& call, const Local& dst, const Local& scores, const Local& indices,
                 int64_t groups, const Local* scratch = nullptr);
void MergeRecords(const Call& call, const Local& dst, const MergeRequest& merge);
// How many records the last merge took from each queue.
const uint16_t* MergedCounts(const Call& call);
void SplitRecords(const Call& call, const Local& scores, const Local& indices, const Local& records,
                  int64_t groups);

}  // namespace ascemu

namespace AscendC {

template <typename T>
struct MrgSortSrcList {
  MrgSortSrcList() = default;
  MrgSortSrcList(LocalTensor<T> first, LocalTensor<T> second, LocalTensor<T> third, LocalTensor<T> fourth)
      : src1(first), src2(second), src3(third), src4(fourth) {}

  LocalTensor<T> src1;
  LocalTensor<T> src2;
  LocalTensor<T> src3;
  LocalTensor<T> src4;
};

struct MrgSort4Info {
  MrgSort4Info() = default;
  MrgSort4Info(const uint16_t* lengths, bool stops, ascemu::Argument<uint16_t> valid,
               ascemu::Argument<uint16_t> repeats)
      : elementLengths{lengths[0], lengths[1], lengths[2], lengths[3]},
        ifExhaustedSuspension(stops),
        validBit(valid),
        repeatTimes(repeats) {}

  uint16_t elementLengths[ascemu::kMergeQueues] = {};
  bool ifExhaustedSuspension = false;
  uint16_t validBit = 0;
  ascemu::Field<uint16_t> repeatTimes = 1;
};

template <typename T>
void Sort32(const LocalTensor<T>& dst, const LocalTensor<T>& scores, const LocalTensor<uint32_t>& indices,
            int32_t repeats, ASCEMU_SITE) {
  ASCEMU_REQUIRE_TYPE("Sort32", kSort, T);
  ascemu::SortRecords({"Sort32", site}, dst.view(), scores.view(), indices.view(), repeats);
}

template <typename T, bool isFullSort>
void Sort(const LocalTensor<T>& dst, const LocalTensor<T>& scores, const LocalTensor<uint32_t>& indices,
          const LocalTensor<T>& scratch, int32_t repeats, ASCEMU_SITE) {
  ASCEMU_REQUIRE_TYPE("Sort", kSort, T);
  ascemu::SortRecords({"Sort", site}, dst.view(), scores.view(), indices.view(), repeats,
                      isFullSort ? &scratch.view() : nullptr);
}

template <typename T>
void MrgSort(const LocalTensor<T>& dst, const MrgSortSrcList<T>& src, const MrgSort4Info& params,
             ASCEMU_SITE) {
  ASCEMU_REQUIRE_TYPE("MrgSort", kSort, T);
  ascemu::MergeRecords({"MrgSort", site}, dst.view(),
                       {{src.src1.view(), src.src2.view(), src.src3.view(), src.src4.view()},
                        params.elementLengths,
                        params.ifExhaustedSuspension,
                        params.validBit,
                        params.repeatTimes});
}

inline void GetMrgSortResult(uint16_t& first, uint16_t& second, uint16_t& third, uint16_t& fourth,
                             ASCEMU_SITE) {
  const uint16_t* counts = ascemu::MergedCounts({"GetMrgSortResult", site});
  first = counts[0];
  second = counts[1];
  third = counts[2];
  fourth = counts[3];
}

template <typename T, bool isExhaustedSuspension = false>
void MrgSort(const LocalTensor<T>& dst, const MrgSortSrcList<T>& src, const uint16_t* lengths,
             uint32_t* taken, uint16_t valid, int32_t repeats, ASCEMU_SITE) {
  MrgSort(dst, src, {lengths, isExhaustedSuspension, valid, repeats}, site);
  if constexpr (isExhaustedSuspension) {
    const uint16_t* counts = ascemu::MergedCounts({"MrgSort", site});
    for (int i = 0; i < ascemu::kMergeQueues; ++i) taken[i] = counts[i];
  }
}

// On these archs the scores need no preparation.
template <typename T>
void Concat(LocalTensor<T>& prepared, const LocalTensor<T>& scores, const LocalTensor<T>&, int32_t) {
  prepared = scores;
}

template <typename T>
void Extract(const LocalTensor<T>& scores, const LocalTensor<uint32_t>& indices, const LocalTensor<T>& sorted,
             int32_t repeats, ASCEMU_SITE) {
  ascemu::SplitRecords({"Extract", site}, scores.view(), indices.view(), sorted.view(), repeats);
}

template <typename T>
constexpr uint32_t GetSortLen(uint32_t records) {
  return records * (ascemu::kRecordBytes / sizeof(T));
}

template <typename T>
constexpr uint32_t GetSortOffset(uint32_t record) {
  return GetSortLen<T>(record);
}

}  // namespace AscendC
