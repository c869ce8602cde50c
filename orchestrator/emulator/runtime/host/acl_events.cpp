// ACL's events. Work on a stream is done when it is submitted, so a recorded event is complete.

#include <limits>

#include "acl/acl.h"

namespace {

struct Event {
  bool recorded = false;
};

aclError SetRecorded(aclrtEvent event, bool recorded) {
  if (event == nullptr) return ACL_ERROR_INVALID_PARAM;
  static_cast<Event*>(event)->recorded = recorded;
  return ACL_SUCCESS;
}

bool IsRecorded(aclrtEvent event) { return event != nullptr && static_cast<Event*>(event)->recorded; }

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

aclError aclrtRecordEvent(aclrtEvent event, aclrtStream) { return SetRecorded(event, true); }
aclError aclrtResetEvent(aclrtEvent event, aclrtStream) { return SetRecorded(event, false); }

aclError aclrtQueryEventStatus(aclrtEvent event, aclrtEventRecordedStatus* status) {
  if (event == nullptr || status == nullptr) return ACL_ERROR_INVALID_PARAM;
  *status = IsRecorded(event) ? ACL_EVENT_RECORDED_STATUS_COMPLETE : ACL_EVENT_RECORDED_STATUS_NOT_READY;
  return ACL_SUCCESS;
}

aclError aclrtSynchronizeEvent(aclrtEvent event) {
  return event != nullptr ? aclrtSynchronizeDevice() : ACL_ERROR_INVALID_PARAM;
}

aclError aclrtStreamWaitEvent(aclrtStream, aclrtEvent event) {
  return event != nullptr ? ACL_SUCCESS : ACL_ERROR_INVALID_PARAM;
}

aclError aclrtEventElapsedTime(float* milliseconds, aclrtEvent start, aclrtEvent end) {
  if (milliseconds == nullptr || !IsRecorded(start) || !IsRecorded(end)) return ACL_ERROR_INVALID_PARAM;
  *milliseconds = std::numeric_limits<float>::quiet_NaN();
  return ACL_SUCCESS;
}

}  // extern "C"
