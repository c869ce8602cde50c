// The planner of the cube's Matmul. Setters return 0, or -1 for a value that they refuse.
#pragma once

#include <algorithm>
#include <cstdint>
#include <map>
#include <tuple>

#include "ascendc/library_tiling.h"
#include "emulator/abi.h"
#include "register/tilingdata_base.h"
#include "tiling/matmul_request.h"

namespace optiling {
#define ASCEMU_FIELD(name) TILING_DATA_FIELD_DEF(int32_t, name)
BEGIN_TILING_DATA_DEF(TCubeTiling)
ASCEMU_CUBE_TILING_FIELDS(ASCEMU_FIELD)
END_TILING_DATA_DEF
#undef ASCEMU_FIELD
}  // namespace optiling

namespace ascemu {

// False, with a note that says why, if there is no such plan.
bool PlanMatmul(const MatmulRequest& request, TCubeTiling& tiling, const Site& site);

inline TCubeTiling PlainTiling(const optiling::TCubeTiling& tiling) {
  TCubeTiling plain;
  tiling.SaveToBuffer(&plain, sizeof(plain));
  return plain;
}

inline std::map<matmul_tiling::DataType, uint32_t> TypeSizes(int unit_bits) {
  std::map<matmul_tiling::DataType, uint32_t> sizes;
  for (int number = 0; number < static_cast<int>(matmul_tiling::DataType::DT_MAX); ++number) {
    const auto type = static_cast<matmul_tiling::DataType>(number);
    if (BitsOf(type) != 0) sizes[type] = (BitsOf(type) + unit_bits - 1) / unit_bits;
  }
  return sizes;
}

}  // namespace ascemu

namespace matmul_tiling {

inline const auto DTYPE_BIT_TAB = ascemu::TypeSizes(1);
inline const auto DTYPE_BYTE_TAB = ascemu::TypeSizes(BITS_PER_BYTE);

struct SysTilingTempBufSize {
  int32_t ubSize = 0, l1Size = 0, l0cSize = 0;
};

struct PlatformInfo {
  platform_ascendc::SocVersion socVersion;
  uint64_t l1Size = 0, l0CSize = 0, ubSize = 0, l0ASize = 0, l0BSize = 0;
};

struct MatmulConfigParams {
  MatmulConfigParams(int32_t config = 1, bool cache_ub = false,
                     ScheduleType schedule = ScheduleType::INNER_PRODUCT,
                     MatrixTraverse order = MatrixTraverse::NOSET, bool vector_nd2nz = false)
      : mmConfigType(config),
        enableL1CacheUB(cache_ub),
        scheduleType(schedule),
        traverse(order),
        enVecND2NZ(vector_nd2nz) {}

  int32_t mmConfigType;
  bool enableL1CacheUB;
  ScheduleType scheduleType;
  MatrixTraverse traverse;
  bool enVecND2NZ;
};

class MatmulApiTilingBase : public ascemu::MatmulRequest {
 public:
  MatmulApiTilingBase() = default;
  explicit MatmulApiTilingBase(const PlatformInfo& platform) {
    socVersion = platform.socVersion;
    BufferPool& pool = oriBufferPool_;
    std::tie(pool.l1Size, pool.l0CSize, pool.ubSize, pool.l0ASize, pool.l0BSize) =
        std::tie(platform.l1Size, platform.l0CSize, platform.ubSize, platform.l0ASize, platform.l0BSize);
    if (socVersion == platform_ascendc::SocVersion::ASCEND950) pool.btSize = 4096;
    bufferPool_ = pool;
  }
  explicit MatmulApiTilingBase(const platform_ascendc::PlatformAscendC& platform)
      : MatmulApiTilingBase(InfoOf(platform)) {}
  virtual ~MatmulApiTilingBase() = default;

  int32_t SetAType(TPosition position, CubeFormat format, DataType type, bool transposed = false) {
    return SetType(aType_, position, format, type, transposed);
  }
  int32_t SetBType(TPosition position, CubeFormat format, DataType type, bool transposed = false) {
    return SetType(bType_, position, format, type, transposed);
  }
  int32_t SetCType(TPosition position, CubeFormat format, DataType type) {
    return SetType(cType_, position, format, type, false);
  }
  int32_t SetBiasType(TPosition position, CubeFormat format, DataType type) {
    return SetType(biasType_, position, format, type, false);
  }
  int32_t SetScaleAType(TPosition position, CubeFormat format, bool transposed = false) {
    return SetScale(aType_, position, format, transposed);
  }
  int32_t SetScaleBType(TPosition position, CubeFormat format, bool transposed = true) {
    return SetScale(bType_, position, format, transposed);
  }

