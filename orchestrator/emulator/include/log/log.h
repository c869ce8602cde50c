// The logging and checking macros of the vendor's operator library. They write to CANN's log.
#pragma once

#include <sstream>
#include <string>

#include "../base/dlog_pub.h"
#include "../graph/types.h"

namespace ascemu {

// The first argument of each macro is an operator's name, or a context, which has none here.
inline const char* OperatorName(const char* name) { return name != nullptr ? name : "nil"; }
inline const char* OperatorName(const std::string& name) { return name.c_str(); }
inline const char* OperatorName(const void*) { return "nil"; }

}  // namespace ascemu

#define ASCEMU_OP_LOG(level, name, format, ...)                    \
  DlogRecord(OP, level, (std::string("[%s] ") + (format)).c_str(), \
             ::ascemu::OperatorName(name), ##__VA_ARGS__)
#define OP_LOGD(name, ...) ASCEMU_OP_LOG(DLOG_DEBUG, name, __VA_ARGS__)
#define OP_LOGI(name, ...) ASCEMU_OP_LOG(DLOG_INFO, name, __VA_ARGS__)
#define OP_LOGW(name, ...) ASCEMU_OP_LOG(DLOG_WARN, name, __VA_ARGS__)
#define OP_LOGE(name, ...) ASCEMU_OP_LOG(DLOG_ERROR, name, __VA_ARGS__)
#define OP_LOGE_WITHOUT_REPORT OP_LOGE

#define OP_CHECK_IF(has_failed, log, leave) \
  do {                                      \
    if (has_failed) {                       \
      log;                                  \
      leave;                                \
    }                                       \
  } while (false)

#define OP_CHECK_NULL_WITH_CONTEXT(context, pointer) \
  OP_CHECK_IF((pointer) == nullptr, OP_LOGE(context, "%s is null.", #pointer), return ge::GRAPH_FAILED)
