// A list of tensors in GM, as 64-bit words: the byte offset of the addresses; for each tensor its rank and
// index in one word and then its shape; the addresses. All have the same rank.
#pragma once

#include <cstdint>

#include "ascendc/tensor.h"
#include "emulator/abi.h"

namespace AscendC {

template <typename T>
class TensorDesc {
 public:
  void SetShapeAddr(uint64_t* shape) { shape_ = shape; }
  uint64_t GetDim() const { return rank_; }
  uint64_t GetIndex() const { return index_; }
  uint64_t GetShape(uint32_t axis) const { return shape_[axis]; }
  __gm__ T* GetDataPtr() const { return data_; }

  GlobalTensor<T> GetDataObj() const {
    GlobalTensor<T> tensor;
    tensor.SetGlobalBuffer(data_);
    return tensor;
  }

 private:
  friend class ListTensorDesc;

  uint32_t rank_ = 0;
  uint32_t index_ = 0;
  uint64_t* shape_ = nullptr;
  __gm__ T* data_ = nullptr;
};

class ListTensorDesc {
 public:
  ListTensorDesc() = default;
  ListTensorDesc(__gm__ void* list, uint32_t bytes = ~0u, uint32_t count = ~0u, ASCEMU_SITE) {
    Init(list, bytes, count, site);
  }

  // The vendor uses the two sizes only for assertions.
  void Init(__gm__ void* list, uint32_t = ~0u, uint32_t = ~0u, ASCEMU_SITE) {
    words_.SetGlobalBuffer(static_cast<__gm__ uint64_t*>(list));
    first_address_ = words_.GetValue(0, site) / sizeof(uint64_t);
    rank_ = static_cast<uint32_t>(words_.GetValue(1, site));
  }

  // The first tensor's index may hold the count instead.
  uint32_t GetSize(ASCEMU_SITE) const {
    const uint32_t count = words_.GetValue(1, site) >> 32;
    return count != 0 ? count : (words_.GetValue(first_address_ - words_per_tensor(), site) >> 32) + 1;
  }

  template <typename T>
  __gm__ T* GetDataPtr(uint32_t index, ASCEMU_SITE) const {
    return reinterpret_cast<__gm__ T*>(words_.GetValue(first_address_ + index, site));
  }

  template <typename T>
  void GetDesc(TensorDesc<T>& desc, uint32_t index, ASCEMU_SITE) const {
    const uint64_t first = 1 + index * words_per_tensor();
    desc.rank_ = rank_;
    desc.index_ = index;
    desc.data_ = GetDataPtr<T>(index, site);
    for (uint32_t axis = 0; axis < rank_; ++axis) desc.shape_[axis] = words_.GetValue(first + 1 + axis, site);
  }

 private:
  // A list without shapes has one word in their place.
  uint64_t words_per_tensor() const { return 1 + (rank_ > 0 ? rank_ : 1); }

  GlobalTensor<uint64_t> words_;
  uint64_t first_address_ = 1;
  uint32_t rank_ = 0;
};

}  // namespace AscendC
