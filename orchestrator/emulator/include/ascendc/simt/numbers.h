// What the runtime computes for SIMT's maths and conversions.
#pragma once

#include <cstdint>

#include "ascendc/conversions.h"
#include "emulator/abi.h"

namespace ascemu {

enum class Special : uint8_t { kSinPi, kCosPi, kErfInverse, kErfcInverse, kScaledErfc, kBesselI0, kBesselI1 };
double Evaluate(Special function, double x);

// `saturates` counts only where the control register leaves it to the call.
Scalar ConvertInThread(Scalar value, DType from, DType to, AscendC::RoundMode mode, bool saturates);

}  // namespace ascemu
