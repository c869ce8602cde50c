#include "rules/polling.h"

#include <algorithm>

namespace ascemu {
namespace {

// Flags are small and few. These bound the cost for kernels whose data are integers.
constexpr uint64_t kLargestFlagBytes = 4096;
constexpr size_t kMostBytes = 1 << 14;
constexpr size_t kMostReads = 256;
constexpr int kSlotBits = 10;
constexpr uint64_t kGoldenRatio = 0x9e3779b97f4a7c15;

}  // namespace

void EarlierValues::Remember(Range range) {
  if (range.size() > kLargestFlagBytes || bytes_.size() >= kMostBytes) return;
  for (uint64_t i = 0; i < range.size(); ++i) bytes_.emplace(range.begin + i, range.data()[i]);
}

bool EarlierValues::Recall(Range range, uint8_t* bytes) const {
  for (uint64_t i = 0; i < range.size(); ++i) {
    const auto known = bytes_.find(range.begin + i);
    if (known == bytes_.end()) return false;
    bytes[i] = known->second;
  }
  return true;
}

bool Polls::IsRereading(Range range, const Site& site) {
  if (suspected_.erase(range.begin) > 0) return true;
  if (seen_.empty() || seen_count_ == kMostReads) {
    seen_.assign(1 << kSlotBits, {});
    seen_count_ = 0;
  }
  size_t slot = range.begin * kGoldenRatio >> (64 - kSlotBits);
  for (; seen_[slot].address != 0; slot = (slot + 1) % (1 << kSlotBits)) {
    if (seen_[slot].address == range.begin && seen_[slot].line == site.line) return true;
  }
  seen_[slot] = {range.begin, site.line};
  ++seen_count_;
  return false;
}

bool Polls::IsTimeToYield() {
  // Ever more rarely, since a loop may as well be rereading its limit, and a switch of cores is costly.
  const uint64_t interval = std::clamp<uint64_t>(++rereadings_ / 16, 16, 4096);
  if (rereadings_ - yielded_at_ < interval) return false;
  yielded_at_ = rereadings_;
  return true;
}

void Polls::ReportSuspected() {
  for (const auto& [address, race] : suspected_) Report(Severity::kError, race);
  suspected_.clear();
}

}  // namespace ascemu
