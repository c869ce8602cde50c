// Making masks, and computing with them.
#include "operations/registers/step.h"

namespace ascemu::reg {
namespace {

// Bit i of `dst` is bit `source(i)` of `a` and then `b`, or 0 if that is negative.
template <typename Source>
void Rearrange(Step& step, Predicate& dst, const Predicate& a, const Predicate& b, Source source) {
  step.Take(a.lineage);
  step.Take(b.lineage);
  Bits bits = {}, undefined = {};
  for (int bit = 0; bit < kBytes; ++bit) {
    const int from = source(bit);
    if (from < 0) continue;
    const Predicate& side = from < kBytes ? a : b;
    Set(bits, bit, Has(side.bits, from % kBytes));
    Set(undefined, bit, Has(side.lineage.undefined, from % kBytes));
  }
  dst.bits = bits;
  step.Give(dst.lineage, undefined);
}

Bits Repeated(const void* packed, int lane_bytes) {
  Bits bits = {};
  for (int lane = 0; lane < kBytes / lane_bytes; ++lane) {
    Set(bits, lane * lane_bytes, static_cast<const uint8_t*>(packed)[lane / 8] >> lane % 8 & 1);
  }
  return Selected(bits, lane_bytes);
}

// Making a mask takes no turn of the arithmetic units.
void Define(const Call& call, Predicate& dst, const Bits& bits) {
  FunctionFor(call);
  dst = {bits, {{}}};
}

}  // namespace

void CreateMask(const Call& call, Predicate& dst, int lane_bytes, Pattern pattern) {
  constexpr int kLeadingLanes[] = {kBytes, 1, 2, 3, 4, 8, 16, 32, 64, 128};
  Bits bits = {};
  if (pattern <= Pattern::kFirst128) {
    bits = Leading(kLeadingLanes[static_cast<int>(pattern)] * lane_bytes);
  } else if (pattern == Pattern::kThirds || pattern == Pattern::kFourths) {
    const int step = (pattern == Pattern::kThirds ? 3 : 4) * lane_bytes;
    for (int byte = 0; byte < kBytes; byte += step) Set(bits, byte);
  } else if (pattern != Pattern::kNone) {
    bits = Leading(pattern == Pattern::kHalf ? kBytes / 2 : kBytes / 4);
  }
  Define(call, dst, bits & FirstBytes(lane_bytes));
}

void UpdateMask(const Call& call, Predicate& dst, int lane_bytes, uint32_t& remaining) {
  Define(call, dst, Leading(int64_t{remaining} * lane_bytes) & FirstBytes(lane_bytes));
  remaining -= std::min<uint32_t>(remaining, kBytes >> __builtin_ctz(lane_bytes));
}

void MaskFromVectorMask(const Call& call, Predicate& dst, int lane_bytes) {
  const MaskRegister& mask = FunctionFor(call).core->mask;
  const uint64_t words[kWords] = {mask.low, mask.high};
  Define(call, dst, Repeated(words, lane_bytes));
}

void MaskFromRegister(const Call& call, Predicate& dst, int lane_bytes, const Register& src, int piece) {
  Step step(call, Work::kPermutation);
  const int bytes = kBytes / lane_bytes / 8;
  const int first = piece * bytes % kBytes;
  uint8_t flags[kBytes];
  ToFlags(step.Take(src.lineage, Between(first, first + bytes)), flags);
  step.Use(Leading(first + bytes));
  dst.bits = Repeated(src.bytes + first, lane_bytes);
  step.Give(dst.lineage, Repeated(flags + first, lane_bytes));
}

void CombineMasks(const Call& call, Logic logic, Predicate& dst, const Predicate& a, const Predicate& b,
                  const Predicate* mask) {
  Step step(call, Work::kSimple);
  const auto [on, unsure] = step.Take(mask, 1);
  const Bits in_a = step.Take(a.lineage);
  const Bits in_b = logic >= Logic::kAnd ? step.Take(b.lineage) : Bits{};
  Bits bits = a.bits, undefined = in_a | in_b;
  // A defined 0 decides an And, and a defined 1 an Or.
  if (logic == Logic::kNot) {
    bits = ~a.bits;
  } else if (logic == Logic::kAnd) {
    bits = a.bits & b.bits;
    undefined = undefined & (a.bits | in_a) & (b.bits | in_b);
  } else if (logic == Logic::kOr) {
    bits = a.bits | b.bits;
    undefined = undefined & (~a.bits | in_a) & (~b.bits | in_b);
  } else if (logic == Logic::kXor) {
    bits = a.bits ^ b.bits;
  }
  if (logic == Logic::kSelect) {
    dst.bits = (a.bits & on) | (b.bits & ~on);
    return step.Give(dst.lineage, (in_a & on) | (in_b & ~on) | unsure);
  }
  dst.bits = bits & on;
  step.Give(dst.lineage, (undefined & on) | (unsure & (bits | undefined)));
}

void InterleaveMasks(const Call& call, bool undoes, int size, Predicate& dst0, Predicate& dst1,
                     const Predicate& a, const Predicate& b) {
  Step step(call, Work::kHalfRate);
  const Predicate first = a, second = b;
  for (int side = 0; side < 2; ++side) {
    Rearrange(step, side == 0 ? dst0 : dst1, first, second, [&](int bit) {
      const int lane = bit / size;
      const int start =
          undoes ? (2 * lane + side) * size : lane % 2 * kBytes + side * kBytes / 2 + lane / 2 * size;
      return start + bit % size;
    });
  }
}

void PackMask(const Call& call, bool undoes, bool is_high_half, Predicate& dst, const Predicate& src) {
  Step step(call, Work::kHalfRate);
  const int first = is_high_half ? kBytes / 2 : 0;
  Rearrange(step, dst, src, src, [&](int bit) {
    if (undoes) return bit % 2 == 0 ? first + bit / 2 : -1;
    return bit >= first && bit < first + kBytes / 2 ? 2 * (bit - first) : -1;
  });
}

}  // namespace ascemu::reg
