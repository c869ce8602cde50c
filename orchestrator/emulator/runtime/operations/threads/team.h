// Runs the SIMT threads of one block, one at a time and in a fixed order.
//
// A thread runs until it ends or must wait for others, and only one that waits keeps a stack. Within a warp,
// the threads that are furthest behind in the program go on next, together. So branches join again where they
// end.
#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <vector>

#include "machine/event.h"
#include "machine/fiber.h"
#include "operations/threads/meter.h"
#include "rules/threads/races.h"

namespace ascemu {

// The position of each call that led here, and then the thread's own.
struct Path {
  static constexpr uint32_t kLongest = 24;

  void Set(uint32_t depth, uint32_t position) {
    length = std::min(depth + 1, kLongest);
    positions[length - 1] = position;
  }
  // Negative if this one is further behind.
  int Compare(const Path& other) const;

  uint32_t length;
  std::array<uint32_t, kLongest> positions;
};

struct Thread {
  uint32_t lane() const { return number % kWarpSize; }

  uint32_t number;
  Dimensions index;
  // Null until it starts.
  Fiber* fiber = nullptr;
  Callers* callers = nullptr;
  Path path = {};
  // The barrier at which it waits, or the `return` by which it left.
  Site site = Site::Unknown();
  // The last addresses that it has read as flags, and how often it has since read one of them again.
  std::array<uint64_t, 8> polled = {};
  uint32_t polls = 0;
  uint32_t loop_rounds = 0;
  // Of the atomic that it is about to call.
  bool ignores_result = false;
};

struct Warp {
  // Masks of lanes.
  uint32_t released;
  uint32_t paused = 0;
  uint32_t at_barrier = 0;
  uint32_t polling = 0;
  // Those that poll in vain, and let the others of the warp pass.
  uint32_t stalled = 0;
  // Those that were last released together, and what each brought to a warp call.
  uint32_t together = 0;
  bool has_offers = false;
  std::array<Scalar, kWarpSize> offered = {};
  std::array<Scalar, kWarpSize> met = {};
  std::optional<Scalar> sum = {};
};

class Team {
 public:
  Team(Core& core, const Access& start, Dimensions size, void (*run)(const void* body), const void* body);

  // Null outside SIMT code.
  static Team* Running() { return running_; }
  // Faults outside SIMT code.
  static Team& For(const Call& call);
  // For a launch that may have ended in the middle of a team.
  static void ForgetAll();

  void Run();

  Thread& thread() { return *thread_; }
  Warp& warp() { return warps_[thread_->number / kWarpSize]; }
  Record RecordOf(uint32_t place) const { return Record::Of(races.phase(), place, thread_->number); }
  // `Thread 3 of block 5`
  std::string NameOfThread() const { return Format("Thread %u of block %ld", thread_->number, core.index); }

  // Returns when the threads of the warp that are behind have caught up.
  void Converge();
  void WaitAtBarrier(const Site& site);
  // For a read of a flag. One that keeps being repeated lets other threads run.
  void Poll(const Site& site, uint64_t address);
  // Whether a plain read may be one of a flag too. Only a long loop's is, in a launch whose threads wait.
  bool MaySpin() const { return records.has_polled && thread_->loop_rounds > kRoundsOfLongLoop; }
  void NoteChange();

  Core& core;
  const Access start;
  const Dimensions size;
  // Tells it from every other team of the process.
  const uint64_t serial;
  ThreadRecords& records;
  Pace& pace;
  RaceWatch races;
  // Only while the launch is traced.
  std::optional<Meter> meter;
  std::optional<Watched> ub;
  uint32_t points = 0;

 private:
  static constexpr uint32_t kRoundsOfLongLoop = 1024;

  static void Work();

  // Null when all have ended.
  Thread* Next();
  void ReleaseLanes(uint32_t warp);
  void EndRoundOfPolls();
  bool OpenBarrier();
  void Enter(Thread& thread);
  void Leave();
  void SwitchTo(Fiber& from, Thread* next);
  void LetOthersRun();

  static inline Team* running_ = nullptr;

  void (*run_)(const void* body);
  const void* body_;
  std::vector<Thread>& threads_;
  std::vector<Warp>& warps_;
  Thread* thread_ = nullptr;
  uint32_t warp_ = 0;
  // What had happened in the launch when the warps last went round.
  uint64_t seen_progress_ = 0;
  Site polled_at_ = Site::Unknown();
};

}  // namespace ascemu
