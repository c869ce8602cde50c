// What every kernel of test_rules.py starts with.
#pragma once

#include "kernel_operator.h"

using namespace AscendC;

struct Setting {
  __aicore__ Setting(GM_ADDR input, GM_ADDR output, GM_ADDR zeros, bool is_faulty) : faulty(is_faulty) {
    in.SetGlobalBuffer(reinterpret_cast<__gm__ float*>(input));
    out.SetGlobalBuffer(reinterpret_cast<__gm__ float*>(output));
    workspace.SetGlobalBuffer(reinterpret_cast<__gm__ int32_t*>(zeros));
  }

  template <typename T = float>
  __aicore__ LocalTensor<T> Scratch(uint32_t elements = 64) {
    TBuf<TPosition::VECCALC> buffer;
    pipe.InitBuffer(buffer, elements * sizeof(T));
    return buffer.Get<T>();
  }

  // A buffer that every pipe may read at once.
  template <typename T = float>
  __aicore__ LocalTensor<T> Filled(T value, uint32_t elements = 64) {
    const LocalTensor<T> tensor = Scratch<T>(elements);
    for (uint32_t i = 0; i < elements; ++i) tensor.SetValue(i, value);
    return tensor;
  }

  template <HardEvent event>
  __aicore__ void Order() {
    SetFlag<event>(0);
    WaitFlag<event>(0);
  }

  template <typename T>
  __aicore__ void Flush(const GlobalTensor<T>& line) {
    DataCacheCleanAndInvalid<T, CacheLine::SINGLE_CACHE_LINE>(line);
  }

  __aicore__ void FlushAll() { DataCacheCleanAndInvalid<float, CacheLine::ENTIRE_DATA_CACHE>(out); }

  const bool faulty;
  const int32_t core = GetBlockIdx();
  GlobalTensor<float> in;           // 1, 2, ..., 1025
  GlobalTensor<float> out;          // 1024 zeros, unless it is fresh
  GlobalTensor<int32_t> workspace;  // 1024 zeros
  TPipe pipe;
};

// A file for other cores defines it first.
#ifndef RULE_CORES
#define RULE_CORES __mix__(0, 1)
#endif

#define RULE(name)                                                                                     \
  struct name##_rule : Setting {                                                                       \
    using Setting::Setting;                                                                            \
    __aicore__ void Run();                                                                             \
  };                                                                                                   \
  extern "C" __global__ RULE_CORES void name(GM_ADDR in, GM_ADDR out, GM_ADDR zeros, int64_t faulty) { \
    name##_rule(in, out, zeros, faulty).Run();                                                         \
  }                                                                                                    \
  __aicore__ void name##_rule::Run()
