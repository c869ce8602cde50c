#include "host/matmul/problem.h"

namespace ascemu::planner {
namespace {

using matmul_tiling::MatrixMadType;

constexpr int64_t kBlockBits = 256;

int64_t UnitOfK(const MatmulRequest& request, int64_t c0) {
  if (request.isSparse_ || request.madType_ == MatrixMadType::MXMODE) return 64;
  return !request.aType_.isTrans && request.bType_.isTrans ? c0 : std::max(c0, kFractalSide);
}

int64_t Either(int32_t set, int32_t otherwise) { return set != -1 ? set : otherwise; }

}  // namespace

Problem::Problem(const MatmulRequest& asked)
    : request(asked),
      room(asked.bufferPool_),
      a_bits(BitsOf(asked.aType_.dataType)),
      b_bits(BitsOf(asked.bType_.dataType)),
      c0(kBlockBits / a_bits),
      k_unit(UnitOfK(asked, c0)),
      n_unit(b_bits <= 8 ? 2 * kFractalSide : kFractalSide),
      whole{Either(asked.singleM, asked.orgM), Either(asked.singleN, asked.orgN),
            Either(asked.singleK, asked.orgKa)} {}

// The side that runs along memory is padded to whole blocks.
int64_t Problem::ABytes(int64_t m, int64_t k) const {
  return RoundUp(m, request.aType_.isTrans ? c0 : 1) * RoundUp(k, k_unit) * a_bits / 8;
}

// A narrower B is widened to A's type on its way to L1.
int64_t Problem::BBytes(int64_t n, int64_t k) const {
  const int64_t bits = std::max(a_bits, b_bits);
  return RoundUp(n, request.bType_.isTrans ? 1 : kBlockBits / bits) * RoundUp(k, k_unit) * bits / 8;
}

int64_t Problem::ColumnBytes(int64_t n) const {
  const bool loads_bias = request.isBias && request.biasType_.pos != matmul_tiling::TPosition::TSCM;
  const bool loads_scales = request.deqType == matmul_tiling::DequantType::TENSOR;
  return n * ((loads_bias ? BitsOf(request.biasType_.dataType) / 8 : 0) + (loads_scales ? 8 : 0));
}

}  // namespace ascemu::planner
