#include "ascendc/library_rearrange.h"

#include <functional>

#include "library/library_call.h"
#include "operations/scratch.h"
#include "operations/vector/elements.h"
#include "rules/element_types.h"
#include "rules/parameters.h"
#include "support/rounding.h"
#include "tiling/scratch_sizes.h"

namespace ascemu {
namespace {

using AscendC::TransposeType;

constexpr int64_t kFilled = -1;

// `source_of` gives the place in `src` of each element of `dst`, or kFilled.
void Rearrange(Instruction& instruction, const Local& dst, int64_t dst_count, const Local& src,
               int64_t src_count, const std::function<int64_t(int64_t)>& source_of, Scalar filling = {}) {
  if (dst_count == 0) return;
  instruction.RequireAligned(dst, "dst");
  instruction.RequireAligned(src, "src");
  Elements values(src.element_bytes), result(src.element_bytes);
  values.Read(instruction, src, "src", 0, src_count);
  // A wild shape would exhaust the host's memory.
  RequireWithin(instruction.call, "the size of the result", dst_count, 0, CurrentChip().ub_bytes);
  for (int64_t i = 0; i < dst_count; ++i) {
    const int64_t source = source_of(i);
    source == kFilled ? result.Add(&filling.bits) : result.Take(values, source);
  }
  result.Write(instruction, dst, "dst", 0);
  instruction.core.counters.vector_repeats += DivideUp(dst_count * src.element_bytes, kRepeatBytes);
}

// The place of an element along each axis, the last of which varies fastest.
template <size_t rank>
std::array<int64_t, rank> Unravel(int64_t index, const int64_t (&lengths)[rank]) {
  std::array<int64_t, rank> place;
  for (size_t axis = rank; axis-- > 0; index /= lengths[axis]) place[axis] = index % lengths[axis];
  return place;
}

// The transpositions of attention, among batches, heads, the sequence and each head's depth.
void SwapHeads(Instruction& instruction, const Local& dst, const Local& src, TransposeType type,
               const ConfusionTransposeTiling& plan) {
  constexpr int64_t kSide = 16;
  const int64_t batches = plan.param1, heads = plan.param2, depth = plan.param3,
                strips = DivideUp(depth, kSide);
  const int64_t sequence =
      type <= TransposeType::TRANSPOSE_NZ2NZ_0213
          ? plan.param4
          : kSide * (type == TransposeType::TRANSPOSE_NZ2NZ_012_WITH_N ? plan.param7 : plan.param6);
  const int64_t joined_strips = DivideUp(heads * depth, kSide);
  const int64_t apart = batches * heads * strips * sequence * kSide;
  const int64_t joined = batches * joined_strips * sequence * kSide;
  const auto of_apart = [&](int64_t b, int64_t head, int64_t s, int64_t d) {
    return head >= heads ? kFilled
                         : (((b * heads + head) * strips + d / kSide) * sequence + s) * kSide + d % kSide;
  };
  const auto of_joined = [&](int64_t b, int64_t head, int64_t s, int64_t d) {
    const int64_t h = head * depth + d;
    return d >= depth ? kFilled : ((b * joined_strips + h / kSide) * sequence + s) * kSide + h % kSide;
  };
  const bool splits =
      type == TransposeType::TRANSPOSE_NZ2NZ_012_WITH_N || type == TransposeType::TRANSPOSE_NZ2ND_012_WITH_N;
  const bool joins = type >= TransposeType::TRANSPOSE_NZ2ND_012_WITHOUT_N;
  Rearrange(instruction, dst, joins ? joined : apart, src, splits ? joined : apart, [&](int64_t i) {
    switch (type) {
      case TransposeType::TRANSPOSE_NZ2ND_0213: {
        const auto [b, s, head, d] = Unravel(i, {batches, sequence, heads, strips * kSide});
        return of_apart(b, head, s, d);
      }
      case TransposeType::TRANSPOSE_NZ2NZ_0213: {
        const auto [b, s, strip, head, d] = Unravel(i, {batches, sequence, strips, heads, kSide});
        return of_apart(b, head, s, strip * kSide + d);
      }
      case TransposeType::TRANSPOSE_NZ2NZ_012_WITH_N: {
        const auto [b, head, strip, s, d] = Unravel(i, {batches, heads, strips, sequence, kSide});
        return of_joined(b, head, s, strip * kSide + d);
      }
      case TransposeType::TRANSPOSE_NZ2ND_012_WITH_N: {
        const auto [b, head, s, d] = Unravel(i, {batches, heads, sequence, strips * kSide});
        return of_joined(b, head, s, d);
      }
      case TransposeType::TRANSPOSE_NZ2ND_012_WITHOUT_N: {
        const auto [b, s, h] = Unravel(i, {batches, sequence, joined_strips * kSide});
        return of_apart(b, h / depth, s, h % depth);
      }
      default: {
        const auto [b, strip, s, within] = Unravel(i, {batches, joined_strips, sequence, kSide});
        const int64_t h = strip * kSide + within;
        return of_apart(b, h / depth, s, h % depth);
      }
    }
  });
}

}  // namespace

void ResizeRows(const Call& call, const Local& dst, const Local& src, const PaddedMatrix& matrix,
                int64_t left, int64_t right, int32_t value, const Local& scratch) {
  LibraryCall instruction(call);
  RequireType(call, src.type, takes::kPad);
  const int64_t rows = matrix.rows, pitch = matrix.pitch, per_block = kBlockBytes / src.element_bytes;
  const bool is_aligned = pitch % per_block == 0;
  // Padded rows of whole blocks keep their length, and the elements after their real ones are replaced.
  const int64_t kept = right < 0 ? pitch + right : is_aligned ? matrix.columns : pitch;
  const int64_t width = right < 0 ? kept : RoundUp(pitch, per_block);
  if (is_aligned) left = 0;
  if (kept < 0 || (right < 0 && !is_aligned) || (right >= 0 && left + kept + right > width)) {
    Fault({"parameter_invalid", call.site,
           Format("%s is given rows of %ld elements, leftPad %ld and rightPad %ld.", call.api, pitch, left,
                  std::abs(right)),
           "Pad fills a row up to the next 32-byte block, and UnPad takes rows of whole blocks."});
  }
  if (!is_aligned && CurrentChip().is_2201()) {
    RequireScratch(call, scratch, scratch::OfPad(ge::Shape({rows, pitch})).least);
    UseScratch(instruction, scratch, kRepeatBytes);
  }
  Scalar filling;
  WithNumberType(src.type, [&](auto number) {
    number = value;
    Store(src.type, &number, reinterpret_cast<uint8_t*>(&filling.bits), 1);
  });
  const auto source_of = [&](int64_t i) {
    const int64_t column = i % width - left;
    const bool stays = column >= 0 && (column < kept || (is_aligned && column >= kept + right));
    return stays ? i / width * pitch + column : kFilled;
  };
  Rearrange(instruction, dst, rows * width, src, rows * pitch, source_of, filling);
}

void SwapAxes(const Call& call, const Local& dst, const Local& src, TransposeType type,
              const ConfusionTransposeTiling& shape, const Local& scratch) {
  LibraryCall instruction(call);
  if (type == TransposeType::TRANSPOSE_ND2NZ_WITH_INTLV) {
    StopWithoutVerdict(call.site, "The emulator lacks Transpose with TRANSPOSE_ND2NZ_WITH_INTLV.");
  }
  if (type >= TransposeType::TRANSPOSE_ND2ND_021) {
    RequireArch(call, 3510, "of three axes", "Transpose matrices with TRANSPOSE_ND2ND_ONLY.");
  } else {
    RequireWithin(call, "transposeType", static_cast<int>(type), 1, 7);
    RequireType(call, src.type, takes::kPad);
  }
  if (type < TransposeType::TRANSPOSE_ND2ND_ONLY) {
    if (CurrentChip().is_2201()) {
      RequireScratch(call, scratch,
                     scratch::OfTranspose({}, src.element_bytes, static_cast<int>(type)).least);
    }
    UseScratch(instruction, scratch, kRepeatBytes);
    return SwapHeads(instruction, dst, src, type, shape);
  }
  const int64_t n = type == TransposeType::TRANSPOSE_ND2ND_ONLY ? 1 : shape.param0, h = shape.param1,
                w = shape.param2;
  Rearrange(instruction, dst, n * h * w, src, n * h * w, [&](int64_t i) {
    if (type == TransposeType::TRANSPOSE_ND2ND_102) {
      const auto [y, image, x] = Unravel(i, {h, n, w});
      return (image * h + y) * w + x;
    }
    if (type == TransposeType::TRANSPOSE_ND2ND_210) {
      const auto [x, y, image] = Unravel(i, {w, h, n});
      return (image * h + y) * w + x;
    }
    const auto [image, x, y] = Unravel(i, {n, w, h});
    return (image * h + y) * w + x;
  });
}

void BroadcastAxes(const Call& call, const Local& dst, const Local& src, const uint32_t* dst_shape,
                   const uint32_t* src_shape, int rank) {
  LibraryCall instruction(call);
  RequireWithin(call, "rank", rank, 1, 9);
  int64_t dst_count = 1, src_count = 1;
  for (int axis = 0; axis < rank; ++axis) {
    if (src_shape[axis] != 1 && src_shape[axis] != dst_shape[axis]) {
      Fault({"parameter_invalid", call.site,
             Format("%s cannot make %u elements of %u along axis %d.", call.api, dst_shape[axis],
                    src_shape[axis], axis),
             "Each axis of the source must have one element, or as many as the result's."});
    }
    dst_count *= dst_shape[axis];
    src_count *= src_shape[axis];
  }
  Rearrange(instruction, dst, dst_count, src, src_count, [&](int64_t i) {
    int64_t source = 0, step = 1;
    for (int axis = rank; axis-- > 0; i /= dst_shape[axis], step *= src_shape[axis]) {
      source += i % dst_shape[axis] % src_shape[axis] * step;
    }
    return source;
  });
}

}  // namespace ascemu
