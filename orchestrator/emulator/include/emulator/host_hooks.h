// What the host side (ACL and torch_npu) tells the runtime, so that its rules see the whole picture.
#pragma once

#include <cstddef>

namespace ascemu {

// The host has filled this range of device memory.
void NoteHostWrite(const void* address, size_t bytes);

bool HasUndefinedBytes(const void* address, size_t bytes);
// The host is reading this range of device memory. Reports what no kernel has properly written.
void CheckHostRead(const void* address, size_t bytes);

// torch_npu's task queue, which a direct launch can overtake.
namespace task_queue {
void* Stream(bool drain);
void NoteQueuedWork();
void NoteSynchronised();
// Between these, launches come from the queue itself.
void EnterQueuedLaunch();
void LeaveQueuedLaunch();
}  // namespace task_queue

}  // namespace ascemu

// For the verifier, which asks whether a result depends on the kernels. While they are suppressed, launches
// do nothing and fresh memory holds finite values: a NaN would spread even through `0 * result`.
extern "C" long ascemu_launches_so_far();
extern "C" void ascemu_suppress_kernels(bool suppress);

// For Triton's interpreter, which reads and writes device memory itself.
extern "C" void ascemu_note_written(const void* address, size_t bytes);
// To the end of the allocation that holds this address; 0 if none does.
extern "C" size_t ascemu_bytes_from(const void* address);
