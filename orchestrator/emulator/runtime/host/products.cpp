// The products of the vendor's own operators, which the emulated torch_npu asks for.

#include "operations/cube/products.h"

#include <algorithm>

#include "emulator/host_products.h"

namespace ascemu {

void AddProductAsCube(DType type, const void* a, const void* b, float* c, int64_t m, int64_t n, int64_t k) {
  // The unpacked factors of such a tile stay in the CPU's cache.
  constexpr int64_t kTile = 256;
  const auto whole = [&](int64_t lines) {
    return Fractals{
        type, kFractalSide, lines, k / kFractalSide, kFractalSide * kBlockBytes, lines * kBlockBytes};
  };
  Factors factors;
  for (int64_t row = 0; row < m; row += kTile) {
    for (int64_t column = 0; column < n; column += kTile) {
      for (int64_t done = 0; done < k; done += kTile) {
        Fractals left = whole(m), right = whole(n);
        left.lines = std::min(kTile, m - row);
        right.lines = std::min(kTile, n - column);
        left.pieces = right.pieces = std::min(kTile, k - done) / kFractalSide;
        factors.Unpack(left, static_cast<const uint8_t*>(a) + left.OffsetOf(row, done / kFractalSide), right,
                       static_cast<const uint8_t*>(b) + right.OffsetOf(column, done / kFractalSide));
        factors.AddProduct(left.depth(), reinterpret_cast<uint8_t*>(c + column * m + row * kFractalSide), m);
      }
    }
  }
}

}  // namespace ascemu
