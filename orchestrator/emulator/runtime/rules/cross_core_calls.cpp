#include "rules/cross_core_calls.h"

#include "machine/launch.h"
#include "report/findings.h"

namespace ascemu {
namespace {

constexpr char kUseMixType[] =
    "The chip connects the cores only of a kernel that is declared __mix__(0, 1), or "
    "KERNEL_TYPE_MIX_AIV_1_0. Declare it "
    "so; it still runs on vector cores alone.";

void WarnOfType(const Call& call, KernelType type) {
  const char* problem =
      type == KernelType::kVector
          ? "is vector-only. The vendor's manual forbids that, though samples for CANN 9 do it"
          : "states no type. CANN 8.5 takes a file's only kernel to be vector-only, where that cannot work";
  Report(Severity::kWarning, {"kernel_type_unfit", call.site,
                              Format("%s is in a kernel that %s.", call.api, problem), kUseMixType});
}

[[noreturn]] void RefuseCubeOnly(const Call& call) {
  Fault({"core_deadlock", call.site,
         Format("%s is in a cube-only kernel, where no flag reaches another core.", call.api),
         "To meet vector cores, declare the kernel __mix__(1, 2). For cube cores that meet only each other, "
         "declare it __mix__(1, 0), or KERNEL_TYPE_MIX_AIC_1_0."});
}

}  // namespace

void CheckTypeForSyncAll(const Call& call, KernelType type, bool vector_cores_only) {
  if (type == KernelType::kCube) RefuseCubeOnly(call);
  if (type == KernelType::kMixCube && !vector_cores_only) {
    Fault({"core_deadlock", call.site,
           Format("%s<false> would wait for ever: it includes the vector cores, and this kernel has none.",
                  call.api),
           "Let the cube cores meet with CrossCoreSetFlag and CrossCoreWaitFlag in mode 0."});
  }
  if (MakeupOf(type).cube_cores > 0) return;
  if (!vector_cores_only && type != KernelType::kNotStated) {
    Fault({"core_deadlock", call.site,
           Format("%s<false> would wait for ever: it includes the cube cores, and this kernel has none.",
                  call.api),
           "Call SyncAll<true>(), which is the default."});
  }
  if (type != KernelType::kMixVector) WarnOfType(call, type);
}

void CheckTypeForFlags(const Call& call, KernelType type, int mode) {
  if (type == KernelType::kCube) RefuseCubeOnly(call);
  if (type == KernelType::kVector) {
    Fault({"core_deadlock", call.site,
           Format("%s is in a vector-only kernel, where no flag reaches another core.", call.api),
           std::string(kUseMixType) + " To meet a cube core, declare it __mix__(1, 2) instead."});
  }
  if (mode != 0 && MakeupOf(type).size() == 1) {
    Fault({"core_deadlock", call.site,
           Format("%s in mode %d is for the cores of one block, and this kernel's blocks have only one.",
                  call.api, mode),
           "Declare the kernel __mix__(1, 2), or KERNEL_TYPE_MIX_AIC_1_2."});
  }
  if (type == KernelType::kNotStated) WarnOfType(call, type);
}

void CrossCoreFlags::NoteSet(const Call& call, int id) {
  own_[id].last_set = call.site;
  if (++own_[id].ahead <= kLargestFlagCount) return;
  Fault({"flag_misuse", call.site,
         Format("%s sets id %d for the %zuth time without a wait; its counter goes up to %zu.", call.api, id,
                kLargestFlagCount + 1, kLargestFlagCount),
         "The chip stops with an error. Wait for the flag inside the loop."});
}

void CrossCoreFlags::NoteWait(int id) { --own_[id].ahead; }

const CrossCoreFlags::Raised* CrossCoreFlags::Unclaimed() const {
  for (const auto& [counter, raised] : counters_) {
    if (!raised.empty()) return &raised.front();
  }
  return nullptr;
}

void CrossCoreFlags::CheckSyncAll(const Call& call, int id) const {
  const auto own = own_.find(id);
  const auto raised = counters_.find(id);
  const bool is_own = own != own_.end() && own->second.ahead > 0;
  if (!is_own && (raised == counters_.end() || raised->second.empty())) return;
  const Site set_at = is_own ? own->second.last_set : raised->second.back().by.site;
  Report(Severity::kError, {"flag_misuse", call.site,
                            Format("%s uses the cross-core id %d, which is still set from %s.", call.api, id,
                                   Describe(set_at).c_str()),
                            "It may return before every core has come. Leave the ids 11 to 14 to SyncAll."});
}

void CrossCoreFlags::ReportLeftOver() const {
  for (const auto& [id, own] : own_) {
    if (own.ahead == 0) continue;
    Report(Severity::kError,
           {"flag_misuse", own.last_set, Format("The kernel ends with the cross-core id %d still set.", id),
            "What follows is undefined. Every core must call CrossCoreWaitFlag once for "
            "each CrossCoreSetFlag."});
  }
  for (const auto& [counter, raised] : counters_) {
    if (raised.empty() || raised.back().mode < 2) continue;
    Report(
        Severity::kWarning,
        {"flag_unbalanced", raised.back().by.site,
         Format("The kernel ends with the cross-core id %d set %zu more time%s than it is waited for.",
                raised.back().id, raised.size(), raised.size() == 1 ? "" : "s"),
         "The vendor's manual calls that undefined, though public kernels do it. Let the other core wait for "
         "what remains, after its loop."});
  }
}

void ReportFlagsOfSomeCores(const Launch& launch) {
  for (const auto& [key, meeting] : launch.rendezvous) {
    if (std::get<0>(key) != kFlagOfMode + 2) continue;
    Report(
        Severity::kWarning,
        {"flag_unbalanced", meeting.last_arrival.site,
         "The kernel ends with a cross-core flag that only one of a block's two vector cores has set.",
         "In mode 2 the cube core sees a flag once both have set it. Let one that has no work set it too."});
  }
}

}  // namespace ascemu
