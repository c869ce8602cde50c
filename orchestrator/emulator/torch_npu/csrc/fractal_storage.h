// Tensors in the format FRACTAL_NZ. Their sizes and strides are those of the plain tensor, and only the
// storage knows that it holds each matrix as bands of columns. Kernels see the bands; ATen's operators see
// the matrix.
//
// Part of operators.cpp: each file that is compiled with torch's headers adds seconds to the first use.
#pragma once

#include <ATen/core/Tensor.h>
#include <ATen/ops/empty.h>
#include <c10/util/accumulate.h>

#include <algorithm>
#include <cstring>
#include <vector>

#include "device.h"

namespace ascemu {

class FractalLayout {
 public:
  static constexpr int64_t kSide = 16;

  // The last two sizes are a matrix's.
  FractalLayout(c10::IntArrayRef sizes, int64_t element_bytes)
      : sizes_(sizes.vec()), element_bytes_(element_bytes), width_(element_bytes == 1 ? 2 * kSide : kSide) {}

  c10::IntArrayRef sizes() const { return sizes_; }
  int64_t element_bytes() const { return element_bytes_; }
  int64_t bytes() const { return c10::multiply_integers(StoredSizes()) * element_bytes_; }

  std::vector<int64_t> StoredSizes() const {
    std::vector<int64_t> stored(sizes_.begin(), sizes_.end() - 2);
    stored.insert(stored.end(), {bands(), padded_rows() / kSide, kSide, width_});
    return stored;
  }

  // Calls `visit(plain, stored, bytes)` with the two offsets of each row's part of each band.
  template <typename Visitor>
  void ForEachPiece(Visitor visit) const {
    const int64_t matrices = c10::multiply_integers(sizes_.begin(), sizes_.end() - 2);
    for (int64_t matrix = 0; matrix < matrices; ++matrix) {
      for (int64_t row = 0; row < rows(); ++row) {
        for (int64_t band = 0; band < bands(); ++band) {
          visit(((matrix * rows() + row) * columns() + band * width_) * element_bytes_,
                ((matrix * bands() + band) * padded_rows() + row) * width_ * element_bytes_,
                std::min(width_, columns() - band * width_) * element_bytes_);
        }
      }
    }
  }

  // The padding becomes zeros.
  void Pack(const void* plain, void* stored) const {
    std::memset(stored, 0, bytes());
    ForEachPiece([&](int64_t from, int64_t to, int64_t count) {
      std::memcpy(static_cast<char*>(stored) + to, static_cast<const char*>(plain) + from, count);
    });
  }

  void Unpack(const void* stored, void* plain) const {
    ForEachPiece([&](int64_t to, int64_t from, int64_t count) {
      std::memcpy(static_cast<char*>(plain) + to, static_cast<const char*>(stored) + from, count);
    });
  }

 private:
  int64_t rows() const { return sizes_.end()[-2]; }
  int64_t columns() const { return sizes_.back(); }
  int64_t padded_rows() const { return (rows() + kSide - 1) / kSide * kSide; }
  int64_t bands() const { return (columns() + width_ - 1) / width_; }

  std::vector<int64_t> sizes_;
  int64_t element_bytes_;
  int64_t width_;
};

struct FractalStorage final : c10::StorageImpl {
  explicit FractalStorage(const FractalLayout& its_layout)
      : StorageImpl(use_byte_size_t(), its_layout.bytes(), NpuAllocator(), /*resizable=*/false),
        layout(its_layout) {}

  const FractalLayout layout;
};

// Null for a plain tensor.
inline FractalStorage* FractalsOf(const at::Tensor& tensor) {
  return tensor.has_storage() ? dynamic_cast<FractalStorage*>(tensor.storage().unsafeGetStorageImpl())
                              : nullptr;
}

inline at::Tensor EmptyFractals(c10::IntArrayRef sizes, const at::TensorOptions& options) {
  const FractalLayout layout(sizes, options.dtype().itemsize());
  const c10::intrusive_ptr<c10::StorageImpl> storage = c10::make_intrusive<FractalStorage>(layout);
  return at::empty({0}, options).set_(c10::Storage(storage), 0, sizes);
}

// A CPU tensor with the same values and strides, in a plain copy of the whole storage.
inline at::Tensor Unpacked(const at::Tensor& tensor, const FractalStorage& storage) {
  const at::Tensor plain =
      at::empty({storage.layout.bytes() / tensor.element_size()}, tensor.options().device(at::kCPU));
  storage.layout.Unpack(storage.data(), plain.data_ptr());
  return plain.as_strided(tensor.sizes(), tensor.strides(), tensor.storage_offset());
}

}  // namespace ascemu
