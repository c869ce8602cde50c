// ucontext only gets a fiber onto its stack. Its switches make a system call, which SIMT threads cannot
// afford.

#include "machine/fiber.h"

#include <sys/mman.h>
#include <ucontext.h>

#include <new>

#ifdef __SANITIZE_ADDRESS__
#include <sanitizer/asan_interface.h>
#include <sanitizer/common_interface_defs.h>
#endif

namespace ascemu {
namespace {

// One launch runs at a time.
Fiber* entered_fiber = nullptr;
ucontext_t* fiber_maker = nullptr;

// AddressSanitizer must be told when the stack changes.
#ifdef __SANITIZE_ADDRESS__
Fiber::Context* left_context = nullptr;

void BeforeSwitch(void** frames, Fiber::Context& from, const Fiber::Context& to) {
  left_context = &from;
  __sanitizer_start_switch_fiber(frames, to.stack, to.stack_bytes);
}
void AfterSwitch(void* frames) {
  __sanitizer_finish_switch_fiber(frames, &left_context->stack, &left_context->stack_bytes);
}
void ForgetFrames(Range stack) { __asan_unpoison_memory_region(stack.data(), stack.size()); }
#else
void BeforeSwitch(void**, Fiber::Context&, const Fiber::Context&) {}
void AfterSwitch(void*) {}
void ForgetFrames(Range) {}
#endif

// The builtin may not jump within the function that set the target.
[[noreturn, gnu::noipa, gnu::no_sanitize_address]] void JumpTo(Fiber::Context& to) {
  __builtin_longjmp(to.registers, 1);
}

// Its callers must not count on any register that it leaves alone.
[[gnu::noipa, gnu::no_sanitize_address]] void Switch(Fiber::Context& from, Fiber::Context& to) {
  void* frames = nullptr;
  BeforeSwitch(&frames, from, to);
  if (__builtin_setjmp(from.registers) == 0) JumpTo(to);
  AfterSwitch(frames);
}

}  // namespace

Fiber::Fiber(size_t stack_bytes, size_t guard_bytes) {
  void* stack = mmap(nullptr, stack_bytes, PROT_READ | PROT_WRITE,
                     MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE | MAP_STACK, -1, 0);
  if (stack == MAP_FAILED) throw std::bad_alloc();
  madvise(stack, stack_bytes, MADV_NOHUGEPAGE);
  mprotect(stack, guard_bytes, PROT_NONE);
  stack_ = Range::Of(stack, stack_bytes);
  start_.stack = stack;
  start_.stack_bytes = stack_bytes;

  // Stacks that all began at the same place in a page would crowd one set of the cache.
  constexpr size_t kStagger = 5 * 64;
  static size_t made = 0;
  ucontext_t maker, first;
  getcontext(&first);
  first.uc_stack = {stack, 0, stack_bytes - made++ * kStagger % 4096};
  makecontext(&first, Start, 0);
  entered_fiber = this;
  fiber_maker = &maker;
  swapcontext(&maker, &first);
}

Fiber::~Fiber() { munmap(stack_.data(), stack_.size()); }

[[gnu::no_sanitize_address]] void Fiber::Start() {
  if (__builtin_setjmp(entered_fiber->start_.registers) == 0) setcontext(fiber_maker);
  AfterSwitch(nullptr);
  entered_fiber->entry_();
}

void Fiber::Prepare(void (*entry)()) {
  entry_ = entry;
  ForgetFrames(stack_);
  own_ = start_;
}

void Fiber::Resume() {
  Context caller{};
  caller_ = &caller;
  entered_fiber = this;
  Switch(caller, own_);
  caller_ = nullptr;
}

void Fiber::Suspend() { Switch(own_, *caller_); }

void Fiber::HandOver(Fiber& next) {
  next.caller_ = caller_;
  entered_fiber = &next;
  Switch(own_, next.own_);
}

}  // namespace ascemu
