#include "machine/launch.h"

#include <algorithm>
#include <atomic>
#include <mutex>
#include <utility>

#include "emulator/host_hooks.h"
#include "machine/capture.h"
#include "machine/chip.h"
#include "machine/scheduler.h"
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

std::atomic<long> launches_so_far = 0;
std::atomic<bool> is_suppressed = false;

}  // namespace

Site LastKernelSite() { return last_kernel_site; }

bool AreKernelsSuppressed() { return is_suppressed; }

uint32_t LaunchBlocks(AnyInteger blocks, Site site) {
  chevron_site = site;
  return blocks.field();
}

void RunKernel(const KernelLaunch& kernel) {
  const Site written_at = std::exchange(chevron_site, Site::Unknown());
  const Site site = written_at.file != nullptr ? written_at : kernel.site;
  if (RunningCore() != nullptr) {
    Fault({"launch_invalid", site, Format("%s was launched from inside a kernel.", kernel.name),
           "Only host code can launch a kernel."});
  }
  const PausedStackWatch paused;
  if (capture::RecordLaunch(kernel, site)) return task_queue::CheckLaunch(kernel, site);
  const long number = ++launches_so_far;
  if (is_suppressed || !CanLaunch(kernel, site)) return;
  task_queue::CheckLaunch(kernel, site);
  last_kernel_site = kernel.site;

  static std::mutex device;
  const std::lock_guard lock(device);
  const Chip& chip = CurrentChip();
  Launch launch{kernel, chip, std::vector<Counters>(std::min(kernel.blocks, chip.vector_cores)),
                Trace::IfAskedFor(kernel, number)};
  const SignalWatch watch;
  // What a stopped kernel leaves unwritten is no second mistake.
  if (RunBlocks(launch)) NoteArguments(kernel, site);
  LogLaunch(launch);
}

}  // namespace ascemu

long ascemu_launches_so_far() { return ascemu::launches_so_far; }
void ascemu_suppress_kernels(bool suppress) { ascemu::is_suppressed = suppress; }
