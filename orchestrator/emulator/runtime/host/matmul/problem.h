// A request to the Matmul's planner, in the terms that its steps share.
//
// Many kernels handle no tails, and rely on the vendor's split. So each step first follows the preferences
// that the vendor's published search shows, and departs from them only for an even split or a request.
#pragma once

#include <algorithm>
#include <cstdint>
#include <optional>

#include "support/rounding.h"
#include "tiling/matmul_request.h"

namespace ascemu::planner {

inline constexpr int64_t kFractalSide = 16;
inline constexpr int64_t kAccumulatorBytes = 4;
// The tile that the vendor recommends, for two 16-bit operands.
inline constexpr int64_t kUsualM = 128, kUsualN = 256, kUsualK = 64;

// In elements.
struct Shape {
  bool operator==(const Shape& other) const { return m == other.m && n == other.n && k == other.k; }

  int64_t m, n, k;
};

// Each aim includes the one before: the vendor's preferences, then the requests that its search passes over.
enum class Aim { kVendors, kRequests, kEven };

struct Problem {
  explicit Problem(const MatmulRequest& asked);

  int64_t ABytes(int64_t m, int64_t k) const;
  int64_t BBytes(int64_t n, int64_t k) const;
  // Of the bias and the scales in L1, for `n` columns.
  int64_t ColumnBytes(int64_t n) const;
  // Without SetShape the vendor has a simpler search, which lets a fixed tile be larger than a core's share.
  bool plans_by_traffic() const {
    return cuts_freely() && request.singleM == -1 && request.singleN == -1 && !request.enableSplitK_;
  }
  bool has_single_shape() const {
    return std::max({request.singleCoreM, request.singleCoreN, request.singleCoreK}) > 0;
  }
  bool cuts_freely() const { return request.blockDim > 1 && !has_single_shape(); }

  const MatmulRequest& request;
  const matmul_tiling::BufferPool& room;
  const int64_t a_bits, b_bits;
  const int64_t c0;      // The elements of A in 32 bytes.
  const int64_t k_unit;  // baseK is a multiple of it.
  const int64_t n_unit;  // And a chosen baseN of this.
  const Shape whole;
};

// One core's share. Nothing if no split meets the aim.
std::optional<Shape> SplitBetweenCores(const Problem& problem, Aim aim);
bool ObeysRequests(const Problem& problem, const Shape& share);

// What one instruction computes, of a core's `share`.
std::optional<Shape> ChooseBaseTile(const Problem& problem, const Shape& share, Aim aim);
bool TileMeets(const Problem& problem, const Shape& share, const Shape& tile, Aim aim);
// In L0A and L0B `l0_buffers` times, and once in L0C, the bias table and L1.
bool TileFits(const Problem& problem, const Shape& tile, int64_t l0_buffers);

}  // namespace ascemu::planner
