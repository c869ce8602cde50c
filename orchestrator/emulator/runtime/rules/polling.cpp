#include "rules/polling.h"

namespace ascemu {
namespace {

// Flags are small and few. These bound the cost for kernels whose data are integers.
constexpr uint64_t kLargestFlagBytes = 4096;
constexpr size_t kMostBytes = 1 << 14;
constexpr size_t kMostReads = 256;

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
  if (seen_.size() >= kMostReads) seen_.clear();
  return !seen_.emplace(range.begin, site.line).second;
}

void Polls::ReportSuspected() {
  for (const auto& [address, race] : suspected_) Report(Severity::kError, race);
  suspected_.clear();
}

}  // namespace ascemu
