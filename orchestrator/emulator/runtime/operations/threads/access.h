// What a SIMT thread's access reaches. Every one passes through here, so this is where the rules apply.
#pragma once

#include <cstdint>

#include "operations/threads/team.h"

namespace ascemu {

// What one access of the program reached the last time, which it is likely to reach again.
struct PointState {
  bool Covers(const Team& running, uint64_t pointer, uint64_t bytes) const {
    return team == running.serial && callers == running.core.callers && pointer >= pointers.begin &&
           pointer - pointers.begin + bytes <= pointers.size();
  }
  uint8_t* HostOf(uint64_t pointer) const { return host + (pointer - pointers.begin); }

  uint64_t team = 0;
  const Callers* callers = nullptr;
  uint32_t place = 0;
  // Counts the points that this team has reached. Those of one line share a place.
  uint32_t number = 0;
  // Pointers, and where the first of them leads.
  Range pointers = {};
  uint8_t* host = nullptr;
  // Null for memory that no rule watches.
  Watched* memory = nullptr;
};

// One execution of it.
struct Attempt {
  Call call;
  Use use;
  uint64_t pointer;
  uint64_t bytes;
  bool is_declared_in_ub;
  bool is_declared_in_gm;
  AccessForm form = {};
};

// Faults if the pointer leads nowhere.
void Resolve(Team& team, PointState& state, const Attempt& attempt);

inline uint8_t* Locate(Team& team, PointState& state, const Attempt& attempt) {
  if (!state.Covers(team, attempt.pointer, attempt.bytes)) Resolve(team, state, attempt);
  return state.HostOf(attempt.pointer);
}

}  // namespace ascemu
