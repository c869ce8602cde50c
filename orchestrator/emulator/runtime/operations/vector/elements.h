// A copy of some elements that remembers which are undefined, for instructions that reorder elements.
#pragma once

#include <cstdint>
#include <vector>

#include "operations/instruction.h"

namespace ascemu {

class Elements {
 public:
  explicit Elements(uint32_t element_bytes) : element_bytes_(element_bytes) {}

  int64_t size() const { return bytes_.size() / element_bytes_; }
  const uint8_t* at(int64_t index) const { return bytes_.data() + index * element_bytes_; }
  // For elements of one byte: the bit at `position`, lowest first.
  bool bit(int64_t position) const { return bytes_[position / 8] >> (position % 8) & 1; }
  // Null if the element is defined.
  const Origin* OriginOf(int64_t index) const;

  void Clear();
  // These three append. `offset` counts bytes.
  void Read(Instruction& instruction, const Local& tensor, const char* role, int64_t offset, int64_t count);
  void Take(const Elements& from, int64_t first, int64_t count = 1);
  void Add(const void* value);
  // Makes an element undefined, unless `origin` is null.
  void MarkUndefined(int64_t index, const Origin* origin);

  void Write(Instruction& instruction, const Local& tensor, const char* role, int64_t offset) const;

 private:
  uint32_t element_bytes_;
  std::vector<uint8_t> bytes_;
  // It reaches only as far as the last undefined element.
  std::vector<Origin> origins_;
};

}  // namespace ascemu
