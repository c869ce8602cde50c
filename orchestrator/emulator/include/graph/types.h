// The element types, formats and status codes that tiling code takes from the graph engine.
#pragma once

#include <cstdint>
#include <memory>
#include <vector>

#include "../emulator/type_numbers.h"

// The formats of tensors that torch_npu knows, with their numbers.
// clang-format off
#define ASCEMU_GE_FORMATS(X) \
  X(NCHW, 0) X(NHWC, 1) X(ND, 2) X(NC1HWC0, 3) X(FRACTAL_Z, 4) X(NC1HWC0_C04, 12) X(HWCN, 16) X(NDHWC, 27) \
  X(FRACTAL_NZ, 29) X(NCDHW, 30) X(NDC1HWC0, 32) X(FRACTAL_Z_3D, 33) X(NC, 35) X(RESERVED, 40) X(NCL, 47) \
  X(FRACTAL_NZ_C0_16, 50) X(FRACTAL_NZ_C0_32, 51)
// clang-format on

namespace ge {

using char_t = char;
using graphStatus = uint32_t;

inline constexpr graphStatus GRAPH_SUCCESS = 0;
inline constexpr graphStatus GRAPH_FAILED = 0xFFFFFFFF;
inline constexpr graphStatus GRAPH_PARAM_INVALID = 0x3000001;
inline constexpr int64_t UNKNOWN_DIM = -1;
inline constexpr int64_t UNKNOWN_DIM_NUM = -2;
inline constexpr int32_t kDataTypeSizeBitOffset = 1000;

#define ASCEMU_ENTRY(name, number, bits) DT_##name = number,
enum DataType { ASCEMU_GE_TYPES(ASCEMU_ENTRY) DT_MAX };
#undef ASCEMU_ENTRY

#define ASCEMU_ENTRY(name, number) FORMAT_##name = number,
enum Format { ASCEMU_GE_FORMATS(ASCEMU_ENTRY) FORMAT_MAX = 0xff };
#undef ASCEMU_ENTRY

// Bytes, or the bits plus kDataTypeSizeBitOffset for a type narrower than a byte, or -1.
inline int GetSizeByDataType(DataType type) {
  int bits = 0;
#define ASCEMU_ENTRY(name, number, width) bits += type == number ? width : 0;
  ASCEMU_GE_TYPES(ASCEMU_ENTRY)
#undef ASCEMU_ENTRY
  return bits == 0 ? -1 : bits < 8 ? kDataTypeSizeBitOffset + bits : bits / 8;
}

// The format may carry a sub-format in its upper bits.
inline int32_t GetPrimaryFormat(int32_t format) { return format & FORMAT_MAX; }

}  // namespace ge
