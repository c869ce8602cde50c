// ACL's profiler. The emulator measures nothing, so its calls succeed and write nothing.
#pragma once

#include <string_view>

#include "acl.h"

inline constexpr uint64_t ACL_PROF_ACL_API = 0x1;
inline constexpr uint64_t ACL_PROF_TASK_TIME = 0x2;
inline constexpr uint64_t ACL_PROF_AICORE_METRICS = 0x4;
inline constexpr uint64_t ACL_PROF_AICPU = 0x8;
inline constexpr uint64_t ACL_PROF_L2CACHE = 0x10;
inline constexpr uint64_t ACL_PROF_HCCL_TRACE = 0x20;
inline constexpr uint64_t ACL_PROF_TRAINING_TRACE = 0x40;
inline constexpr uint64_t ACL_PROF_MSPROFTX = 0x80;
inline constexpr uint64_t ACL_PROF_RUNTIME_API = 0x100;
inline constexpr uint64_t ACL_PROF_TASK_TIME_L0 = 0x800;
inline constexpr uint64_t ACL_PROF_TASK_MEMORY = 0x1000;
inline constexpr uint64_t ACL_PROF_TASK_TIME_L2 = 0x2000;
inline constexpr uint64_t ACL_PROF_OP_ATTR = 0x4000;

enum aclprofAicoreMetrics {
  ACL_AICORE_ARITHMETIC_UTILIZATION,
  ACL_AICORE_PIPE_UTILIZATION,
  ACL_AICORE_MEMORY_BANDWIDTH,
  ACL_AICORE_L0B_AND_WIDTH,
  ACL_AICORE_RESOURCE_CONFLICT_RATIO,
  ACL_AICORE_MEMORY_UB,
  ACL_AICORE_L2_CACHE,
  ACL_AICORE_PIPE_EXECUTE_UTILIZATION,
  ACL_AICORE_MEMORY_ACCESS,
  ACL_AICORE_NONE = 0xFF,
};

enum aclprofConfigType {
  ACL_PROF_ARGS_MIN,
  ACL_PROF_STORAGE_LIMIT,
  ACL_PROF_SYS_HARDWARE_MEM_FREQ = 3,
  ACL_PROF_LLC_MODE,
  ACL_PROF_SYS_IO_FREQ,
  ACL_PROF_SYS_INTERCONNECTION_FREQ,
  ACL_PROF_DVPP_FREQ,
  ACL_PROF_HOST_SYS,
  ACL_PROF_HOST_SYS_USAGE,
  ACL_PROF_HOST_SYS_USAGE_FREQ,
  ACL_PROF_LOW_POWER_FREQ,
  ACL_PROF_SYS_MEM_SERVICEFLOW,
  ACL_PROF_SYS_CPU_FREQ,
  ACL_PROF_OPTYPE,
  ACL_PROF_NTS_METRICS,
  ACL_PROF_PATH,
  ACL_PROF_ARGS_MAX,
};

enum aclprofStepTag { ACL_STEP_START, ACL_STEP_END };

struct aclprofAicoreEvents;
struct aclprofConfig {};
struct aclprofStepInfo {};

// Projects declare the next three themselves unless this is defined.
#define ACL_PROF_TENSOR_INFO_DEFINED
#define ACL_PROF_TENSOR_DATA_SHAPE_LEN 8
#define ACL_PROF_EVENT_ATTR_VERSION 1
enum aclprofMessageType { ACL_PROF_MESSAGE_TYPE_TENSOR_INFO };

struct aclprofTensor {
  uint32_t type, format, dataType, shapeDim, shape[ACL_PROF_TENSOR_DATA_SHAPE_LEN];
};

struct aclprofTensorInfo {
  uint64_t opNameId, opTypeId;
  uint32_t resv, tensorNum, kernelType, blockNums;
  void* stream;
  aclprofTensor* tensors;
};

struct aclprofEventAttributes {
  uint16_t version, size;
  uint32_t messageType;
  union Message {
    aclprofTensorInfo* tensorInfo;
  } message;
};

extern "C" {

inline aclError aclprofInit(const char*, size_t) { return ACL_SUCCESS; }
inline aclError aclprofFinalize() { return ACL_SUCCESS; }
inline aclError aclprofSetConfig(aclprofConfigType, const char*, size_t) { return ACL_SUCCESS; }
inline aclprofConfig* aclprofCreateConfig(uint32_t*, uint32_t, aclprofAicoreMetrics,
                                          const aclprofAicoreEvents*, uint64_t) {
  return new aclprofConfig;
}
inline aclError aclprofDestroyConfig(const aclprofConfig* config) {
  delete config;
  return ACL_SUCCESS;
}
inline aclError aclprofStart(const aclprofConfig*) { return ACL_SUCCESS; }
inline aclError aclprofStop(const aclprofConfig*) { return ACL_SUCCESS; }

inline aclprofStepInfo* aclprofCreateStepInfo() { return new aclprofStepInfo; }
inline void aclprofDestroyStepInfo(aclprofStepInfo* step) { delete step; }
inline aclError aclprofGetStepTimestamp(aclprofStepInfo*, aclprofStepTag, aclrtStream) { return ACL_SUCCESS; }

inline void* aclprofCreateStamp() { return new char; }
inline void aclprofDestroyStamp(void* stamp) { delete static_cast<char*>(stamp); }
inline aclError aclprofSetStampTraceMessage(void*, const char*, uint32_t) { return ACL_SUCCESS; }
inline aclError aclprofMark(void*) { return ACL_SUCCESS; }
inline aclError aclprofMarkEx(const char*, size_t, aclrtStream) { return ACL_SUCCESS; }
inline aclError aclprofPush(void*) { return ACL_SUCCESS; }
inline aclError aclprofPop() { return ACL_SUCCESS; }
inline aclError aclprofRangeStart(void*, uint32_t* range) {
  *range = 1;
  return ACL_SUCCESS;
}
inline aclError aclprofRangeStop(uint32_t) { return ACL_SUCCESS; }
inline aclError aclprofRangePushEx(aclprofEventAttributes*) { return ACL_SUCCESS; }
inline aclError aclprofRangePop() { return ACL_SUCCESS; }
inline uint64_t aclprofStr2Id(const char* text) { return std::hash<std::string_view>()(text); }

}  // extern "C"
