#include "operations/instruction.h"

#include <cstring>

#include "machine/scheduler.h"
#include "operations/copy/atomics.h"
#include "report/findings.h"
#include "rules/bounds.h"
#include "rules/threads/other_units.h"
#include "support/dtypes.h"
#include "support/rounding.h"

namespace ascemu {

Instruction::Instruction(const Call& api_call, pipe_t pipe)
    : Event(api_call, pipe), access_{call, pipe, tick}, counters_(core.launch.calls[call]) {
  ++counters_.calls;
  if (pipe == PIPE_V) ++core.counters.vector_instructions;
  if (pipe == PIPE_M) {
    ++core.counters.cube_instructions;
    ++counters_.cube_instructions;
  }
  ForgetReads();
}

const uint8_t* Instruction::Read(const Local& tensor, const char* role, int64_t offset, int64_t bytes) {
  Core& owner = OwnerOf(tensor.space);
  const Range range = LocateLocal(call, owner, tensor, "reads", role, offset, bytes);
  Touch(tensor, role, false, range);
  // What an overrun meets in other buffers is no second mistake.
  if (Overruns(tensor, offset, bytes)) return range.data();
  if (&owner == &core) core.order.Read(access_, tensor.space, range);
  if (&owner != &core || !core.visits.empty())
    owner.visits.Check(owner, core, access_, tensor.space, range, false);
  owner.narrow_rows.NoteRead(call, range);
  NoteUndefined(owner.undefined, range);
  return range.data();
}

uint8_t* Instruction::Write(const Local& tensor, const char* role, int64_t offset, int64_t bytes, Flow flow) {
  Core& owner = OwnerOf(tensor.space);
  const Range range = LocateLocal(call, owner, tensor, "writes", role, offset, bytes);
  Touch(tensor, role, true, range);
  if (!Overruns(tensor, offset, bytes)) {
    if (&owner == &core) core.order.Write(access_, tensor.space, range);
    if (&owner != &core || !core.visits.empty())
      owner.visits.Check(owner, core, access_, tensor.space, range, true);
  }
  owner.undefined.Define(range);
  PassUndefined(owner.undefined, range, tensor.element_bytes, flow);
  return range.data();
}

const uint8_t* Instruction::Read(const Global& tensor, int64_t offset, int64_t bytes) {
  return ReadGm(tensor, offset, bytes, Reader::kMayPoll);
}

void Instruction::ReadInPlace(const Global& tensor, int64_t offset, int64_t bytes) {
  ReadGm(tensor, offset, bytes, Reader::kInPlace);
}

const uint8_t* Instruction::ReadRows(const Global& tensor, int64_t offset, Tile tile) {
  const uint8_t* first = tensor.address + offset;
  if (tile.rows == 0 || tile.bytes == 0) return first;
  Allocation* allocation = AllocationNear(first);
  const Range span = Range::Of(first, tile.span());
  bool can_defer = allocation != nullptr && tile.stride >= 0 &&
                   Overlap(span, Range::Of(allocation->data, allocation->bytes)) == span &&
                   core.launch.threads == nullptr &&
                   !core.launch.deferred_reads.IsWritten(allocation->number);
  if (can_defer) allocation->undefined.ForEach(span, [&](Range, const Origin&) { can_defer = false; });
  if (!can_defer) {
    for (int64_t row = 0; row < tile.rows; ++row) {
      const size_t earlier = core.undefined_reads.size();
      ReadGm(tensor, offset + row * tile.stride, tile.bytes, Reader::kOfData);
      for (auto read = core.undefined_reads.begin() + earlier; read != core.undefined_reads.end(); ++read) {
        read->part = {read->part.begin + row * tile.stride, read->part.end + row * tile.stride};
        read->of_bytes = tile.span();
      }
    }
    return first;
  }
  core.counters.gm_read_bytes += tile.rows * tile.bytes;
  counters_.gm_pieces += tile.rows;
  counters_.gm_bytes += tile.rows * tile.bytes;
  Touch(tensor, *allocation, false, Range::Of(first, tile.bytes), tile.rows, tile.rows > 1 ? tile.stride : 0);
  if (core.launch.deferred_reads.Add(core, access_, allocation->number, span.begin, tile)) {
    for (int64_t row = 0; row < tile.rows; ++row) {
      core.launch.gm_read.Assign(Range::Of(first + row * tile.stride, tile.bytes), {});
    }
  }
  return first;
}

const uint8_t* Instruction::ReadGm(const Global& tensor, int64_t offset, int64_t bytes, Reader reader) {
  using Reading = CoreOrder::Reading;
  const auto [range, allocation] = LocateInGm(call, tensor, "reads", offset, bytes);
  Reading reading = Reading::kData;
  if (IsIn(tensor.type, types::kInts) && reader != Reader::kOfData) {
    const bool polls = core.polls.IsRereading(range, call.site) || reader == Reader::kInPlace;
    reading = polls ? Reading::kPolling : Reading::kPerhapsPolling;
    if (polls && core.polls.IsTimeToYield()) LetOtherCoresRun();
  }
  core.counters.gm_read_bytes += bytes;
  counters_.CountGm(bytes);
  core.launch.gm_read.Assign(range, {});
  Touch(tensor, allocation, false, range);
  core.order.Read(access_, Space::kGm, range);
  if (core.launch.threads != nullptr) threads::CheckAgainstThreads(core, access_, allocation, range, nullptr);
  NoteUndefined(allocation.undefined, range);
  scalar_cache::BeforeRead(core, access_, range);
  const uint8_t* seen = core.launch.order.Read(core, access_, range, reading);
  scalar_cache::AfterRead(core, access_, range, reading == Reading::kPolling, seen != range.data());
  return seen;
}

void Instruction::Store(const Global& tensor, int64_t offset, const uint8_t* data, int64_t bytes, Flow flow) {
  const auto [range, allocation] = LocateInGm(call, tensor, "writes", offset, bytes);
  core.counters.gm_write_bytes += bytes;
  counters_.CountGm(bytes);
  core.launch.gm_written.Assign(range, {});
  core.launch.deferred_reads.BeforeWrite(core, allocation.number);
  const bool combines = access_.pipe != PIPE_S && core.atomic.operation != AtomicOperation::kNone;
  access_.atomic = combines || is_scalar_atomic_;
  if (access_.atomic) Touch(tensor, allocation, false, range);
  Touch(tensor, allocation, true, range);
  core.order.Write(access_, Space::kGm, range, data);
  if (core.launch.threads != nullptr) threads::CheckAgainstThreads(core, access_, allocation, range, data);
  core.polls.ReportSuspected();
  const bool has_raced = core.launch.order.Write(core, access_, range, data, IsIn(tensor.type, types::kInts));
  scalar_cache::BeforeWrite(core, access_, range, data, has_raced);
  allocation.last_store = call;
  if (access_.atomic) NoteUndefined(allocation.undefined, range);
  allocation.undefined.Define(range);
  PassUndefined(allocation.undefined, range, tensor.element_bytes, flow);
  if (combines) {
    CombineAtomically(core.atomic, range, data);
  } else {
    std::memmove(range.data(), data, bytes);
  }
}

void Instruction::CountWork(int64_t amount) {
  AddAmount(amount);
  if (access_.pipe != PIPE_M) return;
  core.counters.cube_fractals += amount;
  counters_.cube_fractals += amount;
}

const Origin* Instruction::UndefinedRead() const {
  return core.undefined_reads.empty() ? nullptr : &core.undefined_reads.front().origin;
}

void Instruction::Touch(const Local& tensor, const char* role, bool writes, Range range) {
  if (!is_traced()) return;
  const int64_t offset = range.data() - OwnerOf(tensor.space).memory.Of(tensor.space).data();
  Event::Touch({role, tensor.address, tensor.space, writes, tensor.type, 0, offset,
                static_cast<int64_t>(range.size())});
}

void Instruction::Touch(const Global& tensor, const Allocation& allocation, bool writes, Range range,
                        int64_t pieces, int64_t stride) {
  if (!is_traced()) return;
  using AscendC::CacheRwMode;
  const auto hint = core.l2_bypasses.find(allocation.number);
  const auto direction = static_cast<int>(writes ? CacheRwMode::WRITE : CacheRwMode::READ);
  Event::Touch({nullptr, allocation.number, Space::kGm, writes, tensor.type, allocation.number,
                range.data() - allocation.data, static_cast<int64_t>(range.size()),
                hint != core.l2_bypasses.end() && (hint->second & direction) != 0, pieces, stride});
}

void Instruction::NoteUndefined(const UndefinedBytes& memory, Range range) {
  memory.ForEach(range, [&](Range part, const Origin& origin) {
    const Range within{part.begin - range.begin, part.end - range.begin};
    core.undefined_reads.push_back({within, range.size(), origin.is_untouched() ? Origin{call} : origin});
  });
}

void Instruction::PassUndefined(UndefinedBytes& memory, Range range, uint32_t element_bytes, Flow flow) {
  if (flow == Flow::kConstant) return;
  if (flow == Flow::kArbitrary) return memory.Mark(range, {call});
  for (const UndefinedPart& read : core.undefined_reads) {
    int64_t first = 0;
    int64_t end = range.size();
    if (flow == Flow::kElementwise) {
      first = RoundDown(read.part.begin * range.size() / read.of_bytes, element_bytes);
      end = std::min(end, RoundUp(DivideUp(read.part.end * range.size(), read.of_bytes), element_bytes));
    } else if (flow == Flow::kPacked) {
      first = DivideUp(read.part.begin * range.size(), read.of_bytes);
      end = read.part.end * range.size() / read.of_bytes;
    }
    if (first < end) memory.Mark({range.begin + first, range.begin + end}, read.origin);
  }
  ForgetReads();
}

void Instruction::RequireAligned(const Local& tensor, const char* role, uint32_t alignment) const {
  const uint32_t excess = tensor.address % alignment;
  if (excess == 0) return;
  if (tensor.buffer_begin % alignment != 0) {
    Fault(
        {"ub_misaligned", call.site,
         Format("%s: %s starts %u bytes past a %u-byte boundary, in a buffer that starts at byte %u of %s.",
                call.api, role, excess, alignment, tensor.buffer_begin, NameOf(tensor.space)),
         Format("The chip faults here (507035). An address given to LocalTensor counts bytes, and must be a "
                "multiple of %u. With a TPipe, round the sizes of the buffers in %s up to that.",
                alignment, NameOf(tensor.space))});
  }
  Fault(
      {"ub_misaligned", call.site,
       Format("%s: %s starts at byte %u of its buffer, %u bytes past a %u-byte boundary.", call.api, role,
              tensor.address - tensor.buffer_begin, excess, alignment),
       Format("The chip faults here (507035). Keep offsets into %s multiples of %u elements, padding rows if "
              "need be.",
              NameOf(tensor.space), alignment / tensor.element_bytes)});
}

int64_t Instruction::Truncate(const char* parameter, int64_t value, int bits) const {
  const int64_t largest = (int64_t{1} << bits) - 1;
  if ((value & largest) != value) {
    Report(Severity::kError,
           {"parameter_truncated", call.site,
            Format("%s: %s is %ld, but it has %d bits, so the chip sees %ld.", call.api, parameter, value,
                   bits, value & largest),
            Format("Split the call so that %s is at most %ld, or use the form with wider parameters.",
                   parameter, largest)});
  }
  return value & largest;
}

int64_t Instruction::Repeats(int64_t asked) const {
  const int64_t repeats = Truncate("repeatTime", asked, 8);
  core.counters.vector_repeats += repeats;
  return repeats;
}

}  // namespace ascemu
