// TQue and TQueBind. What would hang the chip faults at once.

#include "ascendc/pipe.h"
#include "machine/scheduler.h"
#include "operations/buffers/layout.h"
#include "operations/sync/flags.h"
#include "report/findings.h"

namespace ascemu {
namespace {

constexpr int64_t kMostBuffers = 64;

[[noreturn]] void Misuse(const Call& call, const std::string& problem, const char* hint) {
  Fault({"queue_misuse", call.site, Format("%s: %s", call.api, problem.c_str()), hint});
}

Queue& QueueFor(const Call& call, Layout& layout, int32_t id) {
  if (id < 0 || id >= static_cast<int32_t>(layout.queues.size())) {
    Misuse(call, "this queue has no buffers.",
           "Call TPipe::InitBuffer on it first, and again after a Reset.");
  }
  return layout.queues[id];
}

QueueBuffer& BufferOf(const Call& call, Layout& layout, const Local& tensor) {
  if (tensor.queue_buffer < 0 || tensor.queue_buffer >= static_cast<int32_t>(layout.buffers.size())) {
    Misuse(call, "this tensor did not come from a queue.", "Pass a tensor from AllocTensor or DeQue.");
  }
  QueueBuffer& buffer = layout.buffers[tensor.queue_buffer];
  if (!buffer.in_use) {
    Misuse(call, "this tensor was already freed.", "Each AllocTensor pairs with exactly one FreeTensor.");
  }
  if (buffer.filled) {
    Misuse(call,
           Format("this tensor is still in a queue, since %s.", Describe(buffer.filled->by.site).c_str()),
           "Take it out with DeQue first.");
  }
  return buffer;
}

// Buffers are handed out in turn, as on the chip.
QueueBuffer* NextFreeBuffer(Layout& layout, const Queue& queue) {
  for (int32_t tried = 0; tried < queue.buffers; ++tried) {
    QueueBuffer& buffer = layout.buffers[queue.first_buffer + (queue.next_buffer + tried) % queue.buffers];
    if (!buffer.in_use) return &buffer;
  }
  return nullptr;
}

// `place` gives each buffer in turn.
template <typename Place>
int32_t AddQueue(const Call& call, const Pool* pool, Route route, int32_t depth, int64_t buffers,
                 Place place) {
  Layout& layout = CoreFor(call).layout;
  const auto first = static_cast<int32_t>(layout.buffers.size());
  const int32_t taken = pool == nullptr ? first - layout.pooled_buffers : 0;
  if (buffers < 1 || taken + buffers > kMostBuffers) {
    Misuse(call, Format("a queue cannot have %ld buffers; a kernel has %ld in all.", buffers, kMostBuffers),
           "The arguments are the queue, the number of buffers (2 to double-buffer) and the bytes of each.");
  }
  for (int32_t i = 0; i < buffers; ++i) {
    Local view = place();
    view.queue_buffer = first + i;
    layout.buffers.push_back({view});
  }
  if (pool != nullptr) layout.pooled_buffers += buffers;
  layout.queues.push_back({call, route, depth, first, static_cast<int32_t>(buffers)});
  layout.queues.back().pool = pool;
  return static_cast<int32_t>(layout.queues.size()) - 1;
}

}  // namespace

int32_t CreateQueue(const Call& call, Space space, Route route, int32_t depth, int64_t buffers,
                    int64_t bytes) {
  return AddQueue(call, nullptr, route, depth, buffers, [&] { return ReserveBuffer(call, space, bytes); });
}

int32_t CreateQueue(const Call& call, Pool& pool, Route route, int32_t depth, int64_t buffers,
                    int64_t bytes) {
  return AddQueue(call, &pool, route, depth, buffers, [&] { return TakeFromPool(call, pool, bytes); });
}

int32_t CreateQueue(const Call& call, const Local* buffers, int64_t count, Route route, int32_t depth) {
  return AddQueue(call, nullptr, route, depth, count, [&] { return *buffers++; });
}

Local AllocateFromQueue(const Call& call, int32_t id) {
  Core& core = CoreFor(call);
  Queue& queue = QueueFor(call, core.layout, id);
  QueueBuffer* buffer = NextFreeBuffer(core.layout, queue);
  if (buffer == nullptr) {
    const Site& oldest = core.layout.buffers[queue.first_buffer + queue.next_buffer].taken_at;
    Misuse(call,
           Format("all %d buffers of this queue are in use (one since %s), so the chip would wait for ever.",
                  queue.buffers, Describe(oldest).c_str()),
           "Call FreeTensor on every path, or give the queue more buffers.");
  }
  queue.next_buffer = (buffer->view.queue_buffer - queue.first_buffer + 1) % queue.buffers;
  if (queue.buffers == 1) {
    int64_t& most = core.launch.calls[queue.created_by].single_buffer_uses;
    most = std::max(most, ++queue.allocations);
  }
  AwaitQueueFlag(call, buffer->freed);
  buffer->in_use = true;
  buffer->taken_at = call.site;
  return buffer->view;
}

void ReturnToQueue(const Call& call, int32_t id, const Local& tensor) {
  Core& core = CoreFor(call);
  const Route route = QueueFor(call, core.layout, id).route;
  QueueBuffer& buffer = BufferOf(call, core.layout, tensor);
  buffer.in_use = false;
  buffer.freed = RaiseQueueFlag(call, route.consumer, route.producer);
}

void Enqueue(const Call& call, int32_t id, const Local& tensor, Route route) {
  Core& core = CoreFor(call);
  Queue& queue = QueueFor(call, core.layout, id);
  QueueBuffer& buffer = BufferOf(call, core.layout, tensor);
  if (queue.depth > 0 && static_cast<int32_t>(queue.queued.size()) >= queue.depth) {
    Misuse(call, Format("this queue's depth is %d and it already holds that many tensors.", queue.depth),
           "DeQue first, or raise the depth, which is TQue's second template argument.");
  }
  buffer.filled = RaiseQueueFlag(call, route.producer, route.consumer);
  queue.queued.push_back(tensor.queue_buffer);
}

Local Dequeue(const Call& call, int32_t id, const Local* in_place) {
  Core& core = CoreFor(call);
  std::deque<int32_t>& queued = QueueFor(call, core.layout, id).queued;
  const auto next =
      in_place != nullptr ? std::find(queued.begin(), queued.end(), in_place->queue_buffer) : queued.begin();
  if (next == queued.end()) {
    Misuse(call, "this queue is empty, so the chip would wait for ever.",
           "Each DeQue needs an earlier EnQue.");
  }
  QueueBuffer& buffer = core.layout.buffers[*next];
  queued.erase(next);
  AwaitQueueFlag(call, buffer.filled);
  return buffer.view;
}

void AwaitFreedBuffers(const Call& call, int32_t id) {
  Core& core = CoreFor(call);
  const Queue& queue = QueueFor(call, core.layout, id);
  for (int32_t i = 0; i < queue.buffers; ++i)
    AwaitQueueFlag(call, core.layout.buffers[queue.first_buffer + i].freed);
}

QueueState InspectQueue(const Call& call, int32_t id) {
  Layout& layout = CoreFor(call).layout;
  const Queue& queue = QueueFor(call, layout, id);
  return {static_cast<int32_t>(queue.queued.size()), NextFreeBuffer(layout, queue) != nullptr};
}

}  // namespace ascemu
