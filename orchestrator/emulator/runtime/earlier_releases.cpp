// The entry points that libraries built with an earlier release call, in terms of today's.
//
// One whose parameters have changed is an overload. One whose declaration has an ASCEMU_REVISION today has
// its old symbol as a label. Nothing else calls any of them.

#include <string_view>

#include "ascendc/cast.h"
#include "ascendc/cross_core.h"
#include "ascendc/library_math.h"
#include "ascendc/library_softmax.h"
#include "ascendc/pipe.h"
#include "emulator/builtins.h"
#include "emulator/host_hooks.h"
#include "machine/scheduler.h"
#include "report/findings.h"
#include "rules/bounds.h"

namespace ascemu {

// Launches.

struct Wide {
  int64_t value;
};

struct FirstKernelLaunch {
  const char* name;
  Site site;
  int compiled_for;
  uint32_t blocks;
  void* stream;
  void (*run_block)(const void* body);
  const void* body;
};

uint32_t LaunchBlocks(Wide blocks, Site site) { return LaunchBlocks(AnyInteger(blocks.value), site); }

void FirstRunKernel(const FirstKernelLaunch&) asm("_ZN6ascemu9RunKernelERKNS_12KernelLaunchE");
void FirstRunKernel(const FirstKernelLaunch& kernel) {
  const Site site = Site::Here(kernel.site.file, kernel.site.line);
  // A graph keeps a copy of the arguments, whose size this launch does not tell.
  if (capture::IsActive(kernel.stream)) {
    return Report(
        Severity::kUnsupported,
        {"unsupported_api", site,
         "The emulator lacks graph capture of a kernel that an earlier release built.", "Build it again."});
  }
  NoteUnchecked(
      "raw pointers, references and the type of a kernel that an earlier release built; build it again to "
      "check them",
      site);
  // The type that allows every call between cores.
  const KernelBuild build{KernelType::kMixVector, kernel.compiled_for, true, true};
  RunKernel({build, kernel.name, site, kernel.blocks, kernel.stream, kernel.run_block, kernel.body, 0});
}

// Pipes and events, which were numbered without the cube's.

namespace {

pipe_t PipeOf(int number) {
  constexpr pipe_t kFirstPipes[] = {PIPE_S, PIPE_V, PIPE_MTE2, PIPE_MTE3};
  return number >= 0 && number < 4 ? kFirstPipes[number] : PIPE_ALL;
}

AscendC::HardEvent EventOf(uint8_t number) {
  return AscendC::HardEvent{EventBetween(PipeOf(number / 4), PipeOf(number % 4))};
}

Route RouteOf(Route numbers) { return {PipeOf(numbers.producer), PipeOf(numbers.consumer)}; }

}  // namespace

void FirstRaiseFlag(const Call&, uint8_t,
                    int32_t) asm("_ZN6ascemu9RaiseFlagERKNS_4CallEN7AscendC9HardEventEi");
void FirstRaiseFlag(const Call& call, uint8_t event, int32_t id) { RaiseFlag(call, EventOf(event), id); }

void FirstAwaitFlag(const Call&, uint8_t,
                    int32_t) asm("_ZN6ascemu9AwaitFlagERKNS_4CallEN7AscendC9HardEventEi");
void FirstAwaitFlag(const Call& call, uint8_t event, int32_t id) { AwaitFlag(call, EventOf(event), id); }

void FirstBarrier(const Call&, int) asm("_ZN6ascemu7BarrierERKNS_4CallE6pipe_t");
void FirstBarrier(const Call& call, int pipe) { Barrier(call, PipeOf(pipe)); }

int8_t FirstFreeEventId(const Call&, uint8_t,
                        bool) asm("_ZN6ascemu11FreeEventIdERKNS_4CallEN7AscendC9HardEventEb");
int8_t FirstFreeEventId(const Call& call, uint8_t event, bool claim) {
  return FreeEventId(call, EventOf(event), claim);
}

void FirstReleaseEventId(const Call&, uint8_t,
                         int32_t) asm("_ZN6ascemu14ReleaseEventIdERKNS_4CallEN7AscendC9HardEventEi");
void FirstReleaseEventId(const Call& call, uint8_t event, int32_t id) {
  ReleaseEventId(call, EventOf(event), id);
}

void FirstLockMutex(const Call&, int, int) asm("_ZN6ascemu9LockMutexERKNS_4CallE6pipe_ti");
void FirstLockMutex(const Call& call, int pipe, int id) { LockMutex(call, PipeOf(pipe), id); }

void FirstUnlockMutex(const Call&, int, int) asm("_ZN6ascemu11UnlockMutexERKNS_4CallE6pipe_ti");
void FirstUnlockMutex(const Call& call, int pipe, int id) { UnlockMutex(call, PipeOf(pipe), id); }

void FirstRaiseCrossCoreFlag(const Call&, int, int,
                             int) asm("_ZN6ascemu18RaiseCrossCoreFlagERKNS_4CallEi6pipe_ti");
void FirstRaiseCrossCoreFlag(const Call& call, int mode, int pipe, int id) {
  RaiseCrossCoreFlag(call, mode, PipeOf(pipe), id);
}

void AwaitCrossCoreFlag(const Call& call, int mode, int id) { AwaitCrossCoreFlag(call, mode, PIPE_S, id); }

void FirstEnqueue(const Call&, int32_t, const Local&,
                  Route) asm("_ZN6ascemu7EnqueueERKNS_4CallEiRKNS_5LocalENS_5RouteE");
void FirstEnqueue(const Call& call, int32_t queue, const Local& tensor, Route route) {
  Enqueue(call, queue, tensor, RouteOf(route));
}

// Buffers, which were all in UB.

int32_t CreateQueue(const Call& call, Route route, int32_t depth, int64_t buffers, int64_t bytes) {
  return CreateQueue(call, Space::kUb, RouteOf(route), depth, buffers, bytes);
}

Local CreateScratch(const Call& call, int64_t bytes) { return CreateScratch(call, Space::kUb, bytes); }

Local PlaceInUb(const Call& call, int64_t address, int64_t bytes) {
  return PlaceBuffer(call, Space::kUb, address, bytes);
}

// Calls that have gained a parameter.

void Evaluate(const Call& call, Function function, int64_t count, const Local& dst,
              std::initializer_list<Source> arguments, const Local& scratch) {
  Evaluate(call, function, count, dst, arguments, scratch, Accuracy{});
}

void SetDequantisationScale(const Call& call, half scale) {
  SetDequantisationScale(call, static_cast<float>(scale));
}

void MeetAllCores(const Call& call) { MeetAllCores(call, true); }

void FlushDataCache(const Call& call) {
  FlushDataCache(call, nullptr, AscendC::CacheLine::ENTIRE_DATA_CACHE, AscendC::DcciDst::CACHELINE_OUT);
}

const void* FirstReadElement(const Call&, const Global&,
                             int64_t) asm("_ZN6ascemu11ReadElementERKNS_4CallERKNS_6GlobalEl");
const void* FirstReadElement(const Call& call, const Global& tensor, int64_t index) {
  return std::string_view(call.api) == "ReadGmByPassDCache" ? ReadPastCache(call, tensor)
                                                            : ReadElement(call, tensor, index);
}

// Pointers and references. Such code has no hooks, so it gets the host's addresses, and whatever it may write
// through one counts as written.

void* FirstLocalRawPointer(const Call&,
                           const Local&) asm("_ZN6ascemu15LocalRawPointerERKNS_4CallERKNS_5LocalE");
void* FirstLocalRawPointer(const Call& call, const Local& tensor) {
  Core& core = CoreFor(call);
  uint8_t* ub = core.memory.Of(Space::kUb).data();
  core.undefined.Define(Range::Of(ub + tensor.buffer_begin, tensor.buffer_end - tensor.buffer_begin));
  return ub + tensor.address;
}

Local FirstViewAtRawPointer(const Call&, uint64_t) asm("_ZN6ascemu16ViewAtRawPointerERKNS_4CallEm");
Local FirstViewAtRawPointer(const Call& call, uint64_t pointer) {
  // The kernel may have kept only the low word.
  return ViewAtRawPointer(call, static_cast<uint32_t>(pointer - CoreFor(call).memory.Of(Space::kUb).begin));
}

void* FirstReferToElement(const Call&, const Local&,
                          int64_t) asm("_ZN6ascemu14ReferToElementERKNS_4CallERKNS_5LocalEl");
void* FirstReferToElement(const Call& call, const Local& tensor, int64_t index) {
  void* element = ReferToElement(call, tensor, index);
  CoreFor(call).undefined.Define(Range::Of(element, tensor.element_bytes));
  // A read must wait for less than a write, so this is wrong only if either would be.
  ReadElement(call, tensor, index);
  return element;
}

void* FirstReferToElement(const Call&, const Global&,
                          int64_t) asm("_ZN6ascemu14ReferToElementERKNS_4CallERKNS_6GlobalEl");
void* FirstReferToElement(const Call& call, const Global& tensor, int64_t index) {
  // The element may be a flag that one core writes and another polls.
  CoreFor(call).launch.order.AssumeAllOrdered();
  NoteUnchecked("races between cores in a kernel that an earlier release built and that uses `()` on GM",
                call.site);
  constexpr unsigned kReferencesBetweenYields = 256;
  static unsigned references = 0;
  if (++references % kReferencesBetweenYields == 0) LetOtherCoresRun();
  void* element = ReferToElement(call, tensor, index);
  NoteHostWrite(element, tensor.element_bytes);
  return element;
}

void Apply(const Call& call, const Softmax& softmax) { Apply(call, softmax, {}); }

// A release's planner kept nothing of the request.
int64_t RefuseMatmulPlan(const Site& site) {
  Report(Severity::kUnsupported,
         {"unsupported_api", site,
          "An earlier release built this code, without the planner of the cube's Matmul.",
          "This is no verdict on the kernel. Build it again."});
  return -1;
}

}  // namespace ascemu
