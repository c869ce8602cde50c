// A launch's trace, read a block at a time. ../trace.py describes the format, and has these enums too.
#pragma once

#include <cstdint>
#include <fstream>
#include <string>
#include <vector>

#include "unpacker.h"

namespace timing {

enum Pipe : uint8_t { kScalar, kVector, kCube, kMte1, kMte2, kMte3, kAllPipes, kFixpipe = 10, kPipeNumbers };
enum class Kind : uint8_t { kWork, kSignal, kWait, kBarrier, kUncosted };

constexpr int32_t kNoCall = -1;

struct Call {
  std::string api;
  std::string file;
  int64_t line;
};

struct Footprint {
  bool is_in_gm;
  bool writes;
  int element_bytes;
  int64_t allocation;
  int64_t offset;
  int64_t bytes;
  int64_t pieces;
  int64_t stride;
  bool bypasses_l2;
  size_t continues;

  int64_t OffsetOf(int64_t piece) const { return offset + piece * stride; }
};

struct Event {
  Kind kind;
  Pipe pipe;
  int32_t call;
  int64_t link;
  int64_t amount;
  uint32_t implied_waits;
  bool holds_scalar;
  std::vector<Footprint> footprints;
  int64_t times;
  int64_t float_instructions;
  int64_t divisions;
};

struct Frame {
  int64_t offset;
  int64_t bytes;
};

class TraceFile {
 public:
  explicit TraceFile(const std::string& path);

  void Read(Frame frame, std::string& into);
  // The one that has the most events.
  int64_t BusiestBlock() const;

  std::string kernel;
  int64_t cores = 0;
  bool has_auto_sync = false;
  std::vector<Call> calls;
  std::vector<std::vector<Frame>> frames_of_block;

 private:
  Frame FrameAt(int64_t offset);

  std::ifstream file_;
  int64_t size_ = 0;
};

class BlockEvents {
 public:
  void Open(TraceFile& trace, int64_t block);
  // False after the last.
  bool Next(Event& event);

 private:
  TraceFile* trace_ = nullptr;
  int64_t block_ = 0;
  size_t next_frame_ = 0;
  std::string frame_;
  Unpacker unread_;
  size_t unread_events_ = 0;
};

}  // namespace timing
