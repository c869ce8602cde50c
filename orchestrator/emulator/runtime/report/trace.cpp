#include "report/trace.h"

#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <utility>

#include "machine/core_kinds.h"
#include "report/findings.h"

namespace ascemu {
namespace {

// A replay holds one frame for each core.
constexpr size_t kFrameBytes = 32 << 10;
constexpr size_t kWriteBytes = 256 << 10;
constexpr uint64_t kMostBytes = uint64_t{4} << 30;
// An instruction takes turns between its operands, and has no more than this.
constexpr size_t kMostOperands = 36;
constexpr size_t kMostFootprintsInRun = 256;
constexpr int64_t kWordBytes = 8;
constexpr int64_t kScalarLineBytes = 64;
constexpr int64_t kLongestSweepBytes = 4 << 10;
constexpr int64_t kTurnsBetweenChecks = 128;

const char* FileOf(const Site& site) { return site.file != nullptr ? site.file : ""; }

// Makes `piece` the next of the evenly spaced pieces of `earlier`, if it is.
bool Continue(Footprint& earlier, const Footprint& piece) {
  const int64_t distance = piece.offset - earlier.offset;
  if (piece.bytes != earlier.bytes || piece.pieces != 1) return false;
  if (earlier.pieces == 1) earlier.stride = distance;
  if (distance != earlier.pieces * earlier.stride) return false;
  ++earlier.pieces;
  return true;
}

// Where a scalar access goes in the core's own memory makes no difference to its time.
void CountLocalAccess(EventRecord& sum, const Footprint& piece) {
  const auto earlier = std::find_if(sum.footprints.begin(), sum.footprints.end(), [&](const Footprint& each) {
    return each.space == piece.space && each.writes == piece.writes;
  });
  if (earlier == sum.footprints.end()) return sum.footprints.push_back(piece);
  earlier->pieces += piece.pieces;
}

// The scalar unit moves a struct, or the range of a memcpy, a word at a time.
Footprint InWords(Footprint piece) {
  if (piece.bytes <= kWordBytes) return piece;
  piece.pieces = (piece.bytes + kWordBytes - 1) / kWordBytes;
  piece.bytes = piece.stride = kWordBytes;
  return piece;
}

// The calls of a run are replayed one after another. If one swept through more than the core's cache holds,
// the next would miss the lines that it shares with it in the loop.
bool IsLongSweep(const Footprint& part) {
  const int64_t step = std::abs(part.stride);
  return part.space == Space::kGm && step < kScalarLineBytes && part.pieces * step > kLongestSweepBytes;
}

}  // namespace

void EventRecord::Touch(const Footprint& piece) {
  const auto is_same = [&](const Footprint& earlier) {
    return earlier.role == piece.role && earlier.view == piece.view && earlier.writes == piece.writes;
  };
  // The operand's last footprint is a recent one, unless it has only ever had one.
  const size_t window = std::min(footprints.size(), kMostOperands);
  auto last = std::find_if(footprints.rbegin(), footprints.rbegin() + window, is_same);
  if (last == footprints.rbegin() + window)
    last = std::find_if(footprints.rend() - window, footprints.rend(), is_same);
  if (last != footprints.rend() && Continue(*last, piece)) return;
  const int32_t continues = last != footprints.rend() ? last - footprints.rbegin() + 1 : 0;
  footprints.emplace_back(piece).continues = continues;
}

std::unique_ptr<Trace> Trace::IfAskedFor(const KernelLaunch& kernel, uint32_t blocks_at_once, long number) {
  const char* folder = std::getenv("ASCEND_EMULATOR_TRACE_DIR");
  if (folder == nullptr) return nullptr;
  auto trace = std::make_unique<Trace>(Format("%s/%d-%08ld.trace", folder, getpid(), number));
  const Makeup makeup = MakeupOf(kernel.type);
  Packer header;
  header.Values(Packer::ArrayOf{makeup.cube_cores > 0 ? 7u : 5u}, kernel.name, CurrentChip().soc,
                kernel.blocks, blocks_at_once, kernel.has_auto_sync);
  if (makeup.cube_cores > 0) header.Values(makeup.cube_cores, makeup.vector_cores);
  trace->frames_.Values(Packer::Length{header.size()});
  trace->frames_.Append(header.packed());
  return trace;
}

Trace::~Trace() {
  EndScalarRun();
  EndFrame();
  Write();
}

void Trace::Add(int64_t block, CoreKind core, const Call& call, const EventRecord& event) {
  if (is_given_up_) return;
  if (block != block_ || core != core_) {
    EndScalarRun();
    EndFrame();
    block_ = block;
    core_ = core;
  }
  if (written_bytes_ > kMostBytes) {
    is_given_up_ = true;
    return Pack(NumberOf({"its trace is larger than 4 GiB", call.site}), {EventKind::kUncosted});
  }
  if (event.kind == EventKind::kWork && event.pipe == PIPE_S) return AddToScalarRun(NumberOf(call), event);
  EndScalarRun();
  Pack(NumberOf(call), event);
}

uint64_t Trace::NumberOf(const Call& call) {
  auto& [recent, number] = recent_calls_[SameCall()(call) % recent_calls_.size()];
  if (SameCall()(recent, call)) return number;
  const auto [known, is_new] = call_numbers_.try_emplace(call, call_numbers_.size());
  if (is_new) {
    calls_.Array(call.api, FileOf(call.site), call.site.line);
    ++call_count_;
    scalar_sums_.emplace_back().times = 0;
  }
  recent = call;
  return number = known->second;
}

void Trace::AddToScalarRun(uint64_t call, const EventRecord& event) {
  EventRecord& sum = scalar_sums_[call];
  if (event.implied_waits != 0 || sum.footprints.size() >= kMostFootprintsInRun) EndScalarRun();
  if (sum.times++ == 0) run_.push_back(call);
  sum.amount += event.amount;
  sum.slow += event.slow;
  sum.implied_waits |= event.implied_waits;
  for (const Footprint& access : event.footprints) {
    const Footprint piece = InWords(access);
    piece.space == Space::kGm ? sum.Touch(piece) : CountLocalAccess(sum, piece);
  }
  if (sum.times % kTurnsBetweenChecks == 0 &&
      std::any_of(sum.footprints.begin(), sum.footprints.end(), IsLongSweep))
    EndScalarRun();
}

void Trace::EndScalarRun() {
  for (const uint64_t call : run_) {
    EventRecord& sum = scalar_sums_[call];
    Pack(call, sum);
    sum.times = sum.amount = sum.implied_waits = 0;
    sum.slow = {};
    sum.footprints.clear();
  }
  run_.clear();
}

void Trace::Pack(uint64_t call, const EventRecord& event) {
  const bool has_slow_work = event.slow.float_instructions + event.slow.divisions > 0;
  const size_t fields = has_slow_work ? 13 : 11;
  events_.Values(Packer::ArrayOf{fields}, static_cast<int>(event.kind), block_, static_cast<int>(core_),
                 event.pipe, call, event.link, event.amount, event.implied_waits, event.holds_scalar,
                 Packer::ArrayOf{event.footprints.size()});
  for (const Footprint& part : event.footprints) {
    events_.Array(static_cast<int>(part.space), part.writes, static_cast<int>(part.type), part.allocation,
                  part.offset, part.bytes, part.pieces, part.stride, part.bypasses_l2, part.continues);
  }
  events_.Values(event.times);
  if (has_slow_work) events_.Values(event.slow.float_instructions, event.slow.divisions);
  ++event_count_;
  if (events_.size() >= kFrameBytes) EndFrame();
}

void Trace::EndFrame() {
  if (event_count_ == 0) return;
  Packer head;
  head.Values(Packer::ArrayOf{2});
  head.Values(Packer::ArrayOf{std::exchange(call_count_, 0)});
  head.Append(calls_.packed());
  head.Values(Packer::ArrayOf{std::exchange(event_count_, 0)});
  frames_.Values(Packer::Length{head.size() + events_.size()});
  frames_.Append(head.packed());
  frames_.Append(events_.packed());
  calls_.Clear();
  events_.Clear();
  if (frames_.size() >= kWriteBytes) Write();
}

void Trace::Write() {
  errno = ENOSPC;  // A write that falls short sets none.
  const bool fails = !is_lost_ && !AppendToFile(path_.c_str(), frames_.packed().data(), frames_.size());
  written_bytes_ += frames_.size();
  frames_.Clear();
  if (!fails) return;
  is_lost_ = is_given_up_ = true;
  const std::string message =
      Format("The trace %s could not be written: %s.", path_.c_str(), std::strerror(errno));
  // Want of room costs only the estimate, and the rest of the run needs the room that the trace took.
  const bool lacks_room = errno == ENOSPC || errno == EDQUOT || errno == EFBIG;
  unlink(path_.c_str());
  if (lacks_room) {
    std::fprintf(stderr, "%s\n", message.c_str());
    return;
  }
  Report(Severity::kUnsupported, {"environment", Site::Unknown(), message,
                                  "ASCEND_EMULATOR_TRACE_DIR must name a folder that can be written to."});
}

}  // namespace ascemu
