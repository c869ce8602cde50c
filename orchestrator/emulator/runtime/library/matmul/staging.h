// Matrices in a client's UB, which reach the cube core and come back from it through GM.
#pragma once

#include "library/matmul/objects.h"

namespace ascemu::matmul {

// Copies the whole tensor out, as the vendor's client does, and returns where it is then.
Global StageInput(const Call& call, Object& object, MatmulInput input, const Local& tensor);

// Where the cube core is to put results, which CopyToUb then fetches.
Global StagingForResults(const Call& call, const Object& object);
void CopyToUb(const Call& call, const Local& dst, const Global& src, int64_t bytes);

void RequireRoomInUb(const Call& call, const Local& tensor, const char* name, int64_t bytes,
                     const char* hint);

}  // namespace ascemu::matmul
