// The ways between the chip's memories: which core and pipe a move takes, and on which architecture.
#pragma once

#include <initializer_list>

#include "machine/chip.h"
#include "operations/instruction.h"

namespace ascemu {

struct Path {
  static constexpr int kAnyArch = 0;

  constexpr Path OnlyOn(int number) const { return {from, to, core, pipe, number}; }

  Space from;
  Space to;
  CoreKind core;
  pipe_t pipe;
  int arch = kAnyArch;
};

namespace paths {
inline constexpr Path kGmToUb{Space::kGm, Space::kUb, CoreKind::kVector, PIPE_MTE2};
inline constexpr Path kUbToGm{Space::kUb, Space::kGm, CoreKind::kVector, PIPE_MTE3};
inline constexpr Path kUbToUb{Space::kUb, Space::kUb, CoreKind::kVector, PIPE_V};
inline constexpr Path kUbToL1{Space::kUb, Space::kL1, CoreKind::kVector, PIPE_MTE3};
inline constexpr Path kGmToL1{Space::kGm, Space::kL1, CoreKind::kCube, PIPE_MTE2};
inline constexpr Path kGmToL0A{Space::kGm, Space::kL0A, CoreKind::kCube, PIPE_MTE2, 2201};
inline constexpr Path kGmToL0B{Space::kGm, Space::kL0B, CoreKind::kCube, PIPE_MTE2, 2201};
inline constexpr Path kL1ToGm{Space::kL1, Space::kGm, CoreKind::kCube, PIPE_MTE3, 2201};
inline constexpr Path kL1ToUb{Space::kL1, Space::kUb, CoreKind::kCube, PIPE_MTE1, 3510};
inline constexpr Path kL1ToL0A{Space::kL1, Space::kL0A, CoreKind::kCube, PIPE_MTE1};
inline constexpr Path kL1ToL0B{Space::kL1, Space::kL0B, CoreKind::kCube, PIPE_MTE1};
inline constexpr Path kL1ToBias{Space::kL1, Space::kBias, CoreKind::kCube, PIPE_MTE1};
inline constexpr Path kL1ToFixpipe{Space::kL1, Space::kFixpipe, CoreKind::kCube, PIPE_FIX};
}  // namespace paths

// A tensor without a buffer has no space. It is taken for one of the running core, which the access then
// reports.
Space SpaceOf(const Call& call, const Local& tensor);
inline Space SpaceOf(const Call&, const Global&) { return Space::kGm; }

// Faults if the chip has none of the call's `choices` between these spaces.
Path FindPath(const Call& call, Space from, Space to, std::initializer_list<Path> choices);

template <typename Destination, typename Source>
Path FindPath(const Call& call, const Destination& dst, const Source& src,
              std::initializer_list<Path> choices) {
  return FindPath(call, SpaceOf(call, src), SpaceOf(call, dst), choices);
}

// Whether a DataCopy along the path does anything on the running core. If so, this makes the waits with which
// the vendor's call starts.
bool TakesPath(const Call& call, const Path& path);

// Lets the instruction reach the other half of its block, if the path ends there. `vector_core` counts within
// the block.
void ReachAcross(Instruction& instruction, const Path& path, int vector_core = 0);

// What an operand of a copy or a load must start on, in bytes.
uint32_t AlignmentIn(Space space);

}  // namespace ascemu
