// PlatformAscendC: the chip's figures, for tiling.

#include "machine/chip.h"
#include "tiling/platform/platform_ascendc.h"

namespace platform_ascendc {
namespace {
// The vendor keeps the end of UB and L1 on dav-2201 for messages between cores.
constexpr uint64_t kMessageAreaBytes = 256;
constexpr uint32_t kRegisterBytes = 256;
constexpr uint32_t kLibraryWorkspaceBytes = 16 << 20;
}  // namespace

PlatformAscendC* PlatformAscendCManager::GetInstance(const char*) {
  static PlatformAscendC platform;
  return &platform;
}

uint32_t PlatformAscendC::GetCoreNum() const { return GetCoreNumAiv(); }
uint32_t PlatformAscendC::GetCoreNumAic() const { return ascemu::CurrentChip().cube_cores; }
uint32_t PlatformAscendC::GetCoreNumAiv() const { return ascemu::CurrentChip().vector_cores; }
// Only the 310P has vector cores besides its AI cores.
uint32_t PlatformAscendC::GetCoreNumVector() const { return 0; }
uint32_t PlatformAscendC::GetVecRegLen() const {
  return ascemu::CurrentChip().is_2201() ? 0 : kRegisterBytes;
}
uint32_t PlatformAscendC::GetLibApiWorkSpaceSize() const { return kLibraryWorkspaceBytes; }

uint32_t PlatformAscendC::CalcTschNumBlocks(uint32_t slices, uint32_t cube_cores,
                                            uint32_t vector_cores) const {
  if (cube_cores == 0 || cube_cores > vector_cores) return slices;
  const uint32_t slices_per_block = vector_cores / cube_cores;
  const uint32_t blocks = (slices + slices_per_block - 1) / slices_per_block;
  return slices_per_block == 2 && blocks > cube_cores ? 0 : blocks;
}

uint32_t PlatformAscendC::CalcTschBlockDim(uint32_t slices, uint32_t cube_cores,
                                           uint32_t vector_cores) const {
  return CalcTschNumBlocks(slices, cube_cores, vector_cores);
}

void PlatformAscendC::ReserveLocalMemory(ReservedSize size) {
  reserved_ub_bytes_ = 8192u << static_cast<int>(size);
}

SocVersion PlatformAscendC::GetSocVersion() const {
  return ascemu::CurrentChip().is_2201() ? SocVersion::ASCEND910B : SocVersion::ASCEND950;
}

NpuArch PlatformAscendC::GetCurNpuArch() const { return static_cast<NpuArch>(ascemu::CurrentChip().arch); }

void PlatformAscendC::GetCoreMemSize(const CoreMemType& memory, uint64_t& bytes) const {
  const ascemu::Chip& chip = ascemu::CurrentChip();
  const uint64_t reserved = chip.is_2201() ? kMessageAreaBytes : 0;
  const uint64_t sizes[] = {chip.l0a_bytes, chip.l0b_bytes, chip.l0c_bytes, chip.l1_bytes - reserved};
  bytes = memory == CoreMemType::UB ? chip.ub_bytes - reserved - reserved_ub_bytes_
                                    : sizes[static_cast<int>(memory)];
}

}  // namespace platform_ascendc
