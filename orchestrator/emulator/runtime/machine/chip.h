// The chip being emulated.
#pragma once

#include <cstdint>

namespace ascemu {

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

  bool is_2201() const { return arch == 2201; }
};

// The environment names it, and may name another between launches.
const Chip& CurrentChip();

}  // namespace ascemu
