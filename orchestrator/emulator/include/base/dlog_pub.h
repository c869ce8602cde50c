// CANN's log. Here it goes to stderr, at one level for all modules.
#pragma once

#include <cstdarg>
#include <cstdint>

#define DLOG_DEBUG 0
#define DLOG_INFO 1
#define DLOG_WARN 2
#define DLOG_ERROR 3
#define DLOG_NULL 4
#define DEBUG_LOG_MASK 0x00010000U
#define RUN_LOG_MASK 0x01000000U
#define MSG_LENGTH 1024

// The modules under which operators and applications log.
enum { RUNTIME = 7, APP = 33, GE = 45, ASCENDCL = 48, TBE = 57, OP = 63, ASCENDCKERNEL = 69 };

extern "C" {
int32_t dlog_getlevel(int32_t module, int32_t* logs_events);
int32_t dlog_setlevel(int32_t module, int32_t level, int32_t logs_events);
int32_t CheckLogLevel(int32_t module, int32_t level);
void DlogVaList(int32_t module, int32_t level, const char* format, va_list values);
void DlogRecord(int32_t module, int32_t level, const char* format, ...);
void DlogFlush();
}

#define dlog_debug(module, ...) DlogRecord(module, DLOG_DEBUG, __VA_ARGS__)
#define dlog_info(module, ...) DlogRecord(module, DLOG_INFO, __VA_ARGS__)
#define dlog_warn(module, ...) DlogRecord(module, DLOG_WARN, __VA_ARGS__)
#define dlog_error(module, ...) DlogRecord(module, DLOG_ERROR, __VA_ARGS__)
