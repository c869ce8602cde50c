#include "operations/registers/step.h"

namespace ascemu::reg {
namespace {

template <int kSize>
void CopyOfSize(uint8_t* __restrict to, int to_step, const uint8_t* __restrict from, int from_step,
                int count) {
  // This is packing, which vectorises with constant steps.
  if (to_step == kSize && from_step == 2 * kSize) {
    for (int i = 0; i < count; ++i) std::memcpy(to + i * kSize, from + i * 2 * kSize, kSize);
  } else {
    for (int i = 0; i < count; ++i) std::memcpy(to + i * to_step, from + i * from_step, kSize);
  }
}

}  // namespace

void CopyElements(uint8_t* to, int to_step, const uint8_t* from, int from_step, int bytes, int count) {
  if (bytes == 1) return CopyOfSize<1>(to, to_step, from, from_step, count);
  if (bytes == 2) return CopyOfSize<2>(to, to_step, from, from_step, count);
  if (bytes == 4) return CopyOfSize<4>(to, to_step, from, from_step, count);
  for (int i = 0; i < count; ++i) std::memcpy(to + i * to_step, from + i * from_step, bytes);
}

void Weave(bool undoes, int size, Register& dst0, Register& dst1, const Register& a, const Register& b) {
  const Call call{"a register", Site::Unknown()};
  Step step(call, Work::kSimple, 0);
  // A register that was never written keeps that for its origin.
  step.lineage.origin = Any(a.lineage.undefined) ? a.lineage.origin : b.lineage.origin;
  step.Take(a.lineage, {});
  step.Take(b.lineage, {});
  uint8_t both[2 * kBytes];
  std::memcpy(both, a.bytes, kBytes);
  std::memcpy(both + kBytes, b.bytes, kBytes);
  Moved moved;
  MoveBytes(moved, both, a.lineage.undefined, b.lineage.undefined, [&](uint8_t* to, const uint8_t* from) {
    for (int side = 0; side < 2; ++side) {
      undoes ? CopyElements(to + side * kBytes, size, from + side * size, 2 * size, size, kBytes / size)
             : CopyElements(to + side * size, 2 * size, from + side * kBytes, size, size, kBytes / size);
    }
  });
  std::memcpy(dst0.bytes, moved.bytes, kBytes);
  std::memcpy(dst1.bytes, moved.bytes + kBytes, kBytes);
  step.Give(dst0.lineage, moved.undefined[0]);
  step.Give(dst1.lineage, moved.undefined[1]);
}

Halves::Halves(const Call& call, Lanes lanes, const Register* pair, const Predicate* mask) {
  if (pair == nullptr) return;
  const int used = mask != nullptr ? EndOf(Selected(mask->bits, lanes.bytes / 2)) : kBytes;
  Accesses& accesses = FunctionFor(call).accesses;
  Weave(false, lanes.bytes / 2, of[0], of[1], pair[0], pair[1]);
  accesses.Use(of[0].lineage, used);
  of[0].lineage.open_loads = of[1].lineage.open_loads = 0;
}

Predicate HalfOf(const Predicate* mask, int half) {
  Predicate wider{{}, {{}}};
  if (mask == nullptr) return {kAllBits, wider.lineage};
  wider.lineage = mask->lineage;
  wider.lineage.undefined = {};
  for (int bit = 0; bit < kBytes / 2; ++bit) {
    Set(wider.bits, 2 * bit, Has(mask->bits, half * kBytes / 2 + bit));
    Set(wider.lineage.undefined, 2 * bit, Has(mask->lineage.undefined, half * kBytes / 2 + bit));
  }
  return wider;
}

}  // namespace ascemu::reg
