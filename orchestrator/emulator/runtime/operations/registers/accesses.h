// A vector function's loads and stores.
//
// They come by the million, so each line of the kernel is a stream, whose neighbouring accesses reach the
// rules of the core as one run. A load fills a whole register whatever the kernel needs, so it stays open
// until a mask shows which of its lanes matter, and only those count as read.
#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <deque>
#include <vector>

#include "machine/core.h"
#include "operations/registers/bits.h"

namespace ascemu::reg {

// For Lineage::origin.
uint32_t NumberOfOrigin(const Origin& origin);
const Origin& OriginWithNumber(uint32_t number);

struct Span {
  bool Holds(int64_t first, int64_t last) const { return begin <= first && last <= end; }
  int64_t begin = 0;
  int64_t end = 0;
};

// How far into a register's source the first bytes of the register reach: each `to` bytes come from `from`.
struct Reach {
  int Of(int end) const { return end == 0 ? 0 : std::clamp(first + (end + to - 1) / to * from, 0, most); }
  int to = 1;
  int from = 1;
  int first = 0;
  int most = kBytes;
};

struct Stream {
  Call call;
  int kind;  // kVectorLoads or the like.
  uint16_t number;
  // What the core's rules have not yet heard of.
  Span run = {};
  Span buffer = {};
  // Known to hold no undefined bytes.
  Span defined = {};
  int64_t last_address = -1;
  int64_t last_end = -1;
  const void* last_register = nullptr;
};

class Accesses {
 public:
  void Begin(Core& core);
  void End();
  void Order(int earlier, int later);

  Stream& StreamOf(const Call& call, int kind);
  // Gives the offset into UB, also of what a tensor's `()` refers to.
  int64_t Aligned(const Stream& stream, int64_t address, int alignment) const {
    const bool is_usual = static_cast<uint64_t>(address) < ub_.size() && (address & (alignment - 1)) == 0;
    return is_usual ? address : AlignedOrFault(stream, address, alignment);
  }

  // Of at most two registers' bytes. `undefined` has a bit for each.
  struct Loaded {
    const uint8_t* bytes;
    Bits undefined[2];
    uint32_t origin;
  };
  // `is_by_lane`: the first lanes of the register come from the first bytes. It starts `lineage` anew.
  Loaded Open(Stream& stream, int64_t address, int bytes, bool is_by_lane, const void* into,
              Lineage& lineage);
  // The lanes up to byte `end` of a value with this lineage matter.
  void Use(const Lineage& lineage, int end) { Use(lineage.newest_load, lineage.open_loads, end); }
  // For a value whose lanes are not those of its loads. A relay takes their place, and passes each use on.
  void Relay(Lineage& lineage, const Reach& reach);
  // For bytes that are certain to matter, wherever in UB they lie.
  Loaded Read(Stream& stream, int64_t address, int bytes);

  // The next accesses belong to the buffer at `address`, unless they go on where the last ended.
  void Aim(Stream& stream, int64_t address);
  uint8_t* Write(Stream& stream, int64_t address, int bytes, const void* from, const Lineage& lineage);
  void MarkUndefined(int64_t address, int bytes, const Origin& origin);

 private:
  static constexpr int kOpenLoads = 64;
  static constexpr int kKinds = 4;

  struct OpenLoad {
    Stream* stream;
    const void* into;
    uint64_t epoch;
    int32_t address;
    int32_t bytes;
    int32_t bytes_in_buffer;
    int32_t used_bytes;
    bool is_by_lane;
    // A store that nothing orders with it, and the first of its bytes that the store writes.
    const Stream* rival;
    int32_t contested_from;
    bool rival_is_earlier;
  };
  // It lies among the open loads, as one without a stream.
  struct OpenRelay {
    uint64_t newest_load;
    uint64_t open_loads;
    Reach reach;
  };
  struct Block {
    uint64_t stored_in = 0;
    uint64_t loaded_in = 0;
    uint32_t stored_bytes = 0;
    uint16_t stored_by = 0;
  };

  int64_t AlignedOrFault(const Stream& stream, int64_t address, int alignment) const;
  void RequireInUb(const Stream& stream, int64_t address, int bytes) const;
  Span BufferHolding(int64_t begin, int64_t end) const;
  bool Widen(Stream& stream, int64_t end) const;
  void FindUndefined(Stream& stream, int64_t address, int bytes, Loaded& loaded);
  // An earlier store to these bytes that no barrier orders with `stream`, and the first that it wrote.
  std::pair<const Stream*, int> RivalOf(const Stream& stream, int64_t address, int bytes,
                                        const void* reg) const;
  void MeetLoads(const Stream& stream, Span written, const void* from, const Lineage& lineage);
  OpenLoad& FreeNextLoad();
  void Use(uint64_t newest_load, uint64_t open_loads, int end);
  void Judge(OpenLoad& load);
  void Close(OpenLoad& load);
  void Extend(Stream& stream, int64_t begin, int64_t end);
  void Flush(Stream& stream);
  void FlushStores(Span near);

  Core* core_ = nullptr;
  Range ub_ = {};
  Tick tick_ = 0;
  std::deque<Stream> streams_;
  std::array<Stream*, 64> recent_streams_ = {};
  std::array<OpenLoad, kOpenLoads> loads_ = {};
  std::array<OpenRelay, kOpenLoads> relays_ = {};
  uint64_t first_load_ = 1;
  uint64_t next_load_ = 1;
  std::vector<Block> blocks_;
  // Each function and each barrier starts an epoch. Accesses from before these are ordered, by the kinds of
  // the earlier and the later one.
  uint64_t epoch_ = 0;
  uint64_t ordered_before_[kKinds][kKinds] = {};
};

}  // namespace ascemu::reg
