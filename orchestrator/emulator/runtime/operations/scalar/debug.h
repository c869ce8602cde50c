// What DumpTensor prints.
#pragma once

#include <cstdint>

#include "ascendc/shape_info.h"
#include "emulator/abi.h"

namespace ascemu {

void PrintValues(const char* position, uint64_t address, DType type, const uint8_t* values, uint32_t label,
                 uint32_t count, const AscendC::ShapeInfo& shape);

}  // namespace ascemu
