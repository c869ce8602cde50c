#include "operations/buffers/arrays.h"

#include <algorithm>

#include "ascendc/allocator.h"
#include "emulator/code_hooks.h"
#include "machine/scheduler.h"
#include "report/findings.h"
#include "support/rounding.h"

namespace ascemu {
namespace {

void PlaceArray(Core& core, LocalArray array, uint64_t bytes, uint32_t alignment) {
  LocalArrays& arrays = *core.arrays;
  const int space = static_cast<int>(array.space);
  const bool is_dynamic = array.key == nullptr;
  // An array of another source may come to light after dynamic UB has its place.
  const uint32_t first_free =
      std::max(arrays.ends[space], array.space == Space::kUb ? arrays.dynamic_end : 0);
  array.address = RoundUp(first_free, std::max(alignment, kBlockBytes));
  if (is_dynamic) bytes = core.launch.shape.dynamic_ub_bytes;
  const Chip& chip = core.launch.chip;
  const uint64_t capacity = core.memory.Of(array.space).size();
  if (capacity > 0 && array.address + bytes > capacity) {
    Fault(
        {"ub_overflow", core.launch.kernel.site,
         Format("With %s, the arrays of %s take %lu bytes, but the %s of %s has %lu.", array.name,
                core.launch.kernel.name, array.address + bytes, NameOf(array.space), chip.soc, capacity),
         "Use smaller arrays. Those of all functions that the kernel calls count, and so does dynamic UB."});
  }
  array.bytes = bytes;
  const Local view = PlaceBuffer({"an array", core.launch.kernel.site}, array.space, array.address, bytes);
  (is_dynamic ? arrays.dynamic_end : arrays.ends[space]) = view.buffer_end;
  core.layout.used_bytes[space] = std::max(core.layout.used_bytes[space], arrays.ends[space]);
  if (array.space == Space::kUb) core.pointers.NoteBuffer({view.buffer_begin, view.buffer_end});
  if (core.launch.shape.is_simt) Poison(Range::Of(core.memory.Of(array.space).data() + array.address, bytes));
  arrays.placed.push_back(array);
}

}  // namespace

uint32_t EndOfArrays(Space space) {
  const Core* core = RunningCore();
  return core != nullptr ? EndsOfArrays(*core)[static_cast<int>(space)] : 0;
}

}  // namespace ascemu

uint64_t ascemu_local_array(const void* key, const char* name, int space, uint64_t bytes, int alignment) {
  using namespace ascemu;
  Core& core = CoreFor({name});
  const std::vector<LocalArray>& placed = StateOf(core.arrays).placed;
  size_t index = 0;
  while (index < placed.size() && placed[index].key != key) ++index;
  if (index == placed.size())
    PlaceArray(core, {key, name, static_cast<Space>(space), 0, 0}, bytes, alignment);
  return core.launch.shape.is_simt ? StartOfArrayInWindow(index) : placed[index].address;
}
