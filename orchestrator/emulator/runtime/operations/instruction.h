// An event that reads or writes. Every memory access of a kernel passes through here, so this is where the
// rules and the counters apply.
#pragma once

#include <cstdint>

#include "machine/device_memory.h"
#include "machine/event.h"

namespace ascemu {

// How undefined bytes pass from what an instruction has read since its last write to what it writes now.
enum class Flow {
  kElementwise,  // Each element comes from the same position of every read.
  kPacked,       // The same, but a byte that also stands for defined elements counts as defined.
  kMixed,        // Every element depends on all that was read.
  // These two leave the reads for the next write.
  kConstant,   // It depends on nothing.
  kArbitrary,  // It is undefined whatever was read: scratch space, or padding without a value.
};

class Instruction : public Event {
 public:
  Instruction(const Call& call, pipe_t pipe);
  ~Instruction() {
    if (peer_ != nullptr) peer_->visits.CheckRewrites();
  }

  // `role` names the operand in messages. Offsets and lengths are bytes, from the start of the view.
  const uint8_t* Read(const Local& tensor, const char* role, int64_t offset, int64_t bytes);
  uint8_t* Write(const Local& tensor, const char* role, int64_t offset, int64_t bytes,
                 Flow flow = Flow::kElementwise);
  const uint8_t* Read(const Global& tensor, int64_t offset, int64_t bytes);
  // Returns the first row. It is for data, which no kernel polls. Undefined parts count from that row's
  // start.
  const uint8_t* ReadRows(const Global& tensor, int64_t offset, Tile tile);
  // For a reader that goes to the memory itself.
  void ReadInPlace(const Global& tensor, int64_t offset, int64_t bytes);
  // Copies `data` to GM, or combines it with what is there while the core's copies are atomic.
  void Store(const Global& tensor, int64_t offset, const uint8_t* data, int64_t bytes,
             Flow flow = Flow::kElementwise);

  // Where undefined bytes among the reads since the last write came from, or null if there are none.
  const Origin* UndefinedRead() const;
  // For reads that do not reach the result, such as the side that Select leaves out.
  void ForgetReads() { core.undefined_reads.clear(); }
  // For a scalar access that the compiler's automatic synchronisation does not cover.
  void HideFromCompiler() { access_.hidden_from_compiler = true; }
  // For a scalar write that goes straight to GM, and so does not take its cache line along.
  void BypassCache() { access_.bypasses_cache = true; }
  // For a scalar unit's atomic update, whose store brings the result along.
  void StoreAtomically() { is_scalar_atomic_ = true; }
  // For accesses to L0C that unitFlag orders with each other.
  void UseUnitFlag(bool is_on) { access_.has_unit_flag = is_on; }
  // From here on, an operand in a space that this core lacks lies in that of `peer`.
  void ReachInto(Core& peer) { peer_ = &peer; }
  Core& OwnerOf(Space space) const {
    return peer_ != nullptr && core.memory.Of(space).size() == 0 ? *peer_ : core;
  }
  UndefinedBytes& UndefinedOf(const Local& tensor) const { return OwnerOf(tensor.space).undefined; }

  // How many repeats a cube pipe makes of it. On M, those are products of two fractals.
  void CountWork(int64_t amount);
  void RequireAligned(const Local& tensor, const char* role, uint32_t alignment = kBlockBytes) const;
  // What remains of `value` in a parameter of `bits` bits; reports it if that is not all of it.
  int64_t Truncate(const char* parameter, int64_t value, int bits) const;
  // Truncates and counts the repeats of an instruction that has no lanes.
  int64_t Repeats(int64_t asked) const;

 private:
  enum class Reader { kOfData, kMayPoll, kInPlace };

  const uint8_t* ReadGm(const Global& tensor, int64_t offset, int64_t bytes, Reader reader);
  void Touch(const Local& tensor, const char* role, bool writes, Range range);
  void Touch(const Global& tensor, const Allocation& allocation, bool writes, Range range, int64_t pieces = 1,
             int64_t stride = 0);
  void NoteUndefined(const UndefinedBytes& memory, Range range);
  void PassUndefined(UndefinedBytes& memory, Range range, uint32_t element_bytes, Flow flow);

  Access access_;
  CallCounters& counters_;
  Core* peer_ = nullptr;
  bool is_scalar_atomic_ = false;
};

}  // namespace ascemu
