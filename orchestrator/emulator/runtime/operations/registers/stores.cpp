// From registers into UB.
#include "operations/registers/step.h"
#include "operations/vector/registers.h"
#include "report/findings.h"

namespace ascemu::reg {
namespace {

class Storing : public Step {
 public:
  Storing(const Call& api_call, Work work, int times = 1)
      : Step(api_call, work, times),
        accesses(function.accesses),
        stream(accesses.StreamOf(call, kVectorStores)) {
    lineage.depth = function.depth_at_barrier;
  }
  ~Storing() { function.depth = std::max(function.depth, lineage.depth + 1); }

  int64_t Start(int64_t address, int alignment) {
    address = accesses.Aligned(stream, address, alignment);
    accesses.Aim(stream, address);
    return address;
  }

  // Writes the active ones of a register's bytes, the first of which goes to `address`.
  void Put(int64_t address, const uint8_t* bytes, const Bits& active, const Bits& undefined,
           const void* from) {
    if (All(active)) {
      std::memcpy(accesses.Write(stream, address, kBytes, from, lineage), bytes, kBytes);
    } else {
      ForEachRun(active, [&](int begin, int end) {
        std::memcpy(accesses.Write(stream, address + begin, end - begin, from, lineage), bytes + begin,
                    end - begin);
      });
    }
    if (!Any(undefined & active)) return;
    const Origin origin = lineage.origin != 0 ? OriginWithNumber(lineage.origin) : Origin{stream.call};
    ForEachRun(undefined & active,
               [&](int begin, int end) { accesses.MarkUndefined(address + begin, end - begin, origin); });
  }

  void Put(int64_t address, const Register& src, const Selection& lanes, const void* from) {
    const Bits undefined = Take(src.lineage, lanes.active) | lanes.uncertain;
    Use(lanes.active);
    Put(address, src.bytes, lanes.active, undefined, from);
  }

  // A kernel that steps by the packed size meant to pack.
  void WarnIfUnpacked(int64_t address, const Register& src) {
    const int packed = src.lineage.packed_bytes;
    if (packed != 0 && stream.last_address >= 0 && address - stream.last_address == packed) {
      Report(Severity::kWarning,
             {"cast_layout", call.site,
              Format("%s moves on by %d bytes, but the Cast before it left its values spread over %d.",
                     call.api, packed, kBytes),
              "A Cast does not pack. Store with DIST_PACK_B16, DIST_PACK_B32 or DIST_PACK4_B32."});
    }
    stream.last_address = address;
  }

  void PutNarrowed(int64_t address, const Register& src, int size, int kept, const Predicate* mask) {
    const auto [active, unsure] = Take(mask, size);
    const Bits undefined = Take(src.lineage, active) | unsure;
    Use(active);
    const int count = kBytes / size;
    const auto narrow = [&](uint8_t* to, const uint8_t* from) {
      CopyElements(to, kept, from, size, kept, count);
    };
    Moved moved;
    MoveBytes(moved, src.bytes, undefined, {}, narrow);
    Bits written = Leading(EndOf(active) / size * kept);
    if (Any(active ^ Leading(EndOf(active)))) {
      uint8_t flags[kBytes], narrowed[kBytes] = {};
      ToFlags(active, flags);
      narrow(narrowed, flags);
      written = FromFlags(narrowed);
    }
    Put(address, moved.bytes, written, moved.undefined[0], &src);
  }

