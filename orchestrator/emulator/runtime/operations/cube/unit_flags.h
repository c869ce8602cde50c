// unitFlag: a bit for each 512 bytes of L0C, which orders M with FIX in place of flags. Mmad waits until it
// is clear and a copy until it is set. With the value 2 they leave it so, and with 3 they flip it.
#pragma once

#include <cstdint>
#include <vector>

#include "machine/core.h"

namespace ascemu {

// One goes before the instruction and one after it. `blocks` are offsets into L0C, and `pipe` is M or FIX.
void AwaitUnitFlags(const Call& call, pipe_t pipe, uint32_t unit_flag, const std::vector<Range>& blocks);
void FlipUnitFlags(const Call& call, pipe_t pipe, uint32_t unit_flag, const std::vector<Range>& blocks);

void ReportUnitFlagsLeft(const Core& core);

}  // namespace ascemu
