#include "rules/cross_core_calls.h"

#include "report/findings.h"

namespace ascemu {
namespace {

constexpr int kLargestCount = 15;
constexpr int kFlagOfSyncAll = 14;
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

}  // namespace

void CheckTypeForSyncAll(const Call& call, KernelType type, bool vector_cores_only) {
  if (!vector_cores_only && type != KernelType::kNotStated) {
    Fault({"core_deadlock", call.site,
           Format("%s<false> would wait for ever: it includes the cube cores, and this kernel has none.",
                  call.api),
           "Call SyncAll<true>(), which is the default."});
  }
  if (type != KernelType::kMixVector) WarnOfType(call, type);
}

void CheckTypeForFlags(const Call& call, KernelType type) {
  if (type == KernelType::kVector) {
    Fault({"core_deadlock", call.site,
           Format("%s is in a vector-only kernel, where no flag reaches another core.", call.api),
           kUseMixType});
  }
  if (type == KernelType::kNotStated) WarnOfType(call, type);
}

void CrossCoreFlags::Set(const Call& call, int id) {
  counters_[id].last_set = call.site;
  if (++counters_[id].ahead <= kLargestCount) return;
  Fault({"flag_misuse", call.site,
         Format("%s sets id %d for the %dth time without a wait; its counter goes up to %d.", call.api, id,
                kLargestCount + 1, kLargestCount),
         "The chip stops with an error. Wait for the flag inside the loop."});
}

void CrossCoreFlags::CheckSyncAll(const Call& call) const {
  const Counter& shared = counters_[kFlagOfSyncAll];
  if (shared.ahead == 0) return;
  Report(Severity::kError, {"flag_misuse", call.site,
                            Format("%s uses the cross-core id %d, which is still set from %s.", call.api,
                                   kFlagOfSyncAll, Describe(shared.last_set).c_str()),
                            "It may return before every core has come. Leave the ids 11 to 14 to SyncAll."});
}

void CrossCoreFlags::ReportLeftOver() const {
  for (int id = 0; id < kCrossCoreFlagIds; ++id) {
    if (counters_[id].ahead == 0) continue;
    Report(Severity::kError, {"flag_misuse", counters_[id].last_set,
                              Format("The kernel ends with the cross-core id %d still set.", id),
                              "What follows is undefined. Every core must call CrossCoreWaitFlag once for "
                              "each CrossCoreSetFlag."});
  }
}

}  // namespace ascemu
