// Prints what the host API answers.

#include <cstdio>

#include "acl/acl_rt.h"
#include "mstx/ms_tools_ext.h"
#include "runtime/rt.h"
#include "tiling/tiling_api.h"
#include "toolchain/slog.h"

namespace optiling {
BEGIN_TILING_DATA_DEF(Plan)
TILING_DATA_FIELD_DEF_STRUCT(SoftMaxTiling, softmax);
TILING_DATA_FIELD_DEF(uint32_t, cores);
END_TILING_DATA_DEF;
}  // namespace optiling

int main() {
  optiling::Plan plan;
  plan.set_cores(7);
  AscendC::SoftMaxTilingFunc(ge::Shape({2, 3, 64}), sizeof(float), 2304, plan.softmax);
  uint32_t words[17] = {};
  plan.SaveToBuffer(words, sizeof(words));
  std::printf("plan=%u,%u,%u\n", words[0], words[1], words[16]);
  plan.softmax.SaveToBuffer(words, plan.softmax.GetDataSize());
  std::printf("steps=%u,%u,%u\n", words[6], words[12], words[13]);

  aclrtEvent start = nullptr;
  aclrtEvent end = nullptr;
  aclrtCreateEvent(&start);
  aclrtCreateEventExWithFlag(&end, ACL_EVENT_TIME_LINE);
  aclrtRecordEvent(start, nullptr);
  float milliseconds = 0;
  std::printf("unrecorded=%d\n", aclrtEventElapsedTime(&milliseconds, start, end));
  aclrtRecordEvent(end, nullptr);
  std::printf("recorded=%d\n", aclrtEventElapsedTime(&milliseconds, start, end));
  std::printf("elapsed=%f\n", milliseconds);

  void* device = nullptr;
  char packed[5] = {};
  aclrtMallocAlign32(&device, 4, ACL_MEM_MALLOC_HUGE_FIRST);
  aclrtMemcpy2d(device, 16, "ab-cd-", 3, 2, 2, ACL_MEMCPY_HOST_TO_DEVICE);
  aclrtMemcpy2d(packed, 2, device, 16, 2, 2, ACL_MEMCPY_DEVICE_TO_HOST);
  std::printf("rows=%s\n", packed);
  aclrtMemcpy(packed + 2, 2, device, 2, ACL_MEMCPY_HOST_TO_DEVICE);
  std::printf("against_its_kind=%s\n", packed);

  aclrtSetDevice(1);
  std::printf("error=%d\n", aclrtGetLastError(ACL_RT_THREAD_LEVEL));
  std::printf("cleared=%d\n", aclrtPeekAtLastError(ACL_RT_THREAD_LEVEL));
  char on_stack = 0;
  std::printf("foreign=%d\n", aclrtFreeHost(&on_stack));

  auto* platform = platform_ascendc::PlatformAscendCManager::GetInstance();
  uint64_t ub = 0;
  platform->ReserveLocalMemory(platform_ascendc::ReservedSize::RESERVED_SIZE_16K);
  platform->GetCoreMemSize(platform_ascendc::CoreMemType::UB, ub);
  std::printf("ub=%lu\nblocks=%u\n", ub, platform->CalcTschNumBlocks(7, 20, 40));

  using platform_ascendc::CoreMemType;
  uint64_t l2 = 0, hbm = 0, rate = 0;
  platform->GetCoreMemSize(CoreMemType::L2, l2);
  platform->GetCoreMemSize(CoreMemType::HBM, hbm);
  platform->GetCoreMemBw(CoreMemType::L2, rate);
  int64_t cores = 0;
  aclGetDeviceCapability(0, ACL_DEVICE_INFO_VECTOR_CORE_NUM, &cores);
  std::printf("outer=%lu,%lu,%lu\ncores=%ld\n", l2 >> 20, hbm >> 30, rate, cores);

  dlog_info(OP, "logged %s", "too early");
  dlog_setlevel(OP, DLOG_INFO, 0);
  dlog_info(OP, "logged %d", 7);
  DlogFlush();

  char soc[16], text[8];
  rtGetSocVersion(soc, sizeof(soc));
  const int too_long = sprintf_s(text, sizeof(text), "%s", soc);
  std::printf("soc=%s,%d,%d\n", soc, too_long, snprintf_s(text, sizeof(text), 7, "%d", 123));

  aclrtStream stream = nullptr;
  aclmdlRI graph = nullptr;
  char* pinned = nullptr;
  aclrtCreateStream(&stream);
  aclrtMallocHost(reinterpret_cast<void**>(&pinned), 3);
  aclmdlRICaptureBegin(stream, ACL_MODEL_RI_CAPTURE_MODE_GLOBAL);
  mstxMarkA("fill", stream);
  aclrtMemsetAsync(device, 1, 'x', 1, stream);
  aclrtMemcpyAsync(pinned, 2, device, 2, ACL_MEMCPY_DEVICE_TO_HOST, stream);
  aclmdlRICaptureEnd(stream, &graph);
  std::printf("captured=%s\n", pinned);
  aclmdlRIExecute(graph, -1);
  std::printf("replayed=%s\n", pinned);

  aclmdlRICaptureBegin(stream, ACL_MODEL_RI_CAPTURE_MODE_GLOBAL);
  std::printf("blocking=%d\n", aclrtMemset(device, 1, 0, 1));
  std::printf("waiting=%d\n", aclrtSynchronizeStream(stream));
  std::printf("spoilt=%d\n", aclmdlRICaptureEnd(stream, &graph));
}
