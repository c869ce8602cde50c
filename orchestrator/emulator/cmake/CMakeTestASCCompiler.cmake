# The driver wraps the host compiler, which has already built the emulator's runtime.
set(CMAKE_ASC_COMPILER_WORKS TRUE CACHE INTERNAL "")
