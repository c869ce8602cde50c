// The core's identity, the kernel's type, the workspace and the special registers.
#pragma once

#include <cstdint>

#include "ascendc/constants.h"
#include "emulator/abi.h"

#define GM_ADDR __gm__ uint8_t*
#define KERNEL_TASK_TYPE_DEFAULT(type) static_cast<void>(type)
#define ASCEND_IS_AIV constexpr(g_coreType == AscendC::AIV)
#define ASCEND_IS_AIC constexpr(g_coreType == AscendC::AIC)
#define ASCEND_IS_NOT_AIV constexpr(g_coreType != AscendC::AIV)
#define ASCEND_IS_NOT_AIC constexpr(g_coreType != AscendC::AIC)

enum KernelMetaType : uint8_t {
  KERNEL_TYPE_AIV_ONLY,
  KERNEL_TYPE_MIX_AIV_1_0,
  KERNEL_TYPE_AIC_ONLY,
  KERNEL_TYPE_MIX_AIC_1_0,
  KERNEL_TYPE_MIX_AIC_1_1,
  KERNEL_TYPE_MIX_AIC_1_2,
};

namespace ascemu {
int64_t BlockIndex();
int64_t BlockCount();
// The core's number among those of its kind: in the launch, and in its block. Then how many its block has.
int64_t CoreIndex();
int64_t SubBlockIndex();
int64_t SubBlockCount();
int64_t InstructionsSoFar();
// The UB that the launch has for its buffers.
uint32_t UbOfLaunch(const Call& call);
void ResetRegisters(const Call& call);
uint8_t*& SystemWorkspace(const Call& call);
uint8_t* UserWorkspace(uint8_t* workspace);
int64_t ReadControlBits(const Call& call, int first, int last);
void WriteControlBits(const Call& call, int first, int last, int64_t value);
void ResetControlBits(const Call& call, int first, int last);
[[noreturn]] void Trap(const Call& call);

// A variable that the compiler provides. It is no macro, as kernels use the same names for their own.
template <int64_t (*read)()>
struct BuiltInVariable {
  operator int64_t() const { return read(); }
};

}  // namespace ascemu

inline constexpr ascemu::BuiltInVariable<ascemu::BlockIndex> block_idx;
inline constexpr ascemu::BuiltInVariable<ascemu::BlockCount> block_num;

inline int64_t get_block_idx() { return ascemu::BlockIndex(); }
inline int64_t get_block_num() { return ascemu::BlockCount(); }
inline int64_t get_subblockid() { return ascemu::SubBlockIndex(); }
inline int64_t get_subblockdim() { return ascemu::SubBlockCount(); }

inline GM_ADDR GetSysWorkSpacePtr(ASCEMU_SITE) {
  return (GM_ADDR)ascemu::SystemWorkspace({"GetSysWorkSpacePtr", site});
}

namespace AscendC {

inline constexpr int32_t MIX = 0;
inline constexpr int32_t AIC = 1;
inline constexpr int32_t AIV = 2;

inline int64_t GetBlockIdx() { return ascemu::CoreIndex(); }
inline int64_t GetBlockNum() { return ascemu::BlockCount(); }
inline int64_t GetSubBlockIdx() { return ascemu::SubBlockIndex(); }
inline int64_t GetSubBlockNum() { return ascemu::SubBlockCount(); }
inline int64_t GetTaskRatio() { return ascemu::SubBlockCount(); }
inline int64_t GetTaskRation() { return ascemu::SubBlockCount(); }
constexpr int16_t GetDataBlockSizeInBytes() { return ascemu::kBlockBytes; }

// It only ever grows. It is not a time.
inline int64_t GetSystemCycle() { return ascemu::InstructionsSoFar(); }

inline void InitSocState(ASCEMU_SITE) { ascemu::ResetRegisters({"InitSocState", site}); }
inline void Trap(ASCEMU_SITE) { ascemu::Trap({"Trap", site}); }

using ::GetSysWorkSpacePtr;

inline void SetSysWorkspace(GM_ADDR workspace, ASCEMU_SITE) {
  uint8_t*& current = ascemu::SystemWorkspace({"SetSysWorkspace", site});
  if (current == nullptr) current = (uint8_t*)workspace;
}

inline void SetSysWorkspaceForce(GM_ADDR workspace, ASCEMU_SITE) {
  ascemu::SystemWorkspace({"SetSysWorkspaceForce", site}) = (uint8_t*)workspace;
}

// The chip goes by the system's workspace and ignores the argument, which may be the user's part already.
inline GM_ADDR GetUserWorkspace(GM_ADDR workspace, ASCEMU_SITE) {
  uint8_t* const system = ascemu::SystemWorkspace({"GetUserWorkspace", site});
  return (GM_ADDR)ascemu::UserWorkspace(system != nullptr ? system : (uint8_t*)workspace);
}

template <int8_t first, int8_t last>
int64_t GetCtrlSpr(ASCEMU_SITE) {
  static_assert(0 <= first && first <= last && last < 64, "the bits of the control register go from 0 to 63");
  return ascemu::ReadControlBits({"GetCtrlSpr", site}, first, last);
}

template <int8_t first, int8_t last>
void SetCtrlSpr(int64_t value, ASCEMU_SITE) {
  static_assert(0 <= first && first <= last && last < 64, "the bits of the control register go from 0 to 63");
  ascemu::WriteControlBits({"SetCtrlSpr", site}, first, last, value);
}

template <int8_t first, int8_t last>
void ResetCtrlSpr(ASCEMU_SITE) {
  static_assert(0 <= first && first <= last && last < 64, "the bits of the control register go from 0 to 63");
  ascemu::ResetControlBits({"ResetCtrlSpr", site}, first, last);
}

}  // namespace AscendC

#ifdef __DAV_CUBE__
#define SPLIT_CORE_CUBE
inline constexpr int32_t g_coreType = AscendC::AIC;
#else
#define SPLIT_CORE_VEC
inline constexpr int32_t g_coreType = AscendC::AIV;
#endif
