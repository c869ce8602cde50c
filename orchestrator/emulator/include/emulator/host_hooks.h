// What the host side (ACL and torch_npu) tells the runtime, so that its rules see the whole picture.
#pragma once

#include <cstddef>
#include <functional>

namespace ascemu {

// The host has filled this range of device memory.
void NoteHostWrite(const void* address, size_t bytes);

bool HasUndefinedBytes(const void* address, size_t bytes);
// The host is reading this range of device memory. Reports what no kernel has properly written.
void CheckHostRead(const void* address, size_t bytes);
// Something is reading this allocation. Reports it if a kernel was given it and no byte of it is written.
void CheckEverWritten(const void* address);

// Whether this is host memory from aclrtMallocHost.
bool IsPinned(const void* address);
// Reports that the program needs something that the emulator lacks.
void ReportMissing(const char* what);

// Graph capture, which keeps a stream's work for later instead of doing it.
namespace capture {
bool IsActive(void* stream);
// False if the stream is not being captured. The task is destroyed with its graph.
bool Record(void* stream, std::function<void()> task);
// Reports a call that a card refuses during a capture, and spoils the capture. Gives the message.
const char* Refuse(const char* what);
// For a task that is being replayed. Reports memory that is gone.
bool IsStillAllocated(const char* api, const void* address, size_t bytes);
// The host learns of it at its next synchronisation.
void FailReplay(const char* message);
}  // namespace capture

// torch_npu's task queue, which a direct launch can overtake.
namespace task_queue {
// torch's streams are numbered from 0, the default one. A number serves as a handle too.
inline constexpr int kStreams = 1024;
void* Stream(int number, bool drain);
void NoteQueuedWork();
void NoteSynchronised();
// Runs a handler at once, though the real queue may run it at any time until it is drained.
int RunHandler(const char* name, const std::function<int()>& handler, const char* file, int line);
}  // namespace task_queue

}  // namespace ascemu

// For the verifier, which asks whether a result depends on the kernels. While they are suppressed, launches
// do nothing and fresh memory holds finite values: a NaN would spread even through `0 * result`.
extern "C" long ascemu_launches_so_far();
extern "C" void ascemu_suppress_kernels(bool suppress);

// One stream waits for another, and so joins its capture.
extern "C" void ascemu_stream_waits(void* waiter, void* awaited);

// For Triton's interpreter, which reads and writes device memory itself.
extern "C" void ascemu_note_written(const void* address, size_t bytes);
// To the end of the allocation that holds this address; 0 if none does.
extern "C" size_t ascemu_bytes_from(const void* address);
