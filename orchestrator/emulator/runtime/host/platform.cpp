// PlatformAscendC: the chip's figures, for tiling.

#include <cstdlib>
#include <map>
#include <sstream>

#include "machine/chip.h"
#include "machine/device_memory.h"
#include "tiling/platform/platform_ascendc.h"

namespace platform_ascendc {
namespace {
// The vendor keeps the end of UB and L1 on dav-2201 for messages between cores.
constexpr uint64_t kMessageAreaBytes = 256;
constexpr uint32_t kRegisterBytes = 256;
constexpr uint32_t kGroupWorkspaceBytes = 1 << 20;

// Only tiling code asks for these. As with the vendor, a figure that is not published is 0.
struct OuterMemories {
  uint64_t l2_bytes, hbm_bytes, l2_rate, hbm_rate;
};

OuterMemories CurrentOuterMemories() {
  const char* description = std::getenv("ASCEND_EMULATOR_MEMORIES");
  OuterMemories outer{};
  std::istringstream(description != nullptr ? description : "") >> outer.l2_bytes >> outer.hbm_bytes >>
      outer.l2_rate >> outer.hbm_rate;
  return outer;
}

}  // namespace

PlatformAscendC* PlatformAscendCManager::GetInstance(const char*) {
  static PlatformAscendC platform(nullptr);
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
uint32_t PlatformAscendC::GetLibApiWorkSpaceSize() const { return ascemu::kSystemWorkspaceBytes; }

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
  const OuterMemories outer = CurrentOuterMemories();
  const uint64_t reserved = chip.is_2201() ? kMessageAreaBytes : 0;
  const std::map<CoreMemType, uint64_t> sizes = {
      {CoreMemType::L0_A, chip.l0a_bytes},
      {CoreMemType::L0_B, chip.l0b_bytes},
      {CoreMemType::L0_C, chip.l0c_bytes},
      {CoreMemType::L1, chip.l1_bytes - reserved},
      {CoreMemType::L2, outer.l2_bytes},
      {CoreMemType::UB, chip.ub_bytes - reserved - reserved_ub_bytes_},
      {CoreMemType::HBM, outer.hbm_bytes},
      {CoreMemType::FB, chip.is_2201() ? 2048 : 4096},
      {CoreMemType::BT, chip.is_2201() ? 1024 : 4096},
  };
  bytes = sizes.count(memory) != 0 ? sizes.at(memory) : 0;
}

void PlatformAscendC::GetCoreMemBw(const CoreMemType& memory, uint64_t& bandwidth) const {
  const OuterMemories outer = CurrentOuterMemories();
  bandwidth = memory == CoreMemType::L2 ? outer.l2_rate : memory == CoreMemType::HBM ? outer.hbm_rate : 0;
}

// The vendor has these two on dav-2201 only, and answers -1 elsewhere.
uint32_t PlatformAscendC::GetResCubeGroupWorkSpaceSize() const {
  return ascemu::CurrentChip().is_2201() ? kGroupWorkspaceBytes : UINT32_MAX;
}
uint32_t PlatformAscendC::GetResGroupBarrierWorkSpaceSize() const { return GetResCubeGroupWorkSpaceSize(); }

}  // namespace platform_ascendc
