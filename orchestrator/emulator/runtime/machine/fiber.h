// A stack that can be left and re-entered.
#pragma once

#include <ucontext.h>

#include <cstddef>

#include "support/range_map.h"

namespace ascemu {

class Fiber {
 public:
  Fiber();
  ~Fiber();
  Fiber(const Fiber&) = delete;
  Fiber& operator=(const Fiber&) = delete;

  // Forgets whatever was running. `entry` must end by calling Suspend, not by returning.
  void Prepare(void (*entry)());
  // Runs the fiber until it suspends.
  void Resume();
  // Called on the fiber.
  void Suspend();

  Range stack() const;

 private:
  static void Start();

  void* stack_;
  void (*entry_)() = nullptr;
  ucontext_t own_{};
  ucontext_t caller_{};
  const void* caller_stack_ = nullptr;
  size_t caller_stack_bytes_ = 0;
};

}  // namespace ascemu
