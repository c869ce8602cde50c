// Which cores a kernel runs on, and what each kind of core has.
#pragma once

#include <cstdint>
#include <string>

#include "emulator/kernel_launch.h"
#include "machine/chip.h"
#include "machine/pipes.h"
#include "support/text.h"

namespace ascemu {

// The cores of one block.
struct Makeup {
  int cube_cores;
  int vector_cores;

  int size() const { return cube_cores + vector_cores; }
  int CoresOf(CoreKind kind) const { return kind == CoreKind::kCube ? cube_cores : vector_cores; }
};

constexpr Makeup MakeupOf(KernelType type) {
  switch (type) {
    case KernelType::kCube:
    case KernelType::kMixCube:
      return {1, 0};
    case KernelType::kMixOneVector:
      return {1, 1};
    case KernelType::kMixTwoVectors:
      return {1, 2};
    default:
      return {0, 1};
  }
}

// PIPE_ALL is everywhere.
constexpr bool HasPipe(CoreKind kind, pipe_t pipe) {
  if (pipe == PIPE_V) return kind == CoreKind::kVector;
  return kind == CoreKind::kCube || (pipe != PIPE_M && pipe != PIPE_MTE1 && pipe != PIPE_FIX);
}

// Tells apart all cores of a launch. Without cube cores it is the block's number.
using CoreId = int64_t;

inline constexpr CoreId kIdsOfAKind = CoreId{1} << 32;

constexpr CoreId IdOfCore(Makeup makeup, CoreKind kind, int64_t index) {
  return makeup.cube_cores == 0 ? index : (static_cast<int>(kind) + 1) * kIdsOfAKind + index;
}

// `core 3`, or `cube core 3` where there are cube cores.
inline std::string NameOfCore(CoreId id) {
  if (id < kIdsOfAKind) return Format("core %ld", id);
  return Format("%s core %ld", NameOf(static_cast<CoreKind>(id / kIdsOfAKind - 1)), id % kIdsOfAKind);
}

}  // namespace ascemu
