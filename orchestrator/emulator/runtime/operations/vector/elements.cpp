#include "operations/vector/elements.h"

#include <cstring>

#include "support/rounding.h"

namespace ascemu {

const Origin* Elements::OriginOf(int64_t index) const {
  const bool is_undefined = index < static_cast<int64_t>(origins_.size()) && !origins_[index].is_untouched();
  return is_undefined ? &origins_[index] : nullptr;
}

void Elements::Clear() {
  bytes_.clear();
  origins_.clear();
}

void Elements::Read(Instruction& instruction, const Local& tensor, const char* role, int64_t offset,
                    int64_t count) {
  const int64_t first = size();
  const uint8_t* data = instruction.Read(tensor, role, offset, count * element_bytes_);
  bytes_.insert(bytes_.end(), data, data + count * element_bytes_);
  for (const UndefinedPart& read : instruction.core.undefined_reads) {
    for (int64_t i = read.part.begin / element_bytes_; i < DivideUp(read.part.end, element_bytes_); ++i) {
      MarkUndefined(first + i, &read.origin);
    }
  }
  instruction.ForgetReads();
}

void Elements::Take(const Elements& from, int64_t first, int64_t count) {
  if (!from.origins_.empty()) {
    for (int64_t i = 0; i < count; ++i) MarkUndefined(size() + i, from.OriginOf(first + i));
  }
  bytes_.insert(bytes_.end(), from.at(first), from.at(first + count));
}

void Elements::Add(const void* value) {
  const auto* data = static_cast<const uint8_t*>(value);
  bytes_.insert(bytes_.end(), data, data + element_bytes_);
}

void Elements::MarkUndefined(int64_t index, const Origin* origin) {
  if (origin == nullptr) return;
  if (index >= static_cast<int64_t>(origins_.size())) origins_.resize(index + 1);
  origins_[index] = *origin;
}

void Elements::Write(Instruction& instruction, const Local& tensor, const char* role, int64_t offset) const {
  if (bytes_.empty()) return;
  uint8_t* to = instruction.Write(tensor, role, offset, bytes_.size(), Flow::kConstant);
  std::memcpy(to, bytes_.data(), bytes_.size());
  for (size_t i = 0; i < origins_.size(); ++i) {
    if (const Origin* origin = OriginOf(i)) {
      instruction.core.undefined.Mark(Range::Of(to + i * element_bytes_, element_bytes_), *origin);
    }
  }
}

}  // namespace ascemu
