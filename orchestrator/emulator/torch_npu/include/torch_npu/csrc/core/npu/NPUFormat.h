// torch_npu's formats of storage. The emulator has FRACTAL_NZ, and those that keep torch's order of elements.
#pragma once

#include <ATen/ATen.h>

#include "torch_npu/csrc/core/npu/NPUFormatFunctions.h"
