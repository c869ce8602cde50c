// The macros that give a call of the C API its forms. A list of parameters comes in parentheses, and a body
// finds the call's name and line in `call`.
#pragma once

#include <cstdint>

#include "ascendc/sync.h"
#include "emulator/abi.h"
#include "emulator/gap.h"

// What comes before a call's name. A deferred call is a template only to compile faster.
#define ASCEMU_HEAD_kPlain inline
#define ASCEMU_HEAD_kDeferred template <typename = void>
#define ASCEMU_HEAD_kOfT template <typename T>
#define ASCEMU_HEAD_kOfTAndU template <typename T, typename U>

#define ASCEMU_C_CALL(Name, head, parameters, ...)                      \
  ASCEMU_HEAD_##head void Name(ASCEMU_UNPACK parameters, ASCEMU_SITE) { \
    const ascemu::Call call{#Name, site};                               \
    __VA_ARGS__;                                                        \
  }

// With the form that then waits for all pipes.
#define ASCEMU_C_CALLS(Name, head, parameters, ...)  \
  ASCEMU_C_CALL(Name, head, parameters, __VA_ARGS__) \
  ASCEMU_C_CALL(Name##_sync, head, parameters, __VA_ARGS__; ascemu::Barrier(call, PIPE_ALL))

// A call without parameters.
#define ASCEMU_C_SETTER(Name, ...)        \
  inline void Name(ASCEMU_SITE) {         \
    const ascemu::Call call{#Name, site}; \
    __VA_ARGS__;                          \
  }
