// The macros that define a tiling class on the host. Its bytes are those of a struct with the same fields,
// but as with the vendor its size, and the start of each struct in it, are multiples of 8.
#pragma once

#include <cstdint>

#include "securec.h"

namespace ascemu {
// A buffer may lack the padding at the end, as the kernel's own struct does.
inline void SaveTiling(void* to, size_t capacity, const void* from, size_t bytes) {
  memcpy_s(to, capacity, from, capacity < bytes && capacity + 8 > bytes ? capacity : bytes);
}
}  // namespace ascemu

#define BEGIN_TILING_DATA_DEF(Name)                           \
  struct alignas(8) Name {                                    \
    size_t GetDataSize() const { return sizeof(Name); }       \
    void SaveToBuffer(void* to, size_t capacity) const {      \
      ::ascemu::SaveTiling(to, capacity, this, sizeof(Name)); \
    }

#define TILING_DATA_FIELD_DEF(Type, name)          \
  void set_##name(Type value) { name##_ = value; } \
  Type get_##name() const { return name##_; }      \
  Type name##_ = {};

#define TILING_DATA_FIELD_DEF_ARR(Type, count, name)                                     \
  void set_##name(const Type* values) { std::memcpy(name##_, values, sizeof(name##_)); } \
  Type* get_##name() { return name##_; }                                                 \
  Type name##_[count] = {};

#define TILING_DATA_FIELD_DEF_STRUCT(Type, name) alignas(8) Type name = {};
// Projects write it with and without a semicolon.
#define END_TILING_DATA_DEF \
  }                         \
  ;
#define REGISTER_TILING_DATA_CLASS(operator_name, Name)
