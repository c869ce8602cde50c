// The compile-time options of a Matmul. Like the vendor's, they are in the global namespace.
#pragma once

#include <cstdint>

#include "ascendc/cube_tiling.h"

inline constexpr uint32_t SHARED_CO1_BUFFER_SIZE = 64 * 1024;

enum class CubeFormat { ND, NZ, ZN, ZZ, NN, ND_ALIGN, SCALAR, VECTOR, COLUMN_MAJOR, ROW_MAJOR = ND };
enum class LayoutMode { NONE, BSNGD, SBNGD, BNGS1S2, NORMAL };
enum class BatchMode { NONE, BATCH_LESS_THAN_L1, BATCH_LARGE_THAN_L1, SINGLE_LARGE_THAN_L1 };
enum BatchOutMode { SINGLE_BATCH, MULTI_BATCH, DYNAMIC };
enum class IterateOrder { ORDER_M, ORDER_N, UNDEF };
enum class ScheduleType { INNER_PRODUCT, OUTER_PRODUCT };
enum class MatmulConfigMode { CONFIG_NORM, CONFIG_MDL, CONFIG_SPECIALMDL, CONFIG_IBSHARE };

enum IterateMode : uint8_t {
  ITERATE_MODE_NORMAL = 1,
  ITERATE_MODE_ALL = 2,
  ITERATE_MODE_BATCH = 4,
  ITERATE_MODE_N_BATCH = 8,
  ITERATE_MODE_DEFAULT = 255,
};

enum class DecompressionMode {
  DECOMP_NONE,
  DECOMP_2bitTo8bit,
  DECOMP_3bitTo8bit,
  DECOMP_4bitTo8bit,
  DECOMP_16bitTo64bit,
  DECOMP_1bitTo8bit,
  DECOMP_1bitTo4bit,
  DECOMP_2bitTo4bit,
  DECOMP_3bitTo4bit,
};

// Projects fill these structs with braces, so the order is the vendor's.
struct MatmulConfig {
  bool doNorm = false, doBasicBlock = false, doMultiDataLoad = false;
  uint32_t basicM = 0, basicN = 0, basicK = 0;
  bool intrinsicsCheck = false, isNBatch = false, enVecND2NZ = false, doSpecialBasicBlock = false;
  uint32_t doMTE2Preload = 0;
  uint32_t singleCoreM = 0, singleCoreN = 0, singleCoreK = 0;
  uint32_t stepM = 0, stepN = 0, baseMN = 0, singleCoreMN = 0;
  bool enUnitFlag = true;
  bool isPerTensor = false, hasAntiQuantOffset = false, doIBShareNorm = false, doSpecialMDL = false;
  bool enableInit = true;
  BatchMode batchMode = BatchMode::NONE;
  bool enableEnd = true, enableGetTensorC = true, enableSetOrgShape = true, enableSetBias = true;
  bool enableSetTail = true, enableQuantVector = true, enableSetDefineData = true;
  uint8_t iterateMode = ITERATE_MODE_DEFAULT;
  bool enableReuse = true;
  bool enableUBReuse = false, enableL1CacheUB = false, intraBlockPartSum = false;
  IterateOrder iterateOrder = IterateOrder::UNDEF;
  ScheduleType scheduleType = ScheduleType::INNER_PRODUCT;
  bool enableDoubleCache = false;
  bool isBiasBatch = true;
  bool enableStaticPadZeros = false, isPartialOutput = false, enableMixDualMaster = false;
  bool isA2B2Shared = false, isEnableChannelSplit = false, enableKdimReorderLoad = false, isCO1Shared = false;
  uint32_t sharedCO1BufferSize = SHARED_CO1_BUFFER_SIZE;
  BatchOutMode bmmOutMode = SINGLE_BATCH;
  bool enableL1BankConflictOptimise = false, enableRelu = false;
  DecompressionMode decompMode = DecompressionMode::DECOMP_NONE;
};

struct MatmulShapeParams {
  uint32_t singleCoreM, singleCoreN, singleCoreK, basicM, basicN, basicK;
};

struct MatmulQuantParams {
  bool isPerTensor, hasAntiQuantOffset;
};

struct MatmulBatchParams {
  bool isNBatch;
  BatchMode batchMode;
  bool isBiasBatch = true;
  BatchOutMode bmmOutMode = SINGLE_BATCH;
};

