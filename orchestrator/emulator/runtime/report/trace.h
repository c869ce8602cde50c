// The events of a launch, in a file from which it can be replayed. ../trace.py describes and reads the
// format.
#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <unordered_map>
#include <vector>

#include "emulator/builtins.h"
#include "machine/chip.h"
#include "machine/pipes.h"
#include "support/same_call.h"

namespace ascemu {

enum class EventKind : uint8_t { kWork, kSignal, kWait, kBarrier };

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
  int64_t pieces = 1;
  int64_t stride = 0;
};

struct EventRecord {
  EventKind kind;
  pipe_t pipe;
  uint64_t link;
  int64_t amount;
  uint32_t implied_waits = 0;
  bool holds_scalar = false;
  std::vector<Footprint> footprints = {};
};

class Trace {
 public:
  // Null unless ASCEND_EMULATOR_TRACE_DIR names a folder. `number` counts the process's launches.
  static std::unique_ptr<Trace> IfAskedFor(const KernelLaunch& kernel, long number);

  explicit Trace(std::string path) : path_(std::move(path)) {}
  ~Trace() { Flush(); }

  void Add(int64_t block, CoreKind core, const Call& call, const EventRecord& event);

 private:
  void Flush();
  void WriteFrame(const std::string& content);

  std::string path_;
  std::unordered_map<Call, uint64_t, SameCall, SameCall> call_numbers_;
  // What the next frame will hold, packed.
  std::string calls_;
  std::string events_;
  size_t call_count_ = 0;
  size_t event_count_ = 0;
};

}  // namespace ascemu
