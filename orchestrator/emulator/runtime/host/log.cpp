#include <atomic>
#include <cstdio>

#include "base/dlog_pub.h"

namespace {

std::atomic<int32_t> least_level = DLOG_ERROR;

}  // namespace

int32_t dlog_getlevel(int32_t, int32_t* logs_events) {
  if (logs_events != nullptr) *logs_events = 0;
  return least_level;
}

int32_t dlog_setlevel(int32_t, int32_t level, int32_t) {
  if (level < DLOG_DEBUG || level > DLOG_NULL) return -1;
  least_level = level;
  return 0;
}

int32_t CheckLogLevel(int32_t, int32_t level) { return level >= least_level && level < DLOG_NULL; }

void DlogVaList(int32_t module, int32_t level, const char* format, va_list values) {
  if (!CheckLogLevel(module, level)) return;
  std::vfprintf(stderr, format, values);
  std::fputc('\n', stderr);
}

void DlogRecord(int32_t module, int32_t level, const char* format, ...) {
  va_list values;
  va_start(values, format);
  DlogVaList(module, level, format, values);
  va_end(values);
}

void DlogFlush() { std::fflush(stderr); }