struct MatmulFuncParams {
  bool intrinsicsCheck, enVecND2NZ, enableDoubleCache, enableL1CacheUB;
  uint32_t doMTE2Preload;
  IterateOrder iterateOrder;
  ScheduleType scheduleType;
  bool enableReuse = true;
  bool enableUBReuse;
  bool isPartialOutput = false, isA2B2Shared = false, isEnableChannelSplit = false;
  bool enableKdimReorderLoad = false, enableL1BankConflictOptimise = false, enableRelu = false;
  DecompressionMode decompMode = DecompressionMode::DECOMP_NONE;
};

struct MatmulBiasParams {
  bool enableSetBias = true;
};

struct MatrixOffset {
  int32_t offset, row, col, height, width;
};

namespace ascemu {

// What every Get...Config starts from. `scheme` is the field that selects its way of loading.
constexpr MatmulConfig ConfigOfScheme(bool MatmulConfig::* scheme, bool long_rows, bool many_batches,
                                      bool unit_flag, BatchMode batch_mode) {
  MatmulConfig config;
  config.*scheme = true;
  config.intrinsicsCheck = long_rows;
  config.isNBatch = many_batches;
  config.enUnitFlag = unit_flag;
  config.batchMode = batch_mode;
  config.enableUBReuse = true;
  return config;
}

constexpr void Apply(MatmulConfig& config, const MatmulShapeParams& shapes) {
  config.singleCoreM = shapes.singleCoreM;
  config.singleCoreN = shapes.singleCoreN;
  config.singleCoreK = shapes.singleCoreK;
  config.basicM = shapes.basicM;
  config.basicN = shapes.basicN;
  config.basicK = shapes.basicK;
}

constexpr void Apply(MatmulConfig& config, const MatmulQuantParams& quantisation) {
  config.isPerTensor = quantisation.isPerTensor;
  config.hasAntiQuantOffset = quantisation.hasAntiQuantOffset;
}

constexpr void Apply(MatmulConfig& config, const MatmulBatchParams& batches) {
  config.isNBatch = batches.isNBatch;
  config.batchMode = batches.batchMode;
  config.isBiasBatch = batches.isBiasBatch;
  config.bmmOutMode = batches.bmmOutMode;
}

constexpr void Apply(MatmulConfig& config, const MatmulFuncParams& features) {
  config.intrinsicsCheck = features.intrinsicsCheck;
  config.enVecND2NZ = features.enVecND2NZ;
  config.enableDoubleCache = features.enableDoubleCache;
  config.enableL1CacheUB = features.enableL1CacheUB;
  config.doMTE2Preload = features.doMTE2Preload;
  config.iterateOrder = features.iterateOrder;
  config.scheduleType = features.scheduleType;
  config.enableReuse = features.enableReuse;
  config.enableUBReuse = features.enableUBReuse;
  config.isPartialOutput = features.isPartialOutput;
  config.isA2B2Shared = features.isA2B2Shared;
  config.isEnableChannelSplit = features.isEnableChannelSplit;
  config.enableKdimReorderLoad = features.enableKdimReorderLoad;
  config.enableL1BankConflictOptimise = features.enableL1BankConflictOptimise;
  config.enableRelu = features.enableRelu;
  config.decompMode = features.decompMode;
}

constexpr void Apply(MatmulConfig& config, const MatmulBiasParams& bias) {
  config.enableSetBias = bias.enableSetBias;
}

}  // namespace ascemu

constexpr MatmulConfig GetNormalConfig(bool long_rows = false, bool many_batches = false,
                                       bool vector_nd2nz = false,
                                       BatchMode batch_mode = BatchMode::BATCH_LESS_THAN_L1,
                                       bool reuse_message = true, IterateOrder order = IterateOrder::UNDEF,
                                       ScheduleType schedule = ScheduleType::INNER_PRODUCT,
                                       bool unit_flag = true, bool dual_master = false,
                                       BatchOutMode batch_output = SINGLE_BATCH) {
  auto config = ascemu::ConfigOfScheme(&MatmulConfig::doNorm, long_rows, many_batches, unit_flag, batch_mode);
  config.enVecND2NZ = vector_nd2nz;
  config.enableReuse = reuse_message;
  config.iterateOrder = order;
  config.scheduleType = schedule;
  config.enableMixDualMaster = dual_master;
  config.bmmOutMode = batch_output;
  return config;
}

