// From UB into registers.
#include "operations/registers/step.h"
#include "support/dtypes.h"

namespace ascemu::reg {
namespace {

class Loading : public Step {
 public:
  Loading(const Call& api_call, Work work, int times = 1)
      : Step(api_call, work, times),
        accesses(function.accesses),
        stream(accesses.StreamOf(call, kVectorLoads)) {
    lineage.depth = function.depth_at_barrier;
  }

  void Fill(Register& dst, const uint8_t* bytes, const Bits& undefined) {
    std::memcpy(dst.bytes, bytes, kBytes);
    Give(dst.lineage, undefined);
  }

  // Adds a piece that certainly matters to the result, at byte `place`.
  void Collect(Moved& result, int place, int64_t address, int bytes) {
    const Accesses::Loaded loaded = accesses.Read(stream, address, bytes);
    std::memcpy(result.bytes + place, loaded.bytes, bytes);
    if (loaded.origin == 0) return;
    if (lineage.origin == 0) lineage.origin = loaded.origin;
    for (int byte = 0; byte < bytes; ++byte)
      Set(result.undefined[0], place + byte, Has(loaded.undefined[0], byte));
  }

  void Whole(LoadMode mode, Register& dst, Register* second, int64_t address);

  Accesses& accesses;
  Stream& stream;
};

int BytesRead(LoadMode mode) {
  const int sizes[] = {kBytes,     mode.element_bytes, kBytes / 2,  2 * kBytes,
                       kBytes / 2, kBytes / 4,         kBlockBytes, kBlocksPerRepeat * mode.element_bytes,
                       2 * kBytes};
  return sizes[static_cast<int>(mode.spread)];
}

void SpreadBytes(LoadMode mode, uint8_t* to, const uint8_t* from) {
  const int size = mode.element_bytes;
  const int lanes = kBytes / size;
  const auto fill = [&](uint8_t* part, int bytes, const uint8_t* element) {
    Scalar value;
    std::memcpy(&value.bits, element, size);
    FillElements(part, bytes, value, size);
  };
  switch (mode.spread) {
    case Spread::kPlain:
      return void(std::memcpy(to, from, kBytes));
    case Spread::kBroadcast:
      return fill(to, kBytes, from);
    case Spread::kEachTwice:
      CopyElements(to, 2 * size, from, size, size, lanes / 2);
      return CopyElements(to + size, 2 * size, from, size, size, lanes / 2);
    case Spread::kDeinterleave:
      CopyElements(to + kBytes, size, from + size, 2 * size, size, lanes);
      [[fallthrough]];
    case Spread::kEverySecond:
      return CopyElements(to, size, from, 2 * size, size, lanes);
    case Spread::kWidenTwice:
    case Spread::kWidenFourTimes: {
      const int factor = mode.spread == Spread::kWidenTwice ? 2 : 4;
      std::memset(to, 0, kBytes);
      return CopyElements(to, factor * size, from, size, size, lanes / factor);
    }
    case Spread::kBlockToAll:
      return CopyElements(to, kBlockBytes, from, 0, kBlockBytes, kBlocksPerRepeat);
    case Spread::kElementToBlock:
      for (int block = 0; block < kBlocksPerRepeat; ++block) {
        fill(to + block * kBlockBytes, kBlockBytes, from + block * size);
      }
  }
}

void Loading::Whole(LoadMode mode, Register& dst, Register* second, int64_t address) {
  const int64_t step = stream.last_address < 0 ? 0 : address - stream.last_address;
  const bool is_by_lane = mode.spread != Spread::kBroadcast && mode.spread != Spread::kBlockToAll;
  const Accesses::Loaded loaded = accesses.Open(stream, address, BytesRead(mode), is_by_lane, &dst, lineage);
  lineage.origin = loaded.origin;
  if (mode.spread == Spread::kPlain) {
    lineage.load_step = step;
    return Fill(dst, loaded.bytes, loaded.undefined[0]);
  }
  Moved moved;
  MoveBytes(moved, loaded.bytes, loaded.undefined[0], loaded.undefined[1],
            [&](uint8_t* to, const uint8_t* from) { SpreadBytes(mode, to, from); });
  Fill(dst, moved.bytes, moved.undefined[0]);
  if (mode.spread == Spread::kDeinterleave) Fill(*second, moved.bytes + kBytes, moved.undefined[1]);
}

}  // namespace

void Load(const Call& call, LoadMode mode, Register& dst, Register* second, int64_t address) {
  const int bytes = BytesRead(mode);
  Loading load(call, Work::kLoad, bytes > kBytes ? 2 : 1);
  load.Whole(mode, dst, second,
             load.accesses.Aligned(load.stream, address, std::min<int>(bytes, kBlockBytes)));
}

void LoadBlocks(const Call& call, Register& dst, int64_t address, uint32_t stride, const Predicate& mask) {
  stride &= UINT16_MAX;
  Loading load(call, Work::kGather, stride == 0 ? 1 : TurnsOfBlocks(stride));
  address = load.accesses.Aligned(load.stream, address, kBlockBytes);
  const Bits blocks = Touched(mask.bits, kBlockBytes);
  Moved result = {};
  const Bits unsure = Touched(load.Take(mask.lineage), kBlockBytes);
  for (int place = 0; place < kBytes; place += kBlockBytes) {
    if (Has(blocks, place)) load.Collect(result, place, address + int64_t{stride} * place, kBlockBytes);
  }
  load.Fill(dst, result.bytes, result.undefined[0] | unsure);
}

void PrimeUnaligned(const Call& call, Unaligned& state, int64_t address) {
  Loading load(call, Work::kLoad);
  load.function.unaligned.Prime(state, load.accesses.Aligned(load.stream, address, 1));
}

void LoadUnaligned(const Call& call, Lanes lanes, Register* dst, Unaligned* state, int64_t address,
                   int64_t step) {
  Loading load(call, Work::kLoad, 1 + lanes.is_pair + (state == nullptr));
  address = load.accesses.Aligned(load.stream, address, std::min<int>(lanes.bytes, 4));
  if (state != nullptr) load.function.unaligned.Load(call, *state, address, address + step);
  const LoadMode of_pair{Spread::kDeinterleave, static_cast<uint8_t>(lanes.bytes / 2)};
  load.Whole(lanes.is_pair ? of_pair : LoadMode{}, dst[0], dst + 1, address);
}

void LoadMask(const Call& call, Spread spread, Predicate& dst, int64_t address) {
  Loading load(call, Work::kLoad);
  const int bytes = BytesRead({spread}) / 8;
  address = load.accesses.Aligned(load.stream, address, std::min<int>(bytes, kBlockBytes));
  const Accesses::Loaded loaded = load.accesses.Open(load.stream, address, bytes, true, &dst, load.lineage);
  load.lineage.origin = loaded.origin;
  Bits bits = {}, undefined = {};
  for (int bit = 0; bit < kBytes; ++bit) {
    const int from = bit * bytes * 8 / kBytes;
    Set(bits, bit, loaded.bytes[from / 8] >> from % 8 & 1);
    Set(undefined, bit, Has(loaded.undefined[0], from / 8));
  }
  dst.bits = bits;
  load.Give(dst.lineage, undefined);
}

void GatherElements(const Call& call, Lanes lanes, Register* dst, int64_t address, int stored_bytes,
                    Lanes index_lanes, const Register* indices, const Predicate& mask) {
  Loading load(call, Work::kGather, (lanes.bytes == 8 ? 2 : 1));
  address = load.accesses.Aligned(load.stream, address, std::min(stored_bytes, 4));
  const int mask_bytes = lanes.bytes >> lanes.is_pair;
  const int index_bytes = index_lanes.bytes >> index_lanes.is_pair;
  const auto [active, unsure] = load.Take(&mask, mask_bytes);
  const Bits wild = Touched(load.Take(indices->lineage), index_bytes);
  load.Use(active);
  Moved results[2] = {};
  for (int lane = 0; lane < kBytes / std::max(mask_bytes, index_bytes); ++lane) {
    Moved& result = results[lane * lanes.bytes / kBytes];
    const int place = lane * lanes.bytes % kBytes;
    const bool is_active = Has(active, lane * mask_bytes);
    if (Has(unsure, lane * mask_bytes) || (is_active && Has(wild, lane * index_bytes))) {
      result.undefined[0] = result.undefined[0] | Between(place, place + lanes.bytes);
    } else if (is_active) {
      const uint32_t offset = LaneOf(*indices, lane, index_bytes) * stored_bytes;
      load.Collect(result, place, address + offset, stored_bytes);
    }
  }
  for (int half = 0; half <= lanes.is_pair; ++half) {
    load.Fill(dst[half], results[half].bytes, results[half].undefined[0]);
  }
  if (lanes.is_pair) Weave(true, mask_bytes, dst[0], dst[1], dst[0], dst[1]);
}

void GatherBlocks(const Call& call, Register& dst, int64_t address, const Register& offsets,
                  const Predicate& mask) {
  Loading load(call, Work::kGather);
  const auto [active, unsure] = load.Take(&mask, 4);
  const Bits wild = Touched(load.Take(offsets.lineage, active), 4) | unsure;
  load.Use(Leading(4 * kBlocksPerRepeat));
  Moved result = {};
  for (int block = 0; block < kBlocksPerRepeat; ++block) {
    const int place = block * kBlockBytes;
    if (Has(wild, 4 * block)) {
      result.undefined[0] = result.undefined[0] | Between(place, place + kBlockBytes);
    } else if (Has(active, 4 * block)) {
      const int64_t start =
          load.accesses.Aligned(load.stream, address + LaneOf(offsets, block, 4), kBlockBytes);
      load.Collect(result, place, start, kBlockBytes);
    }
  }
  load.Fill(dst, result.bytes, result.undefined[0]);
}

}  // namespace ascemu::reg
