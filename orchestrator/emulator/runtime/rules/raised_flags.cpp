#include "rules/raised_flags.h"

#include "machine/hard_events.h"
#include "report/findings.h"

namespace ascemu {

void ReportRaisedFlags(const Core& core) {
  for (const Flag& flag : core.raised_flags) {
    if (flag.is_primed) continue;
    Report(Severity::kError,
           {"flag_misuse", flag.by.site,
            Format("The kernel ends with %s id %d still raised.", EventName(flag.event).c_str(), flag.id),
            "It would release a wait of the next kernel too early. Wait for it, after the loop if need be."});
  }
}

void ReportQueuedTensors(const Core& core) {
  for (const QueueBuffer& buffer : core.layout.buffers) {
    if (!buffer.filled) continue;
    Report(Severity::kError,
           {"queue_misuse", buffer.filled->by.site, "This EnQue is never followed by a DeQue.",
            "Its flag stays raised and would release a wait of the next kernel too early."});
  }
}

}  // namespace ascemu
