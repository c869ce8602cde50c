// The state of one vector core while it runs one block of a launch.
#pragma once

#include <cstdint>
#include <deque>
#include <map>
#include <optional>
#include <vector>

#include "ascendc/atomic.h"
#include "ascendc/pipe.h"
#include "machine/control_register.h"
#include "machine/element_reference.h"
#include "machine/launch.h"
#include "rules/pipe_order.h"
#include "rules/polling.h"
#include "rules/undefined.h"

namespace ascemu {

inline constexpr int kCompareRegisterBytes = 16;
inline constexpr int kEventIds = 8;
inline constexpr int kMutexes = 32;
inline constexpr int kEvents = kPipeCount * kPipeCount;

// A flag that has been raised and not yet waited for.
struct Flag {
  bool raised = false;
  Call by;
  Clock signal = {};
};

// The flag that a queue raises for a buffer, under an event id that it claims for the time.
struct QueueFlag : Flag {
  AscendC::HardEvent event = {};
  int id = 0;
};

struct Mutex {
  bool is_claimed = false;
  bool is_locked = false;
  // These three tell of the last time that it was taken.
  pipe_t holder = PIPE_ALL;
  Site locked_at = Site::Unknown();
  Clock signal = {};
};

struct QueueBuffer {
  Local view;
  bool in_use = false;
  Site taken_at = Site::Unknown();
  QueueFlag filled = {};
  QueueFlag freed = {};
};

struct Queue {
  Call created_by;
  Route route;
  int32_t depth;
  int32_t first_buffer;
  int32_t buffers;
  int32_t next_buffer = 0;
  int64_t allocations = 0;
  std::deque<int32_t> queued = {};
};

struct UbLayout {
  AscendC::TPipe* pipe = nullptr;
  Site pipe_created_at = Site::Unknown();
  uint32_t used_bytes = 0;
  std::vector<QueueBuffer> buffers;
  std::vector<Queue> queues;
};

struct AtomicMode {
  AtomicOperation operation = AtomicOperation::kNone;
  DType type = DType::kFloat;
};

struct MaskRegister {
  bool counts_elements = false;
  uint64_t low = ~uint64_t{0};
  uint64_t high = ~uint64_t{0};
};

// An undefined part of something that the current instruction read.
struct UndefinedPart {
  Range part;
  uint64_t of_bytes;
  Origin origin;
};

struct Core {
  Launch& launch;
  int64_t block;
  uint8_t* ub;
  Counters& counters;
  UbLayout layout = {};

  // Registers.
  MaskRegister mask = {};
  AtomicMode atomic = {};
  float dequantisation_scale = 1.0f;
  Scalar last_sum = {};
  uint8_t compare_bits[kCompareRegisterBytes] = {};
  uint16_t merged_counts[4] = {};
  uint8_t* system_workspace = nullptr;
  uint64_t control_register = kControlAtLaunch;

  // Synchronisation.
  PipeOrder order = {};
  Flag flags[kEvents][kEventIds] = {};
  uint8_t claimed_event_ids[kEvents] = {};
  Mutex mutexes[kMutexes] = {};
  std::map<Rendezvous::Key, uint64_t> rounds = {};
  uint64_t last_gm_read = 0;
  uint64_t repeated_reads = 0;
  uint64_t cache_flushes = 0;
  Polls polls = {};
  std::optional<ElementReference> open_reference = {};

  UndefinedBytes undefined = {};
  std::vector<UndefinedPart> undefined_reads = {};
};

}  // namespace ascemu
