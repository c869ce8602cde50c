// The vector function that is under way. None waits for another core, so there is only ever one.
#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <vector>

#include "operations/registers/accesses.h"
#include "operations/registers/unaligned.h"

namespace ascemu::reg {

// The sorts of register instruction that differ in their time. estimates/instructions.csv has a row for each.
enum class Work : uint8_t {
  kLoad,
  kGather,
  kStore,
  kScatter,
  kSimple,
  kHalfRate,
  kSpecial,
  kPermutation,
  kOf64Bits,
  kDivision,
  kDivisionOf64Bits,
};
inline constexpr int kSortsOfWork = static_cast<int>(Work::kDivisionOf64Bits) + 1;

struct VectorFunction {
  void Count(Work sort, int64_t times = 1) { work[static_cast<int>(sort)] += times; }

  Core* core = nullptr;
  Site site = Site::Unknown();
  Accesses accesses;
  UnalignedRegisters unaligned;
  std::array<int64_t, kSortsOfWork> work = {};
  // The longest chain of calls that wait for each other, and what it was at the last barrier.
  uint32_t depth = 0;
  uint32_t depth_at_barrier = 0;
  // The scalar unit's, which the function's own scalar code must not add to.
  int64_t scalar_instructions = 0;
  ScalarWork scalar_work = {};
};

// Faults if there is none.
VectorFunction& FunctionFor(const Call& call);

bool IsInVectorFunction(const Core& core);
// What a vector function's own scalar code does in UB.
const void* LoadScalarInFunction(const Call& call, int64_t address, int bytes);
void* StoreScalarInFunction(const Call& call, int64_t address, int bytes);

}  // namespace ascemu::reg
