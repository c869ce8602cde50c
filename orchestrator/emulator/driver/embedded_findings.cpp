// Merged into an object whose device code drew warnings. ASCEMU_FINDINGS is their JSON lines.

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

namespace {

// The first line lets device_log.py find the text in the object.
const char kText[] = "ascemu-embedded-findings\n" ASCEMU_FINDINGS;

__attribute__((constructor)) void ReportWhenLoaded() {
  const char* path = getenv("ORCHESTRATE_DEVICE_LOG");
  if (FILE* log = path != nullptr ? fopen(path, "a") : nullptr) {
    fputs(strchr(kText, '\n') + 1, log);
    fclose(log);
  }
}

}  // namespace
