// The way of results to the tensor that a call names, and the client's waiting for them.
#pragma once

#include <functional>

#include "library/matmul/objects.h"

namespace ascemu::matmul {

Output OutputFor(const Call& call, const Object& object, const MatmulResult& result);
// The elements from the start of an output to the end of all that the product writes there.
int64_t ExtentOf(const Product& product, const Output& output);

// Has the cube core run `write`, which fills `elements` of the output that it is given.
void Deliver(const Call& call, Object& object, const MatmulResult& result, int64_t elements,
             bool holds_server, std::function<void(Engine&, const Output&)> write);

// Has the cube core run `write` for each of the results of an asynchronous call.
void SubmitEach(const Call& call, Object& object, int64_t results,
                std::function<void(Engine&, int64_t)> write);
// Waits for the next of them, and returns its index.
int64_t AwaitNext(const Call& call, Object& object);

// Faults unless SetWorkspace has given that much.
Global RequireWorkspace(const Call& call, const Object& object, int64_t elements);
void RequireRoomForC(const Call& call, const Local& c, int64_t elements);

}  // namespace ascemu::matmul
