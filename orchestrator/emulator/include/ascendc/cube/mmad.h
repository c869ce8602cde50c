// The cube's matrix product, from L0A and L0B into L0C.
#pragma once

#include <cstdint>

#include "ascendc/tensor.h"
#include "emulator/abi.h"
#include "emulator/fields.h"

namespace ascemu {

struct MatrixProduct {
  enum class Start : uint8_t { kZero, kAccumulator, kBias };
  // See scaled_and_sparse.h.
  enum class Kind : uint8_t { kPlain, kScaled, kSparse };

  static constexpr Start StartOf(bool from_zero, bool from_bias) {
    return from_zero ? Start::kZero : from_bias ? Start::kBias : Start::kAccumulator;
  }

  uint32_t m = 0;
  uint32_t n = 0;
  uint32_t k = 0;
  Start start = Start::kZero;
  // Without a buffer, it is the start of the bias table.
  Local bias = {};
  uint32_t unit_flag = 0;
  bool aligns_k_to_16 = false;
  bool reads_one_row_flat = true;
  // The Matmul API lays A out as on dav-3510, also where m is 1, and answers for its own padding and
  // barriers.
  bool is_in_library = false;
  Kind kind = Kind::kPlain;

  MatrixProduct As(Kind other) const {
    MatrixProduct changed = *this;
    changed.kind = other;
    return changed;
  }
};

// Mmad makes an MX product of 4-bit floats, and of the types that ask for one.
template <typename A, typename = void>
inline constexpr MatrixProduct::Kind kKindOfProduct =
    kHasFourBits<A> && TypeOf<A>() != DType::kInt4 ? MatrixProduct::Kind::kScaled
                                                   : MatrixProduct::Kind::kPlain;
template <typename A>
inline constexpr MatrixProduct::Kind kKindOfProduct<A, std::enable_if_t<A::kIsScaled>> =
    MatrixProduct::Kind::kScaled;

void MultiplyMatrices(const Call& call, const Local& c, const Local& a, const Local& b,
                      const MatrixProduct& product);

}  // namespace ascemu

namespace AscendC {

struct MmadParams {
  MmadParams() {}
  MmadParams(ascemu::Argument<uint16_t> rows, ascemu::Argument<uint16_t> columns,
             ascemu::Argument<uint16_t> depth, bool accumulates, int32_t offset, bool sparse, bool winograd_a,
             bool winograd_b)
      : m(rows),
        n(columns),
        k(depth),
        isBias(accumulates),
        fmOffset(offset),
        enSsparse(sparse),
        enWinogradA(winograd_a),
        enWinogradB(winograd_b) {}
  MmadParams(ascemu::Argument<uint16_t> rows, ascemu::Argument<uint16_t> columns,
             ascemu::Argument<uint16_t> depth, uint8_t unit_flag, bool from_bias, bool from_zero)
      : m(rows),
        n(columns),
        k(depth),
        unitFlag(unit_flag),
        cmatrixSource(from_bias),
        cmatrixInitVal(from_zero) {}

