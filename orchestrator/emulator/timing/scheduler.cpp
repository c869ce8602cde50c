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
  Scheduler(Launch& launch, int drawn_group) : launch_(launch), group_size_(launch.trace.group_size()) {
    groups_.resize(std::min(launch.trace.groups, launch.trace.blocks));
    for (int group = 0; group < static_cast<int>(groups_.size()); ++group) {
      for (int place = 0; place < group_size_; ++place) {
        cores_.emplace_back(launch, cores_.size(), place, group == drawn_group);
      }
      turns_.push({0, group * group_size_, true});
    }
  }

  std::deque<Core> Run() {
    while (!turns_.empty()) {
      const Turn turn = turns_.top();
      turns_.pop();
      if (!turn.needs_block || GiveBlock(turn.core)) RunCore(turn.core);
    }
    if (std::any_of(groups_.begin(), groups_.end(), [](const Group& group) { return group.running > 0; }))
      throw Refusal("its cores wait for each other for ever");
    return std::move(cores_);
  }

 private:
  struct Turn {
    double at;
    int core;
    // Only the first core of a group asks for one.
    bool needs_block;

    bool operator>(const Turn& other) const { return at != other.at ? at > other.at : core > other.core; }
  };

  struct Group {
    int running = 0;
    Moment ended;
  };

  bool GiveBlock(int first_core) {
    if (next_block_ == launch_.trace.blocks) return false;
    dispatched_ = launch_.path.Extend(dispatched_, dispatched_.at + launch_.costs.block_dispatch_cycles,
                                      kNoCall, kLaunchLane);
    Group& group = groups_[first_core / group_size_];
    const double gap = group.ended.at > 0 ? launch_.costs.block_gap_cycles : 0;
    const Moment free =
        gap > 0 ? launch_.path.Extend(group.ended, group.ended.at + gap, kNoCall, kLaunchLane) : group.ended;
    const Moment start = Later(free, dispatched_);
    for (int core = first_core; core < first_core + group_size_; ++core) {
      cores_[core].Begin(next_block_, start);
      if (core != first_core) turns_.push({start.at, core, false});
    }
    group.running = group_size_;
    ++next_block_;
    return true;
  }

  void RunCore(int index) {
    Core& core = cores_[index];
    const double horizon =
        turns_.empty() ? std::numeric_limits<double>::infinity() : turns_.top().at + kLeadCycles;
    const Core::State state = core.Run(horizon);
    if (state == Core::State::kPaused) turns_.push({core.resumes_at(), index, false});
    if (state == Core::State::kEnded) {
      Group& group = groups_[index / group_size_];
      group.ended = Later(group.ended, core.scalar());
      if (--group.running == 0) turns_.push({group.ended.at, index - index % group_size_, true});
    }
    for (const int other : launch_.released) turns_.push({cores_[other].scalar().at, other, false});
    launch_.released.clear();
  }

  Launch& launch_;
  const int group_size_;
  std::deque<Core> cores_;
  std::vector<Group> groups_;
  std::priority_queue<Turn, std::vector<Turn>, std::greater<>> turns_;
  int64_t next_block_ = 0;
  Moment dispatched_;
};

}  // namespace

std::deque<Core> RunBlocks(Launch& launch, int drawn_group) { return Scheduler(launch, drawn_group).Run(); }

}  // namespace timing
