#include "operations/cube/products.h"

#include <algorithm>
#include <cstring>

#ifdef __FMA__
#include <immintrin.h>
#endif

#include "emulator/byte_floats.h"
#include "support/byte_floats.h"
#include "support/dtypes.h"
#include "support/rounding.h"

namespace ascemu {
namespace {

constexpr int kLanes = 8;
constexpr int64_t kLineFloats = 16;  // Of the CPU's cache.
constexpr int kMostPieceElements = 64;
// A float holds the sum of so many products of int8_t exactly.
constexpr int64_t kExactTerms = 1024;

// Only this file passes them, so the ABI of a CPU without AVX does not matter.
#pragma GCC diagnostic ignored "-Wpsabi"
using Lanes = float __attribute__((vector_size(kLanes * sizeof(float))));
using LaneOrder = int32_t __attribute__((vector_size(kLanes * sizeof(int32_t))));

Lanes LoadLanes(const void* from) {
  Lanes lanes;
  std::memcpy(&lanes, from, sizeof(lanes));
  return lanes;
}

void StoreLanes(void* to, Lanes lanes) { std::memcpy(to, &lanes, sizeof(lanes)); }

void Decode(DType type, const uint8_t* from, float* to, int64_t count) {
  if (IsIn(type, types::kFloats)) return Load(type, from, to, count);
  if (type == DType::kInt8) {
    std::copy_n(reinterpret_cast<const int8_t*>(from), count, to);
  } else if (type == DType::kInt4) {
    for (int64_t i = 0; i < count; ++i) to[i] = ((from[i / 2] >> i % 2 * 4 & 0xf) ^ 8) - 8;
  } else if (IsIn(type, types::kFloats4)) {
    float values[16];
    for (int bits = 0; bits < 16; ++bits) values[bits] = ValueOfByteFloat(type, bits);
    for (int64_t i = 0; i < count; ++i) to[i] = values[from[i / 2] >> i % 2 * 4 & 0xf];
  } else {
    const std::array<float, 256>& values = ValuesOfByteFloat(type);
    for (int64_t i = 0; i < count; ++i) to[i] = values[from[i]];
  }
}

// Transposes 8 by 8 elements. Each round interleaves longer runs, and only the last crosses 16 bytes.
void TransposeLanes(const float* from, int64_t from_pitch, float* to, int64_t to_pitch) {
  Lanes rows[kLanes];
  Lanes mixed[kLanes];
#pragma GCC unroll 8
  for (int i = 0; i < kLanes; ++i) rows[i] = LoadLanes(from + i * from_pitch);
#pragma GCC unroll 4
  for (int i = 0; i < kLanes; i += 2) {
    mixed[i] = __builtin_shuffle(rows[i], rows[i + 1], LaneOrder{0, 8, 1, 9, 4, 12, 5, 13});
    mixed[i + 1] = __builtin_shuffle(rows[i], rows[i + 1], LaneOrder{2, 10, 3, 11, 6, 14, 7, 15});
  }
#pragma GCC unroll 4
  for (int i = 0; i < kLanes; i += 2) {
    const int first = i / 4 * 4 + i % 4 / 2;
    rows[i] = __builtin_shuffle(mixed[first], mixed[first + 2], LaneOrder{0, 1, 8, 9, 4, 5, 12, 13});
    rows[i + 1] = __builtin_shuffle(mixed[first], mixed[first + 2], LaneOrder{2, 3, 10, 11, 6, 7, 14, 15});
  }
#pragma GCC unroll 4
  for (int i = 0; i < kLanes / 2; ++i) {
    StoreLanes(to + i * to_pitch,
               __builtin_shuffle(rows[i], rows[i + 4], LaneOrder{0, 1, 2, 3, 8, 9, 10, 11}));
    StoreLanes(to + (i + 4) * to_pitch,
               __builtin_shuffle(rows[i], rows[i + 4], LaneOrder{4, 5, 6, 7, 12, 13, 14, 15}));
  }
}

// Six rows of so many bands keep their sums in registers: 24 of AVX-512's 32, or 12 of AVX2's 16.
#ifdef __AVX512F__
constexpr int kSumLanes = 16, kBandsAtOnce = 4;
#else
constexpr int kSumLanes = 8, kBandsAtOnce = 1;
#endif
constexpr int kPartsOfRow = kFractalSide / kSumLanes;
using Sums =
    float __attribute__((vector_size(kSumLanes * sizeof(float)), aligned(alignof(float)), may_alias));

// Fusing changes nothing where the product is exact, so every CPU gives the same sums.
template <bool kIsExact>
Sums MultiplyAdd(float a, Sums b, Sums sum) {
#if defined(__AVX512F__)
  if (kIsExact) return _mm512_fmadd_ps(_mm512_set1_ps(a), b, sum);
#elif defined(__FMA__)
  if (kIsExact) return _mm256_fmadd_ps(_mm256_set1_ps(a), b, sum);
#endif
  return a * b + sum;
}

// Some bands of C, and their factors. Pitches are in floats.
struct Bands {
  const float* a;
  int64_t a_pitch;
  const float* b;
  int64_t b_pitch;
  float* c;
  int64_t c_pitch;
  int64_t terms;
};

// Terms are added one after another, so that, as on the chip, a result does not depend on how K is split.
template <bool kIsExact, int kBands, int kRows>
void AddRows(const Bands& bands, int64_t first) {
  constexpr int kParts = kBands * kPartsOfRow;
  const auto offset = [](int part, int64_t pitch, int64_t line) {
    return part / kPartsOfRow * pitch + line * kFractalSide + part % kPartsOfRow * kSumLanes;
  };
  const auto [a, a_pitch, b, b_pitch, c, c_pitch, terms] = bands;
  Sums sums[kRows * kParts];
#pragma GCC unroll 24
  for (int at = 0; at < kRows * kParts; ++at)
    sums[at] = *reinterpret_cast<const Sums*>(c + offset(at % kParts, c_pitch, first + at / kParts));
#pragma GCC unroll 2
  for (int64_t i = 0; i < terms; ++i) {
#pragma GCC unroll 24
    for (int at = 0; at < kRows * kParts; ++at) {
      const Sums factor = *reinterpret_cast<const Sums*>(b + offset(at % kParts, b_pitch, i));
      sums[at] = MultiplyAdd<kIsExact>(a[(first + at / kParts) * a_pitch + i], factor, sums[at]);
    }
  }
#pragma GCC unroll 24
  for (int at = 0; at < kRows * kParts; ++at)
    *reinterpret_cast<Sums*>(c + offset(at % kParts, c_pitch, first + at / kParts)) = sums[at];
}

// `rows` is 1, or a multiple of 16.
template <bool kIsExact, int kBands>
void AddBands(const Bands& bands, int64_t rows) {
  if (rows == 1) return AddRows<kIsExact, kBands, 1>(bands, 0);
  int64_t row = 0;
  for (; rows - row >= 6 && rows - row != 8; row += 6) AddRows<kIsExact, kBands, 6>(bands, row);
  for (; row < rows; row += 4) AddRows<kIsExact, kBands, 4>(bands, row);
}

template <bool kIsExact>
void AddColumns(Bands bands, int64_t rows, int64_t columns) {
  for (int64_t left = columns / kFractalSide; left > 0;) {
    const int64_t count = left >= kBandsAtOnce ? kBandsAtOnce : 1;
    count == 1 ? AddBands<kIsExact, 1>(bands, rows) : AddBands<kIsExact, kBandsAtOnce>(bands, rows);
    bands.b += count * bands.b_pitch;
    bands.c += count * bands.c_pitch;
    left -= count;
  }
}

void AddSaturating(const float* terms, int32_t* sums, int64_t count) {
  for (int64_t i = 0; i < count; ++i) {
    const auto term = static_cast<int32_t>(terms[i]);
    sums[i] =
        term > 0 ? std::min(sums[i], INT32_MAX - term) + term : std::max(sums[i], INT32_MIN - term) + term;
  }
}

}  // namespace

void Factors::Unpack(const Fractals& a, const uint8_t* a_data, const Fractals& b, const uint8_t* b_data) {
  type_ = a.type;
  rows_ = a.lines;
  columns_ = b.lines;
  depth_ = a.depth();
  // A power of two would put all rows into the same few sets of the cache.
  a_pitch_ = RoundUp(depth_, kLineFloats) | kLineFloats;
  const size_t floats = rows_ * a_pitch_ + columns_ * depth_ + kLineFloats;
  if (storage_.size() < floats) storage_.resize(floats);
  a_ = reinterpret_cast<float*>(
      RoundUp(reinterpret_cast<intptr_t>(storage_.data()), kLineFloats * sizeof(float)));
  b_ = a_ + rows_ * a_pitch_;

  const int64_t width = a.piece_elements;
  const int64_t a_group = std::min(rows_, kFractalSide);
  alignas(Lanes) float fractal[kFractalSide * kMostPieceElements];
  for (int64_t piece = 0; piece < a.pieces; ++piece) {
    for (int64_t first = 0; first < rows_; first += a_group) {
      Decode(a.type, a_data + a.OffsetOf(first, piece), fractal, a_group * width);
      for (int64_t i = 0; i < width; i += kLanes) {
        float* const to = a_ + AOffset(first, piece * width + i);
        for (int64_t row = 0; row < a_group; ++row)
          StoreLanes(to + row * a_pitch_, LoadLanes(fractal + row * width + i));
      }
    }
    for (int64_t first = 0; piece < b.pieces && first < columns_; first += kFractalSide) {
      Decode(b.type, b_data + b.OffsetOf(first, piece), fractal, kFractalSide * width);
      for (int64_t i = 0; i < width; i += kLanes) {
        float* const to = b_ + BOffset(first, piece * width + i);
        TransposeLanes(fractal + i, width, to, kFractalSide);
        TransposeLanes(fractal + kLanes * width + i, width, to + kLanes, kFractalSide);
      }
    }
  }
}

void Factors::RoundToHf32(int fraction_bits, bool ties_away) {
  const int dropped = 23 - fraction_bits;
  std::transform(a_, b_ + columns_ * depth_, a_, [&](float value) {
    const auto bits = __builtin_bit_cast(uint32_t, value);
    const uint32_t rounded = bits + (1u << (dropped - 1)) - 1 + (ties_away ? 1 : bits >> dropped & 1);
    return value != value ? value : __builtin_bit_cast(float, rounded >> dropped << dropped);
  });
}

void Factors::Scale(const uint8_t* a_scales, const uint8_t* b_scales) {
  const auto scale_of = [&](const uint8_t* scales, int64_t line, int64_t first) {
    const int64_t block = (line / kFractalSide * depth_ + first) / (2 * kTermsOfScale);
    return ValueOfByteFloat(
        DType::kFloat8E8M0,
        scales[block * kBlockBytes + line % kFractalSide * 2 + first / kTermsOfScale % 2]);
  };
  for (int64_t first = 0; first < depth_; first += kTermsOfScale) {
    for (int64_t row = 0; row < rows_; ++row) {
      const float scale = scale_of(a_scales, row, first);
      for (int64_t i = 0; i < kTermsOfScale; ++i) a_[AOffset(row, first) + i] *= scale;
    }
    for (int64_t column = 0; column < columns_; ++column) {
      const float scale = scale_of(b_scales, column, first);
      for (int64_t i = 0; i < kTermsOfScale; ++i) b_[BOffset(column, first) + i * kFractalSide] *= scale;
    }
  }
}

void Factors::SpreadB(const Fractals& kept, const uint8_t* indices) {
  for (int64_t column = 0; column < columns_; ++column) {
    // From the end, since each pair moves to a later place.
    for (int64_t first = depth_ - 4; first >= 0; first -= 4) {
      float terms[5] = {};
      for (int64_t i = 0; i < 2; ++i) {
        terms[i + SparseIndexOf(kept, indices, column, first / 2 + i)] += b_[BOffset(column, first / 2 + i)];
      }
      for (int64_t i = 0; i < 4; ++i) b_[BOffset(column, first + i)] = terms[i];
    }
  }
}

bool Factors::IsZeroInA(int64_t index, int64_t rows) const {
  while (rows > 0 && a_[AOffset(rows - 1, index)] == 0) --rows;
  return rows == 0;
}

bool Factors::IsZeroInB(int64_t index, int64_t columns) const {
  while (columns > 0 && b_[BOffset(columns - 1, index)] == 0) --columns;
  return columns == 0;
}

void Factors::AddProduct(int64_t k, uint8_t* c, int64_t band_rows) {
  const int64_t b_pitch = depth_ * kFractalSide, c_pitch = band_rows * kFractalSide;
  if (!IsIn(type_, types::kI8 | types::kI4)) {
    const auto add = type_ == DType::kFloat ? AddColumns<false> : AddColumns<true>;
    return add({a_, a_pitch_, b_, b_pitch, reinterpret_cast<float*>(c), c_pitch, k}, rows_, columns_);
  }
  const int64_t band_sums = rows_ * kFractalSide;
  for (int64_t done = 0; done < k; done += kExactTerms) {
    partial_sums_.assign(rows_ * columns_, 0);
    AddColumns<true>({a_ + done, a_pitch_, b_ + BOffset(0, done), b_pitch, partial_sums_.data(), band_sums,
                      std::min(kExactTerms, k - done)},
                     rows_, columns_);
    for (int64_t band = 0; band < columns_ / kFractalSide; ++band) {
      AddSaturating(&partial_sums_[band * band_sums], reinterpret_cast<int32_t*>(c) + band * c_pitch,
                    band_sums);
    }
  }
}

}  // namespace ascemu
