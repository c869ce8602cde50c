#include "support/text.h"

#include <fcntl.h>
#include <sys/file.h>
#include <unistd.h>

#include <cerrno>
#include <cstdarg>
#include <cstdio>
#include <cstring>

namespace ascemu {
namespace {
constexpr size_t kLongestEscape = 6;
constexpr size_t kQuotesAndTerminator = 3;
}  // namespace

std::string Format(const char* format, ...) {
  va_list arguments;
  va_start(arguments, format);
  std::string text(std::vsnprintf(nullptr, 0, format, arguments), '\0');
  va_end(arguments);
  va_start(arguments, format);
  std::vsnprintf(text.data(), text.size() + 1, format, arguments);
  va_end(arguments);
  return text;
}

size_t WriteJsonString(const char* text, char* out, size_t capacity) {
  size_t length = 0;
  out[length++] = '"';
  for (; *text != '\0' && length + kLongestEscape + kQuotesAndTerminator <= capacity; ++text) {
    const auto byte = static_cast<unsigned char>(*text);
    if (byte < ' ' || byte == '"' || byte == '\\') {
      length += std::snprintf(out + length, kLongestEscape + 1, "\\u%04x", byte);
    } else {
      out[length++] = *text;
    }
  }
  out[length++] = '"';
  out[length] = '\0';
  return length;
}

std::string JsonString(const char* text) {
  if (text == nullptr) return "null";
  std::string quoted((std::strlen(text) + 1) * kLongestEscape + kQuotesAndTerminator, '\0');
  quoted.resize(WriteJsonString(text, quoted.data(), quoted.size()));
  return quoted;
}

bool AppendToFile(const char* path, const char* text, size_t length) {
  const int file = open(path, O_WRONLY | O_APPEND | O_CREAT | O_CLOEXEC, 0666);
  if (file < 0) return false;
  while (flock(file, LOCK_SH) != 0 && errno == EINTR) continue;
  const bool whole = write(file, text, length) == static_cast<ssize_t>(length);
  flock(file, LOCK_UN);  // A process that was forked meanwhile would keep it.
  close(file);
  return whole;
}

}  // namespace ascemu
