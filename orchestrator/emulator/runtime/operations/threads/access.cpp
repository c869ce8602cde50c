#include "operations/threads/access.h"

#include <cstring>

#include "ascendc/simt/atomics.h"
#include "ascendc/simt/memory.h"
#include "emulator/code_hooks.h"
#include "emulator/thread_hooks.h"
#include "operations/scalar/atomics.h"
#include "report/findings.h"
#include "rules/threads/other_units.h"
#include "support/dtypes.h"

namespace ascemu {
namespace {

// From here on the value lives in the thread's own variables, where it cannot be followed.
[[gnu::noinline]] void WarnIfUndefined(Team& team, const Watched& memory, const Attempt& attempt,
                                       Range range) {
  bool is_undefined = false;
  (memory.allocation != nullptr ? memory.allocation->undefined : team.core.undefined)
      .ForEach(range, [&](Range, const Origin&) { is_undefined = true; });
  if (!is_undefined || !team.records.reported.emplace("uninitialised_read", attempt.call.site.line).second)
    return;
  const uint64_t first = range.begin - memory.range.begin;
  Report(Severity::kWarning,
         {"uninitialised_read", attempt.call.site,
          Format("%s reads bytes %lu to %lu of %s, which nobody has written.", team.NameOfThread().c_str(),
                 first, first + range.size(), memory.allocation != nullptr ? "a GM allocation" : "UB"),
          "On the chip they hold whatever an earlier kernel left. Write them first, with asc_syncthreads() "
          "behind if another thread does."});
}

[[gnu::noinline]] void WarnOfMisalignment(Team& team, const Attempt& attempt, uint64_t excess) {
  if (!team.records.reported.emplace("thread_misaligned", attempt.call.site.line).second) return;
  Report(
      Severity::kWarning,
      {"thread_misaligned", attempt.call.site,
       Format("%s reaches %lu bytes at an address that is %lu past a multiple of their type's alignment.",
              team.NameOfThread().c_str(), attempt.bytes, excess),
       "The compiler counts on that alignment. Use a short vector such as float4 only where the address is a "
       "multiple of its size, and single elements elsewhere."});
}

[[gnu::noinline]] void CheckShared(Team& team, const Attempt& attempt, Range range, const uint8_t* written) {
  Access access{WithCallers(attempt.call, team.core), PIPE_V, team.start.tick};
  access.atomic = IsAtomic(attempt.use);
  if (attempt.use != Use::kWatch) threads::CheckAgainstOthers(team.core, access, range, written);
}

template <bool kWrites>
void CountBytes(Team& team, const Watched& memory, uint64_t bytes) {
  if (memory.allocation != nullptr)
    (kWrites ? team.core.counters.gm_write_bytes : team.core.counters.gm_read_bytes) += bytes;
}

// Applies the rules, and gives the bytes. `data` is what a write that is not atomic will put there.
template <bool kWrites>
[[gnu::always_inline]] inline uint8_t* Perform(Team& team, PointState& state, const Attempt& attempt,
                                               bool is_volatile, const void* data = nullptr,
                                               bool stores_constant = false) {
  uint8_t* host = Locate(team, state, attempt);
  Watched* const memory = state.memory;
  if (memory == nullptr) return host;
  if (const uint64_t excess = attempt.pointer & (attempt.form.alignment - 1) & (attempt.bytes - 1))
    WarnOfMisalignment(team, attempt, excess);
  // Other threads change the state while this one waits.
  const uint32_t place = state.place, point = state.number;
  const bool is_atomic = IsAtomic(attempt.use);
  const bool ignores_result = is_atomic && std::exchange(team.thread().ignores_result, false);
  if (attempt.use == Use::kWatch || (is_atomic && !ignores_result) || (!kWrites && team.MaySpin()))
    team.Poll(attempt.call.site, attempt.pointer);
  if (is_volatile || team.pace.is_in_step()) {
    --team.pace.trial_accesses;
    team.Converge();
  }
  const Range range = Range::Of(host, attempt.bytes);
  const Deed deed{team.RecordOf(place), attempt.use,   range, static_cast<const uint8_t*>(data),
                  stores_constant,      ignores_result};
  const bool is_written = kWrites ? team.races.Write(*memory, deed) : team.races.Read(*memory, deed);
  if (data == nullptr && !is_written && MayBePoison(host)) WarnIfUndefined(team, *memory, attempt, range);
  if (memory->is_shared)
    CheckShared(team, attempt, range, !kWrites ? nullptr : data != nullptr ? deed.data : host);
  if (attempt.use >= Use::kPost) team.races.NoteRelease(team.thread().number, Release::kFlag);
  CountBytes<kWrites>(team, *memory, attempt.bytes);
  if (team.meter) team.meter->Count(*memory, deed, point, attempt.form);
  return host;
}

[[gnu::always_inline]] inline void Put(Team& team, uint8_t* host, const void* value, uint64_t bytes) {
  team.NoteChange();
  bytes == sizeof(float) ? std::memmove(host, value, sizeof(float)) : std::memmove(host, value, bytes);
}

Attempt AttemptAt(const ThreadPoint& point, bool writes, const void* pointer, uint64_t bytes) {
  constexpr uint32_t kFlag = ThreadPoint::kVolatile | ThreadPoint::kInteger;
  const bool is_flag = (point.traits & kFlag) == kFlag;
  return {{"a SIMT thread", Site::Here(point.file, point.line)},
          writes ? (is_flag ? Use::kPost : Use::kWrite) : (is_flag ? Use::kWatch : Use::kRead),
          reinterpret_cast<uint64_t>(pointer),
          bytes,
          (point.traits & ThreadPoint::kInUb) != 0,
          (point.traits & ThreadPoint::kInGm) != 0,
          {point.alignment, (point.traits & ThreadPoint::kDependent) != 0}};
}

// As ascemu_load numbers it.
int QualifierOf(const ThreadPoint& point) {
  return (point.traits & ThreadPoint::kInUb) != 0 ? 2 : (point.traits & ThreadPoint::kInGm) != 0;
}

// It lasts as long as the program's own data.
PointState& StateAt(ThreadPoint& point) {
  static std::deque<PointState> states;
  if (point.state == nullptr) point.state = &states.emplace_back();
  return *point.state;
}

[[gnu::noinline]] const void* Load(Team& team, ThreadPoint& point, const void* address, uint64_t bytes) {
  return Perform<false>(team, StateAt(point), AttemptAt(point, false, address, bytes),
                        point.traits & ThreadPoint::kVolatile);
}

[[gnu::noinline]] void Store(Team& team, ThreadPoint& point, void* address, const void* value,
                             uint64_t bytes) {
  uint8_t* host = Perform<true>(team, StateAt(point), AttemptAt(point, true, address, bytes),
                                point.traits & ThreadPoint::kVolatile, value,
                                point.traits & ThreadPoint::kStoresConstant);
  Put(team, host, value, bytes);
}

// Most accesses are the first to their bytes, and concern no rule. Null leaves any other to Perform.
template <bool kWrites>
[[gnu::always_inline]] inline uint8_t* PerformIfFirst(Team& team, const ThreadPoint& point,
                                                      const void* address, uint64_t bytes) {
  const auto pointer = reinterpret_cast<uint64_t>(address);
  const PointState* state = point.state;
  if (state == nullptr || !state->Covers(team, pointer, bytes) || state->memory == nullptr) return nullptr;
  Watched& memory = *state->memory;
  uint8_t* host = state->HostOf(pointer);
  if ((point.traits & ThreadPoint::kVolatile) != 0 || team.pace.is_in_step() || team.meter ||
      memory.is_shared || (pointer & (bytes - 1)) != 0 || (!kWrites && MayBePoison(host)) ||
      !team.races.RecordIfFirst<kWrites>(memory, team.RecordOf(state->place), Range::Of(host, bytes))) {
    return nullptr;
  }
  CountBytes<kWrites>(team, memory, bytes);
  return host;
}

PointState& StateOfCall(const Call& call, Use use) {
  static std::unordered_map<Call, std::array<PointState, 8>, SameCall, SameCall> states;
  return states[call][static_cast<int>(use)];
}

Attempt AttemptOf(const Call& call, Use use, const Target& target) {
  return {call, use, target.address, target.bytes, target.is_declared_in_ub, false};
}

void RequireAtomic(const Call& call, Atomic kind, const Target& target, bool is_in_ub) {
  using namespace types;
  const bool is_pair = BitsOf(target.type) == 16 && target.bytes == 4;
  TypeSet takes = kInts32 | (is_in_ub ? 0 : kInts64);
  if (kind == Atomic::kInc || kind == Atomic::kDec) {
    takes &= ~kSigned;
  } else if (kind < Atomic::kAnd || kind > Atomic::kXor) {
    const bool takes_single_halves = kind == Atomic::kAdd || kind == Atomic::kMax || kind == Atomic::kMin;
    takes |= is_pair || takes_single_halves ? kFloats : kF32;
  }
  if (IsIn(target.type, takes)) return;
  Fault({"dtype_unsupported", call.site,
         Format("%s does not take %s in %s.", call.api, NameOf(target.type), is_in_ub ? "UB" : "GM"),
         "Atomics take 32-bit types, and in GM 64-bit integers. Counting and the operations on bits take no "
         "floats."});
}

}  // namespace

Scalar UpdateAtomically(const Call& call, Atomic kind, const Target& target, Scalar value, Scalar expected) {
  if (Team::Running() == nullptr && !target.is_declared_in_ub) {
    RequireAtomic(call, kind, target, false);
    const Global element{reinterpret_cast<uint8_t*>(target.address), target.type, target.bytes};
    return UpdateElement(call, kind, element, value, expected);
  }
  Team& team = Team::For(call);
  const Use use = kind >= Atomic::kExch  ? Use::kSwap
                  : kind >= Atomic::kMax ? Use::kCombine
                                         : Use::kAccumulate;
  PointState& state = StateOfCall(call, use);
  uint8_t* const host = Perform<true>(team, state, AttemptOf(call, use, target), false);
  RequireAtomic(call, kind, target, team.core.memory.Of(Space::kUb).Holds(host));
  Scalar old;
  std::memcpy(&old.bits, host, target.bytes);
  const Scalar result = Updated(kind, target.type, target.bytes, old, value, expected);
  if (result.bits != old.bits) Put(team, host, &result.bits, target.bytes);
  return old;
}

void LoadInThread(const Call& call, const Target& target, void* value, bool passes_cache) {
  const Use use = passes_cache && IsIn(target.type, types::kInts) ? Use::kWatch : Use::kRead;
  PointState& state = StateOfCall(call, use);
  std::memcpy(value, Perform<false>(Team::For(call), state, AttemptOf(call, use, target), false),
              target.bytes);
}

void StoreInThread(const Call& call, const Target& target, const void* value, bool passes_cache) {
  Team& team = Team::For(call);
  const Use use = passes_cache && IsIn(target.type, types::kInts) ? Use::kPost : Use::kWrite;
  Put(team, Perform<true>(team, StateOfCall(call, use), AttemptOf(call, use, target), false, value), value,
      target.bytes);
}

}  // namespace ascemu

