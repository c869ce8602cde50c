// Graph capture: a stream's work is kept as tasks, which a replay performs. host_hooks.h has the rest.
#pragma once

#include <set>
#include <vector>

#include "emulator/host_hooks.h"
#include "machine/launch.h"

namespace ascemu::capture {

struct Graph {
  std::vector<std::function<void()>> tasks;
  // The stream that the capture began on, and those that have waited for it since.
  std::set<void*> streams;
  bool is_relaxed = false;
  bool is_spoilt = false;
};

void Begin(Graph& graph, void* stream);
void End(Graph& graph);
// The graph that is capturing this stream, or null.
Graph* GraphOf(void* stream);
bool IsAnyActive();

// A relaxed thread may make blocking copies during a capture.
void RelaxThread(bool is_relaxed);
bool ForbidsBlockingCalls();

// False if the launch is to run now.
bool RecordLaunch(const KernelLaunch& kernel, const CubeSide& cube, const LaunchShape& shape, Site site);

}  // namespace ascemu::capture
