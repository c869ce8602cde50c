#include "rules/pipe_order.h"

#include <algorithm>

#include "report/findings.h"

namespace ascemu {
namespace {

void ReportHazard(const Access& earlier, const char* earlier_verb, const Access& access, const char* verb,
                  const char* memory, uint64_t bytes) {
  const char* from = NameOf(earlier.pipe);
  const char* to = NameOf(access.pipe);
  Report(
      Severity::kError,
      {"pipe_hazard", access.call.site,
       Format("%s (pipe %s) %s %lu bytes of %s that %s at %s (pipe %s) may still be %s.", access.call.api, to,
              verb, bytes, memory, earlier.call.api, Describe(earlier.call.site).c_str(), from, earlier_verb),
       earlier.pipe == access.pipe
           ? Format("Copies on one pipe may overlap in time. Put PipeBarrier<PIPE_%s>() between them.", to)
           : Format(
                 "Put SetFlag and WaitFlag of HardEvent::%s_%s between them. A VECIN queue orders only MTE2 "
                 "with V, a VECOUT queue only V with MTE3, and a TBuf nothing.",
                 from, to)});
}

}  // namespace

const char* NameOf(pipe_t pipe) {
  static constexpr const char* kNames[] = {"S", "V", "MTE2", "MTE3", "ALL"};
  return kNames[pipe];
}

bool IsHarmlessRewrite(Range overlap, const uint8_t* data) {
  const uint8_t* end = data + overlap.size();
  return std::equal(data, end, overlap.data()) &&
         (overlap.size() < kBlockBytes || std::all_of(data, end, [](uint8_t byte) { return byte == 0; }));
}

Clock PipeOrder::Signal(pipe_t pipe) const {
  // The scalar pipe issues every instruction, so the others come after whatever it has waited for.
  Clock signal;
  for (int other = 0; other < kPipeCount; ++other) {
    signal[other] = std::max(clocks_[pipe][other], clocks_[PIPE_S][other]);
  }
  signal[pipe] = last_issued_;
  return signal;
}

void PipeOrder::Await(pipe_t pipe, const Clock& signal) {
  for (int other = 0; other < kPipeCount; ++other) {
    clocks_[pipe][other] = std::max(clocks_[pipe][other], signal[other]);
  }
}

void PipeOrder::Barrier(pipe_t pipe) {
  if (pipe == PIPE_ALL) {
    clocks_[PIPE_S].fill(last_issued_);
  } else {
    clocks_[pipe][pipe] = last_issued_;
  }
}

bool PipeOrder::HasFinished(const Access& earlier, pipe_t observer) const {
  return earlier.tick <= std::max(clocks_[observer][earlier.pipe], clocks_[PIPE_S][earlier.pipe]);
}

void PipeOrder::CheckOrder(const Access& earlier, const char* earlier_verb, const Access& access,
                           const char* verb, const char* memory, uint64_t bytes) {
  // The compiler or the hardware orders V after V.
  if (earlier.pipe == access.pipe && (access.pipe == PIPE_V || earlier.tick == access.tick)) return;
  if (HasFinished(earlier, access.pipe)) return;
  if (access.pipe != PIPE_S) ReportHazard(earlier, earlier_verb, access, verb, memory, bytes);
  // For S the compiler inserts the flag. Elsewhere, assuming it keeps one mistake from being reported twice.
  Await(access.pipe, Signal(earlier.pipe));
}

void PipeOrder::ReadUb(const Access& access, Range range) {
  ub_writes_.ForEach(range, [&](Range part, const Access& write) {
    CheckOrder(write, "writing", access, "reads", "UB", part.size());
  });
  if (access.pipe != PIPE_S)
    (access.pipe == PIPE_V ? ub_vector_reads_ : ub_copy_reads_).Assign(range, access);
}

void PipeOrder::WriteUb(const Access& access, Range range) {
  const auto follow = [&](const RangeMap<Access>& accesses, const char* verb) {
    accesses.ForEach(range, [&](Range part, const Access& earlier) {
      CheckOrder(earlier, verb, access, "overwrites", "UB", part.size());
    });
  };
  follow(ub_copy_reads_, "reading");
  if (access.pipe != PIPE_V) follow(ub_vector_reads_, "reading");
  follow(ub_writes_, "writing");
  if (access.pipe != PIPE_S) ub_writes_.Assign(range, access);
}

void PipeOrder::ReadGm(const Access& access, Range range) {
  gm_copy_writes_.ForEach(range, [&](Range part, const Access& write) {
    CheckOrder(write, "writing", access, "reads", "GM", part.size());
  });
}

void PipeOrder::WriteGm(const Access& access, Range range, const uint8_t* data) {
  gm_copy_writes_.ForEach(range, [&](Range part, const Access& write) {
    if (write.tick == access.tick || (write.atomic && access.atomic) || HasFinished(write, access.pipe))
      return;
    if (!access.atomic && IsHarmlessRewrite(part, data + (part.begin - range.begin))) return;
    // The compiler does not order a GlobalTensor's SetValue, unlike the other scalar accesses.
    ReportHazard(write, "writing", access, "overwrites", "GM", part.size());
  });
  if (access.pipe == PIPE_S) return;
  gm_copy_writes_.Assign(range, access);
  last_store_ = access;
}

bool PipeOrder::HaveStoresFinished(pipe_t observer) const {
  return observer == PIPE_ALL || HasFinished(last_store_, observer);
}

size_t PipeOrder::tracked_ranges() const {
  return ub_writes_.size() + ub_vector_reads_.size() + ub_copy_reads_.size() + gm_copy_writes_.size();
}

}  // namespace ascemu
