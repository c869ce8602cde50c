// One core's share of a matrix product, as the cube core needs to know it.
#pragma once

#include <algorithm>
#include <cstdint>
#include <optional>

#include "ascendc/atomic.h"
#include "ascendc/matmul/description.h"
#include "emulator/quant_modes.h"
#include "operations/cube/squares.h"
#include "support/dtypes.h"
#include "support/rounding.h"

namespace ascemu::matmul {

constexpr int ElementBits(DType type) { return IsIn(type, types::kI4 | types::kFloats4) ? 4 : BitsOf(type); }
constexpr int64_t BytesOf(DType type, int64_t elements) { return DivideUp(elements * ElementBits(type), 8); }
// The vendor's C0.
constexpr int64_t ElementsInBlock(DType type) { return kBlockBytes * 8 / ElementBits(type); }
// What a transposing load moves at once, along both axes.
constexpr int64_t SquareSide(DType type) { return std::max(kFractalRows, ElementsInBlock(type)); }
constexpr DType SumType(DType type) {
  return type == DType::kInt8 || type == DType::kInt4 ? DType::kInt32 : DType::kFloat;
}
// Whether the way from the sums to C can take the scales of SetQuantScalar or SetQuantVector.
constexpr bool MayScale(const MatmulKind& kind) {
  return kind.c.type != DType::kInt32 && (ElementBits(kind.a.type) <= 8 || ElementBits(kind.c.type) == 8);
}

// Both a pair of MX scales and a band of a sparse B stand for so many terms of a sum.
inline constexpr int64_t kTermsOfCompanion = 64;

constexpr bool HasCompanions(const MatmulKind& kind) {
  return kind.has(MatmulKind::kScaled) || kind.has(MatmulKind::kSparse);
}

AnyTensor Skip(AnyTensor tensor, int64_t bytes);
Local ViewOf(Space space, int64_t address, int64_t bytes, DType type);

// Buffers of one size in L1, side by side.
struct Slots {
  int64_t end() const { return address + count * bytes; }
  Local Get(int64_t slot, DType type) const {
    return ViewOf(Space::kL1, address + slot * bytes, bytes, type);
  }

  int64_t address = 0;
  int64_t bytes = 0;
  int64_t count = 0;
};

// How A or B passes through L1: in pieces, each of which one copy brings and one slot holds.
struct Staging {
  Slots slots;
  // The base tiles of a piece, along M or N and along K.
  int64_t tiles_across = 1;
  int64_t tiles_along_k = 1;
  // stepM or stepN.
  int64_t step = 1;
  // Where in a slot the piece's scales or indices start.
  int64_t companion_offset = 0;
};

// What follows from a tiling.
struct Plan {
  int64_t base_m, base_n, base_k;
  Staging a, b;
  Slots bias, scales;
  bool doubles_l0ab, doubles_l0c;
  // Whether stepN tiles of B stay in L1 while M passes, and not the other way round.
  bool keeps_b;
};

// The scales of an MX factor, or the indices of a sparse B.
struct Companion {
  AnyTensor data;
  bool has_k_in_rows;
  bool is_nz;
  // Of the whole: its length along M or N, and its pairs of scales along K.
  int64_t across, pairs;
};

// A or B.
struct Factor {
  int64_t StoredTerms(int64_t k) const { return is_sparse ? DivideUp(k, 2) : k; }

  const char* name;
  AnyTensor data;
  std::optional<Scalar> constant;
  DType type;
  // Whether each stored row runs along K, as those of a plain A and a transposed B do.
  bool has_k_in_rows;
  bool is_nz;
  // The elements from row to row; for Nz, the rows from band to band.
  int64_t pitch;
  // Along M or N.
  int64_t length;
  int64_t base;
  Staging staging;
  MatmulCallback copy_in = nullptr;
  bool is_sparse = false;
  std::optional<Companion> companion = {};
};

struct Product {
  // L1 holds nothing of use for a product with another number.
  uint64_t number;
  const MatmulKind* kind;
  Plan plan;
  Factor a, b;
  int64_t k;
  std::optional<AnyTensor> bias;
  QuantMode_t conversion;
  uint64_t scale;
  std::optional<AnyTensor> scales;
  // Of the whole of C: the elements from row to row, and its rows.
  int64_t c_pitch, c_height;
  MatmulCallback copy_out;
  CallbackWords words;
};

// What one Iterate computes.
struct BaseTile {
  // These count base tiles.
  int64_t row, column, first_k, end_k;
  int64_t m, n;
  // Whether it is the first in a run of stepN or stepM tiles, which share one operand.
  bool starts_run;
  // A triangular policy passes over it.
  bool is_skipped;
};

int64_t TileCount(const Product& product);
BaseTile TileAt(const Product& product, int64_t index);

struct Output {
  AnyTensor c;
  bool is_packed = false;
  AtomicOperation atomic = AtomicOperation::kNone;
  // Whether it ends in UB, where the rows of ND_ALIGN are always padded.
  bool is_for_ub = false;
  int sub_block = 0;
};

// Where a tile lies in its output, in elements. For Nz, `stride` leads from band to band.
struct Placement {
  int64_t offset, stride, end;
  int64_t m, n;
};

Placement PlacementOf(const Product& product, const BaseTile& tile, const Output& output);
// How a tile is shared out between two vector cores: kSplitRows, kSplitColumns, or else not.
MatmulPolicy SplitOf(const MatmulKind& kind, const Output& output);

// Faults if `bytes` run out of the tensor's allocation, which a missing SetTail is the usual cause of.
void RequireInside(const Call& call, const Product& product, const char* name, const Global& tensor,
                   int64_t bytes);

}  // namespace ascemu::matmul
