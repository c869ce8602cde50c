// torch_npu's way to put a launch on its task queue. The emulator runs the launch at once.
#pragma once

#include <ATen/core/Tensor.h>

#include <functional>
#include <string>
#include <utility>

#include "torch_npu/csrc/core/npu/NPUFunctions.h"

namespace at_npu::native {

using PROC_FUNC = std::function<int()>;

class OpCommand {
 public:
  // `file` and `line` say where the handler was queued, for a finding about what it captured.
  template <typename Handler>
  static void RunOpApi(const std::string& name, Handler&& handler, bool synchronize = false,
                       const char* file = __builtin_FILE(), int line = __builtin_LINE()) {
    Queue(name, std::forward<Handler>(handler), synchronize, file, line);
  }
  static void RunOpApiV2(const std::string& name, const PROC_FUNC& handler, bool synchronize = false,
                         const char* file = __builtin_FILE(), int line = __builtin_LINE()) {
    Queue(name, handler, synchronize, file, line);
  }
  // Libraries that were built with an older header call this.
  static void RunOpApi(const std::string& name, const PROC_FUNC& handler, bool synchronize);

  OpCommand& Name(const std::string& name) {
    name_ = name;
    return *this;
  }

  OpCommand& SetCustomHandler(PROC_FUNC handler, const char* file = __builtin_FILE(),
                              int line = __builtin_LINE()) {
    handler_ = std::move(handler);
    file_ = file;
    line_ = line;
    return *this;
  }

  OpCommand& Sync() {
    c10_npu::getCurrentNPUStream().synchronize();
    return *this;
  }

  void Run() { Queue(name_, handler_, false, file_, line_); }

 private:
  static void Queue(const std::string& name, const PROC_FUNC& handler, bool synchronize, const char* file,
                    int line);

  std::string name_;
  PROC_FUNC handler_;
  const char* file_ = nullptr;
  int line_ = 0;
};

}  // namespace at_npu::native
