#include "rules/task_queue.h"

#include "emulator/host_hooks.h"
#include "report/findings.h"

namespace ascemu::task_queue {
namespace {

enum class State {

  kNotDrained,  // stream(false)
  kDrained,     // stream(true)
  kRefilled,    // stream(true), and then another operator
};

char only_stream;
thread_local State state = State::kNotDrained;
thread_local bool launched_since_drain = false;
thread_local int queued_launch_depth = 0;

}  // namespace

void* Stream(bool drain) {
  if (drain) {
    state = State::kDrained;
    launched_since_drain = false;
  } else if (state != State::kDrained || launched_since_drain) {
    state = State::kNotDrained;
  }
  return &only_stream;
}

void NoteQueuedWork() {
  if (state == State::kDrained) state = State::kRefilled;
}

void NoteSynchronised() {
  state = State::kDrained;
  // This says nothing about the next operator, whose caller may not synchronise.
  launched_since_drain = true;
}

void EnterQueuedLaunch() { ++queued_launch_depth; }

void LeaveQueuedLaunch() {
  --queued_launch_depth;
  NoteQueuedWork();
}

void CheckLaunch(const KernelLaunch& kernel, Site site) {
  launched_since_drain = true;
  if (kernel.stream != &only_stream || queued_launch_depth > 0 || state == State::kDrained) return;
  Report(Severity::kWarning,
         {"stream_race", site,
          Format("%s is launched directly %s, so it can overtake operators in torch_npu's task queue.",
                 kernel.name,
                 state == State::kRefilled ? "after an operator that was queued since stream(true)"
                                           : "on a stream taken with stream(false)"),
          "Launch inside OpCommand::RunOpApi, or take the stream with stream(true) after the last torch "
          "operator."});
}

}  // namespace ascemu::task_queue
