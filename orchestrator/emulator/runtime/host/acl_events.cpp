// ACL's events. Work on a stream is done when it is submitted, so a recorded event is complete.

#include <limits>

#include "emulator/host_hooks.h"
#include "host/acl_status.h"

namespace {

struct Event {
  bool recorded = false;
  // Null unless the stream was being captured then.
  aclrtStream stream = nullptr;
};

aclError SetRecorded(aclrtEvent event, bool recorded, aclrtStream stream) {
  if (event == nullptr) return ACL_ERROR_INVALID_PARAM;
  *static_cast<Event*>(event) = {recorded, ascemu::capture::IsActive(stream) ? stream : nullptr};
  return ACL_SUCCESS;
}

bool IsRecorded(aclrtEvent event) { return event != nullptr && static_cast<Event*>(event)->recorded; }

aclrtStream StreamOf(aclrtEvent event) { return static_cast<Event*>(event)->stream; }

}  // namespace

extern "C" {

aclError aclrtCreateEvent(aclrtEvent* event) {
  if (event == nullptr) return ACL_ERROR_INVALID_PARAM;
  *event = new Event;
  return ACL_SUCCESS;
}
aclError aclrtCreateEventWithFlag(aclrtEvent* event, uint32_t) { return aclrtCreateEvent(event); }
aclError aclrtCreateEventExWithFlag(aclrtEvent* event, uint32_t) { return aclrtCreateEvent(event); }

aclError aclrtDestroyEvent(aclrtEvent event) {
  if (event == nullptr) return ACL_ERROR_INVALID_PARAM;
  delete static_cast<Event*>(event);
  return ACL_SUCCESS;
}

aclError aclrtRecordEvent(aclrtEvent event, aclrtStream stream) { return SetRecorded(event, true, stream); }
aclError aclrtResetEvent(aclrtEvent event, aclrtStream) { return SetRecorded(event, false, nullptr); }

aclError aclrtQueryEventStatus(aclrtEvent event, aclrtEventRecordedStatus* status) {
  if (event == nullptr || status == nullptr) return ACL_ERROR_INVALID_PARAM;
  if (ascemu::capture::IsActive(StreamOf(event))) return ascemu::RefuseInCapture("Querying an event");
  *status = IsRecorded(event) ? ACL_EVENT_RECORDED_STATUS_COMPLETE : ACL_EVENT_RECORDED_STATUS_NOT_READY;
  return ACL_SUCCESS;
}

aclError aclrtSynchronizeEvent(aclrtEvent event) {
  return event != nullptr ? aclrtSynchronizeStream(StreamOf(event)) : ACL_ERROR_INVALID_PARAM;
}
aclError aclrtSynchronizeEventWithTimeout(aclrtEvent event, int32_t) { return aclrtSynchronizeEvent(event); }

aclError aclrtStreamWaitEvent(aclrtStream stream, aclrtEvent event) {
  if (event == nullptr) return ACL_ERROR_INVALID_PARAM;
  ascemu_stream_waits(stream, StreamOf(event));
  return ACL_SUCCESS;
}

aclError aclrtEventElapsedTime(float* milliseconds, aclrtEvent start, aclrtEvent end) {
  if (milliseconds == nullptr || !IsRecorded(start) || !IsRecorded(end)) return ACL_ERROR_INVALID_PARAM;
  *milliseconds = std::numeric_limits<float>::quiet_NaN();
  return ACL_SUCCESS;
}

}  // extern "C"
