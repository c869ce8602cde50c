#include "library/numbers.h"

#include "emulator/byte_floats.h"
#include "support/dtypes.h"
#include "support/rounding.h"

namespace ascemu {

Numbers::Numbers(Instruction& instruction, const Local& tensor, const char* role, int64_t count)
    : stored_(tensor.element_bytes), per_element_(IsIn(tensor.type, types::kFloats4 | types::kI4) ? 2 : 1) {
  using namespace types;
  const DType type = tensor.type;
  instruction.RequireAligned(tensor, role);
  stored_.Read(instruction, tensor, role, 0, DivideUp(count, per_element_));
  values.resize(count);
  for (int64_t i = 0; i < count; ++i) {
    const uint8_t* element = stored_.at(i / per_element_);
    const uint8_t bits = *element >> i % per_element_ * 4;
    values[i] = type == DType::kInt4                      ? static_cast<int8_t>(bits << 4) >> 4
                : IsIn(type, kFloats4 | kFloats8 | kE8M0) ? ValueOfByteFloat(type, bits)
                : IsIn(type, kFloats)                     ? LoadOne<float>(type, element)
                : type == DType::kUint64                  ? LoadOne<float>(DType::kFloat, element)
                                                          : LoadOne<int64_t>(type, element);
  }
}

}  // namespace ascemu