const void* ascemu_thread_load(const void* address, uint64_t bytes, ascemu::ThreadPoint* point,
                               uint32_t depth) {
  using namespace ascemu;
  Team* team = Team::Running();
  if (team == nullptr) {
    return ascemu_load(address, bytes, QualifierOf(*point), point->traits & ThreadPoint::kInteger,
                       point->file, point->line);
  }
  Thread& thread = team->thread();
  if (thread.fiber->stack().Holds(address) || bytes == 0) return address;
  thread.path.Set(depth, point->position);
  const uint8_t* host = PerformIfFirst<false>(*team, *point, address, bytes);
  return host != nullptr ? host : Load(*team, *point, address, bytes);
}

void ascemu_thread_store(void* address, const void* value, uint64_t bytes, ascemu::ThreadPoint* point,
                         uint32_t depth) {
  using namespace ascemu;
  Team* team = Team::Running();
  if (team == nullptr) {
    return ascemu_store(address, value, bytes, QualifierOf(*point), point->traits & ThreadPoint::kInteger,
                        point->file, point->line);
  }
  Thread& thread = team->thread();
  if (thread.fiber->stack().Holds(address) || bytes == 0) return void(std::memmove(address, value, bytes));
  thread.path.Set(depth, point->position);
  uint8_t* host = PerformIfFirst<true>(*team, *point, address, bytes);
  host != nullptr ? Put(*team, host, value, bytes) : Store(*team, *point, address, value, bytes);
}
