// Formatting, and appending JSON lines to the files that the orchestrator reads.
#pragma once

#include <cstddef>
#include <string>

namespace ascemu {

__attribute__((format(printf, 1, 2))) std::string Format(const char* format, ...);

// Writes `text` as a JSON string, cut to fit. It does not allocate, so a signal handler may call it.
size_t WriteJsonString(const char* text, char* out, size_t capacity);
std::string JsonString(const char* text);

// One write, so that several processes can share the file. It does not allocate either.
// It waits while a reader holds the file's lock, to empty it or to catch up.
bool AppendToFile(const char* path, const char* text, size_t length);

}  // namespace ascemu
