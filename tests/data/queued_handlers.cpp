// Handlers for torch_npu's task queue. A line that must draw a finding ends in that finding's kind.

#include <cstdint>
#include <functional>
#include <thread>

#include "torch_npu/csrc/aten/common/from_blob.h"
#include "torch_npu/csrc/framework/OpCommand.h"

using at_npu::native::OpCommand;

extern "C" void launch_scale(void* stream, void* x, void* y, float factor);

namespace {

int Use(int64_t value) { return value == -1; }

void Drain() { c10_npu::getCurrentNPUStream().synchronize(); }

[[gnu::noinline]] void QueueByReference(const int64_t& value) {
  OpCommand::RunOpApi("outer", [&] { return Use(value); });
}

[[gnu::noinline]] void QueueOwnLocal(int64_t value) {
  OpCommand::RunOpApi("inner", [&] { return Use(value); });  // dangling_capture
}

void* Fresh(size_t bytes) { return c10::GetAllocator(at::kPrivateUse1)->allocate(bytes).get(); }

}  // namespace

extern "C" {

void by_reference(int64_t value) {
  OpCommand command;
  command.SetCustomHandler([&]() -> int {  // dangling_capture
    return Use(value);
  });
  command.Name("by_reference").Run();
}

void pointer_by_value(int64_t value) {
  const int64_t* pointer = &value;
  const std::function<int()> handler = [=] { return Use(*pointer); };
  OpCommand::RunOpApiV2("pointer_by_value", handler);  // dangling_capture
}

void loop_variable(int64_t count) {
  for (int64_t index = 0; index < count; ++index) {
    OpCommand::RunOpApi("loop_variable", [&] { return Use(index); });  // dangling_capture
  }
  Drain();
}

void helper_returns_first(int64_t value) {
  QueueOwnLocal(value);
  Drain();
}

void by_value(int64_t value) {
  // A pointer that is never followed, like the stale bytes in a closure's padding.
  const int64_t* unused = &value;
  OpCommand::RunOpApi("by_value", [=] { return Use(value) + (unused == nullptr); });
}

void reference_to_static(int64_t value) {
  static int64_t kept = value;
  const int64_t& reference = kept;
  OpCommand::RunOpApi("reference_to_static", [&] { return Use(reference); });
}

void drained_in_time(int64_t value) {
  QueueByReference(value);
  c10_npu::getCurrentNPUStream().stream();
  OpCommand::RunOpApi("drained_in_time", [&] { return Use(value); }, true);
}

void on_another_thread(int64_t value) { std::thread(drained_in_time, value).join(); }

// The scratch tensor is gone before the launch, which is safe unless another allocation can take its place.
void through_freed_scratch(void* x, void* y, size_t allocated_meanwhile) {
  void* stream = c10_npu::getCurrentNPUStream().stream(false);
  void* scratch = Fresh(32);
  const c10::DataPtr other = c10::GetAllocator(at::kPrivateUse1)->allocate(allocated_meanwhile);
  OpCommand::RunOpApi("scale", [=] {
    launch_scale(stream, x, scratch, 2);
    launch_scale(stream, scratch, y, 3);
    return 0;
  });
}

float second_of_blob(void* data) {
  const at::Tensor tensor = at_npu::native::from_blob(data, {8}, at::kFloat);
  return tensor.is_privateuseone() ? tensor[1].item<float>() : -1;
}

}  // extern "C"
