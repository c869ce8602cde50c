#include "operations/threads/start.h"

#include "ascendc/vector_threads.h"
#include "emulator/builtins.h"
#include "emulator/thread_hooks.h"
#include "machine/scheduler.h"
#include "operations/buffers/arrays.h"
#include "operations/instruction.h"
#include "operations/threads/team.h"
#include "report/findings.h"
#include "rules/threads/other_units.h"

namespace ascemu {
namespace {

constexpr uint64_t kLeastCacheBytes = 32 << 10;

void RequireThreads(const Site& site, const char* function, uint64_t threads, uint32_t most) {
  if (threads > 0 && threads <= most) return;
  Fault({"launch_invalid", site,
         Format("%s is started with %lu threads in a block; the limit is 1 to %u.", function, threads, most),
         "A SIMT function takes 1,024 threads unless __launch_bounds__ says otherwise, and never more than "
         "2,048."});
}

void RequireRoomForCache(const Core& core, const Site& site) {
  const Launch& launch = core.launch;
  const uint64_t arrays = EndsOfArrays(core)[static_cast<int>(Space::kUb)];
  const uint64_t dynamic = std::max<uint64_t>(
      launch.shape.dynamic_ub_bytes,
      std::max<uint64_t>(core.layout.used_bytes[static_cast<int>(Space::kUb)], arrays) - arrays);
  const uint64_t most = launch.chip.ub_bytes + launch.released_ub_bytes - kLeastCacheBytes;
  if (arrays + dynamic <= most) return;
  Fault(
      {"ub_overflow", site,
       Format("%s has %lu bytes of static UB and %lu of dynamic, but SIMT threads leave it only %lu in all.",
              launch.kernel.name, arrays, dynamic, most),
       "The threads' data cache takes at least 32 KiB of UB. Use smaller arrays and buffers, or ask for less "
       "dynamic UB in <<<>>>."});
}

// The trace has the phases behind it.
Access Issue(const Call& call) {
  const Instruction instruction({"start_of_threads", call.site}, PIPE_V);
  return {{call.api, instruction.call.site}, PIPE_V, instruction.tick};
}

}  // namespace

void RunThreads(const Call& call, Dimensions threads, void (*run)(const void*), const void* body) {
  if (Team::Running() != nullptr) {
    Fault({"launch_invalid", call.site, Format("%s was called by a SIMT thread.", call.api),
           "Only a kernel's scalar code can start threads. Call a __simt_callee__ function directly."});
  }
  Core& core = CoreFor(call);
  const Access start = Issue(call);
  RequireThreads(call.site, core.launch.shape.is_simt ? core.launch.kernel.name : call.api, threads.volume(),
                 kMostThreads);
  RequireRoomForCache(core, call.site);
  Team team(core, start, threads, run, body);
  team.Run();
  if (team.ub && !core.launch.shape.is_simt) threads::HandOverUb(core, start.tick, *team.ub);
}

void RunThreadsOfGrid(void (*run)(const void*), const void* body) {
  const Launch& launch = RunningCore()->launch;
  if (!launch.shape.is_simt) {
    Fault({"launch_invalid", launch.site,
           Format("%s is a SIMT kernel, but was launched without threads.", launch.kernel.name),
           "Launch it as kernel<<<blocks, threads, dynamic_ub_bytes, stream>>>, from a source that is built "
           "with "
           "--enable-simt."});
  }
  RequireThreads(launch.site, launch.kernel.name, launch.shape.threads.volume(), launch.shape.most_threads);
  RunThreads({"SIMT threads", launch.kernel.site}, launch.shape.threads, run, body);
}

uint32_t LaunchGrid(Dimensions grid, Dimensions threads, uint64_t dynamic_ub_bytes, Site site) {
  NextLaunchShape() = {dynamic_ub_bytes, true, grid, threads};
  return LaunchBlocks(std::min<uint64_t>(grid.volume(), UINT32_MAX), site);
}

void threads::EndLaunch(Launch& launch) {
  Team::ForgetAll();
  HandOverGm(launch);
}

}  // namespace ascemu

void ascemu_thread_limit(uint32_t most, const char* function) {
  using namespace ascemu;
  if (const Team* team = Team::Running()) {
    RequireThreads(team->start.call.site, function, team->size.volume(), most);
  } else if (const Core* core = RunningCore()) {
    Fault({"launch_invalid", core->launch.kernel.site,
           Format("The SIMT function %s was called like a plain one.", function),
           "Start it with asc_vf_call<function>(dim3(threads), arguments)."});
  } else {
    NextLaunchShape().most_threads = most;
  }
}
