// What happens to each element on its way out of L0C: ReLU, a scale and an offset, and the conversion.
#pragma once

#include <cstdint>
#include <vector>

#include "emulator/abi.h"
#include "emulator/quant_modes.h"

namespace ascemu {

enum class Scaling { kNone, kOneScale, kScalePerColumn };

// Faults unless this chip has the mode, and it converts between these types.
Scaling RequireQuantisation(const Call& call, QuantMode_t mode, DType from, DType to);

class Quantiser {
 public:
  // `scales` has the vendor's word of 64 bits for each column, or is empty.
  Quantiser(DType from, DType to, int64_t columns, const std::vector<uint64_t>& scales, bool has_relu,
            uint64_t control_register);

  // `row` has an element of 32 bits for each column, and is overwritten.
  void Convert(void* row, uint8_t* to) const;

 private:
  void ToFloats(void* row) const;
  void StoreBytes(const float* values, uint8_t* to) const;
  void StoreFloats(float* values, uint8_t* to) const;

  DType from_;
  DType to_;
  int64_t columns_;
  const std::vector<uint64_t>& scales_;
  std::vector<float> factors_;
  bool has_relu_;
  bool has_shifts_ = false;
  uint64_t control_register_;
};

}  // namespace ascemu
