// The element types, formats and status codes that tiling code takes from the graph engine.
#pragma once

#include <cstdint>
#include <memory>
#include <vector>

// Each type's name, number and width in bits. The width is 0 where the vendor gives none.
// clang-format off
#define ASCEMU_GE_TYPES(X) \
  X(FLOAT, 0, 32) X(FLOAT16, 1, 16) X(INT8, 2, 8) X(INT32, 3, 32) X(UINT8, 4, 8) X(INT16, 6, 16) \
  X(UINT16, 7, 16) X(UINT32, 8, 32) X(INT64, 9, 64) X(UINT64, 10, 64) X(DOUBLE, 11, 64) X(BOOL, 12, 8) \
  X(STRING, 13, 0) X(DUAL_SUB_INT8, 14, 8) X(DUAL_SUB_UINT8, 15, 8) X(COMPLEX64, 16, 64) \
  X(COMPLEX128, 17, 128) X(QINT8, 18, 8) X(QINT16, 19, 16) X(QINT32, 20, 32) X(QUINT8, 21, 8) \
  X(QUINT16, 22, 16) X(RESOURCE, 23, 64) X(STRING_REF, 24, 0) X(DUAL, 25, 40) X(VARIANT, 26, 64) \
  X(BF16, 27, 16) X(UNDEFINED, 28, 0) X(INT4, 29, 4) X(UINT1, 30, 1) X(INT2, 31, 2) X(UINT2, 32, 2) \
  X(COMPLEX32, 33, 32) X(HIFLOAT8, 34, 8) X(FLOAT8_E5M2, 35, 8) X(FLOAT8_E4M3FN, 36, 8) \
  X(FLOAT8_E8M0, 37, 8) X(FLOAT6_E3M2, 38, 6) X(FLOAT6_E2M3, 39, 6) X(FLOAT4_E2M1, 40, 4) \
  X(FLOAT4_E1M2, 41, 4) X(HIFLOAT4, 42, 4)

// The formats of tensors that torch_npu knows, with their numbers.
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
