// The kernels of test_matmul.py. Each takes its tiling and its way of working at run time.
#pragma once

#include "lib/matmul_intf.h"

using namespace AscendC;

enum Way {
  kAll,
  kTiles,
  kAllLater,
  kTilesInUb,
  kTilesLater,
  kPartsOfK,
  kAllInUb,
  kBatch,
  kBatchesLater,
  kInOwnL0c
};

// The fields of test_matmul.py's Case, in its order.
struct Case {
  TCubeTiling tiling;
  int32_t way, transposes_a, transposes_b, atomic, scale, has_scales, a_count, b_count, rounds,
      transposes_scales, hf32, omits_bias;
};

template <typename T>
__aicore__ GlobalTensor<T> At(GM_ADDR address) {
  GlobalTensor<T> tensor;
  tensor.SetGlobalBuffer(reinterpret_cast<__gm__ T*>(address));
  return tensor;
}

template <typename Object, bool is_client>
struct Driver {
  using A = typename Object::AType;
  using B = typename Object::BType;
  using C = typename Object::CType;
  using Result = typename C::T;

  __aicore__ void Run(GM_ADDR workspace, GM_ADDR parameters) {
    for (size_t i = 0; i < sizeof(Case) / 4; ++i) ((int32_t*)&given)[i] = ((__gm__ int32_t*)parameters)[i];
    if constexpr (is_client) {
      REGIST_MATMUL_OBJ(&pipe, workspace, mm, &given.tiling);
      if (!ascemu::kCubeReachesUb)
        mm.SetWorkspace(At<Result>(workspace + (16 << 20) + GetBlockIdx() * (1 << 18)));
      Work();
    } else {
      mm.Init(&given.tiling, &pipe);
      Work();
    }
  }

  template <typename T>
  __aicore__ LocalTensor<T> Buffer(uint32_t bytes) {
    TBuf<TPosition::VECCALC> buffer;
    pipe.InitBuffer(buffer, bytes);
    return buffer.Get<T>();
  }

  // Cores share out M. An operand that is not in GM comes whole, so there is then one core.
  __aicore__ void Work() {
    const TCubeTiling& t = given.tiling;
    // Vector cores that share both matrices make the same calls.
    const int core = A::ibShare ? get_block_idx() : GetBlockIdx();
    if (core >= t.usedCoreNum) return;
    const int top = core * t.singleCoreM;
    m = t.M - top < t.singleCoreM ? t.M - top : t.singleCoreM;
    mm.SetTail(m);
    SetA(a[given.transposes_a ? top : top * t.Ka]);
    mm.SetTensorB(b, given.transposes_b);
    if constexpr (ascemu::kOptionsOfType<B, 0> == ascemu::MatmulKind::kSparse) {
      mm.SetSparseIndex(scales.template ReinterpretCast<uint8_t>());
    } else if constexpr (ascemu::kOptionsOfType<B, 0> == ascemu::MatmulKind::kScaled) {
      const auto both = scales.template ReinterpretCast<uint8_t>();
      mm.SetTensorScaleA(both, given.transposes_scales & 1);
      mm.SetTensorScaleB(both[t.M * DivCeil(t.Ka, 64) * 2], given.transposes_scales & 2);
    }
    if (given.hf32) mm.SetHF32(true);
    if (t.isBias && !given.omits_bias) mm.SetBias(bias);
    if (given.scale != 0) mm.SetQuantScalar(static_cast<uint32_t>(given.scale) | 1ull << 46);
    if (given.has_scales) mm.SetQuantVector(scales);
    c = c[top * t.N];
    if constexpr (A::layout == LayoutMode::NONE) {
      Multiply();
    } else {
      MultiplyBatch();
    }
    if (given.hf32) mm.SetHF32(false);
    mm.End();
  }

  __aicore__ void SetA(const GlobalTensor<typename A::T>& share) {
    using T = typename A::T;
    [[maybe_unused]] const uint32_t elements = AlignUp(m * given.tiling.Ka, 32);
    if constexpr (A::format == CubeFormat::SCALAR) {
      mm.SetTensorA(T(2));
    } else if constexpr (A::pos == TPosition::VECOUT) {
      const LocalTensor<T> copy = Buffer<T>(elements * sizeof(T));
      DataCopyPad(copy, share, {1, uint32_t(m * given.tiling.Ka * sizeof(T)), 0, 0, 0}, {true, 0, 0, 0});
      PipeBarrier<PIPE_ALL>();
      mm.SetTensorA(copy, given.transposes_a);
    } else if constexpr (A::pos == TPosition::TSCM) {
      TSCM<TPosition::GM> queue;
      pipe.InitBuffer(queue, 1, elements * sizeof(T));
      LocalTensor<T> copy = queue.template AllocTensor<T>();
      DataCopy(copy, share, elements);
      queue.EnQue(copy);
      mm.SetTensorA(queue.template DeQue<T>(), given.transposes_a);
    } else {
      mm.SetTensorA(share, given.transposes_a);
    }
  }

