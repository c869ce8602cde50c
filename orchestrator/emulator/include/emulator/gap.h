// How code that runs says that it needs something which the emulator lacks.
#pragma once

namespace ascemu {

// The body of a kernel or a function that was left out, or the answer to an argument, for lack of `what`.
[[noreturn]] void ReportGap(const char* what, const char* file, int line);

}  // namespace ascemu
