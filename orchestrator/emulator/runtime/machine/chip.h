// The chip being emulated.
#pragma once

#include <cstdint>

#include "emulator/abi.h"

namespace ascemu {

enum class CoreKind : uint8_t { kVector, kCube };

// What all chips of one NPU architecture have in common.
struct Architecture {
  int number;
  uint32_t bias_bytes;
  uint32_t fixpipe_bytes;
  // UB beyond a chip's ub_bytes, which the compiler and the vendor's API keep for themselves.
  uint32_t hidden_ub_bytes;
  // Whether a vector instruction waits for those that it depends on, with no barrier.
  bool orders_vector_pipe;
};

// The figures are those of model/chips.csv.
struct Chip {
  char soc[32];
  int arch;
  uint32_t ai_cores;
  uint32_t cube_cores;
  uint32_t vector_cores;
  uint32_t ub_bytes;
  uint32_t l1_bytes;
  uint32_t l0a_bytes;
  uint32_t l0b_bytes;
  uint32_t l0c_bytes;
  Architecture architecture;

  bool is_2201() const { return arch == 2201; }
  // 0 for a space that such a core does not have, and for GM.
  uint32_t BytesOf(Space space, CoreKind core) const;
};

// The environment names it, and may name another between launches.
const Chip& CurrentChip();

const char* NameOf(CoreKind kind);
const char* NameOf(Space space);

}  // namespace ascemu
