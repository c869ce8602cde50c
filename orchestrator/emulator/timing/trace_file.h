// A launch's trace, read a core at a time. ../trace.py describes the format, and has these enums too.
#pragma once

#include <cstdint>
#include <fstream>
#include <string>
#include <vector>

#include "unpacker.h"

namespace timing {

enum Pipe : uint8_t { kScalar, kVector, kCube, kMte1, kMte2, kMte3, kAllPipes, kFixpipe = 10, kPipeNumbers };
enum class Space : uint8_t { kGm, kUb, kL1, kL0A, kL0B, kL0C, kBias, kFixpipe };
enum class Kind : uint8_t { kWork, kSignal, kWait, kBarrier, kUncosted };

constexpr int32_t kNoCall = -1;

struct Call {
  std::string api;
  std::string file;
  int64_t line;
};

struct Footprint {
  Space space;
  bool writes;
  bool is_float;
  int element_bytes;
  int64_t allocation;
  int64_t offset;
  int64_t bytes;
  int64_t pieces;
  int64_t stride;
  bool bypasses_l2;
  size_t continues;

  bool is_in_gm() const { return space == Space::kGm; }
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

  // A block runs on a group of cores. Its vector cores have the first places, and its cube core the last.
  int group_size() const { return vector_cores + cube_cores; }
  const std::vector<Frame>& FramesOf(int64_t block, int place) const {
    return frames_[block * group_size() + place];
  }

  std::string kernel;
  int64_t blocks = 0;
  // How many blocks run at once.
  int64_t groups = 0;
  bool has_auto_sync = false;
  // Of a group.
  int cube_cores = 0;
  int vector_cores = 1;
  std::vector<Call> calls;

 private:
  Frame FrameAt(int64_t offset);
  void ReadHeader(Unpacker header);
  std::vector<Frame>& FramesOfFirstEvent(Unpacker& events);

  std::vector<std::vector<Frame>> frames_;
  std::ifstream file_;
  int64_t size_ = 0;
};

// Those of one core in one block.
class BlockEvents {
 public:
  void Open(TraceFile& trace, int64_t block, int place);
  // False after the last.
  bool Next(Event& event);

 private:
  TraceFile* trace_ = nullptr;
  const std::vector<Frame>* frames_ = nullptr;
  size_t next_frame_ = 0;
  std::string frame_;
  Unpacker unread_;
  size_t unread_events_ = 0;
};

}  // namespace timing
