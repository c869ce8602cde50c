// Which bytes hold no meaningful value, and why.
//
// Computing on such bytes is harmless and common, as in the padding of a tail. So they are followed through
// each instruction, and reported only when they reach an output or a scalar.
#pragma once

#include <cstdint>

#include "emulator/abi.h"
#include "support/range_map.h"

namespace ascemu {

struct Origin {
  // The call that first used the bytes, or left arbitrary ones. Unknown while nothing has touched them.
  Call call;

  bool is_untouched() const { return call.site.file == nullptr; }
  bool operator==(const Origin& other) const { return call.site == other.call.site; }
};

// Fresh memory reads as NaN in every floating type, and as an unlikely integer.
void Poison(Range range);
bool IsPoison(Range range);

inline uint8_t PoisonAt(uint64_t address) { return address % 2 == 0 ? 0xa5 : 0xff; }
inline bool MayBePoison(const uint8_t* first) {
  return *first == PoisonAt(reinterpret_cast<uint64_t>(first));
}

class UndefinedBytes {
 public:
  void Mark(Range range, Origin origin = {}) { ranges_.Assign(range, origin); }
  void Define(Range range) { ranges_.Erase(range); }

  template <typename Visitor>
  void ForEach(Range range, Visitor visit) const {
    ranges_.ForEach(range, [&](Range part, const Origin& origin) {
      // The host can write unseen, but its work shows.
      if (!origin.is_untouched() || IsPoison(part)) visit(part, origin);
    });
  }

  size_t size() const { return ranges_.size(); }

 private:
  RangeMap<Origin> ranges_;
};

}  // namespace ascemu
