// ATen's operators while a graph is captured: their results get shapes now, and values at each replay.
//
// Part of operators.cpp: each file that is compiled with torch's headers adds seconds to the first use.
#pragma once

#include <ATen/core/Tensor.h>
#include <ATen/core/dispatch/Dispatcher.h>
#include <ATen/ops/empty_strided.h>
#include <ATen/ops/from_blob.h>
#include <c10/core/InferenceMode.h>

#include "device.h"
#include "emulator/host_hooks.h"
#include "fractal_storage.h"

namespace ascemu {

using torch::jit::Stack;

[[noreturn]] inline void ThrowMissing(const std::string& what) {
  ReportMissing(what.c_str());
  C10_THROW_ERROR(NotImplementedError, "The emulator lacks " + what + ".");
}

// Replaces each tensor in a value, which may be a list.
inline c10::IValue MapTensors(const c10::IValue& value,
                              const std::function<at::Tensor(const at::Tensor&)>& map) {
  if (value.isTensor()) return value.toTensor().defined() ? map(value.toTensor()) : value;
  if (!value.isList()) return value;
  c10::impl::GenericList list = value.toList().copy();
  for (size_t index = 0; index < list.size(); ++index) list.set(index, MapTensors(list.get(index), map));
  return list;
}

inline std::vector<at::Tensor> TensorsIn(const c10::IValue& value) {
  std::vector<at::Tensor> tensors;
  MapTensors(value, [&](const at::Tensor& tensor) { return tensors.emplace_back(tensor); });
  return tensors;
}

// A graph keeps a tensor's address and layout, but does not keep its memory alive.
inline at::Tensor ByAddress(const at::Tensor& tensor) {
  if (FractalsOf(tensor) != nullptr)
    ThrowMissing("ATen's operators on FRACTAL_NZ tensors in a captured graph");
  at::Tensor alias = at::for_blob(tensor.data_ptr(), tensor.sizes())
                         .strides(tensor.strides())
                         .options(tensor.options())
                         .target_device(tensor.device())
                         .make_tensor();
  alias._set_conj(tensor.is_conj());
  alias._set_neg(tensor.is_neg());
  return alias;
}

// `aliases` are the tensors that the work reaches by their addresses.
inline void RecordWork(const std::string& name, std::vector<at::Tensor> aliases, std::function<void()> work) {
  task_queue::NoteQueuedWork();
  capture::Record(CurrentStream(), [=] {
    for (const at::Tensor& alias : aliases) {
      if (alias.numel() > 0 &&
          !capture::IsStillAllocated(name.c_str(), alias.data_ptr(), alias.storage().nbytes()))
        return;
    }
    const c10::InferenceMode without_autograd;
    try {
      work();
    } catch (const c10::Error& error) {
      capture::FailReplay(error.what_without_backtrace());
    }
  });
}

inline at::Tensor CaptureCopy(const at::Tensor& src, const at::Tensor& dst, bool non_blocking) {
  if (src.device() != dst.device()) {
    const at::Tensor& on_host = src.is_privateuseone() ? dst : src;
    TORCH_CHECK(non_blocking, capture::Refuse("A blocking copy between the host and the device"));
    TORCH_CHECK(on_host.numel() == 0 || IsPinned(on_host.data_ptr()),
                capture::Refuse("A copy with host memory that is not pinned"));
  }
  const at::Tensor from = ByAddress(src), to = ByAddress(dst);
  RecordWork("aten::copy_", {from, to}, [=] { to.copy_(from, true); });
  return dst;
}

inline c10::IValue OnMeta(const c10::IValue& argument) {
  if (argument.isDevice() && argument.toDevice().is_privateuseone()) return c10::Device(at::kMeta);
  return MapTensors(argument, [](const at::Tensor& tensor) {
    return tensor.is_privateuseone()
               ? at::empty_strided(tensor.sizes(), tensor.strides(), tensor.options().device(at::kMeta))
               : tensor;
  });
}

// The operator's results, on the meta device.
inline Stack InferResults(const c10::OperatorHandle& op, Stack arguments) {
  const std::string& name = op.operator_name().name;
  const auto refuse = [&] {
    return capture::Refuse((name + ", whose result the host has to wait for,").c_str());
  };
  TORCH_CHECK(!op.hasTag(at::Tag::data_dependent_output), refuse());
  try {
    op.callBoxed(arguments);
  } catch (const std::exception& error) {
    TORCH_CHECK(!op.hasTag(at::Tag::dynamic_output_shape), refuse());
    if (dynamic_cast<const c10::NotImplementedError*>(&error) != nullptr)
      ThrowMissing(name + " in a captured graph");
    throw;
  }
  return arguments;
}

inline bool IsWritten(const c10::Argument& argument) {
  return argument.alias_info() != nullptr && argument.alias_info()->isWrite();
}

inline void CaptureOperator(const c10::OperatorHandle& op, Stack& stack) {
  const c10::FunctionSchema& schema = op.schema();
  const Stack arguments = torch::jit::pop(stack, schema.arguments().size());
  Stack meta_arguments;
  for (const c10::IValue& argument : arguments) meta_arguments.push_back(OnMeta(argument));
  const Stack meta_results = InferResults(op, meta_arguments);

  std::vector<at::Tensor> aliases;
  // Of a tensor on the host, which can only be a scalar or indices, the graph keeps the values.
  const auto freeze = [&](const at::Tensor& tensor) {
    if (tensor.is_privateuseone()) return aliases.emplace_back(ByAddress(tensor));
    return tensor.unsafeGetTensorImpl()->is_wrapped_number() ? tensor : tensor.clone();
  };
  Stack frozen;
  for (size_t index = 0; index < arguments.size(); ++index) {
    if (IsWritten(schema.arguments()[index]) && arguments[index].isTensor()) {
      const at::Tensor &out = arguments[index].toTensor(), &inferred = meta_arguments[index].toTensor();
      if (out.defined() && out.sizes() != inferred.sizes()) out.resize_(inferred.sizes());
    }
    frozen.push_back(MapTensors(arguments[index], freeze));
  }

  // A result is either one of the arguments, or new. For the former, its entry here is None.
  Stack new_results(meta_results.size());
  for (size_t index = 0; index < meta_results.size(); ++index) {
    const c10::Argument& result = schema.returns()[index];
    if (IsWritten(result)) {
      for (size_t source = 0; source < arguments.size(); ++source) {
        const c10::Argument& argument = schema.arguments()[source];
        if (IsWritten(argument) && *argument.alias_info() == *result.alias_info())
          stack.push_back(arguments[source]);
      }
      continue;
    }
    stack.push_back(MapTensors(meta_results[index], [](const at::Tensor& meta) {
      return at::empty_strided(meta.sizes(), meta.strides(), meta.options().device(NpuDevice()));
    }));
    new_results[index] = MapTensors(stack.back(), freeze);
  }

  RecordWork(op.operator_name().name, aliases, [=] {
    Stack results = frozen;
    op.callBoxed(results);
    for (size_t index = 0; index < results.size(); ++index) {
      const auto targets = TensorsIn(new_results[index]), values = TensorsIn(results[index]);
      for (size_t each = 0; each < targets.size() && each < values.size(); ++each) {
        // The CPU's kernels leave some by-products empty.
        if (targets[each].sizes() == values[each].sizes()) targets[each].copy_(values[each]);
      }
    }
  });
}

}  // namespace ascemu