constexpr MatmulConfig GetMDLConfig(bool long_rows = false, bool many_batches = false, uint32_t preload = 0,
                                    bool vector_nd2nz = false, bool per_tensor = false,
                                    bool has_offset = false, bool unit_flag = false,
                                    bool reuse_message = true, bool reuse_ub = true, bool cache_ub = false,
                                    bool dual_master = false, bool stagger_k = false,
                                    bool avoid_bank_conflicts = false) {
  auto config = ascemu::ConfigOfScheme(&MatmulConfig::doMultiDataLoad, long_rows, many_batches, unit_flag,
                                       BatchMode::NONE);
  ascemu::Apply(config, MatmulQuantParams{per_tensor, has_offset});
  config.doMTE2Preload = preload;
  config.enVecND2NZ = vector_nd2nz;
  config.enableReuse = reuse_message;
  config.enableUBReuse = reuse_ub;
  config.enableL1CacheUB = cache_ub;
  config.enableMixDualMaster = dual_master;
  config.enableKdimReorderLoad = stagger_k;
  config.enableL1BankConflictOptimise = avoid_bank_conflicts;
  return config;
}

constexpr MatmulConfig GetSpecialMDLConfig(bool long_rows = false, bool many_batches = false,
                                           uint32_t preload = 0, bool vector_nd2nz = false,
                                           bool per_tensor = false, bool has_offset = false) {
  auto config = GetMDLConfig(long_rows, many_batches, preload, vector_nd2nz, per_tensor, has_offset);
  config.doMultiDataLoad = false;
  config.doSpecialMDL = true;
  return config;
}

constexpr MatmulConfig GetBasicConfig(uint32_t base_m, uint32_t base_n, uint32_t base_k,
                                      bool long_rows = false, bool many_batches = false,
                                      BatchMode batch_mode = BatchMode::BATCH_LESS_THAN_L1) {
  auto config =
      ascemu::ConfigOfScheme(&MatmulConfig::doBasicBlock, long_rows, many_batches, false, batch_mode);
  ascemu::Apply(config, MatmulShapeParams{0, 0, 0, base_m, base_n, base_k});
  return config;
}

constexpr MatmulConfig GetSpecialBasicConfig(uint32_t base_m, uint32_t base_n, uint32_t base_k,
                                             uint32_t single_m, uint32_t single_n, uint32_t single_k,
                                             uint32_t step_m, uint32_t step_n, bool long_rows = false,
                                             bool many_batches = false,
                                             BatchMode batch_mode = BatchMode::BATCH_LESS_THAN_L1) {
  auto config =
      ascemu::ConfigOfScheme(&MatmulConfig::doSpecialBasicBlock, long_rows, many_batches, false, batch_mode);
  ascemu::Apply(config, MatmulShapeParams{single_m, single_n, single_k, base_m, base_n, base_k});
  config.stepM = step_m;
  config.stepN = step_n;
  config.baseMN = base_m * base_n;
  config.singleCoreMN = single_m * single_n;
  return config;
}

constexpr MatmulConfig GetIBShareNormConfig(bool long_rows = false, bool many_batches = false,
                                            bool vector_nd2nz = false,
                                            BatchMode batch_mode = BatchMode::BATCH_LESS_THAN_L1,
                                            bool double_cache = false, bool unit_flag = true) {
  auto config =
      ascemu::ConfigOfScheme(&MatmulConfig::doIBShareNorm, long_rows, many_batches, unit_flag, batch_mode);
  config.enVecND2NZ = vector_nd2nz;
  config.enableDoubleCache = double_cache;
  return config;
}

inline constexpr MatmulConfig CFG_NORM = GetNormalConfig();
inline constexpr MatmulConfig CFG_MDL = GetMDLConfig();
inline constexpr MatmulConfig MM_CFG_BB = GetBasicConfig(128, 128, 128);
inline constexpr MatmulConfig CFG_IBSHARE_NORM = GetIBShareNormConfig();

template <MatmulConfigMode kMode, typename... Params>
constexpr MatmulConfig GetMMConfig(Params&&... params) {
  MatmulConfig config = kMode == MatmulConfigMode::CONFIG_NORM         ? GetNormalConfig()
                        : kMode == MatmulConfigMode::CONFIG_MDL        ? GetMDLConfig()
                        : kMode == MatmulConfigMode::CONFIG_SPECIALMDL ? GetSpecialMDLConfig()
                                                                       : GetIBShareNormConfig();
  (ascemu::Apply(config, params), ...);
  return config;
}
