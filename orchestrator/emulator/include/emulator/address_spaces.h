// The qualifiers of pointers into the chip's memories. They mean something only to clang, which compiles
// kernels, so what the runtime defines takes plain pointers. Only a C-style cast removes one.
#pragma once

#ifdef __clang__
#define __gm__ __attribute__((address_space(1)))
#define __ubuf__ __attribute__((address_space(2)))
#else
#define __gm__
#define __ubuf__
#endif
