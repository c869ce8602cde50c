// The state of one core while it runs one block of a launch.
#pragma once

#include <array>
#include <cstdint>
#include <deque>
#include <map>
#include <memory>
#include <optional>
#include <vector>

#include "ascendc/atomic.h"
#include "ascendc/pipe.h"
#include "machine/control_register.h"
#include "machine/launch.h"
#include "machine/local_memory.h"
#include "machine/pointers.h"
#include "report/callers.h"
#include "rules/cross_core_calls.h"
#include "rules/narrow_rows.h"
#include "rules/pipe_order.h"
#include "rules/polling.h"
#include "rules/scalar_cache.h"
#include "rules/undefined.h"
#include "rules/visits.h"

namespace ascemu {

inline constexpr int kCompareRegisterBytes = 16;
inline constexpr int kEventIds = 8;
inline constexpr int kMutexes = 32;
inline constexpr int kEvents = kPipeNumbers * kPipeNumbers;

// What one pipe has raised for another to wait for.
struct Signal {
  Clock clock = {};
  uint64_t link = 0;
};

// A flag that has been raised and not yet waited for.
struct Flag {
  Call by;
  AscendC::HardEvent event = {};
  int id = 0;
  Signal signal = {};
  // Whether a new TPipe raised it, unasked.
  bool is_primed = false;
};

struct Mutex {
  bool is_claimed = false;
  bool is_locked = false;
  // These three tell of the last time that it was taken.
  pipe_t holder = PIPE_ALL;
  Site locked_at = Site::Unknown();
  Signal signal = {};
};

struct QueueBuffer {
  Local view;
  bool in_use = false;
  Site taken_at = Site::Unknown();
  // The queue raises these under event ids that it claims for the time.
  std::optional<Flag> filled = {};
  std::optional<Flag> freed = {};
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
  const Pool* pool = nullptr;
};

struct Layout {
  AscendC::TPipe* pipe = nullptr;
  Site pipe_created_at = Site::Unknown();
  std::array<uint32_t, kSpaceCount> used_bytes = {};
  std::vector<QueueBuffer> buffers;
  std::vector<Queue> queues;
  // Of the buffers, those that count against a TBufPool and not the TPipe.
  int32_t pooled_buffers = 0;
  // By space and by the start of the buffer.
  std::map<std::pair<Space, uint32_t>, AscendC::TTagType> user_tags = {};
};

struct AtomicMode {
  AtomicOperation operation = AtomicOperation::kNone;
  DType type = DType::kFloat;
  Call set_by = {};
  // What `operation` becomes when a type is set.
  AtomicOperation chosen = AtomicOperation::kAdd;
};

struct MaskRegister {
  bool counts_elements = false;
  uint64_t low = ~uint64_t{0};
  uint64_t high = ~uint64_t{0};
  Call mode_set_by = {};
  // Only while the bits are the kernel's own: an instruction that sets them does not restore them either.
  std::optional<Call> bits_set_by = {};
};

// An undefined part of something that the current instruction read.
struct UndefinedPart {
  Range part;
  uint64_t of_bytes;
  Origin origin;
};

// What the kernel's own code has computed since its last event.
struct ScalarWork {
  int64_t instructions = 0;
  SlowScalarWork slow = {};
  Site began_at = Site::Unknown();
};

// The cores of one block. Null for those that it does not have.
struct Group {
  Core* cube = nullptr;
  std::array<Core*, 2> vectors = {};
};

// State that few kernels have. Its operations define it, and StateOf creates it.
struct CubeUnit;
struct LoadRegisters;
struct LocalArrays;
struct MatmulObjects;
struct VectorRegisters;

template <typename State>
State& StateOf(std::shared_ptr<State>& state) {
  if (state == nullptr) state = std::make_shared<State>();
  return *state;
}

struct Core {
  Launch& launch;
  CoreKind kind;
  int64_t block;
  // Its number among the cores of its kind, in its block and in the launch.
  int sub_index;
  int64_t index;
  CoreId id;
  const Group& group;
  const LocalMemory& memory;
  Range stack;
  Counters& counters;
  PipeOrder order;
  Layout layout = {};
  // Unlike the layout's, it outlasts Destroy.
  AscendC::TPipe* last_pipe = nullptr;
  Callers* callers = &Callers::None();
  ScalarWork scalar_work = {};
  Pointers pointers = {};
  std::shared_ptr<LocalArrays> arrays = {};

  // Registers.
  MaskRegister mask = {};
  AtomicMode atomic = {};
  std::optional<float> dequantisation_scale = {};
  Scalar last_sum = {};
  uint8_t compare_bits[kCompareRegisterBytes] = {};
  uint16_t merged_counts[4] = {};
  uint8_t* system_workspace = nullptr;
  // By allocation: the CacheRwMode in which it bypasses L2.
  std::map<uint64_t, int> l2_bypasses = {};
  uint64_t control_register = kControlAtLaunch;
  std::map<int, Call> control_bits_set_by = {};
  std::shared_ptr<LoadRegisters> load_registers = {};
  std::shared_ptr<CubeUnit> cube_unit = {};
  std::shared_ptr<MatmulObjects> matmul_objects = {};
  std::shared_ptr<VectorRegisters> vector_registers = {};

  // Synchronisation.
  std::vector<Flag> raised_flags = {};
  uint8_t claimed_event_ids[kEvents] = {};
  Mutex mutexes[kMutexes] = {};
  std::map<Rendezvous::Key, uint64_t> rounds = {};
  uint64_t cache_flushes = 0;
  CrossCoreFlags cross_core_flags = {};
  ScalarCache cache = {};
  Polls polls = {};
  Visits visits = {};

  NarrowRows narrow_rows = {};
  UndefinedBytes undefined = {};
  std::vector<UndefinedPart> undefined_reads = {};
};

}  // namespace ascemu
