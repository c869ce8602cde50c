// What the compiled form of SIMT code calls in place of the hooks for scalar code.
//
// A function's `depth` counts the calls that led to it, and a `position` numbers its instructions in the
// order of the source. Together they tell which of a warp's threads is furthest behind.
#pragma once

#include <cstdint>

namespace ascemu {

struct PointState;

// One load or store of the program. The compiler fills in all but `state`.
struct ThreadPoint {
  enum Traits : uint32_t {
    kInUb = 1,
    kInGm = 2,
    kVolatile = 4,
    kStoresConstant = 8,
    kInteger = 16,
    kDependent = 32
  };

  const char* file;
  int line;
  uint32_t position;
  uint32_t traits;
  uint32_t alignment;
  PointState* state;
};

// Any operation; a division or a root; a function of maths; trigonometry of a large angle.
inline constexpr int kSortsOfThreadWork = 4;

}  // namespace ascemu

extern "C" {

// Each basic block adds its operations of each sort.
extern uint64_t ascemu_thread_work[ascemu::kSortsOfThreadWork];

uint32_t ascemu_thread_depth();
void ascemu_thread_call(uint32_t depth, uint32_t position);
// Before a loop goes round again.
void ascemu_thread_loop(uint32_t depth, uint32_t position, bool has_warp_calls);

// The thread reads from what this returns.
const void* ascemu_thread_load(const void* address, uint64_t bytes, ascemu::ThreadPoint* point,
                               uint32_t depth);
void ascemu_thread_store(void* address, const void* value, uint64_t bytes, ascemu::ThreadPoint* point,
                         uint32_t depth);

// For an index that leaves one of the thread's own variables.
[[noreturn]] void ascemu_thread_overruns(int64_t first, uint64_t bytes, uint64_t size, const char* name,
                                         const char* file, int line);

// At the start of a SIMT function or a pure kernel's stub: the threads that its __launch_bounds__ allows.
void ascemu_thread_limit(uint32_t most, const char* function);
// At a `return` of such a function.
void ascemu_thread_returns(const char* file, int line);
// Before an atomic call whose result the code does not use.
void ascemu_thread_ignores_result();
// Before a sine, a cosine or a tangent.
void ascemu_thread_angle(float angle);
// It takes the place of clock(), and only ever grows. It is not a time.
uint64_t ascemu_thread_clock();
}
