// The flags that keep one pipe from overwriting a buffer that another has yet to read.
//
// They take no event ids, so they cannot collide with those of a kernel that also calls the basic API.
#pragma once

#include <algorithm>
#include <vector>

#include "operations/sync/flags.h"

namespace ascemu::matmul {

inline void OrderPipes(const Call& call, pipe_t earlier, pipe_t later) {
  AwaitSignal(call, later, RaiseSignal(call, earlier));
}

// For one space. It goes by addresses, since all of a core's Matmul objects share their buffers.
class Reuse {
 public:
  // With `has_unit_flag` on both sides, the hardware does the waiting.
  void Await(const Call& call, pipe_t pipe, const Local& buffer, bool has_unit_flag = false) {
    const auto is_over = [&](const Use& use) {
      if (use.end <= buffer.buffer_begin || buffer.buffer_end <= use.begin) return false;
      if (has_unit_flag && use.has_unit_flag) return false;
      AwaitSignal(call, pipe, use.done);
      return true;
    };
    uses_.erase(std::remove_if(uses_.begin(), uses_.end(), is_over), uses_.end());
  }

  void Release(const Local& buffer, const Signal& done, bool has_unit_flag = false) {
    const Use use{buffer.buffer_begin, buffer.buffer_end, done, has_unit_flag};
    const auto same = std::find_if(uses_.begin(), uses_.end(), [&](const Use& other) {
      return other.begin == use.begin && other.end == use.end;
    });
    (same != uses_.end() ? *same : uses_.emplace_back()) = use;
  }

 private:
  struct Use {
    uint32_t begin, end;
    Signal done;
    bool has_unit_flag;
  };

  std::vector<Use> uses_;
};

}  // namespace ascemu::matmul
