"""The emulator: an AscendC toolchain and an `npu` device that run on the CPU."""
