// What the API headers pass to the runtime. The headers only describe a call; the runtime, which is
// compiled once, checks and performs it. That keeps kernels cheap to compile.
//
// Libraries that were built with a release call today's runtime, so layouts and numbers must stay as they
// are. runtime/README.md has the rules.
#pragma once

#include <cstdint>
#include <type_traits>

#include "emulator/address_spaces.h"
#include "emulator/small_floats.h"

// As the last parameter of an API function, this captures the caller's file and line.
#define ASCEMU_SITE ::ascemu::Site site = ::ascemu::Site::Here()

// Takes the parentheses off a list that a macro got as one argument.
#define ASCEMU_UNPACK(...) __VA_ARGS__

// The body of an overload that the vendor has and we do not, so that its use is not blamed on the kernel.
#define ASCEMU_LACKS_FORM(T, what) static_assert(sizeof(T) == 0, "the emulator lacks " what)

// Gives a function of the runtime a new symbol, when its parameters or its result change their meaning.
#define ASCEMU_REVISION(number) __attribute__((abi_tag("v" #number)))

namespace AscendC {
struct int4b_t;
}

namespace ascemu {

inline constexpr uint32_t kBlockBytes = 32;
inline constexpr uint32_t kRepeatBytes = 256;
inline constexpr int kBlocksPerRepeat = kRepeatBytes / kBlockBytes;

class Site {
 public:
  static constexpr Site Here(const char* file = __builtin_FILE(), int line = __builtin_LINE()) {
    return Site(file, line);
  }
  static constexpr Site Unknown() { return Site(nullptr, 0); }

  constexpr bool operator==(const Site& other) const {
    return line == other.line && file == other.file && callers == other.callers;
  }

  const char* file;
  int line;
  // The runtime's number for the calls that led here. 0 stands for those that are under way.
  // A release's library leaves these bytes uninitialised.
  uint32_t callers = 0;

 private:
  // Private, so that a braced argument can never select an overload by turning into a Site.
  constexpr explicit Site(const char* file_name, int line_number) : file(file_name), line(line_number) {}
};

struct Call {
  const char* api = "";
  Site site = Site::Unknown();
};

// An integer of any width. Parameters that the vendor declares narrow take this instead, so that the
// runtime sees the value which the chip would have truncated.
struct AnyInteger {
  template <typename T, std::enable_if_t<std::is_convertible_v<T, int64_t>, int> = 0>
  constexpr AnyInteger(T number) : value(static_cast<int64_t>(number)) {}
  constexpr uint32_t field() const { return static_cast<uint32_t>(value); }

  int64_t value;
};

// An index that knows where it was written, for operators, which cannot have default arguments.
struct Index {
  template <typename T, std::enable_if_t<std::is_convertible_v<T, int64_t>, int> = 0>
  constexpr Index(T number, ASCEMU_SITE) : value(static_cast<int64_t>(number)), where(site) {}

  int64_t value;
  Site where;
};

enum class DType : uint8_t {
  kBool,
  kInt8,
  kUint8,
  kInt16,
  kUint16,
  kInt32,
  kUint32,
  kInt64,
  kUint64,
  kHalf,
  kBfloat16,
  kFloat,
  kOther,
  kInt4,
  kFloat8E4M3,
  kFloat8E5M2,
  kHiFloat8,
  kFloat8E8M0,
  kFloat4E2M1,
  kFloat4E1M2,
};

// A class that stands for one of the chip's types says which.
template <typename T, typename = void>
inline constexpr DType kTypeOfClass = DType::kOther;
template <typename T>
inline constexpr DType kTypeOfClass<T, std::void_t<decltype(T::kEmulatedType)>> = T::kEmulatedType;

template <typename Qualified>
constexpr DType TypeOf() {
  using T = std::remove_cv_t<Qualified>;
  if (std::is_same_v<T, bool>) return DType::kBool;
  if (std::is_same_v<T, half>) return DType::kHalf;
  if (std::is_same_v<T, bfloat16_t>) return DType::kBfloat16;
  if (std::is_same_v<T, float>) return DType::kFloat;
  if (std::is_same_v<T, AscendC::int4b_t>) return DType::kInt4;
  if (!std::is_integral_v<T>) return kTypeOfClass<T>;
  const int width_rank = sizeof(T) == 1 ? 0 : sizeof(T) == 2 ? 1 : sizeof(T) == 4 ? 2 : 3;
  return static_cast<DType>(static_cast<int>(DType::kInt8) + 2 * width_rank + std::is_unsigned_v<T>);
}

// Global memory, which the cores share, and the memories that each has for itself.
enum class Space : uint8_t { kGm, kUb, kL1, kL0A, kL0B, kL0C, kBias, kFixpipe };
inline constexpr int kSpaceCount = static_cast<int>(Space::kFixpipe) + 1;

// A view of a core's own memory. Addresses are byte offsets into its space.
struct Local {
  // False for a tensor that has been given no buffer.
  bool has_buffer() const { return space != Space::kGm || buffer_end != 0; }

