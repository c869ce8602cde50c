// Reporting what a kernel did wrong. docs/findings.md describes each kind.
#pragma once

#include <string>

#include "emulator/abi.h"
#include "support/text.h"

namespace ascemu {

// Names the file that receives findings as JSON lines. Without it they go to stderr.
inline constexpr char kDeviceLogVariable[] = "ORCHESTRATE_DEVICE_LOG";

// kUnsupported blames the emulator, not the kernel.
enum class Severity { kWarning, kError, kUnsupported };

struct Finding {
  const char* kind;
  Site site;
  std::string message;
  std::string hint;
};

// Repeats of one kind at one line with the same callers are dropped, within one log.
void Report(Severity severity, const Finding& finding);

// Says, once in a log, that the kernel did something which no rule can judge. `what` is a literal.
void NoteUnchecked(const char* what, const Site& site);

// Reports, then abandons the running launch, as the chip would fault or hang.
[[noreturn]] void Fault(const Finding& finding, Severity severity = Severity::kError);
// The same, for something that the emulator lacks.
[[noreturn]] inline void StopWithoutVerdict(const Site& site, const std::string& message) {
  Fault({"unsupported_api", site, message, "This is no verdict on the kernel. Run it with --target npu."},
        Severity::kUnsupported);
}

// Like the chip, the emulator tells the host of a fault at the next synchronisation. Empty if none.
void RememberFault(const Finding& finding);
std::string TakeFault();

// `file.asc:12`, for naming a second place in a message.
std::string Describe(const Site& site);

}  // namespace ascemu
