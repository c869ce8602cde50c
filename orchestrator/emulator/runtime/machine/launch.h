// One kernel launch: what its cores share, and what it has done so far.
#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <set>
#include <tuple>
#include <unordered_map>
#include <vector>

#include "emulator/kernel_launch.h"
#include "emulator/launch_shape.h"
#include "machine/core_kinds.h"
#include "report/trace.h"
#include "rules/core_order.h"
#include "rules/deferred_reads.h"
#include "rules/scalar_cache.h"
#include "support/range_map.h"
#include "support/same_call.h"

namespace ascemu {

struct Counters {
  int64_t gm_read_bytes = 0;
  int64_t gm_write_bytes = 0;
  int64_t copies_in = 0;
  int64_t copies_out = 0;
  int64_t vector_instructions = 0;
  int64_t vector_repeats = 0;
  int64_t scalar_gm_accesses = 0;
  int64_t scalar_instructions = 0;
  int64_t ub_peak_bytes = 0;
  int64_t cube_instructions = 0;
  // Products of two fractals.
  int64_t cube_fractals = 0;
  int64_t l1_peak_bytes = 0;
  int64_t l0a_peak_bytes = 0;
  int64_t l0b_peak_bytes = 0;
  int64_t l0c_peak_bytes = 0;
};

// For one API at one line.
struct CallCounters {
  int64_t calls = 0;
  int64_t gm_pieces = 0;
  int64_t gm_bytes = 0;
  // For InitBuffer: how often one core took the only buffer of a queue that was set up here.
  int64_t single_buffer_uses = 0;
  int64_t cube_instructions = 0;
  int64_t cube_fractals = 0;

  void CountGm(int64_t bytes) {
    ++gm_pieces;
    gm_bytes += bytes;
  }
};

// A meeting point of cores: a barrier's round, or a flag from one core to another.
struct Rendezvous {
  using Key = std::tuple<int, uint64_t, uint64_t>;

  int64_t arrived = 0;
  int64_t left = 0;
  CoreClocks known;
  uint64_t link = 0;
  Call last_arrival = {};
};

// A kernel's function with its own copy of the arguments.
class KernelHalf {
 public:
  KernelHalf() = default;
  explicit KernelHalf(const KernelLaunch& kernel);

  explicit operator bool() const { return run_block_ != nullptr; }
  // The launch, with this function and these arguments.
  KernelLaunch Of(KernelLaunch kernel) const;

 private:
  struct alignas(64) Line {
    char bytes[64];
  };

  void (*run_block_)(const void* body) = nullptr;
  std::vector<Line> body_;
  size_t body_bytes_ = 0;
};

// What a kernel has besides the function of its vector cores.
struct CubeSide {
  KernelHalf half;
  bool has_matmul_clients = false;
  bool sets_matmul_tails = false;
};

struct ThreadRecords;

struct Launch {
  Launch(const KernelLaunch& kernel, const CubeSide& cube, const LaunchShape& shape, long number);

  // In the whole launch.
  int64_t CoresOf(CoreKind kind) const { return int64_t{kernel.blocks} * makeup.CoresOf(kind); }

  KernelLaunch kernel;
  const CubeSide& cube;
  LaunchShape shape;
  // Where `<<<>>>` was written.
  Site site = Site::Unknown();
  Chip chip;
  Makeup makeup;
  // How many blocks the chip has room for at once.
  uint32_t room;
  // Of the vector cores, and of the cube cores.
  std::vector<Counters> physical_cores;
  std::vector<Counters> physical_cube_cores;
  std::unique_ptr<Trace> trace;
  // Those of the blocks that are under way.
  std::map<CoreId, Core*> cores = {};
  uint64_t events = 0;
  uint64_t links = 0;
  // Reserved UB that the compiler's options give to the kernel.
  uint32_t released_ub_bytes = 0;
  CoreOrder order;
  DeferredReads deferred_reads = {};
  ScalarCaches caches = {};
  // Null until it runs SIMT threads.
  std::shared_ptr<ThreadRecords> threads = {};
  std::map<Rendezvous::Key, Rendezvous> rendezvous = {};
  std::unordered_map<Call, CallCounters, SameCall, SameCall> calls = {};
  RangeMap<Covered> gm_read = {};
  RangeMap<Covered> gm_written = {};
  std::set<const char*> unchecked = {};
  // The most ranges that the rules held for one core, to show that they stay few.
  size_t most_core_ranges = 0;
};

void RunKernel(const KernelLaunch& kernel, const CubeSide& cube);

Site LastKernelSite();
bool AreKernelsSuppressed();
// It says before each call of a model whether to suppress them.
bool IsWatchedByVerifier();

}  // namespace ascemu
