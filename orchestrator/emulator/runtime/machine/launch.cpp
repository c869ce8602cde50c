#include "machine/launch.h"

#include <algorithm>
#include <atomic>
#include <cstring>
#include <mutex>
#include <optional>
#include <utility>

#include "emulator/builtins.h"
#include "emulator/code_hooks.h"
#include "emulator/host_hooks.h"
#include "machine/capture.h"
#include "machine/chip.h"
#include "machine/scheduler.h"
#include "operations/threads/start.h"
#include "report/crash_stack.h"
#include "report/findings.h"
#include "report/launch_log.h"
#include "rules/host_reads.h"
#include "rules/launch_limits.h"
#include "rules/queued_handlers.h"
#include "rules/task_queue.h"

namespace ascemu {
namespace {

// A kernel called through its stub has no `<<<>>>`, and is then reported at its own definition.
thread_local Site chevron_site = Site::Unknown();

thread_local Site last_kernel_site = Site::Unknown();

// What the stub has said of the launch that it is about to make.
thread_local CubeSide offered_cube;
thread_local std::optional<KernelType> settled_type;
thread_local LaunchShape next_shape;

std::atomic<long> launches_so_far = 0;
std::atomic<bool> is_suppressed = false, is_watched = false;

}  // namespace

KernelHalf::KernelHalf(const KernelLaunch& kernel)
    : run_block_(kernel.run_block),
      body_(kernel.body_bytes / sizeof(Line) + 1),
      body_bytes_(kernel.body_bytes) {
  std::memcpy(body_.data(), kernel.body, body_bytes_);
}

KernelLaunch KernelHalf::Of(KernelLaunch kernel) const {
  kernel.run_block = run_block_;
  kernel.body = body_.data();
  kernel.body_bytes = body_bytes_;
  return kernel;
}

Launch::Launch(const KernelLaunch& launched, const CubeSide& cube_side, const LaunchShape& launch_shape,
               long number)
    : kernel(launched),
      cube(cube_side),
      shape(launch_shape),
      chip(CurrentChip()),
      makeup(MakeupOf(kernel.type)),
      room(makeup.cube_cores > 0 ? chip.cube_cores : chip.vector_cores),
      physical_cores(std::min(kernel.blocks, room) * makeup.vector_cores),
      physical_cube_cores(std::min(kernel.blocks, room) * makeup.cube_cores),
      trace(Trace::IfAskedFor(kernel, room, number)),
      // GetSystemCycle reads this count, and must grow from launch to launch.
      events(number << 32),
      order(makeup.cube_cores > 0 && kernel.type != KernelType::kCube) {}

Site LastKernelSite() { return last_kernel_site; }

bool AreKernelsSuppressed() { return is_suppressed; }
bool IsWatchedByVerifier() { return is_watched; }

uint32_t LaunchBlocks(AnyInteger blocks, Site site) {
  chevron_site = site;
  return blocks.field();
}

LaunchShape& NextLaunchShape() { return next_shape; }

void OfferCubeHalf(const KernelLaunch& kernel) { offered_cube.half = KernelHalf(kernel); }

void RunKernel(const KernelLaunch& as_written) {
  KernelLaunch kernel = as_written;
  kernel.type = std::exchange(settled_type, std::nullopt).value_or(kernel.type);
  RunKernel(kernel, std::exchange(offered_cube, {}));
}

void RunKernel(const KernelLaunch& kernel, const CubeSide& cube) {
  const Site written_at = std::exchange(chevron_site, Site::Unknown());
  const Site site = written_at.file != nullptr ? written_at : kernel.site;
  const LaunchShape shape = std::exchange(next_shape, {});
  if (RunningCore() != nullptr) {
    Fault({"launch_invalid", site, Format("%s was launched from inside a kernel.", kernel.name),
           "Only host code can launch a kernel."});
  }
  const PausedStackWatch paused;
  if (capture::RecordLaunch(kernel, cube, shape, site)) return task_queue::CheckLaunch(kernel, site);
  const long number = ++launches_so_far;
  if (is_suppressed || !CanLaunch(kernel, cube, site)) return;
  task_queue::CheckLaunch(kernel, site);
  last_kernel_site = kernel.site;

  static std::mutex device;
  const std::lock_guard lock(device);
  Launch launch(kernel, cube, shape, number);
  launch.site = site;
  const SignalWatch watch;
  const bool has_finished = RunBlocks(launch);
  if (launch.threads != nullptr) threads::EndLaunch(launch);
  // What a stopped kernel leaves unwritten is no second mistake.
  if (has_finished) {
    NoteArguments(kernel, site);
    if (cube.half) NoteArguments(cube.half.Of(kernel), site);
  }
  LogLaunch(launch);
}

}  // namespace ascemu

void ascemu_kernel_type(int type, bool has_matmul_clients, bool sets_matmul_tails) {
  ascemu::settled_type = static_cast<ascemu::KernelType>(type);
  ascemu::offered_cube.has_matmul_clients = has_matmul_clients;
  ascemu::offered_cube.sets_matmul_tails = sets_matmul_tails;
}

long ascemu_launches_so_far() { return ascemu::launches_so_far; }
void ascemu_suppress_kernels(bool suppress) {
  ascemu::is_watched = true;
  ascemu::is_suppressed = suppress;
}
