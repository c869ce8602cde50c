// clang calls these to convert 16-bit floats where the CPU cannot, and the libgcc of an older g++ lacks them.
// Such a value travels in the low bits of a floating-point register, which is where a float's are.

#include <cstdint>

#include "emulator/small_floats.h"

namespace {

template <typename Small>
float InRegister(Small value) {
  return __builtin_bit_cast(float, uint32_t{value.bits});
}

}  // namespace

extern "C" {

float __extendhfsf2(float value) {
  return half::FromBits(static_cast<uint16_t>(__builtin_bit_cast(uint32_t, value)));
}
float __truncsfhf2(float value) { return InRegister<half>(value); }
float __truncdfhf2(double value) { return InRegister<half>(value); }
float __truncsfbf2(float value) { return InRegister<bfloat16_t>(value); }
float __truncdfbf2(double value) { return InRegister<bfloat16_t>(value); }
}
