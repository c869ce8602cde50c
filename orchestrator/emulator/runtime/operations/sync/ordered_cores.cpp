// The state that the chip keeps in a workspace is kept here as meetings, named by the workspace's address.

#include "ascendc/ordered_cores.h"

#include <vector>

#include "machine/scheduler.h"
#include "operations/core_kinds.h"
#include "operations/instruction.h"
#include "operations/sync/core_signals.h"
#include "report/findings.h"

namespace ascemu {
namespace {

Rendezvous& StepOf(const Call& call, const void* workspace, uint64_t step) {
  return CoreFor(call).launch.rendezvous[{kMailbox, reinterpret_cast<uint64_t>(workspace), step}];
}

void AwaitStep(const Call& call, Rendezvous& step, int64_t cores, const char* what) {
  WaitFor(
      call, [&] { return step.arrived >= cores; },
      [&] { return Format("only %ld of %ld cores call %s", step.arrived, cores, what); });
  AwaitOtherCore(call, PIPE_S, {step.known, step.link, cores});
}

// How many turns the core has passed on.
uint64_t& TurnsOf(Core& core, const Global& workspace) {
  return core.rounds[{kMailbox, reinterpret_cast<uint64_t>(workspace.address), 0}];
}

// A block for each core, and in UB a count after them.
int64_t UseTurnScratch(Instruction& instruction, const Local& scratch) {
  const int64_t bytes = instruction.core.launch.kernel.blocks * kBlockBytes;
  instruction.Write(scratch, "ubWorkspace", 0, bytes + sizeof(int32_t), Flow::kConstant);
  return bytes;
}

}  // namespace

void ClearTurns(const Call& call, const Global& workspace, const Local& scratch) {
  if (!RunsOn(CoreKind::kVector, call)) return;
  Barrier(call, PIPE_ALL);
  Instruction instruction(call, PIPE_S);
  instruction.BypassCache();
  const std::vector<uint8_t> zeros(UseTurnScratch(instruction, scratch));
  if (instruction.core.index == 0)
    instruction.Store(workspace, 0, zeros.data(), zeros.size(), Flow::kConstant);
}

void AwaitTurn(const Call& call, const Global& workspace, const Local& scratch) {
  if (!RunsOn(CoreKind::kVector, call)) return;
  Barrier(call, PIPE_ALL);
  Core& core = CoreFor(call);
  {
    Instruction instruction(call, PIPE_S);
    UseTurnScratch(instruction, scratch);
  }
  const uint64_t turn = TurnsOf(core, workspace) * core.launch.kernel.blocks + core.index;
  if (turn > 0) AwaitStep(call, StepOf(call, workspace.address, turn), 1, "NotifyNextBlock before it");
}

void PassTurn(const Call& call, const Global& workspace) {
  if (!RunsOn(CoreKind::kVector, call)) return;
  Barrier(call, PIPE_ALL);
  Core& core = CoreFor(call);
  const uint64_t turn = TurnsOf(core, workspace)++ * core.launch.kernel.blocks + core.index;
  Arrive(call, PIPE_S, StepOf(call, workspace.address, turn + 1), 1);
}

void ArriveAtGate(const Call& call, Gate& gate) {
  if (!RunsOn(CoreKind::kVector, call)) return;
  const uint64_t round = gate.arrivals++;
  if (round > 0) AwaitStep(call, StepOf(call, gate.workspace, 2 * round - 1), gate.waiting, "Wait");
  Arrive(call, PIPE_MTE3, StepOf(call, gate.workspace, 2 * round), gate.arriving);
}

void WaitAtGate(const Call& call, Gate& gate) {
  if (!RunsOn(CoreKind::kVector, call)) return;
  const uint64_t round = gate.waits++;
  AwaitStep(call, StepOf(call, gate.workspace, 2 * round), gate.arriving, "Arrive");
  Arrive(call, PIPE_MTE3, StepOf(call, gate.workspace, 2 * round + 1), gate.waiting);
}

}  // namespace ascemu
