// A stack that can be left and re-entered.
#pragma once

#include <cstddef>

#include "support/range_map.h"

namespace ascemu {

class Fiber {
 public:
  // Where code goes on: the buffer of __builtin_setjmp, and the stack that it points into.
  struct Context {
    void* registers[5];
    const void* stack;
    size_t stack_bytes;
  };

  // A guard makes an overflow crash, but takes one of the process's few thousand mappings.
  Fiber(size_t stack_bytes, size_t guard_bytes);
  ~Fiber();
  Fiber(const Fiber&) = delete;
  Fiber& operator=(const Fiber&) = delete;

  // Forgets whatever was running. `entry` must end by leaving the fiber, not by returning.
  void Prepare(void (*entry)());
  // Runs the fiber until it suspends.
  void Resume();
  // These two are called on the fiber. `next` suspends to where this one would have.
  void Suspend();
  void HandOver(Fiber& next);

  Range stack() const { return stack_; }

 private:
  static void Start();

  Range stack_;
  void (*entry_)() = nullptr;
  Context start_{};
  Context own_{};
  Context* caller_ = nullptr;
};

}  // namespace ascemu
