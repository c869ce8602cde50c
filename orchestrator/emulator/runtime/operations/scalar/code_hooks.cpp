// The hooks for pointers' origins, scalar work and calls. Those for loads and stores are in pointers.cpp.

#include "emulator/code_hooks.h"

#include "machine/scheduler.h"

using ascemu::Core;
using ascemu::RunningCore;
using ascemu::Site;

// The host may call a function that it shares with the device, so there need be no core.

void ascemu_pointer_origin(const void* origin) {
  if (Core* core = RunningCore()) core->pointers.NoteOrigin(reinterpret_cast<intptr_t>(origin));
}

void ascemu_scalar_work(int instructions, const char* file, int line) {
  Core* core = RunningCore();
  if (core == nullptr) return;
  core->counters.scalar_instructions += instructions;
  if (core->scalar_work.instructions == 0) core->scalar_work.began_at = Site::Here(file, line);
  core->scalar_work.instructions += instructions;
}

void ascemu_slow_scalar_work(int float_instructions, int divisions) {
  Core* core = RunningCore();
  if (core == nullptr) return;
  core->scalar_work.slow += {float_instructions, divisions};
}

void ascemu_enter(const char* function, const char* file, int line) {
  if (Core* core = RunningCore()) core->callers = &core->callers->Enter(function, Site::Here(file, line));
}

void ascemu_leave() {
  if (Core* core = RunningCore()) core->callers = &core->callers->Leave();
}
