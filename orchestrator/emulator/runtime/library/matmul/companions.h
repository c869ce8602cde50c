// What travels beside a factor: the scales of an MX product, or the indices of a sparse B.
#pragma once

#include "library/matmul/factor_loads.h"

namespace ascemu::matmul {

// A part of a factor, along M or N and along K.
struct Span {
  int64_t first_across, across, first_k, k;
};

// What a slot of L1 needs for them, behind a piece of the factor.
int64_t CompanionBytes(const MatmulKind& kind, int64_t across, int64_t k);

// For those that the kernel has put into L1.
CompanionInL1 CompanionInPlace(const Factor& factor, int64_t first_across, int64_t first_k);
void CopyCompanionIn(const Call& call, const Product& product, const Factor& factor, const Local& dst,
                     const Span& span);

void LoadScalesBeside(const Call& call, const Local& dst, const CompanionInL1& scales, int64_t rows,
                      int64_t k);

}  // namespace ascemu::matmul
