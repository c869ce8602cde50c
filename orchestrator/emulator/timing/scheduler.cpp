#include "scheduler.h"

#include <algorithm>
#include <functional>
#include <limits>
#include <queue>

namespace timing {
namespace {

// How far a core's copies may get ahead of the others'. Taking turns at every copy would be far slower.
constexpr double kLeadCycles = 200;

class Scheduler {
 public:
  Scheduler(Launch& launch, int drawn_core) : launch_(launch) {
    const int count = std::min<int64_t>(launch.trace.cores, blocks());
    for (int index = 0; index < count; ++index) {
      cores_.emplace_back(launch, index, index == drawn_core);
      turns_.push({0, index, true});
    }
  }

  std::deque<Core> Run() {
    while (!turns_.empty()) {
      const Turn turn = turns_.top();
      turns_.pop();
      if (!turn.needs_block || GiveBlock(cores_[turn.core])) RunCore(turn.core);
    }
    if (!at_meetings_.empty()) throw Refusal("its cores wait for each other for ever");
    return std::move(cores_);
  }

 private:
  struct Turn {
    double at;
    int core;
    bool needs_block;

    bool operator>(const Turn& other) const { return at != other.at ? at > other.at : core > other.core; }
  };

  int64_t blocks() const { return launch_.trace.frames_of_block.size(); }

  bool GiveBlock(Core& core) {
    if (next_block_ == blocks()) return false;
    dispatched_ = launch_.path.Extend(dispatched_, dispatched_.at + launch_.costs.block_dispatch_cycles,
                                      kNoCall, kAllPipes);
    core.Begin(next_block_++, dispatched_);
    return true;
  }

  void RunCore(int index) {
    Core& core = cores_[index];
    const double horizon =
        turns_.empty() ? std::numeric_limits<double>::infinity() : turns_.top().at + kLeadCycles;
    switch (core.Run(horizon)) {
      case Core::State::kPaused:
        turns_.push({core.resumes_at(), index, false});
        break;
      case Core::State::kAtMeeting:
        at_meetings_.push_back(index);
        break;
      case Core::State::kEnded:
        turns_.push({core.scalar().at, index, true});
    }
    const auto leaving = std::stable_partition(at_meetings_.begin(), at_meetings_.end(),
                                               [&](int other) { return !cores_[other].can_leave_meeting(); });
    std::for_each(leaving, at_meetings_.end(),
                  [&](int other) { turns_.push({cores_[other].scalar().at, other, false}); });
    at_meetings_.erase(leaving, at_meetings_.end());
  }

  Launch& launch_;
  std::deque<Core> cores_;
  std::priority_queue<Turn, std::vector<Turn>, std::greater<>> turns_;
  std::vector<int> at_meetings_;
  int64_t next_block_ = 0;
  Moment dispatched_;
};

}  // namespace

std::deque<Core> RunBlocks(Launch& launch, int drawn_core) { return Scheduler(launch, drawn_core).Run(); }

}  // namespace timing
