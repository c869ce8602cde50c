// What the compiled form of device code calls, so that the runtime sees what it does between API calls.
#pragma once

#include <cstdint>

extern "C" {

// `qualifier` is 1 for a __gm__ pointer, 2 for a __ubuf__ one, and 0 for any other, which may point anywhere.
// The kernel reads from what this returns.
const void* ascemu_load(const void* address, uint64_t bytes, int qualifier, bool is_integer, const char* file,
                        int line);
void ascemu_store(void* address, const void* value, uint64_t bytes, int qualifier, bool is_integer,
                  const char* file, int line);

// Before a load or a store through a __ubuf__ pointer: what the pointer was before its function's arithmetic.
void ascemu_pointer_origin(const void* origin);

// At the start of a function that names a variable which is declared __gm__.
void ascemu_gm_variable(const void* address, uint64_t bytes);

// The address of a variable in one of a core's own spaces. `key` tells it from others, and is null for
// dynamic UB. A kernel first asks for all that it can reach, which places them.
uint64_t ascemu_local_array(const void* key, const char* name, int space, uint64_t bytes, int alignment);

// At the start of each basic block.
void ascemu_scalar_work(int instructions, const char* file, int line);
// After that, if some of those instructions are of a slower sort.
void ascemu_slow_scalar_work(int float_instructions, int divisions);

// Around each call of one of the user's own functions.
void ascemu_enter(const char* function, const char* file, int line);
void ascemu_leave();

// In the cube core's code, where it calls for the vector unit, which does nothing there.
void ascemu_vector_call_on_cube(const char* api, const char* file, int line);

// In the stub of a kernel with cube cores: the KernelType that it states or that its calls give it,
// whether its vector cores are clients of the Matmul API, and whether it has a SetTail or the like.
void ascemu_kernel_type(int type, bool has_matmul_clients, bool sets_matmul_tails);
}
