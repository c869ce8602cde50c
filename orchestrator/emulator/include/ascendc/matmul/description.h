// What a Matmul object tells the runtime.
#pragma once

#include <cstdint>

#include "ascendc/matmul_config.h"
#include "ascendc/tensor.h"
#include "emulator/abi.h"

namespace ascemu {

// A MatmulType.
struct MatrixType {
  template <typename Type>
  static constexpr MatrixType Of() {
    using T = typename Type::T;
    return {TypeOf<T>(),  sizeof(T),     SpaceOf(Type::pos), Type::format,
            Type::layout, Type::isTrans, Type::ibShare};
  }

  DType type;
  uint32_t element_bytes;
  Space space;
  CubeFormat format;
  LayoutMode layout;
  bool may_transpose;
  bool is_shared;
};

enum class MatmulPolicy : uint8_t { kPlain, kUpperTriangle, kLowerTriangle, kSplitRows, kSplitColumns };

// The words that SetUserDefInfo and SetSelfDefineData pass on to the kernel's own copies.
struct CallbackWords {
  uint64_t tiling = 0;
  uint64_t data = 0;
};

// One base tile, for such a copy. `row` and `column` count tiles.
struct CallbackTile {
  Local local;
  uint8_t* global;
  int32_t row, column, height, width;
  int64_t pitch;
};

using MatmulCallback = void (*)(const CallbackTile&, const CallbackWords&);

// What the template arguments of a Matmul fix.
struct MatmulKind {
  enum Option : uint32_t {
    // Vector cores make the calls, and their cube core serves them.
    kClient = 1 << 0,
    // Both kinds of core make the calls, and the cube core performs its own.
    kDualMaster = 1 << 1,
    // dav-3510 with ENABLE_CV_COMM_VIA_SSBUF, where results go straight to UB.
    kReachesUb = 1 << 2,
    kMultiDataLoad = 1 << 3,
    kSpecialMultiDataLoad = 1 << 4,
    kPreloadsM = 1 << 5,
    kPreloadsN = 1 << 6,
    kUnitFlag = 1 << 7,
    kLongRows = 1 << 8,
    kConstantTiling = 1 << 9,
    kBias = 1 << 10,
    kBiasPerBatch = 1 << 11,
    kManyBatches = 1 << 12,
    kPartialOutput = 1 << 13,
    kChannelSplit = 1 << 14,
    kRelu = 1 << 15,
    // An MX product, and whether the scales of A and of B are Nz.
    kScaled = 1 << 16,
    kNzScalesOfA = 1 << 17,
    kNzScalesOfB = 1 << 18,
    kSparse = 1 << 19,
    // The calls whose code the MatmulConfig leaves in the cube core's service.
    kServesGetTensorC = 1 << 20,
    kServesOrgShape = 1 << 21,
    kServesTail = 1 << 22,
    kServesScales = 1 << 23,
    kServesIterate = 1 << 24,
    kServesIterateAll = 1 << 25,
    kServesBatch = 1 << 26,
    kServesBatches = 1 << 27,
  };

  constexpr bool has(Option option) const { return (options & option) != 0; }

  MatrixType a, b, c, bias;
  uint32_t options;
  IterateOrder order;
  MatmulPolicy policy;
  MatmulCallback copy_a, copy_b, copy_c;
  // basicM, basicN and basicK of the basic-block schemes, and otherwise 0.
  int32_t basic_m, basic_n, basic_k;
};

// The runtime keeps an object's state, under this number.
struct MatmulHandle {
  const MatmulKind* kind;
  int32_t number = -1;
};

// A tensor in GM, or in a core's own memory.
struct AnyTensor {
  AnyTensor() = default;
  AnyTensor(const Global& tensor) : global(tensor) {}
  AnyTensor(const Local& tensor) : local(tensor) {}

  bool is_local() const { return local.has_buffer(); }

  Global global;
  Local local;
};

enum class MatmulInput : uint8_t { kA, kB, kBias, kScales, kScalesOfA, kScalesOfB, kIndices };

// Where results go, and who waits for them.
struct MatmulResult {
  AnyTensor c;
  uint32_t atomic = 0;
  bool is_sequential = false;
  bool waits = true;
  bool will_wait = false;
};

struct MatmulBatch {
  // 0 stands for what SetBatchNum or the tiling says.
  int64_t a_count = 0, b_count = 0;
  int64_t a_stride = 0, b_stride = 0;
  bool accumulates = false;
};

// REGIST_MATMUL_OBJ: each object, and then the start, which is false if the caller is to return.
void EnrolMatmul(const Call& call, MatmulHandle& handle);
bool StartMatmuls(const Call& call, uint8_t* workspace);
void StopMatmuls(const Call& call);
// The same start with ASCENDC_CUBE_ONLY.
bool StartMatmulsOnCube(const Call& call);

void InitMatmul(const Call& call, MatmulHandle& handle, const TCubeTiling& tiling);
void SetMatmulPitches(const Call& call, MatmulHandle& handle, int m, int n, int ka, int kb, int kc);
// -1 keeps a length.
void SetMatmulShape(const Call& call, MatmulHandle& handle, int m, int n, int k);
void SetMatmulInput(const Call& call, MatmulHandle& handle, MatmulInput input, const AnyTensor& tensor,
                    bool transposes = false);
void SetMatmulScalar(const Call& call, MatmulHandle& handle, MatmulInput input, Scalar value);
void DisableMatmulBias(const Call& call, MatmulHandle& handle);
void SetMatmulWorkspace(const Call& call, MatmulHandle& handle, uint8_t* workspace);
void SetMatmulBatch(const Call& call, MatmulHandle& handle, int64_t a_count, int64_t b_count);
void SetMatmulHf32(const Call& call, MatmulHandle& handle, bool on, bool ties_away);
CallbackWords& MatmulCallbackWords(const Call& call, MatmulHandle& handle);
uint8_t& MatmulSubBlock(const Call& call, MatmulHandle& handle);

// `accumulator` is the kernel's own part of L0C, if it has a buffer.
bool IterateMatmul(const Call& call, MatmulHandle& handle, bool waits, bool accumulates,
                   const Local& accumulator = {});
void FetchMatmulTile(const Call& call, MatmulHandle& handle, const MatmulResult& result,
                     bool orders_vector_pipe = true);
void FetchMatmulTileTwice(const Call& call, MatmulHandle& handle, const MatmulResult& result,
                          const Local& copy);
// The next results in the workspace, and how many elements they have.
Global NextMatmulTile(const Call& call, MatmulHandle& handle, uint64_t& elements);
void AwaitMatmulTile(const Call& call, MatmulHandle& handle);
void IterateWholeMatmul(const Call& call, MatmulHandle& handle, const MatmulResult& result,
                        bool is_idle = false);
void AwaitMatmul(const Call& call, MatmulHandle& handle);
void EndMatmul(const Call& call, MatmulHandle& handle);

void IterateMatmulBatch(const Call& call, MatmulHandle& handle, const MatmulBatch& batch,
                        const MatmulResult& result);
// The results go to the workspace.
void IterateMatmulBatches(const Call& call, MatmulHandle& handle, int64_t rounds, const MatmulBatch& batch,
                          MatmulResult result);
// It copies them to `copy` too, if that has a buffer.
Global NextMatmulBatch(const Call& call, MatmulHandle& handle, const MatmulBatch& batch, uint64_t& elements,
                       const Local& copy = {});

}  // namespace ascemu
