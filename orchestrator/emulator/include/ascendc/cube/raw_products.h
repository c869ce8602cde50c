// The compiler's intrinsics that multiply, and that copy out of L0C. An unnamed integer is a stream's id or a
// cache hint, which change no result.
#pragma once

#include <cstdint>

#include "ascendc/cube/fixpipe.h"
#include "ascendc/cube/mmad.h"
#include "ascendc/cube/raw_views.h"
#include "ascendc/system.h"

// `own_flag` is kDirectionAlign on dav-2201, and disableGemv on dav-3510.
#define ASCEMU_PRODUCT_PARAMETERS                                                                     \
  ascemu::AnyInteger m, ascemu::AnyInteger k, ascemu::AnyInteger n, uint8_t unit_flag, bool own_flag, \
      bool from_bias, bool from_zero

// Two runs of parameters that every copy out of L0C has.
#define ASCEMU_RESULT_SHAPE \
  ascemu::AnyInteger n, ascemu::AnyInteger m, uint32_t dst_stride, ascemu::AnyInteger src_stride
#define ASCEMU_RESULT_MODES uint8_t unit_flag, uint64_t mode, uint8_t relu, bool splits_channels, bool to_rows

namespace ascemu {

// With this bit of the control register, the instruction reads 8-bit floats as hifloat8_t.
inline constexpr int kHiFloat8Bit = 45;

// The upper half of the pointer to C is the address of the bias.
template <typename C, typename A, typename B>
void MultiplyRaw(const Call& call, uint64_t c, uint64_t a, uint64_t b, ASCEMU_PRODUCT_PARAMETERS,
                 MatrixProduct::Kind kind = MatrixProduct::Kind::kPlain) {
  AscendC::MmadParams params(m.value, n.value, k.value, unit_flag, from_bias, from_zero);
#if defined(__NPU_ARCH__) && __NPU_ARCH__ == 3510
  params.disableGemv = own_flag;
#else
  params.kDirectionAlign = own_flag;
#endif
  Local left = ASCEMU_RAW(A, kL0A, a);
  Local right = ASCEMU_RAW(B, kL0B, b);
  const bool has_fp8 = left.type == DType::kFloat8E4M3 || left.type == DType::kFloat8E5M2;
  if (has_fp8 && ReadControlBits(call, kHiFloat8Bit, kHiFloat8Bit)) left.type = right.type = DType::kHiFloat8;
  MultiplyMatrices(call, ASCEMU_RAW(C, kL0C, uint32_t(c)), left, right,
                   ProductOf(params, from_bias, ASCEMU_RAW(C, kBias, c >> 32)).As(kind));
}

// A copy out of L0C, in the order of the instruction's parameters.
struct RawResult {
  AnyInteger n;
  AnyInteger m;
  uint32_t destination_stride;
  AnyInteger source_stride;
  uint8_t unit_flag;
  uint64_t mode;
  uint8_t relu;
  bool splits_channels;
  bool to_rows;
  // Only dav-3510 has the rest.
  bool has_more_stages = false;
  bool to_columns = false;
  uint8_t split = 0;
  bool is_for_second = false;
};

template <typename Destination>
void CopyRawResult(const Call& call, const Destination& dst, const Local& src, const RawResult& raw) {
  if (raw.has_more_stages) {
    ReportGap("a copy out of L0C that clips, pads, broadcasts or has a second stage", call.site.file,
              call.site.line);
  }
  using Layout = ResultCopy::Layout;
  ResultCopy copy{raw.to_rows      ? Layout::kRows
                  : raw.to_columns ? Layout::kColumns
                                   : Layout::kNz,
                  raw.n.field(),
                  raw.m.field(),
                  raw.source_stride.field(),
                  raw.destination_stride,
                  static_cast<QuantMode_t>(raw.mode),
                  raw.relu,
                  raw.splits_channels,
                  raw.unit_flag,
                  false};
  copy.split = static_cast<ResultCopy::Split>(raw.split);
  copy.sub_block = raw.is_for_second;
  CopyResult(call, dst, src, copy);
}

}  // namespace ascemu

template <typename C, typename A, typename B>
void mad(__cc__ C* c, __ca__ A* a, __cb__ B* b, ASCEMU_PRODUCT_PARAMETERS, ASCEMU_SITE) {
  ascemu::MultiplyRaw<C, A, B>({"mad", site}, (uint64_t)c, (uint64_t)a, (uint64_t)b, m, k, n, unit_flag,
                               own_flag, from_bias, from_zero);
}

