// A Matmul's tiling that is fixed at compile time.
#pragma once

#include <cstdint>

#include "ascendc/matmul_config.h"
#include "ascendc/tensor.h"
#include "emulator/l1_steps.h"

// A field of -1 is not constant.
#define ASCEMU_FIELD(name) int32_t name = -1;
struct MatmulApiStaticTiling {
  ASCEMU_CUBE_TILING_SHAPES(ASCEMU_FIELD)
  ASCEMU_CUBE_TILING_BUFFERS_AND_LAYOUTS(ASCEMU_FIELD)
  MatmulConfig cfg = CFG_NORM;
};
#undef ASCEMU_FIELD

namespace ascemu {

// Both architectures have these.
inline constexpr int32_t kStaticL1Bytes = 512 * 1024;
inline constexpr int32_t kStaticL0Bytes = 64 * 1024;

constexpr TCubeTiling WithConstants(TCubeTiling tiling, const MatmulConfig&) { return tiling; }

constexpr TCubeTiling WithConstants(TCubeTiling tiling, const MatmulApiStaticTiling& constants) {
#define ASCEMU_FIELD(name) tiling.name = constants.name == -1 ? tiling.name : constants.name;
  ASCEMU_CUBE_TILING_SHAPES(ASCEMU_FIELD)
  ASCEMU_CUBE_TILING_BUFFERS_AND_LAYOUTS(ASCEMU_FIELD)
#undef ASCEMU_FIELD
  return tiling;
}

constexpr int32_t TilesIn(int32_t length, int32_t tile) { return (length + tile - 1) / tile; }

template <typename Type>
constexpr L1Operand StaticOperand(int32_t single, int32_t base, int32_t base_k) {
  using AscendC::TPosition;
  const bool in_l1 = Type::pos == TPosition::TSCM || Type::pos == TPosition::A1 || Type::pos == TPosition::B1;
  const int64_t tile_bytes = BytesOfElements<typename Type::T>(base * base_k);
  return {TilesIn(single, base), in_l1 ? 0 : tile_bytes, 0, !in_l1 && Type::pos != TPosition::GM};
}

template <typename A, typename B>
constexpr MatmulApiStaticTiling StaticBaseTiles(const MatmulConfig& config, int32_t m, int32_t n, int32_t k) {
  MatmulApiStaticTiling tiling;
  tiling.cfg = config;
  if (m == 0 || n == 0 || k == 0) return tiling;
  tiling.baseM = m;
  tiling.baseN = n;
  tiling.baseK = k;
  tiling.dbL0A = 2 * BytesOfElements<typename A::T>(m * k) <= kStaticL0Bytes ? 2 : 1;
  tiling.dbL0B = 2 * BytesOfElements<typename B::T>(n * k) <= kStaticL0Bytes ? 2 : 1;
  tiling.isBias = config.enableSetBias;
  return tiling;
}

// `choose` gives the steps in L1 for the two operands.
template <typename A, typename B, typename C, typename Bias, typename Choose>
constexpr void SetStaticShape(MatmulApiStaticTiling& tiling, int32_t m, int32_t n, int32_t k, Choose choose) {
  tiling.M = tiling.singleCoreM = m;
  tiling.N = tiling.singleCoreN = n;
  tiling.Ka = tiling.Kb = tiling.singleCoreK = k;
  const L1Operand a = StaticOperand<A>(m, tiling.baseM, tiling.baseK);
  L1Operand b = StaticOperand<B>(n, tiling.baseN, tiling.baseK);
  if (tiling.isBias) b.extra_bytes += tiling.baseN * sizeof(typename Bias::T);
  if (tiling.cfg.enableQuantVector) b.extra_bytes += tiling.baseN * sizeof(uint64_t);
  L1Steps steps = choose(a, b);
  // The Matmul says, at its own line, that this does not fit.
  if (!steps.fit()) steps = {{1, 1, 1}, {1, 1, 1}};
  SetL1Steps(tiling, steps);
  tiling.dbL0C = 1;
  tiling.transLength = BytesOfElements<typename C::T>(tiling.baseM * tiling.baseN);
  tiling.shareMode = tiling.shareUbSize = 0;
  tiling.shareL1Size = steps.a.BytesOf(a) + steps.b.BytesOf(b);
  tiling.shareL0CSize = tiling.baseM * tiling.baseN * sizeof(float);
}

// The constants of a tuple of M, N, K and perhaps B's own K.
template <typename Shape>
struct StaticShape;
template <template <typename...> class Tuple, typename M, typename N, typename Ka, typename... Kb>
struct StaticShape<Tuple<M, N, Ka, Kb...>> {
  static constexpr int32_t m = M::value, n = N::value, ka = Ka::value;
  static constexpr int32_t kb = sizeof...(Kb) == 0 ? ka : (0 + ... + Kb::value);
};

}  // namespace ascemu

namespace AscendC {

constexpr MatmulConfig ToMatmulConfig(const MatmulConfig& config) { return config; }
constexpr MatmulConfig ToMatmulConfig(const MatmulApiStaticTiling& tiling) { return tiling.cfg; }

// Without the shape of one core, only the base tiles are constant.
template <typename A, typename B, typename C, typename Bias>
constexpr MatmulApiStaticTiling GetMatmulApiTiling(const MatmulConfig& config,
                                                   int32_t l1_bytes = ascemu::kStaticL1Bytes) {
  auto tiling = ascemu::StaticBaseTiles<A, B>(config, config.basicM, config.basicN, config.basicK);
  if (tiling.baseM == -1 || config.singleCoreM == 0 || config.singleCoreN == 0 || config.singleCoreK == 0)
    return tiling;
  const int32_t k_tiles = ascemu::TilesIn(config.singleCoreK, config.basicK);
  ascemu::SetStaticShape<A, B, C, Bias>(
      tiling, config.singleCoreM, config.singleCoreN, config.singleCoreK,
      [=](const auto& a, const auto& b) { return ascemu::PlanL1Steps(a, b, k_tiles, l1_bytes); });
  return tiling;
}

template <typename A, typename B, typename C, typename Bias, typename SingleShape, typename L1Shape,
          typename BaseShape>
constexpr MatmulApiStaticTiling GetMatmulApiTiling(const MatmulConfig& config,
                                                   int32_t l1_bytes = ascemu::kStaticL1Bytes) {
  using ascemu::TilesIn;
  using Single = ascemu::StaticShape<SingleShape>;
  using L1 = ascemu::StaticShape<L1Shape>;
  using Base = ascemu::StaticShape<BaseShape>;
  if (L1::m == 0 || L1::n == 0 || L1::ka == 0 || L1::kb == 0)
    return GetMatmulApiTiling<A, B, C, Bias>(config, l1_bytes);
  auto tiling = ascemu::StaticBaseTiles<A, B>(config, Base::m, Base::n, Base::ka);
  const ascemu::L1Steps steps{{TilesIn(L1::m, Base::m), TilesIn(L1::ka, Base::ka), 2},
                              {TilesIn(L1::n, Base::n), TilesIn(L1::kb, Base::ka), 2}};
  ascemu::SetStaticShape<A, B, C, Bias>(tiling, Single::m, Single::n, Single::ka,
                                        [=](const auto&, const auto&) { return steps; });
  tiling.Kb = Single::kb;
  tiling.iterateOrder = 0;
  return tiling;
}

}  // namespace AscendC
