#include "operations/copy/paths.h"

#include <string>

#include "machine/scheduler.h"
#include "operations/core_kinds.h"
#include "operations/sync/flags.h"
#include "report/findings.h"

namespace ascemu {

Space SpaceOf(const Call& call, const Local& tensor) {
  if (tensor.has_buffer()) return tensor.space;
  return CoreFor(call).kind == CoreKind::kVector ? Space::kUb : Space::kL1;
}

Path FindPath(const Call& call, Space from, Space to, std::initializer_list<Path> choices) {
  CoreFor(call);
  const int arch = CurrentChip().arch;
  const auto exists = [&](const Path& path) { return path.arch == Path::kAnyArch || path.arch == arch; };
  for (const Path& path : choices) {
    if (path.from == from && path.to == to && exists(path)) return path;
  }
  std::string possible;
  for (const Path& path : choices) {
    if (!exists(path)) continue;
    possible += Format("%s%s to %s", possible.empty() ? "" : ", ", NameOf(path.from), NameOf(path.to));
  }
  Fault({"wrong_memory", call.site,
         Format("%s cannot move data from %s to %s on dav-%d.", call.api, NameOf(from), NameOf(to), arch),
         possible.empty() ? "This form does not exist there."
                          : Format("Check each tensor's TPosition. This form moves %s.", possible.c_str())});
}

bool TakesPath(const Call& call, const Path& path) {
  // The cube core serves the messages of Matmul objects, and so copies to L1 for a vector core that has one.
  const bool is_served = CoreFor(call).matmul_objects != nullptr;
  if (is_served && path.from == Space::kGm && path.to == Space::kL1) return true;
  if (!RunsOn(path.core, call)) return false;
  if (path.from != Space::kUb || path.to != Space::kL1 || !CurrentChip().is_2201()) return true;
  if (!is_served) {
    Fault({"wrong_memory", call.site,
           Format("%s from UB to L1 needs a registered Matmul object on dav-2201.", call.api),
           "The chip has no such path: the call goes through the workspace and messages of the Matmul API. "
           "Copy "
           "to GM, set a cross-core flag, and let the cube core copy from there."});
  }
  AwaitSignal(call, PIPE_MTE3, RaiseSignal(call, PIPE_V));
  return true;
}

void ReachAcross(Instruction& instruction, const Path& path, int vector_core) {
  const Core& core = instruction.core;
  if (path.to == Space::kGm || KindWith(path.to) == core.kind) return;
  const Group& group = core.group;
  const bool exists = core.kind == CoreKind::kVector
                          ? group.cube != nullptr
                          : vector_core < 2 && group.vectors[vector_core] != nullptr;
  if (!exists) {
    Fault({"wrong_memory", instruction.call.site,
           Format("%s writes to the %s of a core that this kernel does not have.", instruction.call.api,
                  NameOf(path.to)),
           "Declare the kernel __mix__(1, 2). Its vector cores have the numbers 0 and 1."});
  }
  instruction.ReachInto(core.kind == CoreKind::kVector ? *group.cube : *group.vectors[vector_core]);
}

uint32_t AlignmentIn(Space space) {
  switch (space) {
    case Space::kL0A:
    case Space::kL0B:
      return 512;
    case Space::kFixpipe:
      return 128;
    case Space::kBias:
      return 64;
    default:
      return kBlockBytes;
  }
}

}  // namespace ascemu
