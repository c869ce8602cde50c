#include "core.h"

#include <algorithm>
#include <utility>

#include "arithmetic.h"
#include "cube.h"

namespace timing {
namespace {

// Older ones are forgotten. A mutex that is unlocked for the last time leaves one that nothing waits for.
constexpr size_t kMostSignals = 512;

bool IsCopy(const Event& event) {
  return event.kind == Kind::kWork && (event.pipe == kMte2 || event.pipe == kMte3 || event.pipe == kFixpipe);
}

// In a cube core, data passes through the pipes in this order. A signal against it frees a buffer.
int StageOf(Pipe pipe) {
  constexpr Pipe kStages[] = {kMte2, kMte1, kCube, kFixpipe};
  const Pipe* stage = std::find(std::begin(kStages), std::end(kStages), pipe);
  return stage != std::end(kStages) ? stage - kStages : -1;
}

}  // namespace

Core::Core(Launch& launch, int index, int place, bool is_drawn)
    : launch_(launch),
      costs_(launch.costs),
      index_(index),
      place_(place),
      is_cube_core_(place == launch.trace.vector_cores),
      timeline_(is_drawn ? &launch.timelines[place] : nullptr),
      is_fetched_(launch.calls.size()),
      last_awaited_(launch.calls.size()),
      cache_(launch.costs) {
  for (PipeState& pipe : pipes_) pipe.starts.resize(costs_.pipe_queue_depth);
}

void Core::Begin(int64_t block, Moment start) {
  events_.Open(launch_.trace, block, place_);
  event_.kind = Kind::kWork;
  scalar_ = Later(scalar_, start);
  signals_.clear();
}

Core::State Core::Run(double horizon) {
  for (;; is_issued_ = false) {
    if (!is_issued_) {
      if (!events_.Next(event_)) break;
      if (IsTally(call().instruction)) {
        function_.Add(*call().instruction, event_);
        continue;
      }
      if (IsTallyOfThreads(call().instruction)) {
        phase_.Add(*call().instruction, event_);
        continue;
      }
      if (event_.pipe == kVector) event_.implied_waits |= function_.TakeWaits();
      Issue();
      is_issued_ = true;
    }
    switch (event_.kind) {
      case Kind::kWork:
        if (event_.pipe != kScalar) {
          const Moment start = StartOfWork();
          resumes_at_ = start.at;
          if ((IsCopy(event_) || IsOfUnit(Unit::kPhase)) && start.at > horizon) return State::kPaused;
          Work(start);
        }
        break;
      case Kind::kSignal:
        Signal();
        break;
      case Kind::kWait:
        if (event_.amount > 0 && MustWaitAtMeeting()) return State::kAtMeeting;
        event_.amount > 0 ? LeaveMeeting() : Wait();
        break;
      case Kind::kBarrier:
        Barrier();
        break;
      case Kind::kUncosted:
        throw Uncosted(launch_.trace.calls[event_.call].api, event_.call);
    }
  }
  if (event_.kind != Kind::kBarrier || event_.pipe != kAllPipes) throw Refusal("it did not run to its end");
  return State::kEnded;
}

void Core::Issue() {
  // It is part of the instruction beside it.
  if (call().sort == CallCost::Sort::kUnitFlag) return;
  if (event_.pipe == kScalar) {
    if (event_.implied_waits != 0) Hold(kScalar, ImpliedStart(scalar_));
  } else if (event_.pipe != kAllPipes) {
    const PipeState& pipe = pipes_[event_.pipe];
    Hold(kScalar, pipe.starts[pipe.slot]);
  }
  const double fetch = std::exchange(is_fetched_[event_.call], true) ? 0 : launch_.fetch_cycles;
  const double cycles = fetch + ScalarCycles();
  if (timeline_ != nullptr) timeline_->Add(kScalar, event_.call, false, scalar_.at, scalar_.at + cycles);
  pipes_[kScalar].busy_cycles += cycles;
  scalar_ = After(scalar_, cycles, kScalar);
}

double Core::ScalarCycles() {
  using Sort = CallCost::Sort;
  const Sort sort = call().sort;
  if (call().change == Change::kFreeScalarWork && event_.pipe == kScalar) return 0;
  if (sort == Sort::kScalarWork) {
    return event_.amount * costs_.scalar_instruction_cycles +
           event_.float_instructions * costs_.scalar_float_cycles +
           event_.divisions * costs_.scalar_division_cycles;
  }
  if (sort == Sort::kQueueCall) return event_.times * costs_.queue_call_cycles;
  if (event_.kind != Kind::kWork) return costs_.flag_issue_cycles;
  if (sort == Sort::kCacheFlush) {
    cache_.Clear();
    return event_.times * costs_.scalar_miss_cycles;
  }
  if (event_.pipe == kCube && sort == Sort::kMatmulCall) return costs_.matmul_step_cycles;
  if (event_.pipe != kScalar) return costs_.issue_cycles;
  double cycles = event_.footprints.empty() ? event_.times * costs_.flag_issue_cycles : 0;
  for (const Footprint& part : event_.footprints) {
    cycles += part.is_in_gm()
                  ? cache_.Cycles(part, launch_.memory, sort == Sort::kPastCache)
                  : part.pieces * (part.writes ? costs_.local_write_cycles : costs_.local_read_cycles);
  }
  return cycles;
}

Moment Core::ImpliedStart(Moment earliest) {
  for (uint32_t rest = event_.implied_waits & ~(1 << kScalar); rest != 0; rest &= rest - 1) {
    const auto other = static_cast<Pipe>(__builtin_ctz(rest));
    const Moment done = Later(pipes_[other].done, pipes_[other].free);
    const double flag = other == event_.pipe ? 0 : costs_.flag_cycles;
    if (done.at + flag > earliest.at) earliest = After(done, flag, other);
  }
  return earliest;
}

Moment Core::StartOfWork() {
  // The compiler cannot tell buffers apart, so its barriers also stand between independent instructions.
  if (event_.pipe == kVector && launch_.trace.has_auto_sync) event_.implied_waits |= 1 << kVector;
  return ImpliedStart(Later(scalar_, pipes_[event_.pipe].free));
}

Transfer Core::Perform(double start) {
  Arithmetic cost;
  if (event_.pipe == kCube) {
    cost = CostOfProduct(costs_, event_);
  } else if (event_.pipe != kVector && IsLocalMove(event_)) {
    cost = CostOfLocalMove(costs_, event_);
  } else if (IsCopy(event_)) {
    Transfer taken = launch_.memory.Copy(event_, index_, is_cube_core_, start);
    taken.sent_at += (event_.times - 1) * (costs_.least_copy_cycles + taken.latency);
    return taken;
  } else if (IsOfUnit(Unit::kChain)) {
    cost = function_.Finish(costs_, *call().instruction, event_.amount);
  } else if (IsOfUnit(Unit::kPhase)) {
    const TraceFile& trace = launch_.trace;
    const int64_t cores = std::min(trace.blocks, trace.groups) * trace.vector_cores;
    cost = phase_.Finish(costs_, *call().instruction, event_, launch_.memory, cores, start);
  } else if (call().instruction != nullptr) {
    cost = CostOfArithmetic(costs_, *call().instruction, event_);
  } else {
    throw Uncosted("the model has no cost for " + launch_.trace.calls[event_.call].api, event_.call);
  }
  launch_.least_cycles[event_.pipe] += cost.least_cycles;
  return {start + cost.cycles, cost.latency};
}

void Core::Work(Moment start) {
  const Transfer taken = Perform(start.at);
  PipeState& pipe = pipes_[event_.pipe];
  LeaveQueue(start);
  const double idle_until = std::max(start.at, pipe.done.at);
  pipe.began = start;
  pipe.free = Later(After(start, taken.sent_at - start.at, event_.pipe), pipe.follows);
  pipe.done = Later(pipe.done, After(pipe.free, taken.latency, event_.pipe));
  pipe.busy_cycles += pipe.done.at - idle_until;
  if (timeline_ != nullptr) timeline_->Add(event_.pipe, event_.call, false, start.at, pipe.done.at);
  if (event_.holds_scalar) Hold(kScalar, After(pipe.done, costs_.flag_cycles, event_.pipe));
}

void Core::Signal() {
  const PipeState& pipe = pipes_[event_.pipe];
  if (signals_.size() == kMostSignals) signals_.pop_front();
  if (call().sort == CallCost::Sort::kUnitFlag) {
    return signals_.push_back({event_.link, event_.pipe, pipe.began, pipe.free});
  }
  const Moment finished = Later(scalar_, Later(pipe.free, pipe.done));
  if (event_.pipe != kScalar) LeaveQueue(Later(scalar_, pipe.free));
  if (event_.amount > 0) return ArriveAtMeeting(finished);
  signals_.push_back({event_.link, event_.pipe, After(finished, costs_.flag_cycles, event_.pipe), {}});
}

void Core::ArriveAtMeeting(Moment finished) {
  const Moment seen = launch_.trace.cube_cores == 0
                          ? After(finished, costs_.meeting_cycles, kScalar)
                          : launch_.path.Extend(finished, finished.at + costs_.cross_core_cycles, event_.call,
                                                kBetweenCoresLane);
  Meeting& meeting = launch_.meetings[event_.link];
  meeting.last_arrival = Later(meeting.last_arrival, seen);
  if (++meeting.arrivals < event_.amount) return;
  for (const int core : std::exchange(meeting.waiting, {})) launch_.released.push_back(core);
}

bool Core::MustWaitAtMeeting() {
  Meeting& meeting = launch_.meetings[event_.link];
  if (meeting.arrivals >= event_.amount) return false;
  meeting.waiting.push_back(index_);
  return true;
}

void Core::LeaveMeeting() {
  const Pipe held = event_.pipe == kAllPipes ? kScalar : event_.pipe;
  Hold(held, launch_.meetings[event_.link].last_arrival);
  if (held != kScalar) LeaveQueue(Later(scalar_, pipes_[held].free));
}

Core::RaisedSignal Core::TakeSignal() {
  const auto signal = std::find_if(signals_.rbegin(), signals_.rend(),
                                   [&](const RaisedSignal& each) { return each.link == event_.link; });
  if (signal == signals_.rend()) return {};
  const RaisedSignal raised = *signal;
  // The Matmul API lets several pipes wait for one.
  if (launch_.trace.cube_cores == 0) signals_.erase(std::next(signal).base());
  return raised;
}

void Core::Wait() {
  RaisedSignal raised = TakeSignal();
  if (call().change == Change::kMoreBuffers) std::swap(raised.at, last_awaited_[event_.call]);
  if (is_cube_core_ && launch_.unhindered == event_.pipe && StageOf(raised.pipe) > StageOf(event_.pipe))
    raised = {};
  PipeState& pipe = pipes_[event_.pipe];
  Hold(event_.pipe, raised.at);
  if (call().sort == CallCost::Sort::kUnitFlag) {
    pipe.follows = Later(pipe.follows, raised.complete);
  } else if (event_.pipe != kScalar) {
    LeaveQueue(Later(scalar_, pipe.free));
  }
}

void Core::Barrier() {
  if (event_.pipe == kScalar) return;
  if (event_.pipe != kAllPipes || call().change == Change::kNarrowBarriers) {
    const Pipe held = event_.pipe != kAllPipes ? event_.pipe : is_cube_core_ ? kCube : kVector;
    Hold(held, pipes_[held].done);
    if (held == event_.pipe) LeaveQueue(Later(scalar_, pipes_[held].free));
    return;
  }
  Moment done = scalar_;
  for (const PipeState& pipe : pipes_) done = Later(done, Later(pipe.free, pipe.done));
  Hold(kScalar, After(done, costs_.flag_cycles, kScalar));
}

void Core::Hold(Pipe pipe, Moment until) {
  Moment& free = pipe == kScalar ? scalar_ : pipes_[pipe].free;
  if (until.at <= free.at) return;
  if (timeline_ != nullptr) {
    timeline_->Add(pipe, event_.call, true, std::max({scalar_.at, free.at, pipes_[pipe].done.at}), until.at);
  }
  free = until;
}

void Core::LeaveQueue(Moment start) {
  PipeState& pipe = pipes_[event_.pipe];
  pipe.starts[pipe.slot] = start;
  if (++pipe.slot == pipe.starts.size()) pipe.slot = 0;
}

}  // namespace timing