  __aicore__ void Multiply() {
    const TCubeTiling& t = given.tiling;
    if (given.way == kAll) mm.IterateAll(c, given.atomic);
    while (given.way == kTiles && mm.Iterate()) mm.GetTensorC(c, given.atomic);
    if (given.way == kAllLater) {
      mm.template IterateAll<false>(c, given.atomic, false, true);
      mm.WaitIterateAll();
    }
    if (given.way == kPartsOfK) {
      for (int k = 0; k < t.Ka; k += t.singleCoreK) {
        mm.SetTail(-1, -1, t.Ka - k < t.singleCoreK ? t.Ka - k : t.singleCoreK);
        mm.SetTensorA(a[GetBlockIdx() * t.singleCoreM * t.Ka + k]);
        mm.SetTensorB(b[k * t.N]);
        mm.Iterate(k > 0);
      }
      mm.GetTensorC(c);
    }
    if constexpr (C::pos == TPosition::VECIN) ThroughUb();
    if constexpr (C::pos == TPosition::CO1) InOwnL0c();
  }

  __aicore__ void CopyOut(const GlobalTensor<Result>& to, const LocalTensor<Result>& from, int elements) {
    PipeBarrier<PIPE_ALL>();
    DataCopyPad(to, from, {1, uint32_t(elements * sizeof(Result)), 0, 0, 0});
    PipeBarrier<PIPE_ALL>();
  }

  // Tiles leave one after the other, each in room for a whole one.
  __aicore__ void ThroughUb() {
    const TCubeTiling& t = given.tiling;
    const int tile = t.baseM * t.baseN;
    const LocalTensor<Result> local = Buffer<Result>(64 << 10);
    if (given.way == kAllInUb) {
      mm.IterateAll(local);
      return CopyOut(c, local, m * t.N);
    }
    if (given.way == kTilesLater) mm.template Iterate<false>();
    for (uint32_t i = 0; i < DivCeil(m, t.baseM) * DivCeil(t.N, t.baseN); ++i) {
      Duplicate(local, Result(0), tile);
      PipeBarrier<PIPE_ALL>();
      if (given.way == kTilesLater) {
        mm.template GetTensorC<false>(local, 0, true);
      } else if (mm.Iterate()) {
        mm.GetTensorC(local, 0, true);
      }
      const int part = A::ibShare ? tile / 2 : tile;
      CopyOut(c[i * tile + (A::ibShare ? GetSubBlockIdx() * part : 0)], local, part);
    }
  }

  // One tile.
  __aicore__ void InOwnL0c() {
    const TCubeTiling& t = given.tiling;
    const LocalTensor<float> sums(TPosition::CO1, 1024, t.baseM * t.baseN);
    mm.Iterate(false, sums);
    PipeBarrier<PIPE_ALL>();
    Fixpipe(c, sums, FixpipeParamsV220(t.N, t.M, AlignUp(t.M, 16), t.N, false));
  }

  __aicore__ void MultiplyBatch() {
    if constexpr (!is_client) {
      mm.SetBatchNum(given.a_count, given.b_count);
      mm.IterateBatch(c, false, 0, false);
    } else if (given.way == kBatch) {
      mm.IterateBatch(c, given.a_count, given.b_count, false);
    } else {
      mm.SetWorkspace(c);
      mm.template IterateNBatch<false>(given.rounds, given.a_count, given.b_count, false);
      for (int i = 0; i < given.rounds; ++i) mm.template GetBatchTensorC<false>(given.a_count, given.b_count);
    }
  }

  GlobalTensor<typename A::T> a;
  GlobalTensor<typename B::T> b;
  GlobalTensor<typename Object::BiasType::T> bias;
  GlobalTensor<uint64_t> scales;
  GlobalTensor<Result> c;
  TPipe pipe;
  Object mm;
  Case given;
  int m;
};

#define KERNEL(name, cores, is_client, ...)                                                            \
  extern "C" __global__ cores void name(GM_ADDR a, GM_ADDR b, GM_ADDR bias, GM_ADDR scales, GM_ADDR c, \
                                        GM_ADDR workspace, GM_ADDR parameters) {                       \
    using Object = __VA_ARGS__;                                                                        \
    Driver<Object, is_client> driver;                                                                  \
    driver.a = At<Object::AType::T>(a);                                                                \
    driver.b = At<Object::BType::T>(b);                                                                \
    driver.bias = At<Object::BiasType::T>(bias);                                                       \
    driver.scales = At<uint64_t>(scales);                                                              \
    driver.c = At<Object::CType::T>(c);                                                                \
    driver.Run(workspace, parameters);                                                                 \
  }
#define CLIENT(name, ...) KERNEL(name, __mix__(1, 2), true, Matmul<__VA_ARGS__>)
#define ON_CUBE(name, ...) KERNEL(name, __cube__, false, MatmulImpl<__VA_ARGS__>)

template <typename T, bool transposes = false, CubeFormat format = CubeFormat::ND>
using Gm = MatmulType<TPosition::GM, format, T, transposes>;
using Shared = MatmulType<TPosition::GM, CubeFormat::ND, half, false, LayoutMode::NONE, true>;
