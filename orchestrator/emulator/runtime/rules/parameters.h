// Findings about the parameters of the cube's calls.
#pragma once

#include <cstdint>
#include <string>

#include "emulator/abi.h"

namespace ascemu {

// Faults if a parameter is outside its documented range. Returns the value.
int64_t RequireWithin(const Call& call, const char* parameter, int64_t value, int64_t least, int64_t most);

// Faults unless the chip has that architecture. `form` follows the call's name in the message, and may be
// empty.
void RequireArch(const Call& call, int arch, const char* form, const char* hint);

// The bits of an element. Moving data needs no more of its type.
int BitsOf(const Local& tensor);

// Faults unless the elements have one of these numbers of bits, such as `16 | 32`.
void RequireWidth(const Call& call, const Local& tensor, int widths);

// For a value on which the vendor's reference and its library disagree, or which they leave open.
void WarnOfParameter(const Call& call, const std::string& what, const std::string& hint);

}  // namespace ascemu
