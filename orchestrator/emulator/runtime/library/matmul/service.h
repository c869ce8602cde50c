// Getting work done on the cube core: at once for an object of its own, and by a message for a client.
#pragma once

#include "library/matmul/objects.h"

namespace ascemu::matmul {

struct Terms {
  int64_t replies = 0;
  bool holds_server = false;
  // Whether the work writes to the client's UB.
  bool writes_ub = false;
};

// False where the object's calls do nothing. Faults where they would hang or crash.
bool IsActive(const Call& call, const Object& object);

void Submit(const Call& call, Object& object, const Terms& terms, Work work);
// For the oldest reply that the client has not yet waited for.
void AwaitReply(const Call& call, Object& object, pipe_t pipe = PIPE_S);
// Until the cube core has done all that the client has asked for.
void AwaitServer(const Call& call, Object& object);

}  // namespace ascemu::matmul
