#include "ascendc/cube/raw_views.h"

#include <algorithm>

#include "machine/chip.h"
#include "operations/core_kinds.h"

namespace ascemu {

Local ViewOfSpace(Space space, uint64_t address) {
  Local view;
  view.space = space;
  view.buffer_end = CurrentChip().BytesOf(space, KindWith(space));
  // An address that has run far out of the space must not wrap back into it.
  view.address = std::min<uint64_t>(address, uint64_t{1} << 30);
  view.bytes = view.buffer_end - std::min(view.address, view.buffer_end);
  return view;
}

}  // namespace ascemu
