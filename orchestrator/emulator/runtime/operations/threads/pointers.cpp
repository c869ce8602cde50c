// Finding the array, the buffer or the allocation that a SIMT thread's pointer belongs to.

#include <dlfcn.h>

#include "ascendc/simt/memory.h"
#include "operations/buffers/arrays.h"
#include "operations/threads/access.h"
#include "report/findings.h"
#include "rules/threads/other_units.h"
#include "support/rounding.h"

namespace ascemu {
namespace {

constexpr char kBoundsHint[] =
    "Check the index. The last block usually has more threads than there are elements, and needs a test.";

// The index of the array in whose window the pointer lies.
std::optional<size_t> WindowOf(const Core& core, uint64_t pointer) {
  const uint64_t index = (pointer - kFirstArrayWindow) / kArrayWindowBytes;
  if (core.arrays == nullptr || index >= core.arrays->placed.size()) return std::nullopt;
  return index;
}

std::string Overrun(const Team& team, const Attempt& attempt, int64_t first, const std::string& what,
                    uint64_t size) {
  return Format("%s %s bytes %ld to %ld of %s, which has %lu bytes.", team.NameOfThread().c_str(),
                IsRead(attempt.use) ? "reads" : "writes", first, first + attempt.bytes, what.c_str(), size);
}

// `buffer` has offsets into UB, and `start` is the pointer to its first byte.
void ReachUb(Team& team, PointState& state, const Attempt& attempt, Range buffer, uint64_t start,
             const char* name) {
  const Range ub = team.core.memory.Of(Space::kUb);
  const auto first = static_cast<int64_t>(attempt.pointer - start);
  if (first < 0 || first + attempt.bytes > buffer.size()) {
    Fault({"ub_out_of_bounds", attempt.call.site, Overrun(team, attempt, first, name, buffer.size()),
           buffer.size() == 0 ? "Dynamic UB has the size that <<<>>> gives it, just before the stream."
                              : kBoundsHint});
  }
  if (!team.ub) team.ub.emplace(ub, nullptr, Watched::CellShiftFor(first, attempt.bytes));
  state.pointers = {start, start + buffer.size()};
  state.host = ub.data() + buffer.begin;
  state.memory = &*team.ub;
}

void ReachUbAtOffset(Team& team, PointState& state, const Attempt& attempt) {
  const Core& core = team.core;
  if (!core.pointers.has_buffers()) {
    return ReachUb(team, state, attempt, {0, core.memory.Of(Space::kUb).size()}, 0, "UB");
  }
  const auto offset = static_cast<int64_t>(attempt.pointer);
  const Range buffer =
      core.pointers.OwnerOf(offset, offset + attempt.bytes, attempt.is_declared_in_ub).buffer;
  const char* name = "a buffer in UB";
  for (size_t index = 0; core.arrays != nullptr && index < core.arrays->placed.size(); ++index) {
    const LocalArray& array = core.arrays->placed[index];
    if (array.space == Space::kUb && array.address == buffer.begin) name = array.name;
  }
  ReachUb(team, state, attempt, buffer, buffer.begin, name);
}

void ReachGm(Team& team, PointState& state, const Attempt& attempt, Allocation& allocation) {
  const Range whole = Range::Of(allocation.data, allocation.bytes);
  const Range padded = Range::Of(allocation.data, RoundUp(allocation.bytes, kBlockBytes));
  const auto first = static_cast<int64_t>(attempt.pointer - whole.begin);
  state.pointers = whole;
  if (first < 0 || first + attempt.bytes > whole.size()) {
    const std::string message = Overrun(team, attempt, first, "a GM allocation", whole.size());
    // The padding belongs to nobody else, unless the tensor is a view. A write there is a slip all the same.
    if (first < 0 || first + attempt.bytes > padded.size() || attempt.use != Use::kRead) {
      Fault({"gm_out_of_bounds", attempt.call.site, message, kBoundsHint});
    }
    Report(Severity::kWarning, {"gm_overrun_in_padding", attempt.call.site, message, kBoundsHint});
    state.pointers = padded;
    state.memory = nullptr;
    state.host = allocation.data;
    state.team = 0;
    return;
  }
  const auto [entry, is_new] = team.records.gm.try_emplace(&allocation, padded, &allocation,
                                                           Watched::CellShiftFor(first, attempt.bytes));
  if (is_new) entry->second.is_shared = threads::IsReachedByOthers(team.core.launch, allocation);
  if (!IsRead(attempt.use)) allocation.last_store = attempt.call;
  state.host = allocation.data;
  state.memory = &entry->second;
}

}  // namespace

void Resolve(Team& team, PointState& state, const Attempt& attempt) {
  const Core& core = team.core;
  if (state.team != team.serial) state.number = team.points++;
  if (state.team != team.serial || state.callers != core.callers) {
    const size_t known = team.records.places.size();
    state.place = team.records.NumberOf({WithCallers(attempt.call, core), attempt.use});
    if (state.place == known) team.pace.trial_accesses = Pace::kTrialAccesses;
    state.team = team.serial;
    state.callers = core.callers;
  }
  auto* const address = reinterpret_cast<uint8_t*>(attempt.pointer);
  if (const std::optional<size_t> window = WindowOf(core, attempt.pointer)) {
    const LocalArray& array = core.arrays->placed[*window];
    return ReachUb(team, state, attempt, {array.address, array.address + array.bytes},
                   StartOfArrayInWindow(*window), array.name);
  }
  if (Allocation* allocation = AllocationNear(address)) return ReachGm(team, state, attempt, *allocation);
  Dl_info module;
  const bool is_small = static_cast<int64_t>(attempt.pointer) == static_cast<int32_t>(attempt.pointer);
  const bool is_on_stack = core.stack.Holds(address) || team.thread().fiber->stack().Holds(address);
  const bool is_in_program =
      !is_on_stack && !(is_small && attempt.is_declared_in_ub) && dladdr(address, &module) != 0;
  if (is_on_stack || is_in_program) {
    if (is_in_program && attempt.use != Use::kRead)
      NoteUnchecked("stores to global variables", attempt.call.site);
    constexpr uint64_t kPage = 4096;
    state.pointers = {attempt.pointer / kPage * kPage,
                      (attempt.pointer + attempt.bytes) / kPage * kPage + kPage};
    state.host = state.pointers.data();
    state.memory = nullptr;
  } else if (is_small && !core.launch.shape.is_simt && !attempt.is_declared_in_gm) {
    ReachUbAtOffset(team, state, attempt);
  } else {
    Fault({"gm_out_of_bounds", attempt.call.site,
           Format("%s reaches %lu bytes at an address that is not device memory.",
                  team.NameOfThread().c_str(), attempt.bytes),
           "Check the index, and that the pointer is a live device allocation and not one of the host's."});
  }
}

Residence ResidenceOf(uint64_t pointer) {
  Team& team = Team::For({"__isGlobal"});
  if (WindowOf(team.core, pointer)) return Residence::kUb;
  const bool is_on_stack = team.thread().fiber->stack().Holds(reinterpret_cast<const void*>(pointer));
  return is_on_stack ? Residence::kStack : Residence::kGm;
}

uint64_t OffsetInUb(uint64_t pointer) {
  const Core& core = Team::For({"__cvta_generic_to_ubuf"}).core;
  const std::optional<size_t> window = WindowOf(core, pointer);
  return window ? core.arrays->placed[*window].address + pointer - StartOfArrayInWindow(*window) : pointer;
}

uint64_t PointerIntoUb(uint64_t offset) {
  const Core& core = Team::For({"__cvta_ubuf_to_generic"}).core;
  for (size_t index = 0; core.arrays != nullptr && index < core.arrays->placed.size(); ++index) {
    const LocalArray& array = core.arrays->placed[index];
    if (offset - array.address < array.bytes) return StartOfArrayInWindow(index) + offset - array.address;
  }
  return offset;
}

}  // namespace ascemu

void ascemu_thread_overruns(int64_t first, uint64_t bytes, uint64_t size, const char* name, const char* file,
                            int line) {
  using namespace ascemu;
  const Team* team = Team::Running();
  Fault({"stack_out_of_bounds", Site::Here(file, line),
         Format("%s reaches bytes %ld to %ld of its own variable %s, which has %lu bytes.",
                team != nullptr ? team->NameOfThread().c_str() : "Scalar code", first, first + bytes, name,
                size),
         "Check the index against the array's length."});
}
