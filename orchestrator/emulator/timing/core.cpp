#include "core.h"

#include <algorithm>

#include "arithmetic.h"

namespace timing {
namespace {

// A mutex that is unlocked for the last time leaves a signal that nothing waits for.
constexpr size_t kMostSignals = 512;

bool IsCopy(const Event& event) {
  return event.kind == Kind::kWork && (event.pipe == kMte2 || event.pipe == kMte3 || event.pipe == kFixpipe);
}

}  // namespace

Core::Core(Launch& launch, int index, bool is_drawn)
    : launch_(launch),
      costs_(launch.costs),
      index_(index),
      timeline_(is_drawn ? &launch.timeline : nullptr),
      is_fetched_(launch.calls.size()),
      last_awaited_(launch.calls.size()),
      cache_(launch.costs) {
  for (PipeState& pipe : pipes_) pipe.starts.resize(costs_.pipe_queue_depth);
}

void Core::Begin(int64_t block, Moment start) {
  events_.Open(launch_.trace, block);
  event_.kind = Kind::kWork;
  scalar_ = Later(scalar_, start);
  signals_.clear();
}

Core::State Core::Run(double horizon) {
  for (;; is_issued_ = false) {
    if (!is_issued_) {
      if (!events_.Next(event_)) break;
      Issue();
      is_issued_ = true;
    }
    switch (event_.kind) {
      case Kind::kWork:
        if (event_.pipe != kScalar) {
          const Moment start = StartOfWork();
          resumes_at_ = start.at;
          if (IsCopy(event_) && start.at > horizon) return State::kPaused;
          Work(start);
        }
        break;
      case Kind::kSignal:
        Signal();
        break;
      case Kind::kWait:
        if (event_.amount > 0 && !can_leave_meeting()) return State::kAtMeeting;
        Wait();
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
  if (event_.pipe != kScalar) return costs_.issue_cycles;
  double cycles = event_.footprints.empty() ? event_.times * costs_.flag_issue_cycles : 0;
  for (const Footprint& part : event_.footprints) {
    cycles += part.is_in_gm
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

void Core::Work(Moment start) {
  Transfer taken;
  if (IsCopy(event_)) {
    taken = launch_.memory.Copy(event_, index_, start.at);
    taken.sent_at += (event_.times - 1) * (costs_.least_copy_cycles + taken.latency);
  } else if (call().instruction != nullptr) {
    const Arithmetic cost = CostOfArithmetic(costs_, *call().instruction, event_);
    launch_.least_cycles[event_.pipe] += cost.least_cycles;
    taken = {start.at + cost.cycles, cost.latency};
  } else {
    throw Uncosted("the model has no cost for " + launch_.trace.calls[event_.call].api, event_.call);
  }
  PipeState& pipe = pipes_[event_.pipe];
  LeaveQueue(start);
  const double idle_until = std::max(start.at, pipe.done.at);
  pipe.free = After(start, taken.sent_at - start.at, event_.pipe);
  pipe.done = Later(pipe.done, After(pipe.free, taken.latency, event_.pipe));
  pipe.busy_cycles += pipe.done.at - idle_until;
  if (timeline_ != nullptr) timeline_->Add(event_.pipe, event_.call, false, start.at, pipe.done.at);
  if (event_.holds_scalar) Hold(kScalar, After(pipe.done, costs_.flag_cycles, event_.pipe));
}

void Core::Signal() {
  const PipeState& pipe = pipes_[event_.pipe];
  const Moment finished = Later(scalar_, Later(pipe.free, pipe.done));
  if (event_.pipe != kScalar) LeaveQueue(Later(scalar_, pipe.free));
  if (event_.amount > 0) {
    Meeting& meeting = launch_.meetings[event_.link];
    ++meeting.arrivals;
    meeting.last_arrival = Later(meeting.last_arrival, After(finished, costs_.meeting_cycles, kScalar));
    return;
  }
  if (signals_.size() == kMostSignals) signals_.erase(signals_.begin());
  signals_.emplace_back(event_.link, After(finished, costs_.flag_cycles, event_.pipe));
}

Moment Core::TakeSignal() {
  if (event_.amount > 0) return launch_.meetings[event_.link].last_arrival;
  const auto signal = std::find_if(signals_.rbegin(), signals_.rend(),
                                   [&](const auto& each) { return each.first == event_.link; });
  if (signal == signals_.rend()) return {};
  const Moment raised = signal->second;
  signals_.erase(std::next(signal).base());
  return raised;
}

void Core::Wait() {
  Moment raised = TakeSignal();
  if (call().change == Change::kMoreBuffers) std::swap(raised, last_awaited_[event_.call]);
  Hold(event_.pipe, raised);
  if (event_.pipe != kScalar) LeaveQueue(Later(scalar_, pipes_[event_.pipe].free));
}

void Core::Barrier() {
  if (event_.pipe == kScalar) return;
  if (event_.pipe != kAllPipes || call().change == Change::kNarrowBarriers) {
    const Pipe held = event_.pipe == kAllPipes ? kVector : event_.pipe;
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
