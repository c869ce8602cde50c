// A Matmul object: MatmulImpl works on the cube core that calls it, and MatmulClient asks its cube core to.
#pragma once

#include <cstdint>
#include <type_traits>

#include "ascendc/matmul/types.h"
#include "ascendc/pipe.h"

namespace ascemu {

template <bool is_client, class A, class B, class C, class Bias, const auto& config, class Callbacks,
          class Policy>
class MatmulCalls {
  template <typename T>
  using Gm = AscendC::GlobalTensor<T>;
  template <typename T>
  using OnCore = AscendC::LocalTensor<T>;
  using Result = typename C::T;
  using Input = MatmulInput;

  static constexpr MatmulConfig kConfig = AscendC::ToMatmulConfig(config);
  static_assert(Policy::kIsKnown, "the emulator lacks custom policies of a Matmul");
  static_assert(!kConfig.intraBlockPartSum, "the emulator lacks a Matmul with intraBlockPartSum");
  static_assert(!kConfig.isCO1Shared, "the emulator lacks a Matmul with isCO1Shared");

  static constexpr bool kHasBasicBlocks = kConfig.doBasicBlock || kConfig.doSpecialBasicBlock;
  static constexpr MatmulKind kKind = {MatrixType::Of<A>(),
                                       MatrixType::Of<B>(),
                                       MatrixType::Of<C>(),
                                       MatrixType::Of<Bias>(),
                                       OptionsOf(config) | kOptionsOfType<A, MatmulKind::kNzScalesOfA> |
                                           kOptionsOfType<B, MatmulKind::kNzScalesOfB> |
                                           MatmulKind::kClient * is_client |
                                           MatmulKind::kReachesUb * kCubeReachesUb,
                                       kConfig.iterateOrder,
                                       Policy::kPolicy,
                                       CallbackFor<Callbacks::CopyA1Ptr>(),
                                       CallbackFor<Callbacks::CopyB1Ptr>(),
                                       CallbackFor<Callbacks::DataCopyOutPtr>(),
                                       kHasBasicBlocks ? kConfig.basicM : 0,
                                       kHasBasicBlocks ? kConfig.basicN : 0,
                                       kHasBasicBlocks ? kConfig.basicK : 0};

 public:
  using AType = A;
  using BType = B;
  using CType = C;
  using BiasType = Bias;
  using CallBack = Callbacks;

  MatmulHandle& handle() { return handle_; }

  void Init(const TCubeTiling* tiling, AscendC::TPipe* = nullptr, ASCEMU_SITE) {
    Adopt({"Init", site}, tiling);
  }
  void Init(const __gm__ TCubeTiling* tiling, AscendC::TPipe* = nullptr, ASCEMU_SITE) {
    Adopt({"Init", site}, tiling);
  }
  void Init(decltype(nullptr), AscendC::TPipe* = nullptr, ASCEMU_SITE) { Adopt({"Init", site}, nullptr); }

  void Adopt(const Call& call, decltype(nullptr)) { Adopt(call, static_cast<const TCubeTiling*>(nullptr)); }
  void Adopt(const Call& call, const TCubeTiling* tiling) {
    if (tiling == nullptr && !kKind.has(MatmulKind::kConstantTiling)) return;
    InitMatmul(call, handle_, WithConstants(tiling != nullptr ? *tiling : TCubeTiling{}, config));
  }
  void Adopt(const Call& call, const __gm__ TCubeTiling* tiling) {
    if (tiling == nullptr) return Adopt(call, nullptr);
    TCubeTiling copy;
#define ASCEMU_FIELD(name) copy.name = tiling->name;
    ASCEMU_CUBE_TILING_FIELDS(ASCEMU_FIELD)
#undef ASCEMU_FIELD
    Adopt(call, &copy);
  }

