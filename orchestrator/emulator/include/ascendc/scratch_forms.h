// Most calls of the library have one form that is given scratch space, and one that takes the free end of UB.
#pragma once

#include "emulator/abi.h"

// DEFINE gets the space's view, its parameter in brackets and with a comma, and the other arguments.
#define ASCEMU_BOTH(DEFINE, ...) \
  DEFINE(scratch.view(), (const LocalTensor<uint8_t>& scratch, ), __VA_ARGS__) DEFINE({}, (), __VA_ARGS__)
