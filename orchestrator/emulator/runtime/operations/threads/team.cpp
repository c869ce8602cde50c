#include "operations/threads/team.h"

#include <algorithm>
#include <deque>
#include <list>

#include "machine/scheduler.h"
#include "report/findings.h"
#include "rules/threads/barriers.h"
#include "support/rounding.h"

extern "C" {
ascemu::Dimensions ascemu_thread_index, ascemu_block_index, ascemu_block_size, ascemu_grid_size;
}

namespace ascemu {
namespace {

// The chip gives a thread about a kilobyte.
constexpr size_t kThreadStackBytes = 256 << 10;
constexpr uint32_t kPollsBeforeYielding = 16;
constexpr uint64_t kPollsBeforeGivingUp = 1 << 22;

// Both are kept between launches, since making them costs more than a small kernel does.
std::deque<Fiber> thread_fibers;
std::vector<Fiber*> idle_fibers;

struct Roster {
  std::vector<Thread> threads;
  std::vector<Warp> warps;
  const Core* user = nullptr;
};
std::list<Roster> rosters;

Roster& RosterOf(const Core& core) {
  for (const Core* user : {&core, static_cast<const Core*>(nullptr)}) {
    for (Roster& roster : rosters) {
      if (roster.user == user) return roster.user = &core, roster;
    }
  }
  rosters.push_back({{}, {}, &core});
  return rosters.back();
}

Fiber* TakeFiber() {
  if (idle_fibers.empty()) return &thread_fibers.emplace_back(kThreadStackBytes, 0);
  Fiber* fiber = idle_fibers.back();
  idle_fibers.pop_back();
  return fiber;
}

Dimensions IndexWithin(Dimensions size, uint32_t number) {
  return {number % size.x, number / size.x % size.y, number / size.x / size.y};
}

uint64_t teams_so_far = 0;

}  // namespace

int Path::Compare(const Path& other) const {
  for (uint32_t depth = 0; depth < std::min(length, other.length); ++depth) {
    if (positions[depth] != other.positions[depth]) return positions[depth] < other.positions[depth] ? -1 : 1;
  }
  return 0;
}

Team::Team(Core& on, const Access& access, Dimensions threads, void (*run)(const void*), const void* body)
    : core(on),
      start(access),
      size(threads),
      serial(++teams_so_far),
      records(StateOf(core.launch.threads)),
      pace(records.paces[run]),
      races(core, start, records, pace),
      run_(run),
      body_(body),
      threads_(RosterOf(core).threads),
      warps_(RosterOf(core).warps) {
  const uint32_t count = size.volume();
  threads_.resize(count);
  Dimensions index(0, 0, 0);
  for (uint32_t number = 0; number < count; ++number) {
    Thread& thread = threads_[number];
    thread.number = number;
    thread.index = index;
    thread.fiber = nullptr;
    thread.callers = core.callers;
    thread.path.length = thread.polls = thread.loop_rounds = 0;
    thread.site = Site::Unknown();
    thread.ignores_result = false;
    if (++index.x == size.x) index = IndexWithin(size, number + 1);
  }
  warps_.assign(DivideUp(count, kWarpSize), {~0u});
  warps_.back().released >>= -count % kWarpSize;
  if (core.launch.trace != nullptr) meter.emplace(core, count);
}

Team& Team::For(const Call& call) {
  if (running_ != nullptr) return *running_;
  Fault({"launch_invalid", call.site, Format("%s was called outside a SIMT function.", call.api),
         "Call it in a __simt_vf__ function that asc_vf_call starts, or in a kernel built with "
         "--enable-simt."});
}

void Team::ForgetAll() {
  running_ = nullptr;
  idle_fibers.clear();
  for (Fiber& fiber : thread_fibers) idle_fibers.push_back(&fiber);
  for (Roster& roster : rosters) roster.user = nullptr;
}

void Team::Enter(Thread& thread) {
  if (running_ != this) {
    const Launch& launch = core.launch;
    running_ = this;
    ascemu_block_size = size;
    ascemu_grid_size = launch.shape.is_simt ? launch.shape.grid : Dimensions(launch.CoresOf(core.kind));
    ascemu_block_index = IndexWithin(ascemu_grid_size, core.index);
  }
  thread_ = &thread;
  ascemu_thread_index = thread.index;
  core.callers = thread.callers;
}

void Team::Leave() {
  thread_->callers = core.callers;
  if (meter) meter->TakeWork(thread_->number);
}

void Team::Run() {
  Callers* const callers = core.callers;
  Thread& first = *Next();
  first.fiber = TakeFiber();
  first.fiber->Prepare(Work);
  Enter(first);
  first.fiber->Resume();
  running_ = nullptr;
  core.callers = callers;
  if (meter) meter->EndPhase(start.call.site);
}

void Team::Work() {
  Team& team = *running_;
  Fiber& fiber = *team.thread_->fiber;
  for (;;) {
    team.run_(team.body_);
    team.Leave();
    Thread* next = team.Next();
    if (next == nullptr || next->fiber != nullptr) {
      idle_fibers.push_back(&fiber);
      team.SwitchTo(fiber, next);
    }
    next->fiber = &fiber;
    team.Enter(*next);
  }
}

void Team::SwitchTo(Fiber& from, Thread* next) {
  if (next == nullptr) return from.Suspend();
  if (next->fiber == nullptr) {
    next->fiber = TakeFiber();
    next->fiber->Prepare(Work);
  }
  Enter(*next);
  if (next->fiber != &from) from.HandOver(*next->fiber);
}

void Team::LetOthersRun() {
  Leave();
  Fiber& fiber = *thread_->fiber;
  SwitchTo(fiber, Next());
}

void Team::Converge() {
  warp().paused |= 1u << thread_->lane();
  LetOthersRun();
}

void Team::WaitAtBarrier(const Site& site) {
  warp().at_barrier |= 1u << thread_->lane();
  thread_->site = site;
  LetOthersRun();
  thread_->site = Site::Unknown();
}

void Team::Poll(const Site& site, uint64_t address) {
  Thread& thread = *thread_;
  if (std::find(thread.polled.begin(), thread.polled.end(), address) == thread.polled.end()) {
    std::copy_backward(thread.polled.begin(), thread.polled.end() - 1, thread.polled.end());
    thread.polled[0] = address;
    thread.polls = 0;
  } else if (++thread.polls >= kPollsBeforeYielding) {
    polled_at_ = site;
    ++records.vain_polls;
    records.has_polled = true;
    records.has_polled_with_ub |= ub.has_value();
    if (meter) meter->NotePolling(site);
    warp().polling |= 1u << thread.lane();
    Converge();
  }
}

void Team::NoteChange() {
  ++records.changes;
  thread_->polls = 0;
}

Thread* Team::Next() {
  for (uint32_t idle = 0;;) {
    Warp& warp = warps_[warp_];
    if (warp.released != 0) {
      const int lane = __builtin_ctz(warp.released);
      warp.released &= warp.released - 1;
      return &threads_[warp_ * kWarpSize + lane];
    }
    if (warp.paused != 0 && (warp.polling == 0 || idle > 0)) {
      ReleaseLanes(warp_);
      continue;
    }
    races.BeginStep();
    if (++warp_ == warps_.size()) {
      warp_ = 0;
      const bool is_polling =
          std::any_of(warps_.begin(), warps_.end(), [](const Warp& each) { return each.paused != 0; });
      if (is_polling) {
        EndRoundOfPolls();
      } else if (!OpenBarrier()) {
        return nullptr;
      }
    }
    ++idle;
  }
}

void Team::ReleaseLanes(uint32_t index) {
  Warp& warp = warps_[index];
  if ((warp.paused & ~warp.stalled) == 0) warp.stalled = 0;
  const Thread* lanes = &threads_[index * kWarpSize];
  const Path* least = nullptr;
  for (uint32_t rest = warp.paused & ~warp.stalled; rest != 0; rest &= rest - 1) {
    const int lane = __builtin_ctz(rest);
    const int order = least == nullptr ? -1 : lanes[lane].path.Compare(*least);
    if (order < 0) {
      least = &lanes[lane].path;
      warp.released = 0;
    }
    if (order <= 0) warp.released |= 1u << lane;
  }
  warp.paused &= ~warp.released;
  warp.together = warp.released;
  warp.polling = 0;
  if (warp.has_offers) {
    warp.met = warp.offered;
    warp.sum.reset();
    warp.has_offers = warp.paused != 0;
  }
  races.BeginStep();
  if (meter) meter->BeginStep();
}

// Every warp that has not ended or reached the barrier is now polling.
void Team::EndRoundOfPolls() {
  const auto has_progressed = [&] {
    const uint64_t progress = records.changes + core.launch.events;
    return std::exchange(seen_progress_, progress) != progress;
  };
  bool is_moving = has_progressed();
  if (!is_moving) {
    running_ = nullptr;
    LetOtherCoresRun();
    is_moving = has_progressed();
  }
  if (is_moving) records.vain_polls = 0;
  // What a thread waits for may be the work of another in its warp, which is further on in the program.
  for (Warp& warp : warps_) warp.stalled = is_moving ? 0 : warp.stalled | warp.polling;
  if (records.vain_polls > kPollsBeforeGivingUp)
    threads::ReportEndlessPolling(core, polled_at_, records.has_polled_with_ub);
}

bool Team::OpenBarrier() {
  threads::Arrivals arrivals;
  const Thread* first = nullptr;
  if (std::none_of(warps_.begin(), warps_.end(), [](const Warp& warp) { return warp.at_barrier != 0; }))
    return false;
  for (const Thread& thread : threads_) {
    const threads::Arrival arrival{thread.number, thread.site};
    if ((warps_[thread.number / kWarpSize].at_barrier >> thread.lane() & 1) == 0) {
      std::optional<threads::Arrival>& ended =
          thread.site.file != nullptr ? arrivals.returned : arrivals.passed;
      if (!ended) ended = arrival;
    } else if (first == nullptr) {
      first = &thread;
      arrivals.first = arrival;
    } else if (!arrivals.elsewhere && thread.path.Compare(first->path) != 0) {
      arrivals.elsewhere = arrival;
    }
  }
  threads::JudgeBarrier(core, arrivals);
  for (Warp& warp : warps_) warp.released = std::exchange(warp.at_barrier, 0);
  races.PassBarrier();
  if (meter) meter->EndPhase(first->site);
  ++records.changes;
  return true;
}

}  // namespace ascemu
