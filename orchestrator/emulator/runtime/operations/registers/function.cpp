#include "operations/registers/function.h"

#include <numeric>

#include "emulator/vector_function.h"
#include "machine/scheduler.h"
#include "operations/instruction.h"
#include "operations/vector/registers.h"
#include "report/findings.h"

namespace ascemu::reg {
namespace {

constexpr char kFunction[] = "vector_function";
constexpr const char* kNamesOfWork[kSortsOfWork] = {
    "register:load",   "register:gather",    "register:store",      "register:scatter",
    "register:simple", "register:half_rate", "register:special",    "register:permutation",
    "register:64_bit", "register:division",  "register:division_64"};

VectorFunction current;

// In the trace, `amount` counts instructions of one sort, or the longest chain of the whole function.
class Summary : public Instruction {
 public:
  Summary(const Call& call, int64_t amount) : Instruction(call, PIPE_V) { AddAmount(amount); }
};

class Tally : public Event {
 public:
  Tally(const Call& call, int64_t amount) : Event(call, PIPE_V) { AddAmount(amount); }
};

void Begin(Core& core, const Site& site) {
  if (core.launch.chip.is_2201()) {
    Fault({"vector_function_invalid", site, "dav-2201 has no vector functions.",
           "They exist on dav-3510 only. Use the calls that take a LocalTensor."});
  }
  current.core = &core;
  current.site = site;
  current.accesses.Begin(core);
  current.unaligned.Begin();
  current.work.fill(0);
  current.depth = current.depth_at_barrier = 0;
  current.scalar_instructions = core.counters.scalar_instructions;
  current.scalar_work = std::exchange(core.scalar_work, {});
}

void End(Core& core) {
  current.unaligned.End();
  current.accesses.End();
  core.counters.scalar_instructions = current.scalar_instructions;
  core.scalar_work = current.scalar_work;
  if (core.kind != CoreKind::kVector) return;
  const Site site = current.site.file != nullptr ? current.site : core.launch.kernel.site;
  for (int sort = 0; sort < kSortsOfWork && core.launch.trace != nullptr; ++sort) {
    if (current.work[sort] > 0) Tally({kNamesOfWork[sort], site}, current.work[sort]);
  }
  Summary({kFunction, site}, current.depth);
  core.counters.vector_repeats += std::accumulate(current.work.begin(), current.work.end(), int64_t{0});
}

}  // namespace

bool IsInVectorFunction(const Core& core) {
  return core.vector_registers != nullptr && core.vector_registers->open_functions > 0;
}

VectorFunction& FunctionFor(const Call& call) {
  const Core* core = RunningCore();
  if (core == nullptr || !IsInVectorFunction(*core)) {
    Fault({"vector_function_invalid", call.site, Format("%s is called outside a vector function.", call.api),
           "Move it into a __simd_vf__ function, and start that with asc_vf_call."});
  }
  if (current.site.file == nullptr) current.site = call.site;
  return current;
}

void OrderAccesses(const Call& call, int earlier, int later) {
  VectorFunction& function = FunctionFor(call);
  function.accesses.Order(earlier, later);
  function.depth_at_barrier = function.depth;
}

const void* LoadScalarInFunction(const Call& call, int64_t address, int bytes) {
  current.Count(Work::kLoad);
  const Accesses::Loaded loaded =
      current.accesses.Read(current.accesses.StreamOf(call, kScalarLoads), address, bytes);
  if (loaded.origin != 0) {
    Report(
        Severity::kWarning,
        {"uninitialised_read", call.site, Format("%s reads a value that is undefined.", call.api),
         "On the chip it holds whatever an earlier kernel left. Write it first, or do not use the value."});
  }
  return loaded.bytes;
}

void* StoreScalarInFunction(const Call& call, int64_t address, int bytes) {
  current.Count(Work::kStore);
  Stream& stream = current.accesses.StreamOf(call, kScalarStores);
  current.accesses.Aim(stream, address);
  return current.accesses.Write(stream, address, bytes, nullptr, {});
}

void ClearSqueezedBytes(const Call& call) { StateOf(CoreFor(call).vector_registers).squeezed_bytes = 0; }

int64_t SqueezedBytes(const Call& call) {
  Event event(call, PIPE_S);
  return StateOf(event.core.vector_registers).squeezed_bytes.value_or(0);
}

}  // namespace ascemu::reg

void ascemu_enter_vector_function(const char* file, int line) {
  using namespace ascemu;
  const Site site = Site::Here(file, line);
  Core& core = CoreFor({reg::kFunction, site});
  if (StateOf(core.vector_registers).open_functions++ == 0) reg::Begin(core, site);
  if (reg::current.site.file == nullptr) reg::current.site = site;
}

void ascemu_leave_vector_function() {
  ascemu::Core& core = *ascemu::RunningCore();
  if (--core.vector_registers->open_functions == 0) ascemu::reg::End(core);
}