  int32_t SetShape(int32_t m, int32_t n, int32_t k) {
    if (std::max({orgM, orgN, orgKa, orgKb}) == -1) SetOrgShape(m, n, k);
    return Set(std::tie(singleM, singleN, singleK), m, n, k);
  }
  int32_t SetOrgShape(int32_t m, int32_t n, int32_t k) { return SetOrgShape(m, n, k, k); }
  int32_t SetOrgShape(int32_t m, int32_t n, int32_t ka, int32_t kb) {
    return Set(std::tie(orgM, orgN, orgKa, orgKb), m, n, ka, kb);
  }

  int32_t SetALayout(int32_t b, int32_t s, int32_t n, int32_t g, int32_t d) {
    return Set(std::tie(aLayoutInfoB, aLayoutInfoS, aLayoutInfoN, aLayoutInfoG, aLayoutInfoD), b, s, n, g, d);
  }
  int32_t SetBLayout(int32_t b, int32_t s, int32_t n, int32_t g, int32_t d) {
    return Set(std::tie(bLayoutInfoB, bLayoutInfoS, bLayoutInfoN, bLayoutInfoG, bLayoutInfoD), b, s, n, g, d);
  }
  int32_t SetCLayout(int32_t b, int32_t s, int32_t n, int32_t g, int32_t d) {
    return Set(std::tie(cLayoutInfoB, cLayoutInfoS1, cLayoutInfoN, cLayoutInfoG, cLayoutInfoS2), b, s, n, g,
               d);
  }
  int32_t SetBatchInfoForNormal(int32_t batch_a, int32_t batch_b, int32_t m, int32_t n, int32_t k) {
    isBMNKBmm = true;
    SetALayout(batch_a, m, 1, 1, k);
    SetBLayout(batch_b, n, 1, 1, k);
    return SetCLayout(std::max(batch_a, batch_b), m, 1, 1, n);
  }
  int32_t SetBatchNum(int32_t batches) { return Set(std::tie(batchNum), batches); }

  int32_t EnableBias(bool enabled = false) { return Set(std::tie(isBias), enabled); }
  int32_t SetBias(bool enabled = false) { return EnableBias(enabled); }
  int32_t SetSparse(bool enabled = false) { return Set(std::tie(isSparse_), enabled); }
  int32_t SetDequantType(DequantType type) { return Set(std::tie(deqType), type); }
  int32_t SetTraverse(MatrixTraverse order) { return Set(std::tie(traverse_), order); }
  int32_t SetMadType(MatrixMadType type) { return Set(std::tie(madType_), type); }
  // The vendor reserves it.
  int32_t SetDoubleBuffer(bool, bool, bool, bool, bool = true, bool = true) { return 0; }

  void SetMatmulConfigParams(int32_t config = 1, bool cache_ub = false,
                             ScheduleType schedule = ScheduleType::INNER_PRODUCT,
                             MatrixTraverse order = MatrixTraverse::NOSET, bool vector_nd2nz = false) {
    Set(std::tie(mmConfigType, enableL1CacheUB, scheduleType, traverse_, enVecND2NZ), config, cache_ub,
        schedule, order, vector_nd2nz);
  }
  void SetMatmulConfigParams(const MatmulConfigParams& params) {
    SetMatmulConfigParams(params.mmConfigType, params.enableL1CacheUB, params.scheduleType, params.traverse,
                          params.enVecND2NZ);
  }

  int32_t SetFixSplit(int32_t m = -1, int32_t n = -1, int32_t k = -1) {
    const auto fix = [](int32_t length, int32_t unit, int32_t& base, int32_t& least, int32_t& most) {
      if (length > 0 && length % unit == 0) base = least = most = length;
      return length == -1 || length == base;
    };
    const int32_t c0 = C0_BYTE_SIZE * BITS_PER_BYTE / std::max(ascemu::BitsOf(aType_.dataType), 1);
    const bool taken = m != 0 && n != 0 && k != 0 &&
                       fix(m, C0_SIZE, baseM, adjust_.minBaseM, adjust_.maxBaseM) &&
                       fix(n, C0_SIZE, baseN, adjust_.minBaseN, adjust_.maxBaseN) &&
                       fix(k, c0, baseK, adjust_.minBaseK, adjust_.maxBaseK);
    return taken ? 0 : -1;
  }

