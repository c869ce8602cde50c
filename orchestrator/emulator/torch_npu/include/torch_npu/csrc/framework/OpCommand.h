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
  static void RunOpApi(const std::string& name, const PROC_FUNC& launch, bool synchronize = false);
  static void RunOpApiV2(const std::string& name, const PROC_FUNC& launch, bool synchronize = false) {
    RunOpApi(name, launch, synchronize);
  }

  OpCommand& Name(const std::string& name) {
    name_ = name;
    return *this;
  }

  OpCommand& SetCustomHandler(PROC_FUNC launch) {
    launch_ = std::move(launch);
    return *this;
  }

  void Run() { RunOpApi(name_, launch_); }

 private:
  std::string name_;
  PROC_FUNC launch_;
};

}  // namespace at_npu::native
