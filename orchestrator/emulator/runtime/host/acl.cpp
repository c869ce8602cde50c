// ACL's devices, contexts, streams and errors. Work is done when it is submitted, unless it is captured.

#include "acl/acl.h"

#include <cstdlib>
#include <utility>

#include "emulator/host_hooks.h"
#include "host/acl_status.h"
#include "machine/chip.h"
#include "report/findings.h"
#include "tiling/platform/platform_ascendc.h"

using ascemu::Answer;
using ascemu::Fail;

namespace {

thread_local std::string recent_error;
thread_local aclError last_error = ACL_SUCCESS;
char default_context;
thread_local aclrtContext current_context = &default_context;

aclError CreateHandle(void** handle) {
  if (handle == nullptr) return ACL_ERROR_INVALID_PARAM;
  *handle = std::malloc(1);
  return ACL_SUCCESS;
}

aclError Release(void* handle) {
  std::free(handle);
  return ACL_SUCCESS;
}

aclError CheckDevice(int64_t device) {
  return device == 0 ? ACL_SUCCESS : Fail(ACL_ERROR_RT_INVALID_DEVICEID, "The emulator has one device, 0.");
}

aclError TellOfFault() {
  std::string fault = ascemu::TakeFault();
  return fault.empty() ? ACL_SUCCESS : Fail(ACL_ERROR_RT_VECTOR_CORE_EXCEPTION, std::move(fault));
}

uint64_t MemoryBytes(platform_ascendc::CoreMemType memory) {
  uint64_t bytes = 0;
  platform_ascendc::PlatformAscendC(nullptr).GetCoreMemSize(memory, bytes);
  return bytes;
}

}  // namespace

aclError ascemu::Fail(aclError code, std::string message) {
  recent_error = std::move(message);
  return last_error = code;
}

