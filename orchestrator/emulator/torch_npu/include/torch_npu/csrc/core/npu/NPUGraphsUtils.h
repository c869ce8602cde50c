// Whether the current stream is being captured into a graph.
#pragma once

#include <string>

#include "torch_npu/csrc/core/npu/NPUFunctions.h"

namespace c10_npu {

enum class CaptureStatus { None, Active, Invalidated };

inline CaptureStatus currentStreamCaptureStatus() {
  aclmdlRICaptureStatus status = ACL_MODEL_RI_CAPTURE_STATUS_NONE;
  aclmdlRICaptureGetInfo(getCurrentNPUStream().stream(false), &status, nullptr);
  return static_cast<CaptureStatus>(status);
}

inline CaptureStatus currentStreamCaptureStatusMayInitCtx() { return currentStreamCaptureStatus(); }

inline void assertNotCapturing(const std::string& attempt) {
  TORCH_CHECK(currentStreamCaptureStatus() == CaptureStatus::None, attempt, " while a graph is captured.");
}

}  // namespace c10_npu
