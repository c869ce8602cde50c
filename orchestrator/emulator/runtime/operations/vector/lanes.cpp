#include "operations/vector/lanes.h"

#include "ascendc/c_api/vector_forms.h"
#include "ascendc/repeat.h"
#include "report/findings.h"
#include "support/rounding.h"

namespace ascemu {
namespace {

constexpr int32_t kMaskWordBits = 64;

uint64_t LeadingBits(int64_t count) {
  return count >= kMaskWordBits ? ~uint64_t{0} : count <= 0 ? 0 : (uint64_t{1} << count) - 1;
}

void SetLeadingLanes(MaskRegister& mask, int64_t lanes) {
  mask.low = LeadingBits(lanes);
  mask.high = LeadingBits(lanes - kMaskWordBits);
}

void ApplyMask(const Call& call, const Mask& argument, int32_t per_repeat, MaskRegister& mask) {
  mask.bits_set_by.reset();
  if (argument.is_bits || mask.counts_elements) {
    mask.low = argument.low;
    mask.high =
        argument.is_bits && !mask.counts_elements && per_repeat > kMaskWordBits ? argument.words[1] : 0;
    return;
  }
  if (argument.low > static_cast<uint64_t>(per_repeat)) {
    Fault({"parameter_invalid", call.site,
           Format("%s: the mask is %lu, but a repeat of this type has %d lanes.", call.api, argument.low,
                  per_repeat),
           "The mask counts the lanes of one repeat, which is 256 bytes. The count form takes any length."});
  }
  SetLeadingLanes(mask, argument.low);
}

}  // namespace

Lanes::Lanes(Instruction& instruction, const Extent& extent, uint32_t widest, int repeat_bits)
    : per_repeat_(kRepeatBytes / widest), last_repeat_lanes_(per_repeat_) {
  MaskRegister& mask = instruction.core.mask;
  const bool is_count_form = extent.form == Extent::Form::kCount;
  if (is_count_form && extent.sets_mask) {
    CoverElements(instruction.call, extent.count);
    mask = {};
  } else {
    if (extent.sets_mask) ApplyMask(instruction.call, extent.mask, per_repeat_, mask);
    if (mask.counts_elements) {
      CoverElements(instruction.call, static_cast<int64_t>(mask.low));
    } else {
      repeats_ = is_count_form ? 1 : instruction.Truncate("repeatTime", extent.count, repeat_bits);
      CoverMask(mask);
    }
  }
  instruction.core.counters.vector_repeats += repeats_;
}

Lanes::Lanes(Instruction& instruction, int64_t repeats, uint32_t element_bytes)
    : per_repeat_(kRepeatBytes / element_bytes), last_repeat_lanes_(per_repeat_) {
  CoverElements(instruction.call, repeats * per_repeat_);
  instruction.core.counters.vector_repeats += repeats_;
}

void Lanes::CoverElements(const Call& call, int64_t count) {
  if (count < 0) {
    Fault({"parameter_invalid", call.site, Format("%s: the count is %ld.", call.api, count),
           "Check the length of the last tile, and of cores that have no work."});
  }
  repeats_ = DivideUp(count, per_repeat_);
  last_repeat_lanes_ = count - (repeats_ - 1) * per_repeat_;
  leading_ = count;
  runs_[run_count_++] = {0, per_repeat_};
}

void Lanes::CoverMask(const MaskRegister& mask) {
  for (int32_t lane = 0; lane < std::min(per_repeat_, 2 * kMaskWordBits); ++lane) {
    const uint64_t word = lane < kMaskWordBits ? mask.low : mask.high;
    if ((word >> (lane % kMaskWordBits) & 1) == 0) continue;
    if (run_count_ == 0 || runs_[run_count_ - 1].first + runs_[run_count_ - 1].count != lane) {
      runs_[run_count_++] = {lane, 0};
    }
    ++runs_[run_count_ - 1].count;
  }
  if (run_count_ == 0) repeats_ = 0;
  if (run_count_ == 1 && runs_[0].first == 0 && (runs_[0].count == per_repeat_ || repeats_ == 1)) {
    leading_ = repeats_ * runs_[0].count;
  }
}

void UseCounterMask(const Call& call, bool counts_elements) {
  const Event event(call);
  MaskRegister& mask = event.core.mask;
  mask.counts_elements = counts_elements;
  mask.mode_set_by = event.call;
}

void SetMaskBits(const Call& call, uint64_t high, uint64_t low) {
  const Event event(call);
  MaskRegister& mask = event.core.mask;
  mask.bits_set_by = event.call;
  mask.high = high;
  mask.low = low;
}

void CountElements(const Call& call, uint32_t count) {
  const Event event(call);
  event.core.mask = {true, count, 0, event.call};
}

void SetMaskLanes(const Call& call, int64_t leading_lanes) {
  SetMaskBits(call, LeadingBits(leading_lanes - kMaskWordBits), LeadingBits(leading_lanes));
}

}  // namespace ascemu
