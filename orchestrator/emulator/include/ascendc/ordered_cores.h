// Vector cores that take turns, or wait for a group of others. The chip polls a workspace for both.
#pragma once

#include <cstdint>

#include "ascendc/system.h"
#include "ascendc/tensor.h"
#include "emulator/abi.h"

namespace ascemu {

void ClearTurns(const Call& call, const Global& workspace, const Local& scratch);
void AwaitTurn(const Call& call, const Global& workspace, const Local& scratch);
void PassTurn(const Call& call, const Global& workspace);

// In each round, the waiting cores go on once the others have arrived. Those may arrive again after that.
struct Gate {
  const void* workspace;
  uint32_t arriving, waiting;
  uint32_t arrivals = 0, waits = 0;
};

void ArriveAtGate(const Call& call, Gate& gate);
void WaitAtGate(const Call& call, Gate& gate);

}  // namespace ascemu

namespace AscendC {

inline void InitDetermineComputeWorkspace(const GlobalTensor<int32_t>& workspace,
                                          const LocalTensor<int32_t>& scratch, ASCEMU_SITE) {
  ascemu::ClearTurns({"InitDetermineComputeWorkspace", site}, workspace.view(), scratch.view());
}

inline void WaitPreBlock(const GlobalTensor<int32_t>& workspace, const LocalTensor<int32_t>& scratch,
                         ASCEMU_SITE) {
  ascemu::AwaitTurn({"WaitPreBlock", site}, workspace.view(), scratch.view());
}

inline void NotifyNextBlock(const GlobalTensor<int32_t>& workspace, const LocalTensor<int32_t>&,
                            ASCEMU_SITE) {
  ascemu::PassTurn({"NotifyNextBlock", site}, workspace.view());
}

enum class PipeMode : uint8_t { SCALAR_MODE, MTE3_MODE };

template <PipeMode>
class GroupBarrier {
 public:
  GroupBarrier(GM_ADDR workspace, uint32_t arriving, uint32_t waiting)
      : gate_{(const void*)workspace, arriving, waiting} {}

  void Arrive(uint32_t, ASCEMU_SITE) { ascemu::ArriveAtGate({"Arrive", site}, gate_); }
  void Wait(uint32_t, ASCEMU_SITE) { ascemu::WaitAtGate({"Wait", site}, gate_); }
  uint64_t GetWorkspaceLen() const {
    return 512 * (gate_.arriving > gate_.waiting ? gate_.arriving : gate_.waiting);
  }

 private:
  ascemu::Gate gate_;
};

// These two act only within a SuperKernel.
template <pipe_t = PIPE_MTE3, pipe_t = PIPE_FIX, bool = false>
void SetNextTaskStart() {}

template <bool = false>
void WaitPreTaskEnd() {}

}  // namespace AscendC
