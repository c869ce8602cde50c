// Moving values between the lanes of registers.
#include "operations/registers/step.h"
#include "operations/scalar/debug.h"
#include "operations/vector/registers.h"
#include "report/findings.h"
#include "support/dtypes.h"

namespace ascemu::reg {
namespace {

template <typename Move>
void MoveLanes(Step& step, Register& dst, const Register& src, const Bits& also_undefined, Move move) {
  Moved moved;
  MoveBytes(moved, src.bytes, step.Take(src.lineage), {}, [&](uint8_t* to, const uint8_t* from) {
    std::memset(to, 0, kBytes);
    move(to, from);
  });
  step.Give(dst, moved.bytes, moved.undefined[0] | also_undefined, {kAllBits, {}}, false);
}

}  // namespace

void BroadcastLane(const Call& call, Lanes lanes, bool is_last, bool merges, Register* dst,
                   const Register* src, const Predicate& mask) {
  const int size = lanes.bytes >> lanes.is_pair;
  const int place = is_last ? kBytes - size : 0;
  for (int part = 0; part <= lanes.is_pair; ++part) {
    Step step(call, Work::kHalfRate);
    const bool is_undefined = Any(step.Take(src[part].lineage, Between(place, place + size)));
    step.Use(Leading(place + size));
    uint8_t result[kBytes];
    FillElements(result, kBytes, {LaneOf(src[part], place / size, size)}, size);
    step.Give(dst[part], result, is_undefined ? kAllBits : Bits{}, step.Take(&mask, size), merges);
  }
}

void Count(const Call& call, Lanes lanes, bool descends, Register* dst, Scalar least) {
  Step step(call, lanes.bytes == 8 ? Work::kOf64Bits : Work::kHalfRate);
  const int count = (kBytes << lanes.is_pair) / lanes.bytes;
  uint8_t result[2 * kBytes];
  WithNumberType(lanes.type, [&](auto number) {
    decltype(number) values[kBytes];
    const auto first = LoadOne<decltype(number)>(lanes.type, &least.bits);
    for (int i = 0; i < count; ++i) values[i] = first + (descends ? count - 1 - i : i);
    ascemu::Store(lanes.type, values, result, count);
  });
  for (int half = 0; half <= lanes.is_pair; ++half) {
    step.Give(dst[half], result + half * kBytes, {}, {kAllBits, {}}, false);
  }
  if (lanes.is_pair) Weave(true, lanes.bytes / 2, dst[0], dst[1], dst[0], dst[1]);
}

void Interleave(const Call& call, bool undoes, Lanes lanes, Register* dst0, Register* dst1, const Register* a,
                const Register* b) {
  VectorFunction& function = FunctionFor(call);
  const int size = lanes.bytes >> lanes.is_pair;
  for (int part = 0; part <= lanes.is_pair; ++part) {
    function.Count(Work::kHalfRate);
    if (undoes) {
      Register first = a[part], second = b[part];
      function.accesses.Relay(first.lineage, {1, 2});
      function.accesses.Relay(second.lineage, {1, 2, -kBytes});
      Weave(true, size, dst0[part], dst1[part], first, second);
    } else {
      Weave(false, size, dst0[part], dst1[part], a[part], b[part]);
      function.accesses.Relay(dst0[part].lineage, {2 * size, size});
      function.accesses.Relay(dst1[part].lineage, {2 * size, size, kBytes / 2});
    }
  }
}

void Pack(const Call& call, bool undoes, bool is_high_half, Lanes wide, Register* dst, const Register* src) {
  const int narrow = wide.bytes / 2;
  const bool is_signed = IsIn(wide.type, types::kSigned);
  if (wide.is_pair) {
    Compute(call, Op::kMove, LanesOf<int32_t>(), {}, dst, src, {}, nullptr);
    if (!undoes) return;
    const Lanes upper = is_signed ? LanesOf<int32_t>() : LanesOf<uint32_t>();
    return Compute(call, Op::kShiftRight, upper, {}, dst + 1, src, Scalar::Of(32), nullptr);
  }
  Step step(call, Work::kHalfRate);
  const int first = is_high_half ? kBytes / 2 : 0;
  const int count = kBytes / wide.bytes;
  MoveLanes(step, *dst, *src, {}, [&](uint8_t* to, const uint8_t* from) {
    if (!undoes) return CopyElements(to + first, narrow, from, wide.bytes, narrow, count);
    CopyElements(to, wide.bytes, from + first, narrow, narrow, count);
    for (uint8_t* upper = to + narrow; is_signed && upper < to + kBytes; upper += wide.bytes) {
      if (upper[-1] >= 0x80) std::memset(upper, 0xff, narrow);
    }
  });
  step.function.accesses.Relay(dst->lineage, undoes ? Reach{2, 1, first} : Reach{1, 2, -2 * first});
}

void Permute(const Call& call, int size, Register& dst, const Register& src, const Register& indices) {
  Step step(call, Work::kPermutation);
  const int count = kBytes / size;
  MoveLanes(step, dst, src, Touched(step.Take(indices.lineage), size), [&](uint8_t* to, const uint8_t* from) {
    for (int i = 0; i < count; ++i)
      std::memcpy(to + i * size, from + LaneOf(indices, i, size) % count * size, size);
  });
}

void Squeeze(const Call& call, int size, bool counts, Register& dst, const Register& src,
             const Predicate& mask) {
  Step step(call, Work::kPermutation);
  const Step::Selection lanes = step.Take(&mask, size);
  step.Take(src.lineage, lanes.active);
  step.Use(lanes.active);
  int bytes = 0;
  // All that follows an undefined bit of the mask may lie elsewhere.
  int certain = 0;
  ForEachRun(lanes.active & Leading(Next(lanes.uncertain, 0)),
             [&](int begin, int end) { certain += end - begin; });
  Register used = src;
  used.lineage.open_loads = 0;
  MoveLanes(step, dst, used, Any(lanes.uncertain) ? ~Leading(certain) : Bits{},
            [&](uint8_t* to, const uint8_t* from) {
              bytes = 0;
              ForEachRun(lanes.active, [&](int begin, int end) {
                std::memcpy(to + bytes, from + begin, end - begin);
                bytes += end - begin;
              });
            });
  if (!counts) return;
  VectorRegisters& registers = *step.function.core->vector_registers;
  if (!registers.squeezed_bytes) {
    Report(Severity::kWarning,
           {"uninitialised_read", call.site,
            Format("%s adds to the special register AR, which this kernel has not cleared.", call.api),
            "On the chip it holds whatever an earlier kernel left. Call ClearSpr<SpecialPurposeReg::AR>() "
            "first."});
  }
  registers.squeezed_bytes = registers.squeezed_bytes.value_or(0) + bytes;
  registers.last_squeezed_bytes = bytes;
}

void CountSelected(const Call& call, int size, Register& dst, const Predicate& mask) {
  Step step(call, Work::kPermutation);
  const auto [active, unsure] = step.Take(&mask, size);
  uint8_t result[kBytes];
  uint32_t count = 0;
  for (int place = 0; place < kBytes; place += size) {
    std::memcpy(result + place, &count, size);
    count += Has(active, place);
  }
  step.Give(dst, result, ~Leading(Next(unsure, 0) + size), {kAllBits, {}}, false);
}

void Dump(const Call& call, Lanes lanes, const Register* src, uint32_t label, uint32_t count) {
  const Halves halves(call, lanes, lanes.is_pair ? src : nullptr, nullptr);
  uint8_t bytes[2 * kBytes];
  std::memcpy(bytes, lanes.is_pair ? halves.of[0].bytes : src->bytes, kBytes);
  std::memcpy(bytes + kBytes, halves.of[1].bytes, kBytes);
  const uint32_t most = (kBytes << lanes.is_pair) * 8 / BitsOf(lanes.type);
  PrintValues("REG", 0, lanes.type, bytes, label, std::min(count, most), {});
}

}  // namespace ascemu::reg
