// The names of types and formats, which tiling code puts in its messages.
#pragma once

#include <string>

#include "graph/types.h"

namespace ge {

class TypeUtils {
 public:
  static std::string DataTypeToSerialString(DataType type) {
    if (type == DT_BF16) return "DT_BFLOAT16";
#define ASCEMU_ENTRY(name, number, bits) \
  if (type == number) return "DT_" #name;
    ASCEMU_GE_TYPES(ASCEMU_ENTRY)
#undef ASCEMU_ENTRY
    return "UNDEFINED";
  }

  static std::string FormatToSerialString(Format format) {
#define ASCEMU_ENTRY(name, number) \
  if (format == number) return #name;
    ASCEMU_GE_FORMATS(ASCEMU_ENTRY)
#undef ASCEMU_ENTRY
    return "RESERVED";
  }
};

}  // namespace ge
