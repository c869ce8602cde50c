#include "support/dtypes.h"

#include <cstring>
#include <type_traits>

#ifdef __F16C__
#include <immintrin.h>
#endif

namespace ascemu {
namespace {

template <typename Stored, typename Number>
void LoadAs(const uint8_t* __restrict from, Number* __restrict to, int64_t count) {
  for (int64_t i = 0; i < count; ++i) {
    Stored value;
    std::memcpy(&value, from + i * sizeof(Stored), sizeof(Stored));
    to[i] = static_cast<Number>(value);
  }
}

template <typename Stored, typename Number>
void StoreAs(const Number* __restrict from, uint8_t* __restrict to, int64_t count) {
  for (int64_t i = 0; i < count; ++i) {
    const auto value = static_cast<Stored>(from[i]);
    std::memcpy(to + i * sizeof(Stored), &value, sizeof(Stored));
  }
}

// The same rounding as bfloat16_t's constructor, in a form that vectorises.
struct FastBfloat16 {
  FastBfloat16() = default;
  explicit FastBfloat16(float value) {
    const auto pattern = __builtin_bit_cast(uint32_t, value);
    const uint32_t rounded = pattern + 0x7fffu + ((pattern >> 16) & 1);
    bits = (value != value ? (pattern & 0x80000000u) | 0x7fc00000u : rounded) >> 16;
  }
  explicit operator float() const { return __builtin_bit_cast(float, uint32_t{bits} << 16); }

  uint16_t bits;
};

void LoadHalves(const uint8_t* from, float* to, int64_t count) {
  int64_t done = 0;
#ifdef __F16C__
  for (; done + 8 <= count; done += 8) {
    const __m128i halves = _mm_loadu_si128(reinterpret_cast<const __m128i*>(from + done * sizeof(half)));
    _mm256_storeu_ps(to + done, _mm256_cvtph_ps(halves));
  }
#endif
  LoadAs<half>(from + done * sizeof(half), to + done, count - done);
}

void StoreHalves(const float* from, uint8_t* to, int64_t count) {
  int64_t done = 0;
#ifdef __F16C__
  for (; done + 8 <= count; done += 8) {
    const __m128i halves = _mm256_cvtps_ph(_mm256_loadu_ps(from + done), _MM_FROUND_TO_NEAREST_INT);
    _mm_storeu_si128(reinterpret_cast<__m128i*>(to + done * sizeof(half)), halves);
  }
#endif
  StoreAs<half>(from + done, to + done * sizeof(half), count - done);
}

template <typename Visitor>
void WithIntegerType(DType type, Visitor visit) {
  switch (type) {
    case DType::kInt8:
      return visit(int8_t{});
    case DType::kInt16:
      return visit(int16_t{});
    case DType::kUint16:
      return visit(uint16_t{});
    case DType::kInt32:
      return visit(int32_t{});
    case DType::kUint32:
      return visit(uint32_t{});
    case DType::kInt64:
    case DType::kUint64:
      return visit(int64_t{});
    default:
      return visit(uint8_t{});
  }
}

}  // namespace

void FillElements(uint8_t* to, int64_t bytes, Scalar element, uint32_t element_bytes) {
  uint64_t word =
      element_bytes < sizeof(word) ? element.bits & ((uint64_t{1} << 8 * element_bytes) - 1) : element.bits;
  for (uint32_t filled = element_bytes; filled < sizeof(word); filled *= 2) word |= word << 8 * filled;
  const int64_t whole_words = bytes / sizeof(word);
  for (int64_t i = 0; i < whole_words; ++i) std::memcpy(to + i * sizeof(word), &word, sizeof(word));
  std::memcpy(to + whole_words * sizeof(word), &word, bytes % sizeof(word));
}

template <typename Number>
void Load(DType type, const uint8_t* from, Number* to, int64_t count) {
  if constexpr (std::is_same_v<Number, float>) {
    if (type == DType::kHalf) return LoadHalves(from, to, count);
    if (type == DType::kBfloat16) return LoadAs<FastBfloat16>(from, to, count);
    LoadAs<float>(from, to, count);
  } else {
    WithIntegerType(type, [&](auto stored) { LoadAs<decltype(stored)>(from, to, count); });
  }
}

template <typename Number>
void Store(DType type, const Number* from, uint8_t* to, int64_t count) {
  if constexpr (std::is_same_v<Number, float>) {
    if (type == DType::kHalf) return StoreHalves(from, to, count);
    if (type == DType::kBfloat16) return StoreAs<FastBfloat16>(from, to, count);
    StoreAs<float>(from, to, count);
  } else {
    WithIntegerType(type, [&](auto stored) { StoreAs<decltype(stored)>(from, to, count); });
  }
}

template void Load(DType, const uint8_t*, float*, int64_t);
template void Load(DType, const uint8_t*, int64_t*, int64_t);
template void Load(DType, const uint8_t*, uint64_t*, int64_t);
template void Store(DType, const float*, uint8_t*, int64_t);
template void Store(DType, const int64_t*, uint8_t*, int64_t);
template void Store(DType, const uint64_t*, uint8_t*, int64_t);

}  // namespace ascemu
