// dav-3510's vector registers, and the few mechanisms of the runtime that every call on them comes down to.
// AscendC::Reg and the C API are tables over these. The runtime charges each for its time, so a new name for
// one needs no row among the costs.
//
// Addresses are byte offsets into UB. A null mask selects every lane. A destination may be a source too.
#pragma once

#include <cstdint>

#include "ascendc/conversions.h"
#include "emulator/abi.h"
#include "emulator/vector_function.h"

namespace AscendC {
enum class CMPMODE : uint8_t;
enum class ReduceType : uint8_t;
}  // namespace AscendC

namespace ascemu::reg {

inline constexpr int kBytes = kRepeatBytes;

// One bit for each byte of a register.
struct Bits {
  uint64_t words[kBytes / 64];
};
inline constexpr Bits kAllBits = {{~uint64_t{0}, ~uint64_t{0}, ~uint64_t{0}, ~uint64_t{0}}};

// What the rules know of a register's value. Only the runtime reads it.
struct Lineage {
  Bits undefined = kAllBits;
  // Where those bytes came from; 0 if the register was never written.
  uint32_t origin = 0;
  // The longest chain of calls that led to it.
  uint32_t depth = 0;
  // The last load that the value depends on.
  uint64_t awaited_load = 0;
  // Bit i of `open_loads` stands for the ith before `newest_load`, if nothing has yet shown which of its
  // lanes matter. These count relays as loads.
  uint64_t newest_load = 0;
  uint64_t open_loads = 0;
  // Straight from a plain load: how far that had moved since its last turn.
  int32_t load_step = 0;
  // Straight from a cast to a narrower type: the bytes that its values would take if they were packed.
  int32_t packed_bytes = 0;
};

struct Register {
  Register() { __builtin_memset(bytes, 0xff, sizeof(bytes)); }
  alignas(8) uint8_t bytes[kBytes];
  Lineage lineage;
};

template <typename T>
struct RegisterOf : Register {
  RegisterOf() = default;
  // A cast between registers keeps their bits.
  explicit RegisterOf(const Register& other) : Register(other) {}
};

// A lane obeys the bit of its first byte.
struct Predicate {
  Bits bits = kAllBits;
  Lineage lineage;
};

struct Offset {
  int64_t bytes = 0;
};

// It serves either loads or stores.
struct Unaligned {
  uint64_t number = 0;
};

// A register's elements. A complex one has twice the bytes of its `type`. In a pair of registers, which lie
// side by side, the first has the low half of each element.
struct Lanes {
  DType type;
  uint8_t bytes;
  bool is_pair = false;
};

template <typename T, typename = void>
inline constexpr DType kTypeOfLane = TypeOf<T>();
template <typename T>
inline constexpr DType kTypeOfLane<T, std::void_t<typename T::EleType>> = TypeOf<typename T::EleType>();

template <typename T>
constexpr Lanes LanesOf(bool is_pair = false) {
  return {kTypeOfLane<T>, sizeof(T), is_pair};
}

template <typename T>
int64_t AddressOf(T* pointer) {
  return (int64_t)pointer;
}

// A register, or the same scalar in every lane.
struct Input {
  Input() = default;
  Input(const Register* registers) : reg(registers) {}
  Input(Scalar value) : scalar(value) {}
  const Register* reg = nullptr;
  Scalar scalar;
};

// Masks. `lane_bytes` is how many bits a lane takes.

// The vendor's numbers: all, the first 1, 2, 3, 4, 8 ... 128, every third and fourth, a half, a quarter,
// none.
enum class Pattern : uint8_t { kAll, kFirst1, kFirst128 = 9, kThirds, kFourths, kHalf, kQuarter, kNone = 15 };
void CreateMask(const Call& call, Predicate& dst, int lane_bytes, Pattern pattern);
// Selects the first `remaining` lanes, and takes a register's lanes off that number.
void UpdateMask(const Call& call, Predicate& dst, int lane_bytes, uint32_t& remaining);
// From the mask of SetVectorMask, and from the `piece`th group of bits in a register.
void MaskFromVectorMask(const Call& call, Predicate& dst, int lane_bytes);
void MaskFromRegister(const Call& call, Predicate& dst, int lane_bytes, const Register& src, int piece);
enum class Logic : uint8_t { kMove, kNot, kAnd, kOr, kXor, kSelect };
void CombineMasks(const Call& call, Logic logic, Predicate& dst, const Predicate& a, const Predicate& b,
                  const Predicate* mask);
void InterleaveMasks(const Call& call, bool undoes, int lane_bytes, Predicate& dst0, Predicate& dst1,
                     const Predicate& a, const Predicate& b);
void PackMask(const Call& call, bool undoes, bool is_high_half, Predicate& dst, const Predicate& src);

// Loads.

enum class Spread : uint8_t {
  kPlain,
  kBroadcast,
  kEachTwice,
  kEverySecond,
  kWidenTwice,
  kWidenFourTimes,
  kBlockToAll,
  kElementToBlock,
  kDeinterleave,  // It alone fills `second`.
};
struct LoadMode {
  Spread spread = Spread::kPlain;
  uint8_t element_bytes = 1;
};
void Load(const Call& call, LoadMode mode, Register& dst, Register* second, int64_t address);
// Eight blocks, `stride` blocks apart.
void LoadBlocks(const Call& call, Register& dst, int64_t address, uint32_t stride, const Predicate& mask);
void PrimeUnaligned(const Call& call, Unaligned& state, int64_t address);
// `step` is how many bytes later the next is to start. Without a state, it primes one of its own.
void LoadUnaligned(const Call& call, Lanes lanes, Register* dst, Unaligned* state, int64_t address,
                   int64_t step);
// The spread is kPlain, kEachTwice or kEverySecond, of bits.
void LoadMask(const Call& call, Spread spread, Predicate& dst, int64_t address);
// Indices count elements of `stored_bytes`, which are widened with zeros if the lanes are wider.
void GatherElements(const Call& call, Lanes lanes, Register* dst, int64_t address, int stored_bytes,
                    Lanes index_lanes, const Register* indices, const Predicate& mask);
void GatherBlocks(const Call& call, Register& dst, int64_t address, const Register& offsets,
                  const Predicate& mask);

// Stores.

enum class Packing : uint8_t {
  kPlain,
  kFirstElement,
  kLowHalves,
  kLowQuarters,
  kInterleave,  // It alone takes `second`. Like kFirstElement, it ignores the mask.
  kPair,        // `src` is the first of a pair.
};
struct StoreMode {
  Packing packing;
  uint8_t element_bytes;
};
void Store(const Call& call, StoreMode mode, int64_t address, const Register& src, const Register* second,
           const Predicate* mask);
void StoreBlocks(const Call& call, int element_bytes, int64_t address, const Register& src, uint32_t stride,
                 const Predicate& mask);
// Without a state, it flushes one of its own.
void StoreUnaligned(const Call& call, Lanes lanes, int64_t address, const Register* src, Unaligned* state,
                    int64_t bytes);
// What the last Squeeze kept, after the bytes that the special register AR has counted.
void StoreSqueezed(const Call& call, int64_t address, const Register& src, Unaligned& state, bool advances);
void FlushUnaligned(const Call& call, const Unaligned& state);
// One bit of each `lane_bytes`. With a state, the store is unaligned.
void StoreMask(const Call& call, int lane_bytes, int64_t address, const Predicate& src, Unaligned* state);
void ScatterElements(const Call& call, Lanes lanes, int64_t address, const Register* src, Lanes index_lanes,
                     const Register* indices, const Predicate& mask);

// Bits for the accesses that a barrier orders.
inline constexpr int kVectorStores = 1;
inline constexpr int kVectorLoads = 2;
inline constexpr int kScalarStores = 4;
inline constexpr int kScalarLoads = 8;
void OrderAccesses(const Call& call, int earlier, int later);

// Arithmetic, lane by lane. With `d` for the destination's old value:
enum class Op : uint8_t {
  kMove,
  kAdd,
  kSub,
  kMul,
  kDiv,
  kMax,
  kMin,
  kAnd,
  kOr,
  kXor,
  kNot,
  kNeg,
  kAbs,
  kRelu,
  kPrelu,  // a > 0 ? a : a * b
  kAbsSub,
  kExp,
  kLn,
  kLog2,
  kLog10,
  kSqrt,
  kMulAddDst,  // a * b + d
  kMulDstAdd,  // d * a + b
  kShiftLeft,
  kShiftRight,
  kRint,  // These five round to a whole number, in the order of RoundMode.
  kFloor,
  kCeil,
  kRound,
  kTrunc,
};
struct Options {
  // Whether the lanes that the mask leaves out keep their values. Otherwise they become 0.
  bool merges = false;
  bool keeps_subnormals = false;
};
void Compute(const Call& call, Op op, Lanes lanes, Options options, Register* dst, const Input& a,
             const Input& b, const Predicate* mask);
// e to the power of a - b, in float. Of halves it takes the given slot of each two.
void ExpOfDifference(const Call& call, DType type, int slot, Register& dst, const Register& a,
                     const Register& b, const Predicate& mask);
void MultiplyToHalves(const Call& call, int slot, Register& dst, const Register& src, float factor,
                      const Predicate& mask);
// These two are for 32-bit integers. A subtraction carries if it does not borrow.
void AddWithCarry(const Call& call, bool subtracts, Predicate& carry, Register& dst, const Register& a,
                  const Register& b, const Predicate* carry_in, const Predicate& mask);
void MultiplyLong(const Call& call, DType type, Register& low, Register& high, const Register& a,
                  const Register& b, const Predicate& mask);
// Of complex lanes. The results are packed from lane 0.
void Modulus(const Call& call, Lanes lanes, Register& dst, const Register* src, const Predicate& mask);
void Compare(const Call& call, AscendC::CMPMODE mode, Lanes lanes, Predicate& dst, const Register* a,
             const Input& b, const Predicate& mask);
void Select(const Call& call, Lanes lanes, Register* dst, const Register* a, const Register* b,
            const Predicate& mask);

struct CastMode {
  // Where the narrower value lies in the wider one's lane. Two 4-bit values count as one byte.
  int8_t slot;
  // It counts only while CTRL[60] is 0.
  bool saturates;
  bool merges;
  AscendC::RoundMode rounding;
};
void Cast(const Call& call, CastMode mode, Lanes to, Register* dst, Lanes from, const Register* src,
          const Predicate& mask);

// Across lanes.

enum class Group : uint8_t { kRegister, kBlock, kPair };
// Sums of 16-bit integers are 32 bits wide.
void Reduce(const Call& call, AscendC::ReduceType type, Group group, Lanes lanes, Register* dst,
            const Register* src, const Predicate& mask);
void Histogram(const Call& call, bool is_cumulative, int first_bin, Register& dst, const Register& src,
               const Predicate& mask);
void BroadcastLane(const Call& call, Lanes lanes, bool is_last, bool merges, Register* dst,
                   const Register* src, const Predicate& mask);
void Count(const Call& call, Lanes lanes, bool descends, Register* dst, Scalar least);
void Interleave(const Call& call, bool undoes, Lanes lanes, Register* dst0, Register* dst1, const Register* a,
                const Register* b);
// `wide` are the lanes of Pack's source, or of the result that undoes it.
void Pack(const Call& call, bool undoes, bool is_high_half, Lanes wide, Register* dst, const Register* src);
void Permute(const Call& call, int lane_bytes, Register& dst, const Register& src, const Register& indices);
void Squeeze(const Call& call, int lane_bytes, bool counts, Register& dst, const Register& src,
             const Predicate& mask);
// Each lane gets the number of selected lanes before it.
void CountSelected(const Call& call, int lane_bytes, Register& dst, const Predicate& mask);

void Dump(const Call& call, Lanes lanes, const Register* src, uint32_t label, uint32_t count);

}  // namespace ascemu::reg
