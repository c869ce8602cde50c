// Starting SIMT threads on a vector core, and the variables that tell a thread which it is.
#pragma once

#include <cstdint>

#include "emulator/abi.h"
#include "emulator/launch_shape.h"

struct dim3 : ascemu::Dimensions {
  using Dimensions::Dimensions;
};

namespace cce {
using ::dim3;
}

extern const dim3 threadIdx __asm__("ascemu_thread_index");
extern const dim3 blockIdx __asm__("ascemu_block_index");
extern const dim3 blockDim __asm__("ascemu_block_size");
extern const dim3 gridDim __asm__("ascemu_grid_size");
inline constexpr int32_t warpSize = 32;

namespace ascemu {

void RunThreads(const Call& call, Dimensions threads, void (*run)(const void* body), const void* body);
// The same for a block of a pure SIMT kernel.
void RunThreadsOfGrid(void (*run)(const void* body), const void* body);
// Notes the first three values of `<<<>>>`, and gives the number of blocks.
uint32_t LaunchGrid(Dimensions grid, Dimensions threads, uint64_t dynamic_ub_bytes, ASCEMU_SITE);

template <typename Body>
void RunOneThread(const void* shared) {
  Body own = *static_cast<const Body*>(shared);  // Each thread may change its parameters.
  own();
}

template <typename Body>
void RunBlockOfGrid(const Body& body) {
  RunThreadsOfGrid(RunOneThread<Body>, &body);
}

template <typename Body>
void StartThreads(const char* api, Dimensions threads, const Body& body, Site site) {
  RunThreads({api, site}, threads, RunOneThread<Body>, &body);
}

// A block's size that knows where it was written, since no default argument can follow a pack.
struct ThreadsAt {
  ThreadsAt(dim3 size, ASCEMU_SITE) : size(size), site(site) {}

  dim3 size;
  Site site;
};

}  // namespace ascemu

#define ASCEMU_THREAD_ENTRY(name)                                                               \
  template <auto function, typename... Arguments>                                               \
  void name(::ascemu::ThreadsAt threads, Arguments&&... arguments) {                            \
    ::ascemu::StartThreads(#name, threads.size, [&] { function(arguments...); }, threads.site); \
  }

ASCEMU_THREAD_ENTRY(asc_vf_call)

namespace cce {
ASCEMU_THREAD_ENTRY(async_invoke)
}

namespace AscendC::Simt {
using Dim3 = dim3;
ASCEMU_THREAD_ENTRY(VF_CALL)
}  // namespace AscendC::Simt

namespace AscendC {
using ::asc_vf_call;
using Simt::VF_CALL;
}  // namespace AscendC

#undef ASCEMU_THREAD_ENTRY
