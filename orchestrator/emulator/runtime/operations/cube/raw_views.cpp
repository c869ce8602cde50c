#include "ascendc/cube/raw_views.h"

#include <algorithm>

#include "machine/scheduler.h"
#include "operations/buffers/arrays.h"
#include "rules/bounds.h"

namespace ascemu {

Local ViewOfSpace(Space space, uint64_t address) {
  // An address that has run far out of the space must not wrap back into it.
  return WithinArray(RunningCore(), WholeSpace(space, std::min<uint64_t>(address, kEndOfSpace)));
}

}  // namespace ascemu