  Accesses& accesses;
  Stream& stream;
};

}  // namespace

void Store(const Call& call, StoreMode mode, int64_t address, const Register& src, const Register* second,
           const Predicate* mask) {
  const int size = mode.element_bytes;
  Storing store(call, Work::kStore, mode.packing >= Packing::kInterleave ? 2 : 1);
  address = store.Start(address, mode.packing == Packing::kFirstElement ? size : kBlockBytes);
  switch (mode.packing) {
    case Packing::kPlain:
      store.WarnIfUnpacked(address, src);
      return store.Put(address, src, store.Take(mask, size), &src);
    case Packing::kFirstElement:
      return store.Put(address, src, {Leading(size), {}}, &src);
    case Packing::kLowHalves:
      return store.PutNarrowed(address, src, size, size / 2, mask);
    case Packing::kLowQuarters:
      return store.PutNarrowed(address, src, size, size / 4, mask);
    case Packing::kInterleave: {
      Register woven[2];
      Weave(false, size, woven[0], woven[1], src, *second);
      for (int half = 0; half < 2; ++half)
        store.Put(address + half * kBytes, woven[half], {kAllBits, {}}, &src);
      return;
    }
    case Packing::kPair:
      const Halves halves(call, {DType::kOther, mode.element_bytes, true}, &src, mask);
      for (int half = 0; half < 2; ++half) {
        const Predicate own = HalfOf(mask, half);
        store.Put(address + half * kBytes, halves.of[half], store.Take(&own, size), &src);
      }
  }
}

void StoreBlocks(const Call& call, int element_bytes, int64_t address, const Register& src, uint32_t stride,
                 const Predicate& mask) {
  stride &= UINT16_MAX;
  Storing store(call, Work::kScatter, TurnsOfBlocks(stride));
  address = store.Start(address, kBlockBytes);
  const auto [active, unsure] = store.Take(&mask, element_bytes);
  const Bits undefined = store.Take(src.lineage, active) | unsure;
  store.Use(active);
  for (int place = 0; place < kBytes; place += kBlockBytes) {
    store.Put(address + (int64_t{stride} - 1) * place, src.bytes,
              active & Between(place, place + kBlockBytes), undefined, &src);
  }
}

void StoreUnaligned(const Call& call, Lanes lanes, int64_t address, const Register* src, Unaligned* state,
                    int64_t bytes) {
  Storing store(call, Work::kStore, 1 + lanes.is_pair + (state == nullptr));
  address = store.Start(address, std::min<int>(lanes.bytes, 4));
  const int most = kBytes << lanes.is_pair;
  if (bytes > most) {
    Fault({"parameter_invalid", call.site,
           Format("%s is to store %ld bytes, but its register has %d.", call.api, bytes, most),
           "The count is both how many elements it stores and how far the pointer moves."});
  }
  if (state != nullptr) store.function.unaligned.Store(store.stream.call, *state, address, address + bytes);
  if (!lanes.is_pair) return store.Put(address, *src, {Leading(bytes), {}}, src);
  const Predicate leading{Leading(bytes / 2), {{}}};
  const Halves halves(call, lanes, src, &leading);
  for (int half = 0; half < 2; ++half) {
    store.Put(address + half * kBytes, halves.of[half], {Leading(bytes - half * kBytes), {}}, src);
  }
}

void StoreSqueezed(const Call& call, int64_t address, const Register& src, Unaligned& state, bool advances) {
  VectorRegisters& registers = *FunctionFor(call).core->vector_registers;
  const int64_t bytes = std::exchange(registers.last_squeezed_bytes, 0);
  const int64_t before = registers.squeezed_bytes.value_or(bytes) - bytes;
  StoreUnaligned(call, {DType::kOther, 1}, address + before, &src, &state, bytes);
  if (!advances) registers.squeezed_bytes = before;
}

void FlushUnaligned(const Call& call, const Unaligned& state) {
  Step(call, Work::kStore).function.unaligned.Flush(state);
}

void StoreMask(const Call& call, int lane_bytes, int64_t address, const Predicate& src, Unaligned* state) {
  Storing store(call, Work::kStore);
  const int bytes = kBytes / lane_bytes / 8;
  address = store.Start(address, state != nullptr ? 1 : bytes);
  if (state != nullptr) store.function.unaligned.Store(store.stream.call, *state, address, address + bytes);
  const Bits undefined_bits = store.Take(src.lineage);
  store.Use(kAllBits);
  uint8_t packed[kBytes] = {};
  // A byte that also stands for defined lanes counts as defined.
  Bits defined = {};
  for (int lane = 0; lane < 8 * bytes; ++lane) {
    packed[lane / 8] |= Has(src.bits, lane * lane_bytes) << lane % 8;
    Set(defined, lane / 8, !Has(undefined_bits, lane * lane_bytes));
  }
  store.Put(address, packed, Leading(bytes), ~defined, &src);
}

void ScatterElements(const Call& call, Lanes lanes, int64_t address, const Register* src, Lanes index_lanes,
                     const Register* indices, const Predicate& mask) {
  Storing store(call, Work::kScatter, lanes.bytes == 8 ? 2 : 1);
  address = store.Start(address, std::min<int>(lanes.bytes, 4));
  // Of bytes, it stores every second.
  const int spacing = std::max<int>(lanes.bytes, 2);
  const int mask_bytes = spacing >> lanes.is_pair;
  const int index_bytes = index_lanes.bytes >> index_lanes.is_pair;
  const Halves halves(call, lanes, lanes.is_pair ? src : nullptr, &mask);
  const Register* values = lanes.is_pair ? halves.of : src;
  const auto [active, unsure] = store.Take(&mask, mask_bytes);
  const Bits undefined[] = {store.Take(values[0].lineage), store.Take(values[lanes.is_pair].lineage)};
  const Bits wild = Touched(store.Take(indices->lineage), index_bytes);
  store.Use(active);
  for (int lane = 0; lane < kBytes / std::max(mask_bytes, index_bytes); ++lane) {
    if (!Has(active, lane * mask_bytes)) continue;
    if (Has(wild, lane * index_bytes)) {
      Fault({"ub_out_of_bounds", call.site,
             Format("%s takes the index of lane %d from undefined data.", call.api, lane),
             "On the chip it may write anywhere. Leave the lanes after the tail out of the mask."});
    }
    const uint32_t offset = LaneOf(*indices, lane, index_bytes) * lanes.bytes;
    const int half = lane * spacing / kBytes;
    const int place = lane * spacing % kBytes;
    store.Put(address + offset - place, values[half].bytes, Between(place, place + lanes.bytes),
              Has(unsure, lane * mask_bytes) ? kAllBits : undefined[half], src);
  }
}

}  // namespace ascemu::reg
