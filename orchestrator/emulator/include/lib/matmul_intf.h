// Vector kernels include this out of habit. The emulator has none of the names that it adds.
#pragma once

#include "kernel_operator.h"

namespace matmul = AscendC;
