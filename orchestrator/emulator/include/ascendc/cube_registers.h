// The registers that Mmad and the copies out of L0C obey. Setting one does not give a kernel cube cores.
#pragma once

#include <cstdint>

#include "ascendc/tensor.h"
#include "emulator/abi.h"

namespace ascemu {

// How many matrices one copy out of L0C moves, and the distances between them.
struct ResultMatrices {
  uint32_t count = 1;
  // In 1024 bytes on dav-2201, and in 64 on dav-3510.
  uint32_t source_stride = 0;
  uint32_t destination_stride = 0;
};

void SetHf32(const Call& call, bool is_on);
void SetHf32Rounding(const Call& call, bool ties_away);
// The order in which Mmad makes its fractals, which changes only the time.
void SetFractalOrder(const Call& call, bool by_rows);
void SetResultMatrices(const Call& call, const ResultMatrices& matrices);
// For a result that goes out by columns: the distance of its rows in L0C.
void SetResultRowStride(const Call& call, uint32_t rows);
void SetResultScale(const Call& call, uint64_t scale);
// `address` is that of the columns' scales in the Fixpipe buffer.
void SetResultScales(const Call& call, uint32_t address, bool clears_unit_flags);

}  // namespace ascemu

namespace AscendC {

enum class HF32Mode { ENABLE, DISABLE };
enum class HF32TransMode { NEAREST_ZERO, NEAREST_EVEN };

inline void SetHF32Mode(bool is_on, ASCEMU_SITE) { ascemu::SetHf32({"SetHF32Mode", site}, is_on); }
inline void SetHF32Mode(HF32Mode mode, ASCEMU_SITE) { SetHF32Mode(mode == HF32Mode::ENABLE, site); }

inline void SetHF32TransMode(bool ties_away, ASCEMU_SITE) {
  ascemu::SetHf32Rounding({"SetHF32TransMode", site}, ties_away);
}
inline void SetHF32TransMode(HF32TransMode mode, ASCEMU_SITE) {
  SetHF32TransMode(mode == HF32TransMode::NEAREST_ZERO, site);
}

inline void SetMMLayoutTransform(bool by_rows, ASCEMU_SITE) {
  ascemu::SetFractalOrder({"SetMMLayoutTransform", site}, by_rows);
}
inline void SetMMRowMajor(ASCEMU_SITE) { ascemu::SetFractalOrder({"SetMMRowMajor", site}, true); }
inline void SetMMColumnMajor(ASCEMU_SITE) { ascemu::SetFractalOrder({"SetMMColumnMajor", site}, false); }

inline void SetFixpipeNz2ndFlag(uint32_t count, uint32_t src_stride, uint32_t dst_stride, ASCEMU_SITE) {
  ascemu::SetResultMatrices({"SetFixpipeNz2ndFlag", site}, {count, src_stride, dst_stride});
}

inline void SetFixpipePreQuantFlag(uint64_t scale, ASCEMU_SITE) {
  ascemu::SetResultScale({"SetFixpipePreQuantFlag", site}, scale);
}

// No mode of these chips reads the factors of a ReLU.
template <typename T>
void SetFixPipeConfig(const LocalTensor<T>&, const LocalTensor<T>& scales, bool clears_unit_flags = false,
                      ASCEMU_SITE) {
  ascemu::SetResultScales({"SetFixPipeConfig", site}, scales.view().address, clears_unit_flags);
}

template <typename T, bool is_for_relu = false>
void SetFixPipeConfig(const LocalTensor<T>& scales, bool clears_unit_flags = false, ASCEMU_SITE) {
  ascemu::SetResultScales({"SetFixPipeConfig", site}, is_for_relu ? 0 : scales.view().address,
                          clears_unit_flags);
}

// The vendor's inner name, which projects call too.
template <typename T, bool is_for_relu = false>
void SetFixPipeConfigImpl(const LocalTensor<T>& scales, bool clears_unit_flags = false, ASCEMU_SITE) {
  SetFixPipeConfig<T, is_for_relu>(scales, clears_unit_flags, site);
}

}  // namespace AscendC

#if defined(__NPU_ARCH__) && __NPU_ARCH__ == 3510
inline void set_loop3_para(uint64_t bits, ASCEMU_SITE) {
  ascemu::SetResultMatrices({"set_loop3_para", site},
                            {uint16_t(bits), uint16_t(bits >> 16), uint32_t(bits >> 32)});
}

inline void set_channel_para(uint64_t bits, ASCEMU_SITE) {
  ascemu::SetResultRowStride({"set_channel_para", site}, bits >> 48);
}

// The conversions of a copy's second stage. The emulator has only the lack of one.
enum QuantMode_post { NoConv };
#else
inline void set_nd_para(uint64_t bits, ASCEMU_SITE) {
  ascemu::SetResultMatrices({"set_nd_para", site},
                            {uint16_t(bits), uint16_t(bits >> 16), uint16_t(bits >> 32)});
}
#endif

inline void set_quant_pre(uint64_t scale, ASCEMU_SITE) {
  ascemu::SetResultScale({"set_quant_pre", site}, scale);
}

inline void set_fpc(uint64_t bits, ASCEMU_SITE) {
  ascemu::SetResultScales({"set_fpc", site}, uint8_t(bits >> 8) * 128, bits >> 63);
}

#if !defined(__NPU_ARCH__) || __NPU_ARCH__ != 3510
// More of the vendor's inner names that projects call.
namespace AscendC {
inline void SetNdParaImpl(uint64_t bits, ASCEMU_SITE) { set_nd_para(bits, site); }
inline void SetFpcImpl(uint64_t bits, ASCEMU_SITE) { set_fpc(bits, site); }
inline void SetQuantPreImpl(uint64_t scale, ASCEMU_SITE) { set_quant_pre(scale, site); }
}  // namespace AscendC
#endif