  int32_t SetSplitRange(int32_t most_m = -1, int32_t most_n = -1, int32_t most_k = -1, int32_t least_m = -1,
                        int32_t least_n = -1, int32_t least_k = -1) {
    const auto limit = [](int32_t base, int32_t length, int32_t& bound) {
      if (base == -1 && length != -1) bound = length / C0_SIZE * C0_SIZE;
    };
    limit(baseM, most_m, adjust_.maxBaseM);
    limit(baseN, most_n, adjust_.maxBaseN);
    limit(baseK, most_k, adjust_.maxBaseK);
    limit(baseM, least_m, adjust_.minBaseM);
    limit(baseN, least_n, adjust_.minBaseN);
    limit(baseK, least_k, adjust_.minBaseK);
    return 0;
  }

  // Like the vendor's, it only ever shrinks a space.
  int32_t SetBufferSpace(int32_t l1 = -1, int32_t l0c = -1, int32_t ub = -1, int32_t bias = -1) {
    BufferPool& pool = bufferPool_;
    if (std::min({l1, l0c, ub, bias}) < -1 || l1 > pool.l1Size || l0c > pool.l0CSize || ub > pool.ubSize ||
        bias > pool.btSize)
      return -1;
    if (l1 != -1) pool.l1Size = l1 - l1 % pool.l1AlignSize;
    if (l0c != -1) pool.l0CSize = l0c - l0c % pool.l0CAlignSize;
    if (ub != -1) pool.ubSize = ub - ub % pool.ubAlignSize;
    if (bias != -1) pool.btSize = bias;
    return 0;
  }

  int32_t GetBaseM() const { return baseM; }
  int32_t GetBaseN() const { return baseN; }
  int32_t GetBaseK() const { return baseK; }

  // As with the vendor, a later plan of the same object keeps this one's baseM and baseN.
  int64_t GetTiling(AscendC::tiling::TCubeTiling& tiling, ASCEMU_SITE) {
    if (!ascemu::PlanMatmul(*this, tiling, site)) return -1;
#define ASCEMU_FIELD(name) tiling_.set_##name(tiling.name);
    ASCEMU_CUBE_TILING_FIELDS(ASCEMU_FIELD)
#undef ASCEMU_FIELD
    return Set(std::tie(baseM, baseN, baseK), tiling.baseM, tiling.baseN, tiling.baseK);
  }
  int64_t GetTiling(optiling::TCubeTiling& tiling, ASCEMU_SITE) {
    AscendC::tiling::TCubeTiling plain;
    if (GetTiling(plain, site) == -1) return -1;
    tiling = tiling_;
    return 0;
  }

  // Whether the two buffers of each operand can lie in different halves of L1.
  bool EnableL1BankConflictOptimise() const {
    const TCubeTiling plan = ascemu::PlainTiling(tiling_);
    const int64_t a_bits = int64_t{plan.stepM} * plan.stepKa * plan.baseM * ascemu::BitsOf(aType_.dataType);
    const int64_t b_bits = int64_t{plan.stepN} * plan.stepKb * plan.baseN * ascemu::BitsOf(bType_.dataType);
    const int64_t bias_bits = isBias ? plan.baseN * ascemu::BitsOf(biasType_.dataType) : 0;
    return mmConfigType == 1 && aType_.pos == TPosition::GM && bType_.pos == TPosition::GM &&
           (!isBias || biasType_.pos == TPosition::GM) &&
           ((a_bits + b_bits) * plan.baseK + bias_bits) / BITS_PER_BYTE <= oriBufferPool_.l1Size / 2;
  }

  optiling::TCubeTiling tiling_;

 protected:
  template <typename... T>
  static int32_t Set(std::tuple<T&...> fields, T... values) {
    fields = std::tie(values...);
    return 0;
  }
  static int32_t PartsOf(int32_t length, int32_t part) { return part > 0 ? (length + part - 1) / part : 0; }

 private:
  static PlatformInfo InfoOf(const platform_ascendc::PlatformAscendC& platform) {
    using Memory = platform_ascendc::CoreMemType;
    PlatformInfo info{platform.GetSocVersion()};
    platform.GetCoreMemSize(Memory::L1, info.l1Size);
    platform.GetCoreMemSize(Memory::L0_C, info.l0CSize);
    platform.GetCoreMemSize(Memory::UB, info.ubSize);
    platform.GetCoreMemSize(Memory::L0_A, info.l0ASize);
    platform.GetCoreMemSize(Memory::L0_B, info.l0BSize);
    return info;
  }
  static int32_t SetType(MatTilingType& of, TPosition position, CubeFormat format, DataType type,
                         bool transposed) {
    return Set(std::tie(of.pos, of.type, of.dataType, of.isTrans), position, format, type, transposed);
  }
  static int32_t SetScale(MatTilingType& of, TPosition position, CubeFormat format, bool transposed) {
    of.hasSetScaleType = true;
    return Set(std::tie(of.scalePos, of.scaleType, of.isScaleTrans), position, format, transposed);
  }
};

}  // namespace matmul_tiling
