// Replays one core's events. Its scalar pipe issues them in order, and each other pipe runs its own in order.
//
// Whatever an event waits for on its own core was issued before it, so its times follow from those known.
#pragma once

#include <array>
#include <utility>
#include <vector>

#include "launch.h"

namespace timing {

class Core {
 public:
  enum class State { kPaused, kAtMeeting, kEnded };

  Core(Launch& launch, int index, bool is_drawn);

  void Begin(int64_t block, Moment start);
  // Goes on until its block ends, it must wait for other cores, or its next copy would start after `horizon`.
  State Run(double horizon);

  // While it is paused, when that copy starts.
  double resumes_at() const { return resumes_at_; }
  // While it is at a meeting, whether all have arrived.
  bool can_leave_meeting() const { return launch_.meetings[event_.link].arrivals >= event_.amount; }
  Moment scalar() const { return scalar_; }
  double busy_cycles(Pipe pipe) const { return pipes_[pipe].busy_cycles; }

 private:
  struct PipeState {
    // When it can start its next event, and when all its events have finished.
    Moment free;
    Moment done;
    double busy_cycles = 0;
    // When its last events started, and so left its queue. The oldest is at `slot`.
    std::vector<Moment> starts;
    size_t slot = 0;
  };

  void Issue();
  double ScalarCycles();
  Moment ImpliedStart(Moment earliest);
  Moment StartOfWork();
  void Work(Moment start);
  void Signal();
  void Wait();
  void Barrier();
  Moment TakeSignal();
  void Hold(Pipe pipe, Moment until);
  void LeaveQueue(Moment start);
  Moment After(Moment from, double cycles, Pipe pipe) {
    return launch_.path.Extend(from, from.at + cycles, event_.call, pipe);
  }
  const CallCost& call() const { return launch_.calls[event_.call]; }

  Launch& launch_;
  const Costs& costs_;
  int index_;
  Timeline* timeline_;
  BlockEvents events_;
  Event event_ = {};
  // Whether `event_` has been issued, and the rest of it is still to do.
  bool is_issued_ = false;
  double resumes_at_ = 0;
  Moment scalar_;
  std::array<PipeState, kPipeNumbers> pipes_;
  // By link, those that nothing has waited for yet.
  std::vector<std::pair<int64_t, Moment>> signals_;
  // By call.
  std::vector<char> is_fetched_;
  std::vector<Moment> last_awaited_;
  ScalarCache cache_;
};

}  // namespace timing
