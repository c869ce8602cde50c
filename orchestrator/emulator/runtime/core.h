// The state of one vector core while it runs one block of a launch.
#pragma once

#include <cstdint>
#include <deque>
#include <vector>

#include "ascendc/pipe.h"
#include "launch.h"

namespace ascemu {

struct QueueBuffer {
  enum class State { kFree, kHeld, kQueued };

  Local view;
  State state = State::kFree;
  Site taken_at = Site::Unknown();
};

struct Queue {
  pipe_t producer;
  pipe_t consumer;
  int32_t depth;
  int32_t first_buffer;
  int32_t buffers;
  int32_t next_buffer = 0;
  std::deque<int32_t> queued = {};
};

struct UbLayout {
  AscendC::TPipe* pipe = nullptr;
  uint32_t used_bytes = 0;
  std::vector<QueueBuffer> buffers;
  std::vector<Queue> queues;
};

struct MaskRegister {
  bool counts_elements = false;
  uint64_t low = ~uint64_t{0};
  uint64_t high = ~uint64_t{0};
};

struct Core {
  Launch& launch;
  int64_t block;
  uint8_t* ub;
  Counters& counters;
  UbLayout layout = {};
  MaskRegister mask = {};
  float dequantisation_scale = 1.0f;
  uint8_t claimed_event_ids[kPipeCount * kPipeCount] = {};
};

}  // namespace ascemu
