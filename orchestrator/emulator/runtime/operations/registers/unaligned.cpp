#include "operations/registers/unaligned.h"

#include <algorithm>

#include "report/findings.h"

namespace ascemu::reg {
namespace {

constexpr int kUnalignedRegisters = 4;

void ReportTooMany(const Call& call, const char* type) {
  Report(Severity::kError, {"vector_function_invalid", call.site,
                            Format("More than %d %s are in use at once, which bisheng does not compile.",
                                   kUnalignedRegisters, type),
                            "Split the loop, so that fewer are live."});
}

void ReportHeldBytes(const Call& by, int64_t end, const char* until) {
  if (end % kBlockBytes == 0) return;
  Report(
      Severity::kError,
      {"unaligned_access_broken", by.site,
       Format("%s keeps the bytes after its last whole block in its register, and %s.", by.api, until),
       "On the chip they do not reach their place. Call StoreUnAlignPost after the last store of each run."});
}

}  // namespace

void UnalignedRegisters::Begin() {
  first_ += 2 * primed_.size();
  primed_.clear();
  holding_.clear();
}

void UnalignedRegisters::End() {
  for (const Holding& held : holding_) ReportHeldBytes(held.by, held.end, "the vector function ends");
}

void UnalignedRegisters::Prime(Unaligned& state, int64_t address) {
  state.number = first_ + 2 * primed_.size();
  primed_.push_back({address, primed_.size()});
}

void UnalignedRegisters::Load(const Call& call, const Unaligned& state, int64_t address,
                              int64_t next_address) {
  const uint64_t index = (state.number - first_) / 2;
  const bool needs_register = address % kBlockBytes != 0;
  if (state.number % 2 != 0 || index >= primed_.size()) {
    if (!needs_register) return;
    return Report(Severity::kError,
                  {"unaligned_access_broken", call.site,
                   Format("%s takes its first bytes from a register that nothing has primed.", call.api),
                   "Call LoadUnAlignPre with the same address first."});
  }
  Primed& primed = primed_[index];
  if (needs_register && primed.address / kBlockBytes != address / kBlockBytes) {
    Report(Severity::kError,
           {"unaligned_access_broken", call.site,
            Format("%s starts at byte %ld of UB, but its register holds the block around byte %ld.", call.api,
                   address, primed.address),
            "Call LoadUnAlignPre again wherever a load does not go on from the last."});
  }
  primed.address = next_address;
  while (primed.used_at + 1 < primed_.size()) {
    if (++primed_[++primed.used_at].older_live == kUnalignedRegisters)
      ReportTooMany(call, "UnalignRegForLoad");
  }
}

void UnalignedRegisters::Store(const Call& call, Unaligned& state, int64_t address, int64_t end) {
  const auto held = std::find_if(holding_.begin(), holding_.end(),
                                 [&](const Holding& each) { return each.number == state.number; });
  if (held == holding_.end()) {
    if (holding_.size() == kUnalignedRegisters) ReportTooMany(call, "UnalignRegForStore");
    state.number = last_holding_ += 2;
    return holding_.push_back({state.number, call, end});
  }
  if (held->end != address) ReportHeldBytes(held->by, held->end, "the next store starts elsewhere");
  *held = {state.number, call, end};
}

void UnalignedRegisters::Flush(const Unaligned& state) {
  const auto is_it = [&](const Holding& each) { return each.number == state.number; };
  holding_.erase(std::remove_if(holding_.begin(), holding_.end(), is_it), holding_.end());
}

}  // namespace ascemu::reg
