// TQue and TQueBind. What would hang the chip faults at once.

#include "ascendc/pipe.h"
#include "findings.h"
#include "scheduler.h"
#include "ub_layout.h"

namespace ascemu {
namespace {

using State = QueueBuffer::State;

[[noreturn]] void Misuse(const Call& call, const std::string& problem, const char* hint) {
  Fault({"queue_misuse", call.site, Format("%s: %s", call.api, problem.c_str()), hint});
}

Queue& QueueFor(const Call& call, UbLayout& layout, int32_t id) {
  if (id < 0 || id >= static_cast<int32_t>(layout.queues.size())) {
    Misuse(call, "this queue has no buffers.",
           "Call TPipe::InitBuffer on it first, and again after a Reset.");
  }
  return layout.queues[id];
}

QueueBuffer& BufferOf(const Call& call, UbLayout& layout, const Local& tensor) {
  if (tensor.queue_buffer < 0 || tensor.queue_buffer >= static_cast<int32_t>(layout.buffers.size())) {
    Misuse(call, "this tensor did not come from a queue.", "Pass a tensor from AllocTensor or DeQue.");
  }
  QueueBuffer& buffer = layout.buffers[tensor.queue_buffer];
  if (buffer.state == State::kFree) {
    Misuse(call, "this tensor was already freed.", "Each AllocTensor pairs with exactly one FreeTensor.");
  }
  return buffer;
}

// Buffers are handed out in turn, as on the chip.
QueueBuffer* NextFreeBuffer(UbLayout& layout, const Queue& queue) {
  for (int32_t tried = 0; tried < queue.buffers; ++tried) {
    QueueBuffer& buffer = layout.buffers[queue.first_buffer + (queue.next_buffer + tried) % queue.buffers];
    if (buffer.state == State::kFree) return &buffer;
  }
  return nullptr;
}

}  // namespace

int32_t CreateQueue(const Call& call, AscendC::TPosition source, AscendC::TPosition destination,
                    int32_t depth, int64_t buffers, int64_t bytes) {
  Core& core = CoreFor(call);
  UbLayout& layout = core.layout;
  if (buffers < 1 || buffers > 64) {
    Misuse(call, Format("a queue cannot have %ld buffers.", buffers),
           "The arguments are the queue, the number of buffers (2 to double-buffer) and the bytes of each.");
  }
  const auto first = static_cast<int32_t>(layout.buffers.size());
  for (int32_t i = 0; i < buffers; ++i) {
    Local view = ReserveUb(call, core, bytes);
    view.queue_buffer = first + i;
    layout.buffers.push_back({view});
  }
  // A queue from UB to UB passes what was copied in straight on to be copied out.
  const pipe_t producer = destination == AscendC::TPosition::GM ? PIPE_V : PIPE_MTE2;
  const pipe_t consumer = source == AscendC::TPosition::GM ? PIPE_V : PIPE_MTE3;
  layout.queues.push_back({producer, consumer, depth, first, static_cast<int32_t>(buffers)});
  return static_cast<int32_t>(layout.queues.size()) - 1;
}

Local AllocateFromQueue(const Call& call, int32_t id) {
  UbLayout& layout = CoreFor(call).layout;
  Queue& queue = QueueFor(call, layout, id);
  QueueBuffer* buffer = NextFreeBuffer(layout, queue);
  if (buffer == nullptr) {
    const Site& oldest = layout.buffers[queue.first_buffer + queue.next_buffer].taken_at;
    Misuse(call,
           Format("all %d buffers of this queue are in use (one since %s), so the chip would wait for ever.",
                  queue.buffers, Describe(oldest).c_str()),
           "Call FreeTensor on every path, or give the queue more buffers.");
  }
  queue.next_buffer = (buffer->view.queue_buffer - queue.first_buffer + 1) % queue.buffers;
  buffer->state = State::kHeld;
  buffer->taken_at = call.site;
  return buffer->view;
}

void ReturnToQueue(const Call& call, int32_t id, const Local& tensor) {
  UbLayout& layout = CoreFor(call).layout;
  QueueFor(call, layout, id);
  BufferOf(call, layout, tensor).state = State::kFree;
}

void Enqueue(const Call& call, int32_t id, const Local& tensor) {
  UbLayout& layout = CoreFor(call).layout;
  Queue& queue = QueueFor(call, layout, id);
  QueueBuffer& buffer = BufferOf(call, layout, tensor);
  if (static_cast<int32_t>(queue.queued.size()) >= queue.depth) {
    Misuse(call, Format("this queue's depth is %d and it already holds that many tensors.", queue.depth),
           "DeQue first, or raise the depth, which is TQue's second template argument.");
  }
  buffer.state = State::kQueued;
  queue.queued.push_back(tensor.queue_buffer);
}

Local Dequeue(const Call& call, int32_t id) {
  UbLayout& layout = CoreFor(call).layout;
  Queue& queue = QueueFor(call, layout, id);
  if (queue.queued.empty()) {
    Misuse(call, "this queue is empty, so the chip would wait for ever.",
           "Each DeQue needs an earlier EnQue.");
  }
  QueueBuffer& buffer = layout.buffers[queue.queued.front()];
  queue.queued.pop_front();
  buffer.state = State::kHeld;
  return buffer.view;
}

QueueState InspectQueue(const Call& call, int32_t id) {
  UbLayout& layout = CoreFor(call).layout;
  const Queue& queue = QueueFor(call, layout, id);
  return {static_cast<int32_t>(queue.queued.size()), NextFreeBuffer(layout, queue) != nullptr};
}

}  // namespace ascemu
