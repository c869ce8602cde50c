// What `<<<>>>` says besides the number of blocks and the stream.
#pragma once

#include <cstdint>

namespace ascemu {

struct Dimensions {
  constexpr Dimensions(uint32_t width = 1, uint32_t height = 1, uint32_t depth = 1)
      : x(width), y(height), z(depth) {}
  constexpr uint64_t volume() const { return uint64_t{x} * y * z; }

  uint32_t x, y, z;
};

struct LaunchShape {
  uint64_t dynamic_ub_bytes = 0;
  // Only a pure SIMT kernel is launched with a grid and threads.
  bool is_simt = false;
  Dimensions grid = {};
  Dimensions threads = {};
  // What its __launch_bounds__ allows.
  uint32_t most_threads = 0;
};

// For the launch that this thread of the host is about to make.
LaunchShape& NextLaunchShape();

}  // namespace ascemu
