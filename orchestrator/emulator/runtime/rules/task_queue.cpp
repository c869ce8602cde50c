#include "rules/task_queue.h"

#include <cstdlib>
#include <string_view>

#include "emulator/host_hooks.h"
#include "report/findings.h"
#include "rules/queued_handlers.h"

namespace ascemu::task_queue {
namespace {

enum class State {
  kNotDrained,  // stream(false)
  kDrained,     // stream(true)
  kRefilled,    // stream(true), and then another operator
};

// What C++ gets as the handles of torch's streams.
char queued_streams[kStreams];
thread_local State state = State::kNotDrained;
thread_local bool launched_since_drain = false;
thread_local int queued_launch_depth = 0;

bool IsQueued(const void* stream) { return stream >= queued_streams && stream < queued_streams + kStreams; }

bool IsSet(const char* variable, std::string_view value) {
  const char* text = std::getenv(variable);
  return text != nullptr && text == value;
}

struct InHandler {
  InHandler() { ++queued_launch_depth; }
  ~InHandler() {
    --queued_launch_depth;
    NoteQueuedWork();
  }
};

}  // namespace

void* Identity(void* stream) {
  return IsQueued(stream) ? reinterpret_cast<void*>(static_cast<char*>(stream) - queued_streams) : stream;
}

void* Stream(int number, bool drain) {
  if (drain && queued_launch_depth == 0) NoteHandlersDone();
  if (drain) {
    state = State::kDrained;
    launched_since_drain = false;
  } else if (state != State::kDrained || launched_since_drain) {
    state = State::kNotDrained;
  }
  return &queued_streams[number];
}

void NoteQueuedWork() {
  if (queued_launch_depth == 0) CheckQueuedHandlers();
  if (state == State::kDrained) state = State::kRefilled;
}

void NoteSynchronised() {
  if (queued_launch_depth == 0) NoteHandlersDone();
  state = State::kDrained;
  // This says nothing about the next operator, whose caller may not synchronise.
  launched_since_drain = true;
}

int RunHandler(const char* name, const std::function<int()>& handler, const char* file, int line) {
  const bool is_deferred =
      queued_launch_depth == 0 && !IsSet("TASK_QUEUE_ENABLE", "0") && !IsSet("ASCEND_LAUNCH_BLOCKING", "1");
  const InHandler in_handler;
  return is_deferred ? RunWatchedHandler(name, handler, Site::Here(file, line)) : handler();
}

void CheckLaunch(const KernelLaunch& kernel, Site site) {
  launched_since_drain = true;
  if (!IsQueued(kernel.stream) || queued_launch_depth > 0 || state == State::kDrained) return;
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
