// The calls that work across the lanes of a register: reductions, histograms and rearrangements.
#pragma once

#include <cstdint>

#include "ascendc/registers/types.h"

namespace AscendC::Reg {

enum class PairReduce { SUM };
enum class IndexOrder { INCREASE_ORDER, DECREASE_ORDER };
enum class HistogramsBinType { BIN0, BIN1 };
enum class HistogramsType { FREQUENCY, ACCUMULATE };
enum class GatherMaskMode { NO_STORE_REG, STORE_REG };

#define ASCEMU_TENSOR typename S, ascemu::reg::IfTensor<S> = 0
#define ASCEMU_ONE_TYPE typename T = DefaultType, MaskMergeMode = MaskMergeMode::ZEROING
#define ASCEMU_TWO_TYPES \
  typename T = DefaultType, typename U = DefaultType, MaskMergeMode = MaskMergeMode::ZEROING
#define ASCEMU_BY_TYPE ReduceType type = ReduceType::SUM

// The last arguments are the first parameters of the template.
#define ASCEMU_REDUCE(Name, type, group, set, ...)                                                         \
  template <__VA_ARGS__, typename S, typename V = S>                                                       \
  void Name(S& dst, const V& src, ASCEMU_REG_MASK) {                                                       \
    ASCEMU_REG_TAKES(Name, V, set);                                                                        \
    ascemu::reg::Reduce(ASCEMU_REG_MASKED_CALL(Name), type, ascemu::reg::Group::group, V::kLanes, dst.reg, \
                        src.reg, mask.lanes);                                                              \
  }
#define ASCEMU_OF_REGISTER kRegister, (kInts & ~kInts8) | kF16F32
#define ASCEMU_OF_BLOCKS kBlock, kInts16 | kInts32 | kF16F32
#define ASCEMU_ROW(...) ASCEMU_REDUCE(__VA_ARGS__)
ASCEMU_ROW(Reduce, type, ASCEMU_OF_REGISTER, ASCEMU_BY_TYPE, ASCEMU_TWO_TYPES)
ASCEMU_ROW(ReduceSum, ReduceType::SUM, ASCEMU_OF_REGISTER, ASCEMU_TWO_TYPES)
ASCEMU_ROW(ReduceMax, ReduceType::MAX, ASCEMU_OF_REGISTER, ASCEMU_ONE_TYPE)
ASCEMU_ROW(ReduceMin, ReduceType::MIN, ASCEMU_OF_REGISTER, ASCEMU_ONE_TYPE)
ASCEMU_ROW(ReduceDataBlock, type, ASCEMU_OF_BLOCKS, ASCEMU_BY_TYPE, ASCEMU_TWO_TYPES)
ASCEMU_ROW(ReduceDataBlock, type, ASCEMU_OF_BLOCKS, ReduceType type, typename T, MaskMergeMode)
ASCEMU_ROW(ReduceSumWithDataBlock, ReduceType::SUM, ASCEMU_OF_BLOCKS, ASCEMU_TWO_TYPES)
ASCEMU_ROW(ReduceSumWithDataBlock, ReduceType::SUM, ASCEMU_OF_BLOCKS, typename T, MaskMergeMode)
ASCEMU_ROW(ReduceMaxWithDataBlock, ReduceType::MAX, ASCEMU_OF_BLOCKS, ASCEMU_ONE_TYPE)
ASCEMU_ROW(ReduceMinWithDataBlock, ReduceType::MIN, ASCEMU_OF_BLOCKS, ASCEMU_ONE_TYPE)
ASCEMU_ROW(PairReduceElem, ReduceType::SUM, kPair, kF16F32, PairReduce = PairReduce::SUM, ASCEMU_ONE_TYPE)
ASCEMU_ROW(PairReduceSum, ReduceType::SUM, kPair, kF16F32, ASCEMU_ONE_TYPE)

#define ASCEMU_INTERLEAVE(Name, undoes)                                                                  \
  template <typename T = DefaultType, ASCEMU_TENSOR>                                                     \
  void Name(S& dst0, S& dst1, S& a, S& b, ASCEMU_SITE) {                                                 \
    ascemu::reg::Interleave(ASCEMU_REG_CALL(Name), undoes, S::kLanes, dst0.reg, dst1.reg, a.reg, b.reg); \
  }
#define ASCEMU_PACK(Name, undoes, Wide)                                                                   \
  template <typename T = DefaultType, typename U = DefaultType, HighLowPart part = HighLowPart::LOWEST,   \
            typename S, typename V, ascemu::reg::IfTensor<S> = 0>                                         \
  void Name(S& dst, V& src, ASCEMU_SITE) {                                                                \
    ASCEMU_REG_TAKES(Name, Wide, kInts & ~kInts8);                                                        \
    ascemu::reg::Pack(ASCEMU_REG_CALL(Name), undoes, part == HighLowPart::HIGHEST, Wide::kLanes, dst.reg, \
                      src.reg);                                                                           \
  }
#define ASCEMU_SQUEEZE(Name)                                                                               \
  template <typename T = DefaultType, GatherMaskMode mode = GatherMaskMode::NO_STORE_REG, ASCEMU_TENSOR>   \
  void Name(S& dst, S& src, ASCEMU_REG_MASK) {                                                             \
    ASCEMU_REG_TAKES(Name, S, (kInts & ~kInts64) | kF16F32);                                               \
    ascemu::reg::Squeeze(ASCEMU_REG_MASKED_CALL(Name), S::kLanes.bytes, mode == GatherMaskMode::STORE_REG, \
                         dst, src, mask.lanes);                                                            \
  }
#define ASCEMU_UNSQUEEZE(Name)                                                                  \
  template <typename T = DefaultType, typename S>                                               \
  void Name(S& dst, ASCEMU_REG_MASK) {                                                          \
    ASCEMU_REG_TAKES(Name, S, kInts & ~kInts64);                                                \
    ascemu::reg::CountSelected(ASCEMU_REG_MASKED_CALL(Name), S::kLanes.bytes, dst, mask.lanes); \
  }
ASCEMU_INTERLEAVE(Interleave, false)
ASCEMU_INTERLEAVE(DeInterleave, true)
ASCEMU_PACK(Pack, false, V)
ASCEMU_PACK(UnPack, true, S)
ASCEMU_SQUEEZE(Squeeze)
ASCEMU_SQUEEZE(GatherMask)
ASCEMU_UNSQUEEZE(Unsqueeze)
ASCEMU_UNSQUEEZE(PrefixSum)

template <typename T = DefaultType, HighLowPart lane = HighLowPart::LOWEST,
          MaskMergeMode mode = MaskMergeMode::ZEROING, typename S>
void Duplicate(S& dst, S& src, ASCEMU_REG_MASK) {
  ascemu::reg::BroadcastLane(ASCEMU_REG_MASKED_CALL(Duplicate), S::kLanes, lane == HighLowPart::HIGHEST,
                             mode == MaskMergeMode::MERGING, dst.reg, src.reg, mask.lanes);
}

template <typename T = DefaultType, IndexOrder order = IndexOrder::INCREASE_ORDER, typename U, typename S>
void Arange(S& dst, U least, ASCEMU_SITE) {
  ASCEMU_REG_TAKES(Arange, S, kSigned | kF16F32);
  ascemu::reg::Count(ASCEMU_REG_CALL(Arange), S::kLanes, order == IndexOrder::DECREASE_ORDER, dst.reg,
                     ascemu::reg::ScalarFor<S>(least));
}

template <typename T = DefaultType, typename U = DefaultType, typename S, typename V,
          ascemu::reg::IfTensor<S> = 0>
void Gather(S& dst, S& src, V& indices, ASCEMU_SITE) {
  static_assert(S::kLanes.bytes == V::kLanes.bytes && S::kLanes.bytes < 8,
                "a Gather from a register takes indices as wide as its elements, of up to 32 bits");
  ascemu::reg::Permute(ASCEMU_REG_CALL(Gather), S::kLanes.bytes, dst, src, indices);
}

template <typename T = DefaultType, typename U = DefaultType, HistogramsBinType bins, HistogramsType type,
          typename S, typename V>
void Histograms(V& dst, S& src, ASCEMU_REG_MASK) {
  ASCEMU_REG_TAKES(Histograms, S, kU8);
  ascemu::reg::Histogram(ASCEMU_REG_MASKED_CALL(Histograms), type == HistogramsType::ACCUMULATE,
                         bins == HistogramsBinType::BIN0 ? 0 : 128, dst, src, mask.lanes);
}

#undef ASCEMU_TENSOR
#undef ASCEMU_ONE_TYPE
#undef ASCEMU_TWO_TYPES
#undef ASCEMU_BY_TYPE
#undef ASCEMU_REDUCE
#undef ASCEMU_OF_REGISTER
#undef ASCEMU_OF_BLOCKS
#undef ASCEMU_ROW
#undef ASCEMU_INTERLEAVE
#undef ASCEMU_PACK
#undef ASCEMU_SQUEEZE
#undef ASCEMU_UNSQUEEZE

}  // namespace AscendC::Reg
