#include "machine/fiber.h"

#include <sys/mman.h>

#include <new>

#ifdef __SANITIZE_ADDRESS__
#include <sanitizer/asan_interface.h>
#include <sanitizer/common_interface_defs.h>
#endif

namespace ascemu {
namespace {

constexpr size_t kStackBytes = size_t{8} << 20;
constexpr size_t kGuardBytes = size_t{1} << 20;

thread_local Fiber* starting = nullptr;

// AddressSanitizer must be told when the stack changes.
#ifdef __SANITIZE_ADDRESS__
void BeforeSwitch(void** own, const void* to, size_t bytes) {
  __sanitizer_start_switch_fiber(own, to, bytes);
}
void AfterSwitch(void* own, const void** from, size_t* bytes) {
  __sanitizer_finish_switch_fiber(own, from, bytes);
}
void ForgetFrames(void* stack, size_t bytes) { __asan_unpoison_memory_region(stack, bytes); }
#else
void BeforeSwitch(void**, const void*, size_t) {}
void AfterSwitch(void*, const void**, size_t*) {}
void ForgetFrames(void*, size_t) {}
#endif

}  // namespace

Fiber::Fiber()
    : stack_(mmap(nullptr, kStackBytes, PROT_READ | PROT_WRITE,
                  MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE | MAP_STACK, -1, 0)) {
  if (stack_ == MAP_FAILED) throw std::bad_alloc();
  mprotect(stack_, kGuardBytes, PROT_NONE);
}

Fiber::~Fiber() { munmap(stack_, kStackBytes); }

Range Fiber::stack() const { return Range::Of(stack_, kStackBytes); }

void Fiber::Prepare(void (*entry)()) {
  entry_ = entry;
  ForgetFrames(stack_, kStackBytes);
  getcontext(&own_);
  own_.uc_stack.ss_sp = stack_;
  own_.uc_stack.ss_size = kStackBytes;
  own_.uc_link = nullptr;
  makecontext(&own_, Start, 0);
}

void Fiber::Start() {
  Fiber& fiber = *starting;
  AfterSwitch(nullptr, &fiber.caller_stack_, &fiber.caller_stack_bytes_);
  fiber.entry_();
}

void Fiber::Resume() {
  starting = this;
  void* frames = nullptr;
  BeforeSwitch(&frames, stack_, kStackBytes);
  swapcontext(&caller_, &own_);
  AfterSwitch(frames, nullptr, nullptr);
}

void Fiber::Suspend() {
  void* frames = nullptr;
  BeforeSwitch(&frames, caller_stack_, caller_stack_bytes_);
  swapcontext(&own_, &caller_);
  AfterSwitch(frames, &caller_stack_, &caller_stack_bytes_);
}

}  // namespace ascemu