  uint32_t address = 0;
  uint32_t bytes = 0;
  uint32_t buffer_begin = 0;
  uint32_t buffer_end = 0;
  int32_t queue_buffer = -1;
  Space space = Space::kGm;
  DType type = DType::kOther;
  uint32_t element_bytes = 1;
};

// A view of global memory (GM).
struct Global {
  uint8_t* address = nullptr;
  DType type = DType::kOther;
  uint32_t element_bytes = 1;
};

// The bytes of a scalar operand, whose type the call's tensors give.
struct Scalar {
  uint64_t bits = 0;

  template <typename T>
  static Scalar Of(const T& value) {
    Scalar scalar;
    __builtin_memcpy(&scalar.bits, &value, sizeof(T) < sizeof(bits) ? sizeof(T) : sizeof(bits));
    return scalar;
  }
};

template <typename T>
T ValueOf(Scalar scalar) {
  std::remove_cv_t<T> value;
  __builtin_memcpy(static_cast<void*>(&value), &scalar.bits, sizeof(T));
  return value;
}

// The mask argument of a repeat form: a number of leading lanes, or two words of bits.
struct Mask {
  template <typename T, std::enable_if_t<std::is_convertible_v<T, uint64_t>, int> = 0>
  constexpr Mask(T leading_lanes) : low(static_cast<uint64_t>(leading_lanes)) {}
  constexpr Mask(const uint64_t* words) : is_bits(true), low(words[0]), words(words) {}

  bool is_bits = false;
  uint64_t low;
  // The high word is read only for types that have more than 64 lanes: callers may pass just one.
  const uint64_t* words = nullptr;
};

// Which elements a vector call covers.
struct Extent {
  enum class Form : uint8_t { kCount, kRepeat };

  static constexpr Extent Count(AnyInteger count, bool sets_mask = true) {
    return {Form::kCount, sets_mask, count.value, 0};
  }
  static constexpr Extent Repeat(Mask mask, AnyInteger repeats, bool sets_mask = true) {
    return {Form::kRepeat, sets_mask, repeats.value, mask};
  }

  Form form;
  bool sets_mask;
  int64_t count;  // Elements, or repeats.
  Mask mask;
};

// A vector operand with its strides, which count 32-byte blocks.
struct Operand {
  // For instructions whose repeat stride has 8 bits.
  static Operand Narrow(const Local& tensor, uint32_t block_stride, uint32_t repeat_stride) {
    return {tensor, block_stride, static_cast<uint8_t>(repeat_stride), repeat_stride};
  }

  Local tensor;
  uint32_t block_stride = 1;
  uint32_t repeat_stride = 8;
  uint32_t stride_before_narrowing = 0;
};

// An operand that may be a tensor or a scalar.
struct Source {
  Source(const Operand& strided) : is_tensor(true), operand(strided) {}
  Source(const Local& dense) : Source(Operand{dense}) {}
  Source(Scalar value) : scalar(value) {}

  bool is_tensor = false;
  Operand operand;
  Scalar scalar;
};

// dav-3510 converts a scalar operand to the tensors' type; dav-2201 wants that very type.
#if defined(__NPU_ARCH__) && __NPU_ARCH__ == 3510
template <typename T>
using ScalarOperand = std::common_type_t<T>;
#else
template <typename T>
using ScalarOperand = T;
#endif

}  // namespace ascemu
