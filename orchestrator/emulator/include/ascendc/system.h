// The core's identity, the kernel's type and the constants of the vector unit.
#pragma once

#include <cstdint>

#include "emulator/abi.h"

#define GM_ADDR uint8_t*
#define KERNEL_TASK_TYPE_DEFAULT(type) static_cast<void>(type)
#define ASCEND_IS_AIV constexpr(true)
#define ASCEND_IS_AIC constexpr(false)

enum KernelMetaType : uint8_t {
  KERNEL_TYPE_AIV_ONLY,
  KERNEL_TYPE_MIX_AIV_1_0,
};

namespace ascemu {
int64_t BlockIndex();
int64_t BlockCount();
}  // namespace ascemu

namespace AscendC {

inline constexpr uint16_t ONE_BLK_SIZE = ascemu::kBlockBytes;
inline constexpr uint16_t ONE_REPEAT_BYTE_SIZE = ascemu::kRepeatBytes;
inline constexpr int32_t DEFAULT_BLK_NUM = 8;
inline constexpr int32_t DEFAULT_BLK_STRIDE = 1;
inline constexpr uint8_t DEFAULT_REPEAT_STRIDE = 8;
inline constexpr uint8_t MAX_REPEAT_TIMES = 255;

inline int64_t GetBlockIdx() { return ascemu::BlockIndex(); }
inline int64_t GetBlockNum() { return ascemu::BlockCount(); }

}  // namespace AscendC
