// The bounds-checked functions that the vendor's host headers bring along.
#pragma once

#include <cerrno>
#include <cstdarg>
#include <cstdio>
#include <cstring>

using errno_t = int;
#define EOK 0

inline errno_t memcpy_s(void* to, size_t capacity, const void* from, size_t bytes) {
  if (to == nullptr || from == nullptr) return EINVAL;
  if (bytes > capacity) return ERANGE;
  std::memcpy(to, from, bytes);
  return EOK;
}

inline errno_t memset_s(void* to, size_t capacity, int value, size_t bytes) {
  if (to == nullptr) return EINVAL;
  std::memset(to, value, bytes < capacity ? bytes : capacity);
  return bytes > capacity ? ERANGE : EOK;
}

inline errno_t strcpy_s(char* to, size_t capacity, const char* from) {
  return from != nullptr ? memcpy_s(to, capacity, from, std::strlen(from) + 1) : EINVAL;
}

// These give -1 if the text does not fit.
inline int vsnprintf_s(char* to, size_t capacity, size_t most, const char* format, va_list values) {
  const size_t room = most < capacity ? most + 1 : capacity;
  const int length = std::vsnprintf(to, room, format, values);
  return static_cast<size_t>(length) < room ? length : -1;
}

inline int snprintf_s(char* to, size_t capacity, size_t most, const char* format, ...) {
  va_list values;
  va_start(values, format);
  const int length = vsnprintf_s(to, capacity, most, format, values);
  va_end(values);
  return length;
}

template <typename... Values>
int sprintf_s(char* to, size_t capacity, const char* format, Values... values) {
  return snprintf_s(to, capacity, capacity, format, values...);
}
