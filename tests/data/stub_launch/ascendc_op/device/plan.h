#pragma once

#include <cstdint>

constexpr int64_t kPiece = 1024;

struct Plan {
  int64_t elements;
};