  void SetOrgShape(int m, int n, int k, ASCEMU_SITE) { SetOrgShape(m, n, k, k, 0, site); }
  void SetOrgShape(int m, int n, int ka, int kb, int kc = 0, ASCEMU_SITE) {
    SetMatmulPitches({"SetOrgShape", site}, handle_, m, n, ka, kb, kc);
  }
  void SetSingleShape(int m, int n, int k, ASCEMU_SITE) {
    SetMatmulShape({"SetSingleShape", site}, handle_, m, n, k);
  }
  void SetTail(int m = -1, int n = -1, int k = -1, ASCEMU_SITE) {
    SetMatmulShape({"SetTail", site}, handle_, m, n, k);
  }

#define ASCEMU_SET_FACTOR(Name, Type, input)                                                \
  void Name(const Gm<typename Type::T>& matrix, bool transposes = false, ASCEMU_SITE) {     \
    SetMatmulInput({#Name, site}, handle_, input, matrix.view(), transposes);               \
  }                                                                                         \
  void Name(const OnCore<typename Type::T>& matrix, bool transposes = false, ASCEMU_SITE) { \
    SetMatmulInput({#Name, site}, handle_, input, matrix.view(), transposes);               \
  }                                                                                         \
  void Name(typename Type::T value, ASCEMU_SITE) {                                          \
    SetMatmulScalar({#Name, site}, handle_, input, Scalar::Of(value));                      \
  }
  ASCEMU_SET_FACTOR(SetTensorA, A, Input::kA)
  ASCEMU_SET_FACTOR(SetTensorB, B, Input::kB)
#undef ASCEMU_SET_FACTOR

#define ASCEMU_SET_ROW(Name, T, input)                                                                    \
  void Name(const Gm<T>& row, ASCEMU_SITE) { SetMatmulInput({#Name, site}, handle_, input, row.view()); } \
  void Name(const OnCore<T>& row, ASCEMU_SITE) { SetMatmulInput({#Name, site}, handle_, input, row.view()); }
  ASCEMU_SET_ROW(SetBias, typename Bias::T, Input::kBias)
  ASCEMU_SET_ROW(SetQuantVector, uint64_t, Input::kScales)
#undef ASCEMU_SET_ROW

  template <typename Tensor>
  void SetTensorScaleA(const Tensor& scales, bool transposes = false, ASCEMU_SITE) {
    SetMatmulInput({"SetTensorScaleA", site}, handle_, Input::kScalesOfA, scales.view(), transposes);
  }
  template <typename Tensor>
  void SetTensorScaleB(const Tensor& scales, bool transposes = true, ASCEMU_SITE) {
    SetMatmulInput({"SetTensorScaleB", site}, handle_, Input::kScalesOfB, scales.view(), transposes);
  }
  void SetSparseIndex(const Gm<uint8_t>& indices, ASCEMU_SITE) {
    SetMatmulInput({"SetSparseIndex", site}, handle_, Input::kIndices, indices.view());
  }

  void SetQuantScalar(uint64_t scale, ASCEMU_SITE) {
    SetMatmulScalar({"SetQuantScalar", site}, handle_, Input::kScales, {scale});
  }
  void DisableBias(ASCEMU_SITE) { DisableMatmulBias({"DisableBias", site}, handle_); }
  void ClearBias(ASCEMU_SITE) { DisableMatmulBias({"ClearBias", site}, handle_); }
  void SetBatchNum(int32_t a, int32_t b, ASCEMU_SITE) {
    SetMatmulBatch({"SetBatchNum", site}, handle_, a, b);
  }
  void SetHF32(bool on = false, int32_t rounding = 0, ASCEMU_SITE) {
    SetMatmulHf32({"SetHF32", site}, handle_, on, rounding == 1);
  }

  // The vendor's library ignores the size too.
  template <typename T>
  void SetWorkspace(const __gm__ T* workspace, int, ASCEMU_SITE) {
    SetMatmulWorkspace({"SetWorkspace", site}, handle_, (uint8_t*)workspace);
  }
  template <typename T>
  void SetWorkspace(const Gm<T>& workspace, ASCEMU_SITE) {
    SetMatmulWorkspace({"SetWorkspace", site}, handle_, workspace.view().address);
  }
  // Only chips without a separate cube core need it.
  void SetLocalWorkspace(const OnCore<uint8_t>&) {}

  void SetSubBlockIdx(uint8_t index, ASCEMU_SITE) {
    MatmulSubBlock({"SetSubBlockIdx", site}, handle_) = index;
  }
  uint8_t GetSubBlockIdx(ASCEMU_SITE) { return MatmulSubBlock({"GetSubBlockIdx", site}, handle_); }

  void SetUserDefInfo(uint64_t word, ASCEMU_SITE) {
    MatmulCallbackWords({"SetUserDefInfo", site}, handle_).tiling = word;
  }
  template <typename T>
  void SetSelfDefineData(T word, ASCEMU_SITE) {
    static_assert(!std::is_class_v<T>, "the emulator lacks SetSelfDefineData of a struct");
    MatmulCallbackWords({"SetSelfDefineData", site}, handle_).data = (uint64_t)word;
  }

  template <bool sync = true>
  bool Iterate(bool accumulates = false, ASCEMU_SITE) {
    static_assert(sync + 1 && kConfig.scheduleType != ScheduleType::OUTER_PRODUCT,
                  "the emulator lacks Iterate with ScheduleType::OUTER_PRODUCT");
    return IterateMatmul({"Iterate", site}, handle_, sync, accumulates);
  }
  template <bool sync = true, typename T>
  bool Iterate(bool accumulates, const OnCore<T>& accumulator, ASCEMU_SITE) {
    return IterateMatmul({"Iterate", site}, handle_, true, accumulates, accumulator.view());
  }

  template <bool sync = true>
  void GetTensorC(const Gm<Result>& c, uint8_t atomic = 0, bool sequential = false, ASCEMU_SITE) {
    FetchMatmulTile({"GetTensorC", site}, handle_, {c.view(), atomic, sequential, sync});
  }
  template <bool sync = true, bool pads = false>
  void GetTensorC(const OnCore<Result>& c, uint8_t atomic = 0, bool sequential = false, uint32_t = 0,
                  uint32_t = 0, uint32_t = 0, uint32_t = 0, ASCEMU_SITE) {
    static_assert(!pads, "the emulator lacks GetTensorC with doPad");
    FetchMatmulTile({"GetTensorC", site}, handle_, {c.view(), atomic, sequential});
  }
  template <bool sync = true>
  void GetTensorC(const Gm<Result>& c, const OnCore<Result>& copy, uint8_t atomic = 0,
                  bool sequential = false, ASCEMU_SITE) {
    FetchMatmulTileTwice({"GetTensorC", site}, handle_, {c.view(), atomic, sequential, sync}, copy.view());
  }
  template <bool sync = true>
  Gm<Result> GetTensorC(uint8_t = 0, bool = false, ASCEMU_SITE) {
    uint64_t elements = 0;
    const Global tile = NextMatmulTile({"GetTensorC", site}, handle_, elements);
    return TensorOf(tile, elements);
  }
  void AsyncGetTensorC(const OnCore<Result>& c, ASCEMU_SITE) {
    FetchMatmulTile({"AsyncGetTensorC", site}, handle_, {c.view()}, false);
  }
  void WaitGetTensorC(ASCEMU_SITE) { AwaitMatmulTile({"WaitGetTensorC", site}, handle_); }

  template <bool sync = true>
  void IterateAll(const Gm<Result>& c, uint8_t atomic = 0, bool sequential = false, bool will_wait = false,
                  bool is_idle = false, ASCEMU_SITE) {
    IterateWholeMatmul({"IterateAll", site}, handle_, {c.view(), atomic, sequential, sync, will_wait},
                       is_idle);
  }
  template <bool sync = true>
  void IterateAll(const OnCore<Result>& c, uint8_t atomic = 0, bool sequential = false,
                  bool will_wait = false, ASCEMU_SITE) {
    IterateWholeMatmul({"IterateAll", site}, handle_, {c.view(), atomic, sequential, sync, will_wait});
  }
  void WaitIterateAll(ASCEMU_SITE) { AwaitMatmul({"WaitIterateAll", site}, handle_); }
  void WaitIterateBatch(ASCEMU_SITE) { AwaitMatmul({"WaitIterateBatch", site}, handle_); }

  void End(ASCEMU_SITE) { EndMatmul({"End", site}, handle_); }

 protected:
  static Gm<Result> TensorOf(const Global& view, uint64_t elements) {
    Gm<Result> tensor;
    tensor.SetGlobalBuffer((__gm__ Result*)view.address, elements);
    return tensor;
  }

  MatmulHandle handle_{&kKind};
};

}  // namespace ascemu

#define ASCEMU_MATMUL_PARAMETERS                                                                    \
  class A, class B, class C, class Bias = C, const auto& config = CFG_NORM,                         \
                                   class Callbacks = MatmulCallBackFunc<nullptr, nullptr, nullptr>, \
                                   MATMUL_POLICY_DEFAULT_OF(MatmulPolicy)

namespace AscendC {

template <ASCEMU_MATMUL_PARAMETERS>
class MatmulImpl : public ascemu::MatmulCalls<false, A, B, C, Bias, config, Callbacks,
                                              ascemu::KnownPolicy<MATMUL_POLICY>> {
 public:
  template <typename Tensor>
  void IterateBatch(const Tensor& c, bool accumulates, uint8_t atomic, bool sequential, uint32_t a_stride = 0,
                    uint32_t b_stride = 0, uint32_t = 0, ASCEMU_SITE) {
    ascemu::IterateMatmulBatch({"IterateBatch", site}, this->handle_, {0, 0, a_stride, b_stride, accumulates},
                               {c.view(), atomic, sequential});
  }
};

template <ASCEMU_MATMUL_PARAMETERS>
class MatmulClient
    : public ascemu::MatmulCalls<true, A, B, C, Bias, config, Callbacks, ascemu::KnownPolicy<MATMUL_POLICY>> {
 public:
  template <bool sync = true, bool will_wait = false, typename Tensor>
  void IterateBatch(const Tensor& c, uint32_t a, uint32_t b, bool sequential, uint32_t a_stride = 0,
                    uint32_t b_stride = 0, uint32_t = 0, bool accumulates = false, uint8_t atomic = 0,
                    ASCEMU_SITE) {
    ascemu::IterateMatmulBatch({"IterateBatch", site}, this->handle_, {a, b, a_stride, b_stride, accumulates},
                               {c.view(), atomic, sequential, sync, will_wait});
  }

  template <bool sync = true, bool will_wait = false>
  void IterateNBatch(uint32_t rounds, uint32_t a, uint32_t b, bool sequential, uint32_t a_stride = 0,
                     uint32_t b_stride = 0, uint32_t = 0, bool accumulates = false, uint8_t atomic = 0,
                     ASCEMU_SITE) {
    ascemu::IterateMatmulBatches({"IterateNBatch", site}, this->handle_, rounds,
                                 {a, b, a_stride, b_stride, accumulates},
                                 {{}, atomic, sequential, sync, will_wait});
  }

#define ASCEMU_GET_BATCH(Name)                                                                            \
  template <bool sync = true>                                                                             \
  GlobalTensor<typename C::T> Name(uint32_t a, uint32_t b, bool = false, ASCEMU_SITE) {                   \
    uint64_t elements = 0;                                                                                \
    const ascemu::Global batch = ascemu::NextMatmulBatch({#Name, site}, this->handle_, {a, b}, elements); \
    return this->TensorOf(batch, elements);                                                               \
  }                                                                                                       \
  template <bool sync = true>                                                                             \
  void Name(const LocalTensor<typename C::T>& c, uint32_t a, uint32_t b, bool = false, ASCEMU_SITE) {     \
    uint64_t elements = 0;                                                                                \
    ascemu::NextMatmulBatch({#Name, site}, this->handle_, {a, b}, elements, c.view());                    \
  }
  ASCEMU_GET_BATCH(GetBatchTensorC)
  ASCEMU_GET_BATCH(GetBatchC)
#undef ASCEMU_GET_BATCH
};

}  // namespace AscendC