template <typename C, typename A, typename B>
void mad(__cc__ C* c, __ca__ A* a, __cb__ B* b, uint64_t bias, ASCEMU_PRODUCT_PARAMETERS, ASCEMU_SITE) {
  mad((__cc__ C*)((uint64_t)c | bias << 32), a, b, m, k, n, unit_flag, own_flag, from_bias, from_zero, site);
}

template <typename C, typename A, typename B>
void mad_s4(__cc__ C* c, __ca__ A* a, __cb__ B* b, ASCEMU_PRODUCT_PARAMETERS, ASCEMU_SITE) {
  ascemu::MultiplyRaw<C, AscendC::int4b_t, AscendC::int4b_t>({"mad_s4", site}, (uint64_t)c, (uint64_t)a,
                                                             (uint64_t)b, m, k, n, unit_flag, own_flag,
                                                             from_bias, from_zero);
}

#if defined(__NPU_ARCH__) && __NPU_ARCH__ == 3510
template <typename C, typename A, typename B>
void mad_mx(__cc__ C* c, __ca__ A* a, __cb__ B* b, ASCEMU_PRODUCT_PARAMETERS, ASCEMU_SITE) {
  ascemu::MultiplyRaw<C, A, B>({"mad_mx", site}, (uint64_t)c, (uint64_t)a, (uint64_t)b, m, k, n, unit_flag,
                               own_flag, from_bias, from_zero, ascemu::MatrixProduct::Kind::kScaled);
}

// `route` declares what comes before the modes, and the last arguments are its names.
#define ASCEMU_RAW_COPY(name, qualifier, view, route, ...)                                                   \
  template <typename T, typename U>                                                                          \
  void name(qualifier T* dst, __cc__ U* src, uint8_t, ASCEMU_RESULT_SHAPE, route, uint8_t clips,             \
            ASCEMU_RESULT_MODES, uint64_t later_mode, uint8_t later_relu, bool later_clips, bool,            \
            uint8_t operation, bool, bool, bool pads, bool, bool broadcasts, bool to_columns, ASCEMU_SITE) { \
    ascemu::CopyRawResult(                                                                                   \
        {#name, site}, view, ASCEMU_RAW(U, kL0C, src),                                                       \
        {n, m, dst_stride, src_stride, unit_flag, mode, relu, splits_channels, to_rows,                      \
         clips || later_mode || later_relu || later_clips || operation || pads || broadcasts, to_columns,    \
         __VA_ARGS__});                                                                                      \
  }
#define ASCEMU_VECTOR_CORES uint8_t split, bool is_for_second

ASCEMU_RAW_COPY(copy_matrix_cc_to_gm, __gm__, ASCEMU_RAW_GM(T, dst), uint8_t, 0, false)
ASCEMU_RAW_COPY(copy_matrix_cc_to_cbuf, __cbuf__, ASCEMU_RAW(T, kL1, dst), uint8_t, 0, false)
ASCEMU_RAW_COPY(copy_matrix_cc_to_ub, __ubuf__, ASCEMU_RAW(T, kUb, dst), ASCEMU_VECTOR_CORES, split,
                is_for_second)
#undef ASCEMU_VECTOR_CORES
#else
#define ASCEMU_RAW_COPY(name, qualifier, view)                                                              \
  template <typename T, typename U>                                                                         \
  void name(qualifier T* dst, __cc__ U* src, uint8_t, ASCEMU_RESULT_SHAPE, ASCEMU_RESULT_MODES,             \
            ASCEMU_SITE) {                                                                                  \
    ascemu::CopyRawResult({#name, site}, view, ASCEMU_RAW(U, kL0C, src),                                    \
                          {n, m, dst_stride, src_stride, unit_flag, mode, relu, splits_channels, to_rows}); \
  }

ASCEMU_RAW_COPY(copy_matrix_cc_to_gm, __gm__, ASCEMU_RAW_GM(T, dst))
ASCEMU_RAW_COPY(copy_matrix_cc_to_cbuf, __cbuf__, ASCEMU_RAW(T, kL1, dst))
#endif
#undef ASCEMU_RAW_COPY