  ascemu::Field<uint16_t> m = 0;
  ascemu::Field<uint16_t> n = 0;
  ascemu::Field<uint16_t> k = 0;
  bool isBias = false;
  // These chips ignore the next four.
  int32_t fmOffset = 0;
  bool enSsparse = false;
  bool enWinogradA = false;
  bool enWinogradB = false;
  uint8_t unitFlag = 0;
  bool kDirectionAlign = false;
  bool cmatrixSource = false;
  bool cmatrixInitVal = true;
#if defined(__NPU_ARCH__) && __NPU_ARCH__ == 3510
  bool disableGemv = false;
#endif
};

#if defined(__NPU_ARCH__) && __NPU_ARCH__ == 3510
// The same parameters, packed as the instruction has them.
class MmadBitModeParams {
 public:
  MmadBitModeParams() = default;
  MmadBitModeParams(const MmadParams& params) {
    SetM(params.m);
    SetK(params.k);
    SetN(params.n);
    SetUnitFlag(params.unitFlag);
    SetDisableGemv(params.disableGemv);
    SetCmatrixSource(params.cmatrixSource);
    SetCmatrixInitVal(params.cmatrixInitVal);
  }

#define ASCEMU_BITS(Type, Name, first, count)                                            \
  Type Get##Name() const { return bits_ >> first & ((1 << count) - 1); }                 \
  void Set##Name(Type value) {                                                           \
    bits_ ^= static_cast<uint64_t>((value ^ Get##Name()) & ((1 << count) - 1)) << first; \
  }
  ASCEMU_BITS(uint16_t, M, 0, 12)
  ASCEMU_BITS(uint16_t, K, 12, 12)
  ASCEMU_BITS(uint16_t, N, 24, 12)
  ASCEMU_BITS(uint8_t, UnitFlag, 55, 2)
  ASCEMU_BITS(bool, DisableGemv, 61, 1)
  ASCEMU_BITS(bool, CmatrixSource, 62, 1)
  ASCEMU_BITS(bool, CmatrixInitVal, 63, 1)
#undef ASCEMU_BITS

  uint64_t GetConfig0() const { return bits_; }
  void SetConfig0(uint64_t bits) { bits_ = bits; }

 private:
  uint64_t bits_ = 0;
};
#endif

}  // namespace AscendC

namespace ascemu {

inline MatrixProduct ProductOf(const AscendC::MmadParams& params, bool from_bias, const Local& bias = {}) {
  MatrixProduct product{params.m, params.n,
                        params.k, MatrixProduct::StartOf(params.cmatrixInitVal && !params.isBias, from_bias),
                        bias,     params.unitFlag};
#if defined(__NPU_ARCH__) && __NPU_ARCH__ == 3510
  product.reads_one_row_flat = !params.disableGemv;
#else
  product.aligns_k_to_16 = params.kDirectionAlign;
#endif
  return product;
}

#if defined(__NPU_ARCH__) && __NPU_ARCH__ == 3510
inline AscendC::MmadParams Unpack(const AscendC::MmadBitModeParams& bits) {
  AscendC::MmadParams params(bits.GetM(), bits.GetN(), bits.GetK(), bits.GetUnitFlag(),
                             bits.GetCmatrixSource(), bits.GetCmatrixInitVal());
  params.disableGemv = bits.GetDisableGemv();
  return params;
}
#endif

}  // namespace ascemu

namespace AscendC {

template <typename T, typename U, typename S>
void Mmad(const LocalTensor<T>& c, const LocalTensor<U>& a, const LocalTensor<S>& b, const MmadParams& params,
          ASCEMU_SITE) {
  ascemu::MultiplyMatrices({"Mmad", site}, c.view(), a.view(), b.view(),
                           ascemu::ProductOf(params, params.cmatrixSource).As(ascemu::kKindOfProduct<U>));
}

// A bias in L0C stands for the result itself, wherever it lies.
template <typename T, typename U, typename S, typename V>
void Mmad(const LocalTensor<T>& c, const LocalTensor<U>& a, const LocalTensor<S>& b,
          const LocalTensor<V>& bias, const MmadParams& params, ASCEMU_SITE) {
  ascemu::MultiplyMatrices({"Mmad", site}, c.view(), a.view(), b.view(),
                           ascemu::ProductOf(params, bias.view().space != ascemu::Space::kL0C, bias.view())
                               .As(ascemu::kKindOfProduct<U>));
}

#if defined(__NPU_ARCH__) && __NPU_ARCH__ == 3510
// `Bits` is deduced, so that a braced list always means MmadParams.
template <typename T, typename U, typename S, typename Bits,
          std::enable_if_t<std::is_same_v<Bits, MmadBitModeParams>, int> = 0>
void Mmad(const LocalTensor<T>& c, const LocalTensor<U>& a, const LocalTensor<S>& b, const Bits& params,
          ASCEMU_SITE) {
  Mmad(c, a, b, ascemu::Unpack(params), site);
}

template <typename T, typename U, typename S, typename V, typename Bits,
          std::enable_if_t<std::is_same_v<Bits, MmadBitModeParams>, int> = 0>
void Mmad(const LocalTensor<T>& c, const LocalTensor<U>& a, const LocalTensor<S>& b,
          const LocalTensor<V>& bias, const Bits& params, ASCEMU_SITE) {
  Mmad(c, a, b, bias, ascemu::Unpack(params), site);
}
#endif

}  // namespace AscendC
