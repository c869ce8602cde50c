// The two bounds-checked functions that the vendor's host headers bring along.
#pragma once

#include <cerrno>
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
