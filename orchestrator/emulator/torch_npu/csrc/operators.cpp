// ATen's operators on the `npu` device. A few are ours; the rest run on the CPU.

#include <ATen/EmptyTensor.h>
#include <ATen/core/Tensor.h>
#include <ATen/core/dispatch/Dispatcher.h>
#include <ATen/native/CPUFallback.h>
#include <ATen/ops/clone_compositeexplicitautograd_dispatch.h>
#include <ATen/ops/empty_like_compositeexplicitautograd_dispatch.h>
#include <ATen/ops/from_blob.h>
#include <c10/util/ScopeExit.h>
#include <torch/library.h>

#include <atomic>
#include <utility>

#include "captured_operators.h"
#include "cube_products.h"
#include "device.h"
#include "emulator/host_hooks.h"
#include "formats.h"
#include "torch_npu/csrc/framework/OpCommand.h"

namespace ascemu {
namespace {

constexpr c10::DispatchKeySet kNpuKeys(c10::DispatchKey::PrivateUse1);

at::Tensor Empty(c10::IntArrayRef size, std::optional<at::ScalarType> dtype, std::optional<at::Layout>,
                 std::optional<at::Device> device, std::optional<bool>,
                 std::optional<at::MemoryFormat> format) {
  const c10::OptionalDeviceGuard guard(device);
  return at::detail::empty_generic(size, NpuAllocator(), kNpuKeys, c10::dtype_or_default(dtype), format);
}

at::Tensor EmptyStrided(c10::IntArrayRef size, c10::IntArrayRef stride, std::optional<at::ScalarType> dtype,
                        std::optional<at::Layout>, std::optional<at::Device> device, std::optional<bool>) {
  const c10::OptionalDeviceGuard guard(device);
  return at::detail::empty_strided_generic(size, stride, NpuAllocator(), kNpuKeys,
                                           c10::dtype_or_default(dtype));
}

// torch_npu ignores the model's strides before 26.1, which goes with CANN 9.1. Projects rely on that.
at::Tensor EmptyLike(const at::Tensor& model, std::optional<at::ScalarType> dtype,
                     std::optional<at::Layout> layout, std::optional<at::Device> device,
                     std::optional<bool> is_pinned, std::optional<at::MemoryFormat> format) {
  const bool preserves = format.value_or(at::MemoryFormat::Preserve) == at::MemoryFormat::Preserve;
  if (KeepsFractals(model) && device.value_or(NpuDevice()).is_privateuseone())
    return EmptyFractals(model.sizes(), model.options().dtype(dtype.value_or(model.scalar_type())));
  if (preserves && !IsCannAtLeast({9, 1})) format = at::MemoryFormat::Contiguous;
  return at::compositeexplicitautograd::empty_like(model, dtype, layout, device, is_pinned, format);
}

at::Tensor Clone(const at::Tensor& tensor, std::optional<at::MemoryFormat> format) {
  if (KeepsFractals(tensor)) return EmptyFractals(tensor.sizes(), tensor.options()).copy_(tensor);
  return at::compositeexplicitautograd::clone(tensor, format);
}

// The same memory, seen as a CPU tensor.
at::Tensor OnHost(const at::Tensor& tensor) {
  if (!tensor.is_privateuseone()) return tensor;
  at::Tensor alias =
      at::from_blob(tensor.data_ptr(), tensor.sizes(), tensor.strides(), tensor.options().device(at::kCPU));
  alias._set_conj(tensor.is_conj());
  alias._set_neg(tensor.is_neg());
  return alias;
}

// While an operator runs on CPU copies, those copies are our own business and not the program's.
thread_local bool in_fallback = false;

// Those that a card would launch a kernel for, whichever thread asked.
std::atomic<long> operators_so_far = 0;

// Calls `visit(address, bytes)` for each contiguous piece of a tensor.
template <typename Visitor>
void ForEachPiece(const at::Tensor& tensor, Visitor visit) {
  if (tensor.is_non_overlapping_and_dense()) return visit(tensor.data_ptr(), tensor.nbytes());
  int64_t last_element = 0;
  for (int64_t axis = 0; axis < tensor.dim(); ++axis)
    last_element += (tensor.size(axis) - 1) * tensor.stride(axis);
  if (!HasUndefinedBytes(tensor.data_ptr(), (last_element + 1) * tensor.element_size())) return;
  for (int64_t index = 0; index < tensor.size(0); ++index) ForEachPiece(tensor.select(0, index), visit);
}

// `reaches_program` is false while the values stay on the device, or go to an operator.
at::Tensor ReadOnHost(const at::Tensor& tensor, bool reaches_program) {
  const FractalStorage* fractals = FractalsOf(tensor);
  if (fractals == nullptr) {
    if (reaches_program) ForEachPiece(OnHost(tensor), CheckHostRead);
    return OnHost(tensor);
  }
  if (reaches_program && IsWholeInFractals(tensor) &&
      HasUndefinedBytes(fractals->data(), fractals->nbytes())) {
    fractals->layout.ForEachPiece([&](int64_t, int64_t stored, int64_t bytes) {
      CheckHostRead(static_cast<const char*>(fractals->data()) + stored, bytes);
    });
  }
  return Unpacked(tensor, *fractals);
}

void WriteFromHost(const at::Tensor& tensor, const at::Tensor& values) {
  FractalStorage* fractals = FractalsOf(tensor);
  const at::Tensor target = fractals != nullptr ? Unpacked(tensor, *fractals) : OnHost(tensor);
  target.copy_(values);
  if (fractals != nullptr) {
    fractals->layout.Pack(target.storage().data(), fractals->mutable_data());
    NoteHostWrite(fractals->data(), fractals->nbytes());
  } else if (tensor.is_privateuseone()) {
    ForEachPiece(target, NoteHostWrite);
  }
}

at::Tensor Copy(const at::Tensor& src, const at::Tensor& dst, bool non_blocking) {
  if (!in_fallback && IsCapturing()) return CaptureCopy(src, dst, non_blocking);
  if (in_fallback || non_blocking || src.device() == dst.device()) {
    task_queue::NoteQueuedWork();
  } else {
    Synchronize();
  }
  if (dst.numel() == 0) return dst;
  if (!in_fallback && src.device() == dst.device()) ++operators_so_far;
  if (!in_fallback && dst.is_privateuseone()) CheckEverWritten(src.data_ptr());
  WriteFromHost(dst, ReadOnHost(src, !in_fallback && !dst.is_privateuseone()));
  return dst;
}

at::Tensor CopyAndResize(const at::Tensor& src, const at::Tensor& dst) {
  return Copy(src, dst.resize_(src.sizes()), false);
}

// For operators that only rearrange metadata or storage, and so work on any device's tensors.
void RunCpuKernelInPlace(const c10::OperatorHandle& op, torch::jit::Stack* stack) {
  op.redispatchBoxed(c10::DispatchKeySet(c10::DispatchKey::CPU), stack);
}

// What an operator changes in place may be a workspace that is being cleared.
void CheckInputs(const std::vector<c10::Argument>& parameters, const torch::jit::Stack& stack) {
  const c10::IValue* arguments = stack.data() + stack.size() - parameters.size();
  for (size_t index = 0; index < parameters.size(); ++index) {
    if (IsWritten(parameters[index]) || !arguments[index].isTensor()) continue;
    const at::Tensor& input = arguments[index].toTensor();
    if (input.defined() && input.is_privateuseone() && input.has_storage() && input.numel() > 0)
      CheckEverWritten(input.data_ptr());
  }
}

void RunOnCpuCopies(const c10::OperatorHandle& op, torch::jit::Stack* stack) {
  // Only ATen's own operators are on a real NPU. A custom operator needs its PrivateUse1 kernel.
  TORCH_CHECK_NOT_IMPLEMENTED(op.operator_name().getNamespace() == "aten", op.operator_name(),
                              " has no kernel for the npu device (PrivateUse1).");
  if (!in_fallback && IsCapturing()) return CaptureOperator(op, *stack);
  if (!in_fallback) CheckInputs(op.schema().arguments(), *stack);
  // `item()` waits for the device, and so learns of a fault.
  const bool waits = op.operator_name().name == "aten::_local_scalar_dense";
  if (!in_fallback && !waits) ++operators_so_far;
  const auto restore =
      c10::make_scope_exit([outer = std::exchange(in_fallback, true)] { in_fallback = outer; });
  if (!MultiplyOnCube(op, *stack)) at::native::cpu_fallback(op, stack);
  if (waits) Synchronize();
}

// Work is done when it is submitted, so no stream still uses a tensor that is freed.
void RecordStream(at::Tensor&, c10::Stream) {}

TORCH_LIBRARY_IMPL(aten, PrivateUse1, m) {
  m.impl("record_stream", RecordStream);
  m.impl("empty.memory_format", Empty);
  m.impl("empty_like", EmptyLike);
  m.impl("clone", Clone);
  m.impl("empty_strided", EmptyStrided);
  m.impl("_copy_from", Copy);
  m.impl("_copy_from_and_resize", CopyAndResize);
  for (const char* name :
       {"as_strided", "view", "_reshape_alias", "unfold", "view_as_real", "view_as_complex", "resize_",
        "is_set_to", "set_.source_Tensor", "set_.source_Storage", "set_.source_Storage_storage_offset"}) {
    m.impl(name, torch::CppFunction::makeFromBoxedFunction<&RunCpuKernelInPlace>());
  }
  // Their generic versions end in hooks that only a real backend fills.
  for (const char* name : {"convolution", "convolution_backward"}) {
    m.impl(name, torch::CppFunction::makeFromBoxedFunction<&RunOnCpuCopies>());
  }
}

// Copy resolves lazy conjugation and negation itself. torch would resolve them first, by copying, for ever.
void PassCopiesThrough(torch::Library& m) {
  m.impl("_copy_from", torch::CppFunction::makeFallthrough());
  m.impl("_copy_from_and_resize", torch::CppFunction::makeFallthrough());
}

TORCH_LIBRARY_IMPL(aten, Conjugate, m) { PassCopiesThrough(m); }
TORCH_LIBRARY_IMPL(aten, Negative, m) { PassCopiesThrough(m); }

TORCH_LIBRARY_IMPL(_, PrivateUse1, m) {
  m.fallback(torch::CppFunction::makeFromBoxedFunction<&RunOnCpuCopies>());
}

// Which operators it casts is torch_npu's choice, and a guess would change results.
void LackAutocast(const c10::OperatorHandle&, torch::jit::Stack*) {
  ThrowMissing("torch.autocast on the npu device");
}

TORCH_LIBRARY_IMPL(_, AutocastPrivateUse1, m) {
  m.fallback(torch::CppFunction::makeFromBoxedFunction<&LackAutocast>());
}

// Older versions of torch leave this to the backend, and no custom operator runs without it.
TORCH_LIBRARY_IMPL(_, AutogradPrivateUse1, m) {
  if (!c10::Dispatcher::singleton().hasBackendFallbackForDispatchKey(c10::DispatchKey::AutogradPrivateUse1)) {
    m.fallback(torch::CppFunction::makeFallthrough());
  }
}

}  // namespace
}  // namespace ascemu

extern "C" long ascemu_operators_so_far() { return ascemu::operators_so_far; }

namespace at_npu::native {

void OpCommand::Queue(const std::string& name, const PROC_FUNC& handler, bool synchronize, const char* file,
                      int line) {
  const int status = ascemu::task_queue::RunHandler(name.c_str(), handler, file, line);
  TORCH_CHECK(status == 0, name, " failed with status ", status, ".");
  if (synchronize) ascemu::Synchronize();
}

void OpCommand::RunOpApi(const std::string& name, const PROC_FUNC& handler, bool synchronize) {
  Queue(name, handler, synchronize, nullptr, 0);
}

}  // namespace at_npu::native
