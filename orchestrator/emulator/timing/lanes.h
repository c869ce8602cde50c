// What time is charged to: a pipe of one kind of core. ../estimates/replay.py has these numbers too.
#pragma once

#include "trace_file.h"

namespace timing {

// The pipes of a vector core, and those that only a cube core has, keep their numbers.
enum Lane : uint8_t {
  kLaunchLane = kAllPipes,
  kCubeScalarLane = kPipeNumbers,
  kCubeMte2Lane,
  kCubeMte3Lane,
  kBetweenCoresLane,
  kLanes
};

inline Lane LaneOf(bool is_cube_core, Pipe pipe) {
  if (!is_cube_core) return Lane(pipe);
  return pipe == kScalar ? kCubeScalarLane
         : pipe == kMte2 ? kCubeMte2Lane
         : pipe == kMte3 ? kCubeMte3Lane
                         : Lane(pipe);
}

}  // namespace timing
