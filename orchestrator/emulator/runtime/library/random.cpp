#include "ascendc/library_random.h"

#include <array>
#include <cstring>

#include "library/library_call.h"
#include "library/numbers.h"
#include "operations/scratch.h"
#include "rules/element_types.h"
#include "support/rounding.h"
#include "tiling/scratch_sizes.h"

namespace ascemu {
namespace {

// Philox4x32, of Salmon, Moraes, Dror and Shaw (2011).
std::array<uint32_t, 4> Philox(unsigned __int128 counter, uint32_t key0, uint32_t key1, int rounds) {
  std::array<uint32_t, 4> words;
  std::memcpy(words.data(), &counter, sizeof(counter));
  for (int round = 0; round < rounds; ++round, key0 += 0x9E3779B9, key1 += 0xBB67AE85) {
    const uint64_t first = uint64_t{0xD2511F53} * words[0], second = uint64_t{0xCD9E8D57} * words[2];
    words = {static_cast<uint32_t>(second >> 32) ^ words[1] ^ key0, static_cast<uint32_t>(second),
             static_cast<uint32_t>(first >> 32) ^ words[3] ^ key1, static_cast<uint32_t>(first)};
  }
  return words;
}

}  // namespace

void DrawPhilox(const Call& call, const Local& dst, const uint32_t* key, const uint32_t* counter, int rounds,
                const AscendC::PhiloxRandomParams& shape) {
  LibraryCall instruction(call);
  const auto [stride, rows, columns] = shape;
  if (rows > 1 && (columns % 4 != 0 || stride % 4 != 0 || stride < columns)) {
    Fault({"parameter_invalid", call.site,
           Format("%s: column is %u and stride is %u.", call.api, columns, stride),
           "Both must be multiples of 4, and stride at least column."});
  }
  const int64_t bytes = int64_t{rows} * columns * sizeof(uint32_t);
  if (bytes == 0) return;
  instruction.RequireAligned(dst, "dst");
  uint8_t* to = instruction.Write(dst, "dst", 0, bytes, Flow::kConstant);
  unsigned __int128 start;
  std::memcpy(&start, counter, sizeof(start));
  for (uint64_t row = 0; row < rows; ++row) {
    for (uint64_t column = 0; column < columns; column += 4) {
      const std::array<uint32_t, 4> words =
          Philox(start + (row * stride + column) / 4, key[0], key[1], rounds);
      for (uint64_t i = 0; i < 4 && column + i < columns; ++i, to += sizeof(uint32_t)) {
        const float fraction = words[i] % (1 << 23) * 0x1p-23f;
        std::memcpy(to, dst.type == DType::kFloat ? static_cast<const void*>(&fraction) : &words[i],
                    sizeof(float));
      }
    }
  }
  instruction.core.counters.vector_repeats += DivideUp(bytes, kRepeatBytes);
}

void DropElements(const Call& call, const Local& dst, const Local& src, const Local& mask,
                  const Local& scratch, float kept_share, const AscendC::DropOutShapeInfo& shape,
                  uint32_t mode) {
  using namespace AscendC;
  LibraryCall instruction(call);
  RequireType(call, src.type, takes::kDropOut);
  const int64_t rows = shape.firstAxis, columns = shape.srcLastAxis, width = shape.maskLastAxis;
  if (rows * columns == 0) return;
  const bool has_bits = mode == 0 ? width < columns : mode >= DROPOUT_MODE_BIT_ALIGN;
  const bool is_dense = mode == DROPOUT_MODE_BYTE_ALIGN || mode == DROPOUT_MODE_BIT_ALIGN;
  const int64_t per_byte = has_bits ? 8 : 1;
  const int64_t pitch = is_dense ? columns : width * per_byte;
  if (pitch < columns || !(kept_share > 0)) {
    Fault({"parameter_invalid", call.site,
           Format("%s: srcLastAxis is %ld, maskLastAxis is %ld and keepProb is %g.", call.api, columns, width,
                  kept_share),
           "The mask needs a bit or a byte for each element, and keepProb must lie above 0."});
  }
  const Numbers values(instruction, src, "src", rows * columns);
  Elements kept(1), result(src.element_bytes);
  instruction.RequireAligned(mask, "mask");
  kept.Read(instruction, mask, "mask", 0, DivideUp((rows - 1) * pitch + columns, per_byte));
  // dav-2201 widens a mask of bytes there.
  if (!has_bits && CurrentChip().is_2201()) {
    RequireScratch(call, scratch, std::min(scratch::OfDropOut(0).least, 2 * rows * columns));
    UseScratch(instruction, scratch, kBlockBytes);
  }
  const float factor = Narrow(src.type, 1 / kept_share);
  for (int64_t i = 0; i < rows * columns; ++i) {
    const int64_t place = i / columns * pitch + i % columns;
    const bool stays = has_bits ? kept.bit(place) : *kept.at(place) != 0;
    const float value = stays ? values.values[i] * factor : 0;
    uint8_t stored[sizeof(float)];
    Store(src.type, &value, stored, 1);
    result.Add(stored);
    result.MarkUndefined(i, kept.OriginOf(place / per_byte));
    if (stays) result.MarkUndefined(i, values.OriginOf(i));
  }
  instruction.RequireAligned(dst, "dst");
  result.Write(instruction, dst, "dst", 0);
  instruction.core.counters.vector_repeats += DivideUp(rows * columns * src.element_bytes, kRepeatBytes);
}

}  // namespace ascemu
