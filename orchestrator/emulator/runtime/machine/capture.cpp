#include "machine/capture.h"

#include <algorithm>
#include <mutex>

#include "emulator/builtins.h"
#include "report/findings.h"
#include "rules/task_queue.h"

namespace ascemu::capture {
namespace {

// Captures are shared between threads: torch runs backward passes on one of its own.
std::recursive_mutex mutex;
std::vector<Graph*> active;
// Neither captured, nor behind torch_npu's task queue.
char replay_stream;
thread_local bool is_thread_relaxed = false;

}  // namespace

void Begin(Graph& graph, void* stream) {
  const std::lock_guard lock(mutex);
  graph.streams = {task_queue::Identity(stream)};
  active.push_back(&graph);
}

void End(Graph& graph) {
  const std::lock_guard lock(mutex);
  active.erase(std::remove(active.begin(), active.end(), &graph), active.end());
}

Graph* GraphOf(void* stream) {
  const std::lock_guard lock(mutex);
  for (Graph* graph : active) {
    if (graph->streams.count(task_queue::Identity(stream)) != 0) return graph;
  }
  return nullptr;
}

bool IsActive(void* stream) { return GraphOf(stream) != nullptr; }

bool IsAnyActive() {
  const std::lock_guard lock(mutex);
  return !active.empty();
}

void RelaxThread(bool is_relaxed) { is_thread_relaxed = is_relaxed; }

bool ForbidsBlockingCalls() {
  const std::lock_guard lock(mutex);
  return !is_thread_relaxed &&
         std::any_of(active.begin(), active.end(), [](Graph* graph) { return !graph->is_relaxed; });
}

bool Record(void* stream, std::function<void()> task) {
  const std::lock_guard lock(mutex);
  Graph* graph = GraphOf(stream);
  if (graph != nullptr) graph->tasks.push_back(std::move(task));
  return graph != nullptr;
}

bool RecordLaunch(const KernelLaunch& kernel, const CubeSide& cube, const LaunchShape& shape, Site site) {
  if (task_queue::Identity(kernel.stream) == nullptr && IsAnyActive()) {
    Report(Severity::kWarning, {"graph_capture", site,
                                Format("%s is launched on the default stream while another is captured, so "
                                       "it runs now and the graph lacks it.",
                                       kernel.name),
                                "Take the current stream anew at every call, and launch on that."});
  }
  if (!IsActive(kernel.stream)) return false;
  // Like the card, the graph keeps the bytes of the arguments.
  return Record(kernel.stream, [=, kept = KernelHalf(kernel)] {
    KernelLaunch replayed = kept.Of(kernel);
    replayed.stream = &replay_stream;
    LaunchBlocks(kernel.blocks, site);
    NextLaunchShape() = shape;
    RunKernel(replayed, cube);
  });
}

const char* Refuse(const char* what) {
  thread_local std::string message;
  message = Format("%s is not allowed while a graph is captured.", what);
  // A warning: the call fails too, and a test may expect that.
  Report(Severity::kWarning, {"graph_capture", Site::Unknown(), message,
                              "Captured work has not run yet, so the host cannot wait for it. Do this before "
                              "the capture, or copy from pinned memory without blocking."});
  const std::lock_guard lock(mutex);
  for (Graph* graph : active) graph->is_spoilt = true;
  return message.c_str();
}

void FailReplay(const char* message) { RememberFault({"graph_capture", Site::Unknown(), message, ""}); }

}  // namespace ascemu::capture

void ascemu_stream_waits(void* waiter, void* awaited) {
  using namespace ascemu;
  const std::lock_guard lock(capture::mutex);
  if (capture::Graph* graph = capture::GraphOf(awaited)) graph->streams.insert(task_queue::Identity(waiter));
}
