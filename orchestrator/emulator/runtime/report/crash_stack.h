// Says where a kernel was when it crashed, or when it was stopped for taking too long.
#pragma once

#include <signal.h>

namespace ascemu {

// While one exists, fatal signals add the kernel's stack to the device log and then take their usual course.
class SignalWatch {
 public:
  SignalWatch();
  ~SignalWatch();
  SignalWatch(const SignalWatch&) = delete;
  SignalWatch& operator=(const SignalWatch&) = delete;

 private:
  stack_t previous_stack_{};
};

}  // namespace ascemu
