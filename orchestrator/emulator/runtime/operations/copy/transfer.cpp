#include "operations/copy/transfer.h"

#include <algorithm>
#include <cstring>
#include <new>

#include "operations/copy/paths.h"
#include "support/dtypes.h"

namespace ascemu {
namespace {

// A mark numbers an origin from 1, in both halves of its byte, so that it survives moves of 4-bit elements.
// The last number stands for the call itself.
constexpr int kOwnNumber = 15;
constexpr uint8_t MarkOf(int number) { return number * 0x11; }
constexpr int NumberOf(uint8_t mark) { return std::max(mark & 0xf, mark >> 4); }

// The same bytes, in as few runs as can be and in ascending order.
Runs Simplified(const Runs& runs) {
  const int64_t stride = std::abs(runs.stride);
  const int64_t first = std::min(runs.offset, runs.offset + (runs.count - 1) * runs.stride);
  if (stride <= runs.bytes) return {first, (runs.count - 1) * stride + runs.bytes};
  return {first, runs.bytes, runs.count, stride};
}

// The first byte that differs from the one at `from`.
const uint8_t* EndOfRun(const uint8_t* from, const uint8_t* end) {
  const uint8_t mark = *from;
  const uint64_t marks = mark * 0x0101010101010101;
  while (end - from >= 8 && std::memcmp(from, &marks, 8) == 0) from += 8;
  while (from != end && *from == mark) ++from;
  return from;
}

}  // namespace

void Cargo::FillWith(Scalar element, uint32_t element_bytes, uint8_t* to, int64_t bytes) const {
  if (is_marks_ || element.bits == 0) {
    std::memset(to, 0, bytes);
  } else {
    FillElements(to, bytes, element, element_bytes);
  }
}

void Cargo::FillArbitrarily(uint8_t* to, int64_t bytes) const {
  if (bytes == 0) return;
  has_undefined_ = true;
  if (is_marks_) {
    std::memset(to, MarkOf(kOwnNumber), bytes);
  } else {
    Poison(Range::Of(to, bytes));
  }
}

void Span::Cover(const Runs& runs) {
  begin = std::min(begin, runs.offset);
  end = std::max(end, runs.offset + (runs.count - 1) * runs.stride + runs.bytes);
}

Transfer::Marks::Marks(Span span)
    : bytes_(static_cast<uint8_t*>(std::calloc(span.empty() ? 1 : span.end - span.begin, 1)), &std::free),
      begin_(span.empty() ? 0 : span.begin) {
  if (bytes_ == nullptr) throw std::bad_alloc();
}

Transfer::Transfer(Instruction& instruction, const Local& dst, const Local& src)
    : instruction_(instruction), dst_(dst), local_source_(src), reads_gm_(false) {
  instruction.RequireAligned(dst, "dst", AlignmentIn(dst.space));
  instruction.RequireAligned(src, "src", AlignmentIn(src.space));
}

Transfer::Transfer(Instruction& instruction, const Local& dst, const Global& src)
    : instruction_(instruction), dst_(dst), global_source_(src), reads_gm_(true) {
  instruction.RequireAligned(dst, "dst", AlignmentIn(dst.space));
  ++instruction.core.counters.copies_in;
}

void Transfer::Reads(const Runs& asked) {
  if (asked.count <= 0 || asked.bytes <= 0) return;
  const Runs runs = Simplified(asked);
  read_.Cover(runs);
  if (reads_gm_) {
    instruction_.ReadRows(global_source_, runs.offset, {runs.count, runs.bytes, runs.stride});
    from_ = global_source_.address;
    if (instruction_.UndefinedRead()) NoteUndefined(AllocationNear(from_ + runs.offset)->undefined, runs);
    return;
  }
  for (int64_t run = 0; run < runs.count; ++run) {
    const int64_t offset = runs.offset + run * runs.stride;
    from_ = instruction_.Read(local_source_, "src", offset, runs.bytes) - offset;
  }
  if (instruction_.UndefinedRead()) NoteUndefined(instruction_.UndefinedOf(local_source_), runs);
}

void Transfer::Writes(const Runs& asked) {
  if (asked.count <= 0 || asked.bytes <= 0) return;
  const Runs runs = Simplified(asked);
  written_.Cover(runs);
  for (int64_t run = 0; run < runs.count; ++run) {
    const int64_t offset = runs.offset + run * runs.stride;
    to_ = instruction_.Write(dst_, "dst", offset, runs.bytes, Flow::kConstant) - offset;
  }
}

void Transfer::NoteUndefined(const UndefinedBytes& memory, const Runs& runs) {
  instruction_.ForgetReads();
  has_undefined_ = true;
  for (int64_t run = 0; run < runs.count; ++run) {
    memory.ForEach(Range::Of(from_ + runs.offset + run * runs.stride, runs.bytes), [&](Range part,
                                                                                       const Origin& origin) {
      auto known =
          origin.is_untouched() ? origins_.end() : std::find(origins_.begin(), origins_.end(), origin);
      const bool is_new =
          known == origins_.end() && !origin.is_untouched() && origins_.size() + 1 < kOwnNumber;
      if (is_new) known = origins_.insert(known, origin);
      const int number = known == origins_.end() ? kOwnNumber : known - origins_.begin() + 1;
      undefined_.push_back({part.data() - from_, static_cast<int64_t>(part.size()), MarkOf(number)});
    });
  }
}

Transfer::Marks Transfer::MarkSource() const {
  Marks marks(read_);
  for (const Undefined& part : undefined_) std::memset(marks.view() + part.offset, part.mark, part.bytes);
  return marks;
}

void Transfer::MarkResult(const Marks& marks) {
  const uint8_t* const end = marks.view() + written_.end;
  for (const uint8_t* run = marks.view() + written_.begin; run != end;) {
    const uint8_t* const next = EndOfRun(run, end);
    if (const int number = NumberOf(*run); number != 0) {
      instruction_.UndefinedOf(dst_).Mark(
          Range::Of(to_ + (run - marks.view()), next - run),
          number == kOwnNumber ? Origin{instruction_.call} : origins_[number - 1]);
    }
    run = next;
  }
}

}  // namespace ascemu
