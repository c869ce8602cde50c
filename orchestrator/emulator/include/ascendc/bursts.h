// dav-3510's copies to and from GM, whose strides go from start to start, and the loops around them.
#pragma once

#include <cstdint>

#include "emulator/abi.h"

namespace ascemu {

// All but the count are bytes. Bursts that follow each other in UB or L1 need no alignment.
struct Bursts {
  int64_t count;
  int64_t bytes;
  int64_t source_stride;
  int64_t destination_stride;
};

// The margins count elements.
struct BurstPadding {
  uint32_t left = 0;
  uint32_t right = 0;
  bool uses_register = false;
};

enum class CopyWay : uint8_t { kIn, kOut };

void CopyBursts(const Call& call, const Local& dst, const Global& src, const Bursts& bursts,
                const BurstPadding& padding = {});
void CopyBursts(const Call& call, const Global& dst, const Local& src, const Bursts& bursts);

// Loop 0 is the inner one.
void SetCopyLoopCounts(const Call& call, CopyWay way, int64_t inner, int64_t outer);
void SetCopyLoopStrides(const Call& call, CopyWay way, int loop, int64_t source, int64_t destination);

// A copy along five axes takes its steps from registers, and all margins but those of axis 0.
inline constexpr int kCopyAxes = 5;
void SetAxisSteps(const Call& call, int axis, int64_t source, int64_t destination);
// A byte for the left, and one for the right, from axis 1 on.
void SetAxisMargins(const Call& call, uint64_t margins);
void SetAxisPadding(const Call& call, Scalar value);
// Without the register's padding, the nearest element is repeated.
void CopySetAxes(const Call& call, const Local& dst, const Global& src, const int64_t (&lengths)[kCopyAxes],
                 const BurstPadding& padding);

}  // namespace ascemu
