// Quantising and its reverse. Each step rounds to the type in which the vendor takes it.

#include "ascendc/library_quant.h"

#include <algorithm>

#include "library/library_call.h"
#include "library/numbers.h"
#include "operations/scratch.h"
#include "operations/vector/roundings.h"
#include "rules/element_types.h"
#include "rules/parameters.h"
#include "support/rounding.h"
#include "tiling/scratch_sizes.h"

namespace ascemu {
namespace {

using AscendC::RoundMode;
using Way = Rescaling::Form;

bool Narrows(const Rescaling& job) { return job.form <= Way::kQuantiseByPolicy; }

DType StepsOf(const Rescaling& job) {
  using namespace types;
  constexpr TypeSet kFp8 = kFloats8 & ~SetOf(DType::kHiFloat8);
  const DType scale = job.scale.tensor.type;
  if (Narrows(job) && IsIn(job.dst.type, kFp8)) return DType::kFloat;
  if (job.form == Way::kOlderQuantise) return DType::kHalf;
  if (job.form == Way::kQuantiseByPolicy) return IsIn(scale, kFloats) ? scale : DType::kFloat;
  const bool in_half =
      job.form == Way::kOlderAntiQuantise && scale == DType::kHalf && !IsIn(job.src.type, kFp8);
  return in_half ? DType::kHalf : DType::kFloat;
}

// The others ignore theirs, whatever the config says.
bool AddsOffset(const Rescaling& job) {
  return job.form != Way::kDequantise && !IsIn((Narrows(job) ? job.dst : job.src).type, types::kFloats4);
}

// Of the side whose rows the vendor's code steps over. 0 if it takes any length.
int64_t AlignedBitsOfRow(const Rescaling& job) {
  const auto [rows, columns, part_rows, part_columns] = job.parts;
  const bool is_by_channel = part_rows == rows && part_columns == 1;
  if (is_by_channel && job.form == Way::kOlderQuantise) return columns * 8;
  if (is_by_channel && job.form == Way::kOlderAntiQuantise && !IsIn(job.src.type, types::kFloats4)) {
    if (CurrentChip().is_2201()) return columns * BitsOf(job.dst);
    if (columns < kBlockBytes) return 0;
  }
  return columns * BitsOf(job.src);
}

void CheckRescaling(const Call& call, const Rescaling& job) {
  RequireType(call, (Narrows(job) ? job.src : job.dst).type,
              job.form == Way::kOlderQuantise ? takes::kQuantInput
                                              : Supported{types::kF16 | types::kBf16, types::kF32});
  RequireType(call, (Narrows(job) ? job.dst : job.src).type,
              Narrows(job)                   ? takes::kQuantOutput
              : job.form == Way::kDequantise ? takes::kDequantInput
                                             : takes::kAntiQuantInput);
  const auto [rows, columns, part_rows, part_columns] = job.parts;
  if (rows * columns == 0) return;
  RequireWithin(call, "groupSize", std::min(part_rows, part_columns), 1, UINT32_MAX);
  if (const int64_t bits = AlignedBitsOfRow(job); rows > 1 && bits % (8 * kBlockBytes) != 0) {
    Fault({"parameter_invalid", call.site, Format("%s is given rows of %ld bytes.", call.api, bits / 8),
           "Pad each row to whole 32-byte blocks."});
  }
}

int64_t LeastScratch(const Rescaling& job, int64_t scales) {
  if (!CurrentChip().is_2201()) return 0;
  const auto [rows, columns, part_rows, part_columns] = job.parts;
  // Only float needs room, for its copy in half.
  if (Narrows(job))
    return job.src.type == DType::kFloat ? std::min(scratch::OfQuant(0).least, 2 * columns) : 0;
  if (job.dst.type == DType::kHalf) return 0;
  const bool is_transposed = part_rows == 1 && part_columns > 1;
  return std::min(
      rows * columns * int64_t{sizeof(float)},
      scratch::OfAntiQuant(ge::Shape({rows, columns}), scales, is_transposed, ge::DT_INT8, ge::DT_BF16)
          .least);
}

// A mode that the result's type lacks stands for its usual one.
RoundMode ModeOf(const Rescaling& job) {
  if (job.dst.type == DType::kHiFloat8)
    return job.mode == RoundMode::CAST_HYBRID ? job.mode : RoundMode::CAST_ROUND;
  return IsIn(job.dst.type, types::kFloats8) || job.mode > RoundMode::CAST_TRUNC ? RoundMode::CAST_RINT
                                                                                 : job.mode;
}

}  // namespace

Parts PartsAlongK(int64_t elements, int64_t k, bool is_transposed, int64_t height, int64_t width) {
  if (k == 0) return Parts::Whole(0);
  const int64_t given = is_transposed ? height : width;
  const int64_t channels = given != 0 ? given : elements / k;
  const int64_t group = DivideUp(k, std::max<int64_t>(is_transposed ? width : height, 1));
  return is_transposed ? Parts{channels, k, 1, group} : Parts{k, channels, group, 1};
}

void Rescale(const Call& call, const Rescaling& job) {
  LibraryCall instruction(call);
  CheckRescaling(call, job);
  const auto [rows, columns, part_rows, part_columns] = job.parts;
  if (rows * columns == 0) return;
  const int64_t parts_in_row = DivideUp(columns, part_columns);
  const int64_t parts = DivideUp(rows, part_rows) * parts_in_row;
  const DType steps = StepsOf(job);
  const auto read = [&](const Coefficient& coefficient, const char* role) {
    Numbers numbers = coefficient.is_tensor ? Numbers(instruction, coefficient.tensor, role, parts)
                                            : Numbers(coefficient.value, parts);
    for (float& value : numbers.values) value = Narrow(steps, value);
    return numbers;
  };
  const Numbers src(instruction, job.src, "src", rows * columns);
  const Numbers scales = read(job.scale, "scale");
  const Numbers offsets = read(AddsOffset(job) ? job.offset : Coefficient(), "offset");
  RequireScratch(call, job.scratch, LeastScratch(job, job.scale.is_tensor ? parts : 1));
  if (Narrows(job) ? job.src.type == DType::kFloat : job.dst.type != DType::kHalf) {
    UseScratch(instruction, job.scratch, kBlockBytes);
  }

  const int64_t count = rows * columns, bits = BitsOf(job.dst);
  instruction.RequireAligned(job.dst, "dst");
  uint8_t* const to = instruction.Write(job.dst, "dst", 0, DivideUp(count * bits, 8), Flow::kConstant);
  Floats results(RoundUp(count, 2));
  for (int64_t i = 0; i < count; ++i) {
    const int64_t part = i / columns / part_rows * parts_in_row + i % columns / part_columns;
    const float x = Narrow(steps, src.values[i]), scale = scales.values[part], offset = offsets.values[part];
    // Adding 0 would lose the sign of a zero.
    const auto shifted = [&](float value) { return offset == 0 ? value : Narrow(steps, value + offset); };
    results[i] = Narrows(job) ? shifted(Narrow(steps, x * scale)) : shifted(x) * scale;
    for (const Origin* origin : {scales.OriginOf(part), offsets.OriginOf(part), src.OriginOf(i)}) {
      if (origin)
        instruction.core.undefined.Mark(Range::Of(to + i * bits / 8, job.dst.element_bytes), *origin);
    }
  }
  if (Narrows(job)) {
    ConvertPacked(job.dst.type, DType::kFloat, ModeOf(job), true, to,
                  reinterpret_cast<uint8_t*>(results.data()), count);
  } else {
    Store(job.dst.type, results.data(), to, count);
  }
  const int64_t widest = std::max(job.src.element_bytes, job.dst.element_bytes);
  instruction.core.counters.vector_repeats += DivideUp(rows * columns * widest, kRepeatBytes);
}

}  // namespace ascemu
