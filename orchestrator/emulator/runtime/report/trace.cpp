#include "report/trace.h"

#include <unistd.h>

#include <cerrno>
#include <cstdlib>
#include <cstring>
#include <utility>

#include "report/findings.h"
#include "support/message_pack.h"

namespace ascemu {
namespace {

// This bounds the memory of the writer and of a reader.
constexpr size_t kFrameBytes = 1 << 20;

const char* FileOf(const Site& site) { return site.file != nullptr ? site.file : ""; }

}  // namespace

std::unique_ptr<Trace> Trace::IfAskedFor(const KernelLaunch& kernel, long number) {
  const char* folder = std::getenv("ASCEND_EMULATOR_TRACE_DIR");
  if (folder == nullptr) return nullptr;
  auto trace = std::make_unique<Trace>(Format("%s/%d-%08ld.trace", folder, getpid(), number));
  std::string header;
  pack::Array(header, kernel.name, CurrentChip().soc, kernel.blocks);
  trace->WriteFrame(header);
  return trace;
}

void Trace::Add(int64_t block, CoreKind core, const Call& call, const EventRecord& event) {
  const auto [known, is_new] = call_numbers_.try_emplace(call, call_numbers_.size());
  if (is_new) {
    pack::Array(calls_, call.api, FileOf(call.site), call.site.line);
    ++call_count_;
  }
  constexpr size_t kFields = 10;
  pack::ArrayOf(events_, kFields);
  pack::Values(events_, static_cast<int>(event.kind), block, static_cast<int>(core), event.pipe,
               known->second, event.link, event.amount, event.implied_waits, event.holds_scalar);
  pack::ArrayOf(events_, event.footprints.size());
  for (const Footprint& part : event.footprints) {
    pack::Array(events_, static_cast<int>(part.space), part.writes, static_cast<int>(part.type),
                part.allocation, part.offset, part.bytes, part.pieces, part.stride);
  }
  ++event_count_;
  if (events_.size() >= kFrameBytes) Flush();
}

void Trace::Flush() {
  std::string frame;
  pack::ArrayOf(frame, 2);
  pack::ArrayOf(frame, std::exchange(call_count_, 0));
  frame += std::exchange(calls_, {});
  pack::ArrayOf(frame, std::exchange(event_count_, 0));
  frame += std::exchange(events_, {});
  WriteFrame(frame);
}

void Trace::WriteFrame(const std::string& content) {
  std::string frame;
  pack::Tagged(frame, 0xce, content.size(), 4);
  frame += content;
  if (AppendToFile(path_.c_str(), frame.data(), frame.size())) return;
  Report(Severity::kUnsupported,
         {"environment", Site::Unknown(),
          Format("The trace %s could not be written: %s.", path_.c_str(), std::strerror(errno)),
          "ASCEND_EMULATOR_TRACE_DIR must name a folder that exists and has room."});
}

}  // namespace ascemu
