// The end of the road for undefined bytes: the host reads them.

#include "rules/host_reads.h"

#include <cstdlib>
#include <cstring>
#include <string_view>

#include "emulator/host_hooks.h"
#include "machine/device_memory.h"
#include "machine/launch.h"
#include "report/findings.h"

namespace ascemu {
namespace {

// The verifier sets this while it fetches a model's outputs, of which every byte counts. Any other reader may
// be fetching padding along with its results.
constexpr char kReadingOutputsVariable[] = "ORCHESTRATE_READING_OUTPUTS";

struct Tally {
  uint64_t bytes = 0;
  Range first = {};
  Origin origin;
};

}  // namespace

void NoteHostWrite(const void* address, size_t bytes) {
  if (Allocation* allocation = AllocationNear(address))
    allocation->undefined.Define(Range::Of(address, bytes));
}

bool HasUndefinedBytes(const void* address, size_t bytes) {
  bool found = false;
  if (const Allocation* allocation = AllocationNear(address)) {
    allocation->undefined.ForEach(Range::Of(address, bytes), [&](Range, const Origin&) { found = true; });
  }
  return found;
}

void NoteArguments(const KernelLaunch& kernel, Site site) {
  for (size_t offset = 0; offset + sizeof(void*) <= kernel.body_bytes; offset += sizeof(void*)) {
    const void* word = nullptr;
    std::memcpy(&word, static_cast<const char*>(kernel.body) + offset, sizeof(word));
    if (Allocation* allocation = AllocationNear(word)) allocation->passed_at = site;
  }
}

void CheckEverWritten(const void* address) {
  const Allocation* allocation = AllocationNear(address);
  if (allocation == nullptr || allocation->passed_at.file == nullptr ||
      allocation->last_store.site.file != nullptr)
    return;
  uint64_t untouched = 0;
  allocation->undefined.ForEach(Range::Of(allocation->data, allocation->bytes),
                                [&](Range part, const Origin&) { untouched += part.size(); });
  if (untouched < allocation->bytes) return;
  Report(
      Severity::kWarning,
      {"output_unwritten", allocation->passed_at,
       Format("The program reads a buffer of %zu bytes that this launch was given, and that nothing has "
              "written.",
              allocation->bytes),
       "Check the order of the arguments, and the counts and conditions that let the kernel skip its work."});
}

void CheckHostRead(const void* address, size_t bytes) {
  const Allocation* allocation = AllocationNear(address);
  if (allocation == nullptr) return;
  const bool is_output = std::getenv(kReadingOutputsVariable) != nullptr;
  const Site& last_store = allocation->last_store.site;
  if (!is_output && last_store.file == nullptr) return CheckEverWritten(address);

  Tally unwritten, from_undefined;
  allocation->undefined.ForEach(Range::Of(address, bytes), [&](Range part, const Origin& origin) {
    Tally& tally = origin.is_untouched() ? unwritten : from_undefined;
    if (tally.bytes == 0) tally = {0, part, origin};
    tally.bytes += part.size();
  });
  const auto describe = [&](const Tally& tally) {
    const uint64_t first = tally.first.data() - allocation->data;
    return Format("%lu of the %zu bytes %s, the first from %lu to %lu,", tally.bytes, bytes,
                  is_output ? "of an output" : "that the host reads", first, first + tally.first.size());
  };
  const Severity severity = is_output ? Severity::kError : Severity::kWarning;
  if (unwritten.bytes > 0) {
    Report(severity, {"output_unwritten", last_store.file != nullptr ? last_store : LastKernelSite(),
                      describe(unwritten) + " were never written.",
                      "Check each core's offset, the offset of each tile, and the length of the tail."});
  }
  if (from_undefined.bytes > 0) {
    const bool is_padded_copy = std::string_view(from_undefined.origin.call.api) == "DataCopyPad";
    const std::string step =
        is_padded_copy ? "DataCopyPad starts each block on a new 32 bytes of UB: check that the rows lie so. "
                       : "";
    Report(severity, {"output_uninitialised", from_undefined.origin.call.site,
                      Format("%s come from undefined data, which %s here first used or left.",
                             describe(from_undefined).c_str(), from_undefined.origin.call.api),
                      step + "A fresh buffer, padding without a value and the target of an atomic copy hold "
                             "whatever was there "
                             "before. Fill them first, or leave them out."});
  }
}

}  // namespace ascemu

void ascemu_note_written(const void* address, size_t bytes) { ascemu::NoteHostWrite(address, bytes); }

size_t ascemu_bytes_from(const void* address) {
  const ascemu::Allocation* allocation = ascemu::AllocationNear(address);
  const auto* byte = static_cast<const uint8_t*>(address);
  if (allocation == nullptr || byte < allocation->data || byte >= allocation->data + allocation->bytes)
    return 0;
  return allocation->data + allocation->bytes - byte;
}
