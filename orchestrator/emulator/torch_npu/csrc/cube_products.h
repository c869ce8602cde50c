// mm and bmm of 16-bit floats. A card runs them on the cube, so projects test that their own kernel gives the
// very same bits. Here they add in the order of the emulated Mmad.
//
// Part of operators.cpp: each file that is compiled with torch's headers adds seconds to the first use.
#pragma once

#include <ATen/core/Tensor.h>
#include <ATen/core/dispatch/Dispatcher.h>
#include <ATen/ops/empty.h>

#include <vector>

#include "emulator/host_products.h"
#include "fractal_storage.h"

namespace ascemu {

// Of CPU matrices. `c` is contiguous, and of float.
inline void MultiplyOne(const at::Tensor& a, const at::Tensor& b, const at::Tensor& c) {
  const auto packed = [](const at::Tensor& matrix) {
    const FractalLayout layout(matrix.sizes(), matrix.element_size());
    std::vector<char> bands(layout.bytes());
    layout.Pack(matrix.contiguous().data_ptr(), bands.data());
    return bands;
  };
  const auto padded = [](int64_t size) {
    return (size + FractalLayout::kSide - 1) / FractalLayout::kSide * FractalLayout::kSide;
  };
  const FractalLayout layout(c.sizes(), sizeof(float));
  std::vector<float> sums(layout.bytes() / sizeof(float));
  AddProductAsCube(a.scalar_type() == at::kHalf ? DType::kHalf : DType::kBfloat16, packed(a).data(),
                   packed(b.t()).data(), sums.data(), padded(a.size(0)), padded(b.size(1)),
                   padded(a.size(1)));
  layout.Unpack(sums.data(), c.data_ptr());
}

// False for any other call, also a wrong one, of which the CPU's kernel will complain.
inline bool MultiplyOnCube(const c10::OperatorHandle& op, torch::jit::Stack& stack) {
  const auto& [name, overload] = op.operator_name();
  const int64_t rank = name == "aten::mm" ? 2 : name == "aten::bmm" ? 3 : 0;
  if (rank == 0 || overload != "out") return false;
  const at::Tensor a = stack.end()[-3].toTensor(), b = stack.end()[-2].toTensor(),
                   out = stack.back().toTensor();
  for (const at::Tensor& each : {a, b, out}) {
    if (!each.is_privateuseone() || each.dim() != rank || each.numel() == 0) return false;
    if (each.scalar_type() != a.scalar_type() || (rank == 3 && each.size(0) != a.size(0))) return false;
  }
  if (a.scalar_type() != at::kHalf && a.scalar_type() != at::kBFloat16) return false;
  if (a.size(-1) != b.size(-2) || out.size(-2) != a.size(-2) || out.size(-1) != b.size(-1)) return false;

  const at::Tensor left = a.cpu(), right = b.cpu();
  const at::Tensor sums = at::empty(out.sizes(), at::kFloat);
  if (rank == 2) MultiplyOne(left, right, sums);
  for (int64_t i = 0; rank == 3 && i < a.size(0); ++i) MultiplyOne(left[i], right[i], sums[i]);
  out.copy_(sums);
  torch::jit::drop(stack, 3);
  torch::jit::push(stack, out);
  return true;
}

}  // namespace ascemu
