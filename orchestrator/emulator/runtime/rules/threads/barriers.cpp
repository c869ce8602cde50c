#include "rules/threads/barriers.h"

#include "report/findings.h"

namespace ascemu::threads {

void JudgeBarrier(const Core& core, const Arrivals& arrivals) {
  const auto finding = [&](const char* kind, const Arrival& other, const std::string& does,
                           const char* hint) {
    return Finding{kind, arrivals.first.site,
                   Format("Thread %u of block %ld waits at this barrier, but thread %u %s.",
                          arrivals.first.thread, core.index, other.thread, does.c_str()),
                   hint};
  };
  constexpr char kHint[] =
      "Every thread of a block must reach the same barrier, or the chip may hang. Take it out of the "
      "branch, and give a loop around it the same length in all threads.";
  if (const auto& other = arrivals.elsewhere) {
    Fault(finding("barrier_divergence", *other, "waits at another, at " + Describe(other->site), kHint));
  } else if (arrivals.passed) {
    Report(Severity::kError,
           finding("barrier_divergence", *arrivals.passed, "ends without reaching it", kHint));
  } else if (const auto& returned = arrivals.returned) {
    Report(
        Severity::kWarning,
        finding("barrier_after_return", *returned, "has returned, at " + Describe(returned->site),
                "The vendor says that a barrier needs every thread of the block, and not whether those "
                "that have ended count. To be safe, let such a thread skip the work instead of returning."));
  }
}

void ReportEndlessPolling(const Core& core, const Site& site, bool uses_ub) {
  // On the chip, the scalar unit goes on while threads run.
  if (uses_ub && !core.launch.shape.is_simt) {
    StopWithoutVerdict(
        site, "The emulator lacks threads that wait for their own core's scalar code, as these may do.");
  }
  Fault({"core_deadlock", site,
         Format("Threads of block %ld keep reading a value that no thread changes any more.", core.index),
         Format("Check who is to write it. A block cannot wait for one that has not started: %s runs %u at a "
                "time.",
                core.launch.chip.soc, core.launch.room)});
}

}  // namespace ascemu::threads
