// One call on registers: it counts for the function's time, and passes its sources' lineage on to its result.
#pragma once

#include <algorithm>
#include <cstdint>
#include <cstring>
#include <numeric>

#include "machine/event.h"
#include "operations/registers/function.h"

namespace ascemu::reg {

class Step {
 public:
  Step(const Call& api_call, Work work, int times = 1) : function(FunctionFor(api_call)), call(api_call) {
    function.Count(work, times);
  }

  // Gives the undefined bytes among those that matter.
  Bits Take(const Lineage& source, const Bits& matters = kAllBits) {
    const uint64_t newest = std::max(lineage.newest_load, source.newest_load);
    const auto aged = [&](uint64_t loads, uint64_t of) {
      return newest - of < 64 ? loads << (newest - of) : 0;
    };
    lineage.open_loads =
        aged(lineage.open_loads, lineage.newest_load) | aged(source.open_loads, source.newest_load);
    lineage.newest_load = newest;
    lineage.awaited_load = std::max(lineage.awaited_load, source.awaited_load);
    lineage.depth = std::max(lineage.depth, source.depth);
    const Bits undefined = source.undefined & matters;
    if (Any(undefined) && lineage.origin == 0) {
      lineage.origin =
          source.origin != 0 ? source.origin : NumberOfOrigin({WithCallers(call, *function.core)});
    }
    return undefined;
  }

  // The bytes of the selected lanes, and of those for which the mask is undefined.
  struct Selection {
    Bits active;
    Bits uncertain;
  };
  Selection Take(const Predicate* mask, int lane_bytes, int offset = 0) {
    if (mask == nullptr) return {kAllBits, {}};
    const Bits undefined = Take(mask->lineage);
    mask_is_open = mask->lineage.open_loads != 0;
    return {Selected(mask->bits, lane_bytes, offset),
            Any(undefined) ? Selected(undefined, lane_bytes, offset) : Bits{}};
  }

  // Of what it has taken so far, only these bytes matter.
  void Use(const Bits& bytes) {
    function.accesses.Use(lineage, EndOf(bytes));
    lineage.open_loads = 0;
  }
  // The same, unless that is all of them: a later mask may then tell more.
  void Limit(const Bits& bytes) {
    if (EndOf(bytes) == kBytes) return;
    mask_is_open ? Relay({1, 1, 0, EndOf(bytes)}) : Use(bytes);
  }
  void Relay(const Reach& reach) { function.accesses.Relay(lineage, reach); }

  void Give(Lineage& result, const Bits& undefined) {
    result = lineage;
    result.undefined = undefined;
    function.depth = std::max(function.depth, ++result.depth);
  }

  // Writes the selected lanes of a result. `undefined` are those of its sources.
  void Give(Register& dst, const void* result, const Bits& undefined, const Selection& lanes, bool merges) {
    Limit(lanes.active);
    const Bits kept = merges && !All(lanes.active) ? Take(dst.lineage, ~lanes.active) : Bits{};
    Blend(dst.bytes, static_cast<const uint8_t*>(result), lanes.active, merges);
    Give(dst.lineage, (undefined & lanes.active) | lanes.uncertain | kept);
  }

  VectorFunction& function;
  const Call& call;
  Lineage lineage = {{}};
  // The mask was computed from whole loads, so it may select lanes past a tail that a later mask cuts off.
  bool mask_is_open = false;
};

// Runs `move(to, from)`, which only moves bytes or writes zeros, on values and on their undefined bytes
// alike. Both sides have room for two registers.
struct Moved {
  alignas(8) uint8_t bytes[2 * kBytes];
  Bits undefined[2];
};
template <typename Move>
void MoveBytes(Moved& to, const uint8_t* from, const Bits& undefined0, const Bits& undefined1, Move move) {
  move(to.bytes, from);
  to.undefined[0] = to.undefined[1] = {};
  if (!Any(undefined0 | undefined1)) return;
  alignas(8) uint8_t before[2 * kBytes], after[2 * kBytes] = {};
  ToFlags(undefined0, before);
  ToFlags(undefined1, before + kBytes);
  move(after, before);
  to.undefined[0] = FromFlags(after);
  to.undefined[1] = FromFlags(after + kBytes);
}

// Copies `count` elements of `bytes`. The steps count bytes too.
void CopyElements(uint8_t* to, int to_step, const uint8_t* from, int from_step, int bytes, int count);

// The elements of two registers in turn, or the reverse. It is no step of its own.
void Weave(bool undoes, int element_bytes, Register& dst0, Register& dst1, const Register& a,
           const Register& b);

// Of a load or a store of eight blocks, which wait for each other if they lie in one group of banks.
inline int TurnsOfBlocks(uint32_t stride) { return std::max<int>(std::gcd(stride, kBlocksPerRepeat) / 2, 1); }

inline uint64_t LaneOf(const Register& reg, int lane, int bytes) {
  uint64_t value = 0;
  std::memcpy(&value, reg.bytes + lane * bytes, bytes);
  return value;
}

// A pair of registers as two that hold whole elements: the first half of them, and the second.
struct Halves {
  Halves() = default;
  // Only the lanes of `mask` matter.
  Halves(const Call& call, Lanes lanes, const Register* pair, const Predicate* mask);
  void JoinInto(Register* pair, Lanes lanes) const {
    Weave(true, lanes.bytes / 2, pair[0], pair[1], of[0], of[1]);
  }
  Register of[2];
};
inline Lanes Single(Lanes lanes) { return {lanes.type, lanes.bytes}; }
// A mask with twice the bits for each lane of that half.
Predicate HalfOf(const Predicate* mask, int half);

// While it lasts, steps cost nothing: for the parts of a call that has been charged as a whole.
class Uncharged {
 public:
  explicit Uncharged(VectorFunction& function) : function_(function), work_(function.work) {}
  ~Uncharged() { function_.work = work_; }

 private:
  VectorFunction& function_;
  std::array<int64_t, kSortsOfWork> work_;
};

}  // namespace ascemu::reg
