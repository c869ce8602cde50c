// The qualifiers of pointers into the chip's memories. They mean something only to clang, which compiles
// kernels, so what the runtime defines takes plain pointers. Only a C-style cast removes one.
#pragma once

#ifdef __clang__
#define __gm__ __attribute__((address_space(1)))
#define __ubuf__ __attribute__((address_space(2)))
#define __cbuf__ __attribute__((address_space(3)))
#define __ca__ __attribute__((address_space(4)))
#define __cb__ __attribute__((address_space(5)))
#define __cc__ __attribute__((address_space(6)))
#define __biasbuf__ __attribute__((address_space(7)))
#define __fbuf__ __attribute__((address_space(8)))
#define __ssbuf__ __attribute__((address_space(9)))
#else
#define __gm__
#define __ubuf__
#define __cbuf__
#define __ca__
#define __cb__
#define __cc__
#define __biasbuf__
#define __fbuf__
#define __ssbuf__
#endif
