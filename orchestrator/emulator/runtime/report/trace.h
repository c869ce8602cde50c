// The events of a launch, in a file from which it can be replayed. ../trace.py describes the format.
#pragma once

#include <array>
#include <cstdint>
#include <memory>
#include <string>
#include <unordered_map>
#include <vector>

#include "emulator/kernel_launch.h"
#include "machine/chip.h"
#include "machine/pipes.h"
#include "support/message_pack.h"
#include "support/same_call.h"

namespace ascemu {

enum class EventKind : uint8_t { kWork, kSignal, kWait, kBarrier, kUncosted };

// Evenly spaced pieces of one operand.
struct Footprint {
  // These two tell an instruction's operands apart, and are not recorded.
  const char* role;
  uint64_t view;

  Space space;
  bool writes;
  DType type;
  uint64_t allocation;
  int64_t offset;
  int64_t bytes;
  bool bypasses_l2 = false;
  int64_t pieces = 1;
  int64_t stride = 0;
  int32_t continues = 0;
};

// Among the instructions of scalar work.
struct SlowScalarWork {
  int64_t float_instructions = 0;
  int64_t divisions = 0;

  void operator+=(const SlowScalarWork& more) {
    float_instructions += more.float_instructions;
    divisions += more.divisions;
  }
};

struct EventRecord {
  EventKind kind = EventKind::kWork;
  pipe_t pipe = PIPE_S;
  uint64_t link = 0;
  int64_t amount = 0;
  SlowScalarWork slow = {};
  uint32_t implied_waits = 0;
  bool holds_scalar = false;
  std::vector<Footprint> footprints = {};
  int64_t times = 1;

  // Adds a range that the operation reads or writes.
  void Touch(const Footprint& piece);
};

class Trace {
 public:
  // Null unless ASCEND_EMULATOR_TRACE_DIR names a folder. `number` counts the process's launches.
  static std::unique_ptr<Trace> IfAskedFor(const KernelLaunch& kernel, uint32_t blocks_at_once, long number);

  explicit Trace(std::string path) : path_(std::move(path)) {}
  ~Trace();

  std::string name() const { return path_.substr(path_.rfind('/') + 1); }
  void Add(int64_t block, CoreKind core, const Call& call, const EventRecord& event);

  // Lent to each event in turn, so that none allocates.
  std::vector<Footprint> spare_footprints;

 private:
  uint64_t NumberOf(const Call& call);
  void AddToScalarRun(uint64_t call, const EventRecord& event);
  void EndScalarRun();
  void Pack(uint64_t call, const EventRecord& event);
  void EndFrame();
  void Write();

  std::string path_;
  std::unordered_map<Call, uint64_t, SameCall, SameCall> call_numbers_;
  // The same for the last few, which is quicker to ask.
  std::array<std::pair<Call, uint64_t>, 128> recent_calls_ = {};
  int64_t block_ = 0;
  CoreKind core_ = CoreKind::kVector;
  // By call: what it has done since the core last used another pipe. `run_` lists those that have done any.
  std::vector<EventRecord> scalar_sums_;
  std::vector<uint64_t> run_;
  // What the next frame will hold.
  Packer calls_;
  Packer events_;
  size_t call_count_ = 0;
  size_t event_count_ = 0;
  Packer frames_;
  uint64_t written_bytes_ = 0;
  bool is_given_up_ = false;
  bool is_lost_ = false;
};

}  // namespace ascemu
