#include "operations/threads/warp_access.h"

#include <algorithm>

#include "support/rounding.h"

namespace ascemu {
namespace {

constexpr uint32_t kWidestBytes = 8;
// For threads, each of UB's 8 groups of banks has 4 parts.
constexpr uint64_t kBankBytes = 8;
constexpr uint64_t kBanks = 32;

}  // namespace

LaneValues LaneValues::Distinct(uint64_t unit_bytes) const {
  const int shift = __builtin_ctzl(unit_bytes);
  LaneValues units;
  for (const uint64_t value : *this) {
    if (units.count == 0 || units.end()[-1] != value >> shift) units.Add(value >> shift);
  }
  uint64_t* const first = units.values.data();
  if (!std::is_sorted(first, first + units.count)) {
    std::sort(first, first + units.count);
    units.count = std::unique(first, first + units.count) - first;
  }
  return units;
}

uint32_t LaneValues::MostAlike() const {
  uint32_t most = 0;
  for (const uint64_t value : Distinct(1)) most = std::max<uint32_t>(most, std::count(begin(), end(), value));
  return most;
}

uint32_t WarpAccess::instructions() const { return DivideUp(bytes, std::min(form.alignment, kWidestBytes)); }

uint32_t WarpAccess::BankTurns() const {
  std::array<uint8_t, kBanks> turns = {};
  for (const uint64_t word : offsets.Distinct(kBankBytes)) ++turns[word % kBanks];
  return *std::max_element(turns.begin(), turns.end());
}

}  // namespace ascemu
