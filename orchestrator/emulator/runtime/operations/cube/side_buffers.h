// The small memories beside L0A and L0B, which no tensor names: dav-3510 keeps the scales of an MX product
// there, and dav-2201 the indices of a sparse B.
#pragma once

#include <cstdint>
#include <vector>

#include "operations/instruction.h"

namespace ascemu {

// For so many bytes of L0A or L0B, there is one beside them.
inline constexpr int64_t kBytesPerScale = 16;
inline constexpr int64_t kBytesPerIndexByte = 4;

// The rules take it for a part of its neighbour.
class SideBuffer {
 public:
  // `neighbour` is L0A or L0B.
  static SideBuffer& Beside(Core& core, Space neighbour);

  SideBuffer(Core& core, Space neighbour);

  void Load(Instruction& instruction, int64_t address, const Local& src, const char* role, int64_t offset,
            int64_t bytes);
  // Like Instruction::Read, it leaves the undefined parts among the core's reads.
  const uint8_t* Read(Instruction& instruction, int64_t address, int64_t bytes);

 private:
  Range Locate(const Call& call, int64_t address, int64_t bytes);

  Space neighbour_;
  std::vector<uint8_t> bytes_;
};

}  // namespace ascemu
