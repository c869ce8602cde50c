// ACL's capture and replay of graphs.

#include <fstream>
#include <utility>

#include "host/acl_status.h"
#include "rules/task_queue.h"

using namespace ascemu;
using capture::Graph;

extern "C" {

aclError aclmdlRICaptureBegin(aclrtStream stream, aclmdlRICaptureMode mode) {
  if (task_queue::Identity(stream) == nullptr)
    return Fail(ACL_ERROR_RT_PARAM_INVALID, "The default stream cannot be captured.");
  if (capture::IsActive(stream))
    return Fail(ACL_ERROR_RT_STREAM_CAPTURED, "The stream is being captured already.");
  auto* graph = new Graph;
  graph->is_relaxed = mode == ACL_MODEL_RI_CAPTURE_MODE_RELAXED;
  capture::Begin(*graph, stream);
  return ACL_SUCCESS;
}

aclError aclmdlRICaptureGetInfo(aclrtStream stream, aclmdlRICaptureStatus* status, aclmdlRI* handle) {
  Graph* graph = capture::GraphOf(stream);
  Answer(handle, graph);
  Answer(status, graph == nullptr   ? ACL_MODEL_RI_CAPTURE_STATUS_NONE
                 : graph->is_spoilt ? ACL_MODEL_RI_CAPTURE_STATUS_INVALIDATED
                                    : ACL_MODEL_RI_CAPTURE_STATUS_ACTIVE);
  return status != nullptr || handle != nullptr ? ACL_SUCCESS : ACL_ERROR_INVALID_PARAM;
}

aclError aclmdlRICaptureThreadExchangeMode(aclmdlRICaptureMode* mode) {
  thread_local aclmdlRICaptureMode thread_mode = ACL_MODEL_RI_CAPTURE_MODE_GLOBAL;
  if (mode == nullptr) return ACL_ERROR_INVALID_PARAM;
  std::swap(*mode, thread_mode);
  capture::RelaxThread(thread_mode == ACL_MODEL_RI_CAPTURE_MODE_RELAXED);
  return ACL_SUCCESS;
}

aclError aclmdlRICaptureEnd(aclrtStream stream, aclmdlRI* handle) {
  Graph* graph = capture::GraphOf(stream);
  if (graph == nullptr) return Fail(ACL_ERROR_RT_STREAM_NOT_CAPTURED, "The stream is not being captured.");
  capture::End(*graph);
  if (!graph->is_spoilt) return Answer(handle, graph);
  delete graph;
  Answer(handle, nullptr);
  return Fail(ACL_ERROR_RT_STREAM_CAPTURE_INVALIDATED,
              "The capture was spoilt by a call that it does not allow.");
}

aclError aclmdlRIExecuteAsync(aclmdlRI handle, aclrtStream stream) {
  if (handle == nullptr) return Fail(ACL_ERROR_INVALID_PARAM, "There is no graph to replay.");
  if (capture::IsActive(stream)) return RefuseInCapture("Replaying a graph");
  for (const auto& task : static_cast<Graph*>(handle)->tasks) task();
  return ACL_SUCCESS;
}

aclError aclmdlRIExecute(aclmdlRI handle, int32_t) {
  const aclError status = aclmdlRIExecuteAsync(handle, nullptr);
  return status == ACL_SUCCESS ? aclrtSynchronizeStream(nullptr) : status;
}

aclError aclmdlRIDebugJsonPrint(aclmdlRI handle, const char* path, uint32_t) {
  if (handle == nullptr || path == nullptr) return ACL_ERROR_INVALID_PARAM;
  return std::ofstream(path) << "[]\n" ? ACL_SUCCESS : ACL_ERROR_INVALID_FILE;
}

aclError aclmdlRIDestroy(aclmdlRI handle) {
  if (handle == nullptr) return ACL_ERROR_INVALID_PARAM;
  capture::End(*static_cast<Graph*>(handle));
  delete static_cast<Graph*>(handle);
  return ACL_SUCCESS;
}

}  // extern "C"