extern "C" {

aclError aclInit(const char*) { return ACL_SUCCESS; }
aclError aclFinalize() { return ACL_SUCCESS; }
const char* aclGetRecentErrMsg() { return recent_error.empty() ? nullptr : recent_error.c_str(); }
aclError aclrtGetLastError(aclrtLastErrLevel) { return std::exchange(last_error, ACL_SUCCESS); }
aclError aclrtPeekAtLastError(aclrtLastErrLevel) { return last_error; }
aclError aclrtGetRunMode(aclrtRunMode* mode) { return Answer(mode, ACL_HOST); }

aclError aclrtSetDevice(int32_t device) { return CheckDevice(device); }
aclError aclrtResetDevice(int32_t device) { return CheckDevice(device); }
aclError aclrtResetDeviceForce(int32_t device) { return CheckDevice(device); }
aclError aclrtGetDevice(int32_t* device) { return Answer(device, 0); }
aclError aclrtGetDeviceCount(uint32_t* count) { return Answer(count, 1); }
const char* aclrtGetSocName() { return ascemu::CurrentChip().soc; }

aclError aclrtGetDeviceInfo(uint32_t device, aclrtDevAttr attribute, int64_t* value) {
  if (const aclError status = CheckDevice(device); status != ACL_SUCCESS) return status;
  const ascemu::Chip& chip = ascemu::CurrentChip();
  switch (attribute) {
    case ACL_DEV_ATTR_AICORE_CORE_NUM:
      return Answer(value, chip.ai_cores);
    case ACL_DEV_ATTR_CUBE_CORE_NUM:
      return Answer(value, chip.cube_cores);
    case ACL_DEV_ATTR_VECTOR_CORE_NUM:
      return Answer(value, chip.vector_cores);
    case ACL_DEV_ATTR_UBUF_PER_VECTOR_CORE:
      return Answer(value, chip.ub_bytes);
    case ACL_DEV_ATTR_NPU_ARCH:
      return Answer(value, chip.arch);
    case ACL_DEV_ATTR_L2_CACHE_SIZE:
      return Answer(value, MemoryBytes(platform_ascendc::CoreMemType::L2));
    case ACL_DEV_ATTR_TOTAL_GLOBAL_MEM_SIZE:
      return Answer(value, MemoryBytes(platform_ascendc::CoreMemType::HBM));
    case ACL_DEV_ATTR_PHY_CHIP_ID:
    case ACL_DEV_ATTR_IS_VIRTUAL:
      return Answer(value, 0);
    default:
      const std::string what = ascemu::Format("the attribute %d of aclrtGetDeviceInfo", attribute);
      ascemu::ReportMissing(what.c_str());
      return Fail(ACL_ERROR_RT_FEATURE_NOT_SUPPORT, "The emulator lacks " + what + ".");
  }
}

aclError aclGetDeviceCapability(uint32_t device, aclDeviceInfo what, int64_t* value) {
  constexpr aclrtDevAttr kAttributes[] = {ACL_DEV_ATTR_AICORE_CORE_NUM, ACL_DEV_ATTR_VECTOR_CORE_NUM,
                                          ACL_DEV_ATTR_L2_CACHE_SIZE};
  if (what < ACL_DEVICE_INFO_AI_CORE_NUM || what > ACL_DEVICE_INFO_L2_SIZE) return ACL_ERROR_INVALID_PARAM;
  return aclrtGetDeviceInfo(device, kAttributes[what], value);
}

aclError aclrtGetResInCurrentThread(aclrtDevResLimitType type, uint32_t* cores) {
  const ascemu::Chip& chip = ascemu::CurrentChip();
  return Answer(cores, type == ACL_RT_DEV_RES_CUBE_CORE ? chip.cube_cores : chip.vector_cores);
}
aclError aclrtGetDeviceResLimit(int32_t device, aclrtDevResLimitType type, uint32_t* cores) {
  const aclError status = CheckDevice(device);
  return status == ACL_SUCCESS ? aclrtGetResInCurrentThread(type, cores) : status;
}
aclError aclrtGetStreamResLimit(aclrtStream, aclrtDevResLimitType type, uint32_t* cores) {
  return aclrtGetResInCurrentThread(type, cores);
}

aclError aclrtGetDeviceSatMode(aclrtFloatOverflowMode* mode) {
  return Answer(mode, ACL_RT_OVERFLOW_MODE_INFNAN);
}
aclError aclrtSetOpWaitTimeout(uint32_t) { return ACL_SUCCESS; }
aclError aclrtSetOpExecuteTimeOut(uint32_t) { return ACL_SUCCESS; }

aclError aclrtCreateContext(aclrtContext* context, int32_t device) {
  aclError status = CheckDevice(device);
  if (status == ACL_SUCCESS) status = CreateHandle(context);
  return status == ACL_SUCCESS ? aclrtSetCurrentContext(*context) : status;
}
aclError aclrtDestroyContext(aclrtContext context) {
  if (context == &default_context)
    return Fail(ACL_ERROR_INVALID_PARAM, "The default context cannot be destroyed.");
  if (context == current_context) current_context = &default_context;
  return Release(context);
}
aclError aclrtSetCurrentContext(aclrtContext context) {
  current_context = context;
  return ACL_SUCCESS;
}
aclError aclrtGetCurrentContext(aclrtContext* context) { return Answer(context, current_context); }
aclError aclrtCtxGetCurrentDefaultStream(aclrtStream* stream) { return Answer(stream, nullptr); }

aclError aclrtCreateStream(aclrtStream* stream) { return CreateHandle(stream); }
aclError aclrtDestroyStream(aclrtStream stream) { return Release(stream); }
aclError aclrtCreateStreamWithConfig(aclrtStream* stream, uint32_t, uint32_t) { return CreateHandle(stream); }
aclError aclrtDestroyStreamForce(aclrtStream stream) { return Release(stream); }
aclError aclrtStreamQuery(aclrtStream stream, aclrtStreamStatus* status) {
  if (ascemu::capture::IsActive(stream)) return ascemu::RefuseInCapture("Querying the stream");
  return Answer(status, ACL_STREAM_STATUS_COMPLETE);
}

aclError aclrtSetStreamFailureMode(aclrtStream, uint64_t) { return ACL_SUCCESS; }

aclError aclrtLaunchHostFunc(aclrtStream stream, aclrtHostFunc function, void* argument) {
  if (function == nullptr) return ACL_ERROR_INVALID_PARAM;
  if (!ascemu::capture::Record(stream, [=] { function(argument); })) function(argument);
  return ACL_SUCCESS;
}

aclError aclrtSynchronizeDevice() {
  if (ascemu::capture::IsAnyActive()) return ascemu::RefuseInCapture("Synchronising the device");
  return TellOfFault();
}
aclError aclrtSynchronizeDeviceWithTimeout(int32_t) { return aclrtSynchronizeDevice(); }

aclError aclrtSynchronizeStream(aclrtStream stream) {
  return ascemu::capture::IsActive(stream) ? ascemu::RefuseInCapture("Synchronising the stream")
                                           : TellOfFault();
}
aclError aclrtSynchronizeStreamWithTimeout(aclrtStream stream, int32_t) {
  return aclrtSynchronizeStream(stream);
}

size_t aclDataTypeSize(aclDataType type) {
  switch (type) {
    case ACL_INT8:
    case ACL_UINT8:
    case ACL_BOOL:
    case ACL_HIFLOAT8:
    case ACL_FLOAT8_E5M2:
    case ACL_FLOAT8_E4M3FN:
    case ACL_FLOAT8_E8M0:
      return 1;
    case ACL_FLOAT16:
    case ACL_BF16:
    case ACL_INT16:
    case ACL_UINT16:
      return 2;
    case ACL_FLOAT:
    case ACL_INT32:
    case ACL_UINT32:
    case ACL_COMPLEX32:
      return 4;
    case ACL_DOUBLE:
    case ACL_INT64:
    case ACL_UINT64:
    case ACL_COMPLEX64:
      return 8;
    case ACL_COMPLEX128:
      return 16;
    default:
      return 0;
  }
}

float aclFloat16ToFloat(aclFloat16 value) { return half::FromBits(value); }
aclFloat16 aclFloatToFloat16(float value) { return half(value).bits; }

}  // extern "C"

void ascemu::ReportMissing(const char* what) {
  Report(Severity::kUnsupported, {"unsupported_api", Site::Unknown(), Format("The emulator lacks %s.", what),
                                  "Only a real NPU can give a verdict on code that uses it."});
}
