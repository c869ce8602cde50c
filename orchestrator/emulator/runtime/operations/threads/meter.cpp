#include "operations/threads/meter.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "report/trace.h"
#include "support/rounding.h"

uint64_t ascemu_thread_work[ascemu::kSortsOfThreadWork];

namespace ascemu {
namespace {

constexpr const char* kNamesOfTallies[] = {
    "thread:simple",          "thread:division",      "thread:maths",     "thread:large_angle",
    "thread:start",           "thread:warp",          "thread:warp_call", "thread:gm_instruction",
    "thread:loaded_sector",   "thread:stored_sector", "thread:bank_turn", "thread:ub_atomic_turn",
    "thread:own_instruction", "thread:near_wait",     "thread:far_wait"};
constexpr size_t kAccessesOfAStretch = 64;

Footprint SectorsInGm(uint64_t allocation, bool writes, uint64_t first, uint64_t count) {
  return {"",
          allocation,
          Space::kGm,
          writes,
          DType::kOther,
          allocation,
          static_cast<int64_t>(first * kSectorBytes),
          static_cast<int64_t>(count * kSectorBytes)};
}

}  // namespace

Meter::Meter(Core& core, uint32_t threads) : core_(core), warps_(DivideUp(threads, kWarpSize)) {
  static_assert(std::size(kNamesOfTallies) == kTallies);
  totals_[kStarts] = 1;
  totals_[kWarps] = warps_.size();
  std::fill_n(ascemu_thread_work, kSortsOfThreadWork, 0);
}

Meter::Lane& Meter::LaneOf(uint32_t thread) {
  if (thread / kWarpSize != warp_) {
    EndStretch();
    EndBatch();
    warp_ = thread / kWarpSize;
  }
  return lanes_[thread % kWarpSize];
}

void Meter::Count(const Watched& memory, const Deed& deed, uint32_t point, AccessForm form) {
  const uint32_t thread = deed.record.thread();
  LaneOf(thread);
  if (point >= visits_.size()) visits_.resize(point + 1);
  Visits& visits = visits_[point];
  const uint32_t turn = visits.joined[thread % kWarpSize]++;
  const bool is_first = turn == visits.accesses.size();
  if (is_first || accesses_[visits.accesses[turn]].memory != &memory) {
    (is_first ? visits.accesses.emplace_back() : visits.accesses[turn]) = accesses_.size();
    accesses_.push_back(
        {&memory, point, static_cast<uint32_t>(deed.range.size()), deed.use, deed.ignores_result, form, {}});
  }
  accesses_[visits.accesses[turn]].offsets.Add(deed.range.begin - memory.range.begin);
}

void Meter::CountFence(uint32_t thread) { ++LaneOf(thread).fences; }

void Meter::TakeWork(uint32_t thread) {
  Lane& lane = LaneOf(thread);
  for (int sort = 0; sort < kSortsOfThreadWork; ++sort)
    lane.work[sort] += std::exchange(ascemu_thread_work[sort], 0);
}

void Meter::BeginStep() {
  if (accesses_.size() >= kAccessesOfAStretch) EndStretch();
}

void Meter::EndStretch() {
  Lane busiest;
  for (Lane& lane : lanes_) {
    for (int sort = 0; sort < kSortsOfThreadWork; ++sort)
      busiest.work[sort] = std::max(busiest.work[sort], lane.work[sort]);
    busiest.fences = std::max(busiest.fences, lane.fences);
    lane = {};
  }
  for (int sort = 0; sort < kSortsOfThreadWork; ++sort) totals_[sort] += busiest.work[sort];
  OfWarp(kOwnInstructions) += busiest.work[0];
  OfWarp(kFarWaits) += busiest.fences;

  for (const WarpAccess& access : accesses_) {
    const bool is_in_gm = access.memory->allocation != nullptr;
    if (!is_in_gm) CountInUb(access);
    const bool is_far = is_in_gm && (access.is_atomic() ? CountAtomicInGm(access) : CountInGm(access));
    // What is stored has to have arrived.
    if (!access.reads()) EndBatch();
    if (access.reads() || (access.is_atomic() && !access.ignores_result)) JoinBatch(access, is_far);
    if (access.is_atomic()) EndBatch();
    Visits& visits = visits_[access.point];
    if (!visits.accesses.empty()) visits.accesses.clear(), visits.joined = {};
  }
  accesses_.clear();
}

bool Meter::CountInGm(const WarpAccess& access) {
  const uint64_t allocation = access.memory->allocation->number;
  const LaneValues sectors = access.offsets.Distinct(kSectorBytes);
  totals_[kGmInstructions] += access.instructions();
  totals_[access.reads() ? kLoadedSectors : kStoredSectors] += access.instructions() * sectors.count;
  std::vector<uint64_t>& reached = sectors_[{allocation, !access.reads()}];
  const size_t before = reached.size();
  for (const uint64_t sector : sectors) {
    const uint64_t tag = access.memory->range.begin / kSectorBytes + sector;
    // A multiplication spreads strides that are powers of two over the cache.
    uint64_t& cached = cache_[(tag * 0x9e3779b97f4a7c15 >> 32) % kCachedSectors];
    if (access.use != Use::kRead || std::exchange(cached, tag) != tag) reached.push_back(sector);
  }
  return reached.size() > before;
}

// L2 does the atomics of one sector in turn. Where a 32-bit result is unused, a turn serves all the lanes
// that have different addresses.
bool Meter::CountAtomicInGm(const WarpAccess& access) {
  const uint64_t allocation = access.memory->allocation->number;
  const bool is_update = access.ignores_result && access.bytes <= 4;
  ++totals_[kGmInstructions];
  for (const uint64_t sector : access.offsets.Distinct(kSectorBytes)) {
    LaneValues within;
    for (const uint64_t offset : access.offsets) {
      if (offset / kSectorBytes == sector) within.Add(offset);
    }
    (is_update ? updates_ : exchanges_)[{allocation, sector}] +=
        is_update ? within.MostAlike() : within.count;
    ++totals_[kStoredSectors];
    for (const bool writes : {false, true}) sectors_[{allocation, writes}].push_back(sector);
  }
  return true;
}

void Meter::CountInUb(const WarpAccess& access) {
  totals_[kBankTurns] += access.instructions() * access.BankTurns();
  if (access.is_atomic()) totals_[kUbAtomicTurns] += access.offsets.MostAlike();
}

void Meter::JoinBatch(const WarpAccess& access, bool is_far) {
  const bool is_next_round = std::count(batch_.points.begin(), batch_.points.end(), access.point) > 0;
  if (is_next_round || access.form.is_dependent) EndBatch();
  batch_.points.push_back(access.point);
  batch_.is_far |= is_far;
}

void Meter::EndBatch() {
  if (!batch_.points.empty()) ++OfWarp(batch_.is_far ? kFarWaits : kNearWaits);
  batch_.points.clear();
  batch_.is_far = false;
}

void Meter::EndPhase(const Site& site) {
  EndStretch();
  EndBatch();
  totals_[kWarpCalls] = DivideUp(totals_[kWarpCalls], kWarpSize);
  for (auto& warp : warps_) {
    for (int tally = kOwnInstructions; tally < kTallies; ++tally)
      totals_[tally] = std::max(totals_[tally], std::exchange(warp[tally - kOwnInstructions], 0));
  }
  Trace& trace = *core_.launch.trace;
  if (polled_at_) {
    trace.Add(core_.index, core_.kind, {"its threads wait for each other by polling", *polled_at_},
              {EventKind::kUncosted});
  }
  for (int tally = 0; tally < kTallies; ++tally) {
    if (const int64_t amount = std::exchange(totals_[tally], 0))
      trace.Add(core_.index, core_.kind, {kNamesOfTallies[tally], site},
                {EventKind::kWork, PIPE_V, 0, amount});
  }
  RecordQueues({"thread:exchange", site}, exchanges_);
  RecordQueues({"thread:update", site}, updates_);
  EventRecord phase{EventKind::kWork, PIPE_V};
  phase.footprints = TakeFootprints();
  trace.Add(core_.index, core_.kind, {"threads", site}, phase);
}

void Meter::RecordQueues(const Call& call, Queues& queues) {
  if (queues.empty()) return;
  EventRecord record{EventKind::kWork, PIPE_V};
  for (const auto& [place, turns] : std::exchange(queues, {}))
    record.footprints.emplace_back(SectorsInGm(place.first, true, place.second, 1)).pieces = turns;
  core_.launch.trace->Add(core_.index, core_.kind, call, record);
}

std::vector<Footprint> Meter::TakeFootprints() {
  EventRecord record;
  for (auto& [stream, sectors] : sectors_) {
    // It is made of sorted stretches, which suit a merge.
    std::stable_sort(sectors.begin(), sectors.end());
    for (size_t first = 0, last; first < sectors.size(); first = last + 1) {
      for (last = first; last + 1 < sectors.size() && sectors[last + 1] <= sectors[last] + 1;) ++last;
      record.Touch(
          SectorsInGm(stream.first, stream.second, sectors[first], sectors[last] - sectors[first] + 1));
    }
    sectors.clear();
  }
  return std::move(record.footprints);
}

}  // namespace ascemu

void ascemu_thread_angle(float angle) {
  // Beyond this, the vendor's functions reduce the angle with a table that lies on the stack.
  constexpr float kLargestQuickAngle = 71476.0625f;
  ascemu_thread_work[ascemu::kSortsOfThreadWork - 1] += std::abs(angle) > kLargestQuickAngle;
}
