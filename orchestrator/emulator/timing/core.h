// Replays one core's events. Its scalar pipe issues them in order, and each other pipe runs its own in order.
//
// Whatever an event waits for on its own core was issued before it, so its times follow from those known.
#pragma once

#include <array>
#include <deque>
#include <vector>

#include "launch.h"
#include "thread_phase.h"
#include "vector_function.h"

namespace timing {

class Core {
 public:
  enum class State { kPaused, kAtMeeting, kEnded };

  // `index` is among all cores, and `place` within its group.
  Core(Launch& launch, int index, int place, bool is_drawn);

  void Begin(int64_t block, Moment start);
  // Goes on until its block ends, it must wait for other cores, or its next copy would start after `horizon`.
  State Run(double horizon);

  // While it is paused, when that copy starts.
  double resumes_at() const { return resumes_at_; }
  bool is_cube_core() const { return is_cube_core_; }
  Moment scalar() const { return scalar_; }
  double busy_cycles(Pipe pipe) const { return pipes_[pipe].busy_cycles; }

 private:
  struct PipeState {
    // When it can start its next event, and when all its events have finished.
    Moment free;
    Moment done;
    // When its last work started, and what its next cannot end before, since it follows it by unit flags.
    Moment began;
    Moment follows;
    double busy_cycles = 0;
    // When its last events started, and so left its queue. The oldest is at `slot`.
    std::vector<Moment> starts;
    size_t slot = 0;
  };

  struct RaisedSignal {
    int64_t link = 0;
    Pipe pipe = kScalar;
    Moment at;
    // A unit flag is raised fractal by fractal, from `at` until this.
    Moment complete;
  };

  void Issue();
  double ScalarCycles();
  Moment ImpliedStart(Moment earliest);
  Moment StartOfWork();
  Transfer Perform(double start);
  void Work(Moment start);
  void Signal();
  void ArriveAtMeeting(Moment finished);
  bool MustWaitAtMeeting();
  void LeaveMeeting();
  void Wait();
  void Barrier();
  RaisedSignal TakeSignal();
  void Hold(Pipe pipe, Moment until);
  void LeaveQueue(Moment start);
  Moment After(Moment from, double cycles, Pipe pipe) {
    return launch_.path.Extend(from, from.at + cycles, event_.call, LaneOf(is_cube_core_, pipe));
  }
  const CallCost& call() const { return launch_.calls[event_.call]; }
  bool IsOfUnit(Unit unit) const { return call().instruction != nullptr && call().instruction->unit == unit; }

  Launch& launch_;
  const Costs& costs_;
  int index_;
  int place_;
  bool is_cube_core_;
  Timeline* timeline_;
  BlockEvents events_;
  Event event_ = {};
  // Whether `event_` has been issued, and the rest of it is still to do.
  bool is_issued_ = false;
  double resumes_at_ = 0;
  Moment scalar_;
  std::array<PipeState, kPipeNumbers> pipes_;
  std::deque<RaisedSignal> signals_;
  // By call.
  std::vector<char> is_fetched_;
  std::vector<Moment> last_awaited_;
  ScalarCache cache_;
  VectorFunction function_;
  ThreadPhase phase_;
};

}  // namespace timing
