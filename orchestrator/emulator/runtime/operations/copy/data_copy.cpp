// DataCopy and DataCopyPad.

#include "ascendc/copy.h"

#include <algorithm>
#include <cstring>

#include "machine/chip.h"
#include "machine/device_memory.h"
#include "machine/scheduler.h"
#include "operations/copy/paths.h"
#include "operations/copy/transfer.h"
#include "operations/vector/registers.h"
#include "report/findings.h"
#include "rules/parameters.h"
#include "support/dtypes.h"
#include "support/rounding.h"

namespace ascemu {
namespace {

constexpr int64_t kMostChunks = 4095;
constexpr int64_t kMostPaddingBytes = 32;

// A copy with everything in bytes.
struct Shape {
  int64_t chunks;
  int64_t bytes;
  int64_t source_gap;
  int64_t destination_gap;
};

bool CountsBytes(const Chunks& chunks) {
  using Form = Chunks::Form;
  return chunks.form == Form::kBytes16 || chunks.form == Form::kBytes32 || chunks.form == Form::kCompact;
}

// What DataCopy's length, in the source, and its gap in the destination count.
int64_t BlockBytesOf(const Chunks& chunks, Space destination) {
  if (destination == Space::kFixpipe) return chunks.form == Chunks::Form::kHalfBlocks ? 64 : 128;
  return destination == Space::kBias && CurrentChip().is_2201() ? 64 : kBlockBytes;
}

Shape Resolve(const Instruction& instruction, const Chunks& chunks, const Local& tensor, const Path& path) {
  using Form = Chunks::Form;
  const uint32_t element_bytes = tensor.element_bytes;
  const int64_t block_bytes = BlockBytesOf(chunks, path.to);
  if (chunks.form == Form::kElements) {
    // Only in copies to and from GM does the vendor count single values of a 4-bit floating type.
    const bool counts_halves =
        IsIn(tensor.type, types::kFloats4) && (path.from == Space::kGm || path.to == Space::kGm);
    const int64_t asked = int64_t{chunks.length} * element_bytes / (counts_halves ? 2 : 1);
    const int64_t bytes = RoundDown(asked, block_bytes);
    if (bytes != asked) {
      const bool is_ub = path.from == Space::kUb || path.to == Space::kUb;
      Report(Severity::kWarning,
             {"length_rounded_down", instruction.call.site,
              Format("%s of %u elements is %ld bytes, of which the chip copies %ld.", instruction.call.api,
                     chunks.length, asked, bytes),
              Format("DataCopy moves whole %ld-byte blocks. %s", block_bytes,
                     is_ub ? "DataCopyPad copies an exact length." : "Round the count and the buffers up.")});
    }
    return {1, bytes, 0, 0};
  }
  const int64_t count = instruction.Truncate("blockCount", chunks.count, 16);
  if (count > kMostChunks) {
    Fault({"parameter_invalid", instruction.call.site,
           Format("%s: blockCount is %ld; the limit is %ld.", instruction.call.api, count, kMostChunks),
           "Split the copy."});
  }
  const bool is_compact = chunks.form == Form::kCompact;
  if (is_compact) RequireArch(instruction.call, 3510, "with PaddingMode::Compact", "Copy the chunks as one.");
  const int bits = chunks.form == Form::kBytes32 || is_compact ? 32 : 16;
  const bool in_blocks = !CountsBytes(chunks);
  const auto gap = [&](const char* name, uint32_t value, Space space, int64_t unit) -> int64_t {
    if (count <= 1 || (is_compact && space != Space::kGm)) return 0;
    return instruction.Truncate(name, value, bits) * (in_blocks || space != Space::kGm ? unit : 1);
  };
  const int64_t bytes = instruction.Truncate("blockLen", chunks.length, bits) * (in_blocks ? block_bytes : 1);
  if (!in_blocks && count > 0 && bytes % element_bytes != 0) {
    Report(Severity::kError, {"parameter_invalid", instruction.call.site,
                              Format("%s: blockLen is %ld, which is no multiple of the element's %u bytes.",
                                     instruction.call.api, bytes, element_bytes),
                              "blockLen counts bytes here. Multiply the number of elements by their size."});
  }
  // dav-3510 can step back in GM, to read chunks that overlap.
  const int64_t signed_gap = static_cast<int32_t>(chunks.source_gap);
  const bool steps_back = !CurrentChip().is_2201() && bits == 32 && path.from == Space::kGm &&
                          signed_gap < 0 && signed_gap >= -bytes;
  return {count, bytes, steps_back ? signed_gap : gap("srcStride", chunks.source_gap, path.from, kBlockBytes),
          gap("dstStride", chunks.destination_gap, path.to, block_bytes)};
}

void RequireWholeElementsInGm(const Call& call, const Chunks& chunks, const Global& tensor) {
  const uint64_t excess = reinterpret_cast<uintptr_t>(tensor.address) % tensor.element_bytes;
  if (CountsBytes(chunks) || excess == 0 || tensor.type == DType::kOther) return;
  Report(Severity::kError,
         {"parameter_invalid", call.site,
          Format("%s: the address in GM is %lu bytes past a multiple of the element's %u.", call.api, excess,
                 tensor.element_bytes),
          "An offset that is added to a GM_ADDR counts bytes. Only DataCopyPad takes any address."});
}

void RequirePossiblePadding(const Call& call, const Padding& padding, uint32_t element_bytes) {
  const int64_t left = padding.left * element_bytes;
  const int64_t right = padding.right * element_bytes;
  if (left > kMostPaddingBytes || right > kMostPaddingBytes) {
    Fault({"parameter_invalid", call.site,
           Format("%s pads %ld bytes on the left and %ld on the right; the limit is %ld each.", call.api,
                  left, right, kMostPaddingBytes),
           "leftPadding and rightPadding count elements. Fill a wider margin with Duplicate."});
  }
  if (element_bytes == sizeof(uint64_t) && left + right > 0 && padding.uses_value &&
      padding.value.bits != 0) {
    Report(Severity::kError, {"parameter_invalid", call.site,
                              Format("%s pads a 64-bit type with a value other than 0.", call.api),
                              "Pad with 0, then write the value over the padding."});
  }
}

// `step` is the distance in UB from the start of one chunk to that of the next.
Rows RowsOf(const Instruction& instruction, const Local& tensor, const Shape& shape, int64_t step) {
  const uint64_t start = instruction.core.memory.Of(tensor.space).begin + tensor.address;
  const uint64_t room = tensor.buffer_end - std::min(tensor.address, tensor.buffer_end);
  return {instruction.call, Range{start, start + room}, static_cast<uint64_t>(shape.chunks),
          static_cast<uint64_t>(shape.bytes), static_cast<uint64_t>(step)};
}

void Pad(Instruction& instruction, const Local& dst, int64_t offset, int64_t bytes, const Padding& padding,
         const uint8_t* first_element) {
  if (bytes == 0) return;
  // The vendor's reference says so of both archs, but its samples for dav-3510 expect the value that they
  // give.
  const bool repeats_first =
      padding.left == 0 && padding.right == 0 && (!padding.uses_value || CurrentChip().is_2201());
  const Flow flow = repeats_first || padding.uses_value ? Flow::kConstant : Flow::kArbitrary;
  uint8_t* to = instruction.Write(dst, "dst", offset, bytes, flow);
  if (repeats_first) {
    Scalar first;
    std::memcpy(&first.bits, first_element, std::min<size_t>(dst.element_bytes, sizeof(first.bits)));
    FillElements(to, bytes, first, dst.element_bytes);
  } else if (padding.uses_value) {
    FillElements(to, bytes, padding.value, dst.element_bytes);
  } else {
    Poison(Range::Of(to, bytes));
  }
}

// The rules take such a tile at once, however short its chunks are.
void CopyTile(Instruction& instruction, const Local& dst, const Global& src, const Shape& shape) {
  const int64_t from_step = shape.bytes + shape.source_gap;
  const int64_t to_step = shape.bytes + shape.destination_gap;
  Transfer transfer(instruction, dst, src);
  transfer.Reads({0, shape.bytes, shape.chunks, from_step});
  transfer.Writes({0, shape.bytes, shape.chunks, to_step});
  transfer.Perform([&](const uint8_t* from, uint8_t* to, Cargo) {
    for (int64_t chunk = 0; chunk < shape.chunks; ++chunk) {
      std::memcpy(to + chunk * to_step, from + chunk * from_step, shape.bytes);
    }
  });
}

// The chunks follow each other, and only the last is padded.
void CopyCompactly(Instruction& instruction, const Local& dst, const Global& src, const Shape& shape,
                   const Padding& padding) {
  for (int64_t chunk = 0; chunk < shape.chunks; ++chunk) {
    const uint8_t* from = instruction.Read(src, chunk * (shape.bytes + shape.source_gap), shape.bytes);
    std::memcpy(instruction.Write(dst, "dst", chunk * shape.bytes, shape.bytes), from, shape.bytes);
  }
  const int64_t end = shape.chunks * shape.bytes;
  const int64_t rest = RoundUp(end, kBlockBytes) - end;
  Pad(instruction, dst, end, rest, {padding.uses_value, 0, static_cast<uint32_t>(rest), padding.value},
      nullptr);
}

// Only the way to the bias table converts, and only from 16-bit floats to float.
bool Widens(const Call& call, const Path& path, const Local& dst, const Local& src) {
  if (dst.type == src.type) return false;
  const TypeSet narrow = types::kF16 | (CurrentChip().is_2201() ? 0 : types::kBf16);
  if (path.to == Space::kBias && dst.type == DType::kFloat && IsIn(src.type, narrow)) return true;
  Fault({"dtype_unsupported", call.site,
         Format("%s does not convert %s to %s on the way to %s on dav-%d.", call.api, NameOf(src.type),
                NameOf(dst.type), NameOf(path.to), CurrentChip().arch),
         Format("It converts only a bias of %s, to float. Give both tensors one type.",
                NamesOf(narrow).data())});
}

void RequireEvenBiasLength(const Call& call, const Shape& shape, const Local& src) {
  if (src.element_bytes != sizeof(float) || shape.bytes % AlignmentIn(Space::kBias) == 0) return;
  Fault({"parameter_invalid", call.site,
         Format("%s copies %ld blocks of %s to the bias table.", call.api, shape.bytes / kBlockBytes,
                NameOf(src.type)),
         "On dav-3510 blockLen counts 32 bytes, and must be even for 32-bit types."});
}

void CopyWithinChip(const Call& call, const Path& path, const Local& dst, const Local& src,
                    const Chunks& chunks, int vector_core) {
  if (!TakesPath(call, path)) return;
  Instruction instruction(call, path.pipe);
  const Shape shape = Resolve(instruction, chunks, src, path);
  if (shape.bytes == 0) return;
  ReachAcross(instruction, path, vector_core);
  instruction.RequireAligned(dst, "dst", AlignmentIn(path.to));
  instruction.RequireAligned(src, "src");
  const bool widens = Widens(call, path, dst, src);
  if (path.to == Space::kBias) RequireEvenBiasLength(call, shape, src);
  if (path.pipe == PIPE_V)
    instruction.core.counters.vector_repeats += shape.chunks * DivideUp(shape.bytes, kRepeatBytes);
  const int64_t written = shape.bytes * (widens ? 2 : 1);
  for (int64_t chunk = 0; chunk < shape.chunks; ++chunk) {
    const uint8_t* from = instruction.Read(src, "src", chunk * (shape.bytes + shape.source_gap), shape.bytes);
    uint8_t* to = instruction.Write(dst, "dst", chunk * (written + shape.destination_gap), written);
    if (widens) {
      Load(src.type, from, reinterpret_cast<float*>(to), written / sizeof(float));
    } else {
      std::memmove(to, from, written);
    }
  }
}

void CopyIn(const Call& call, const Local& dst, const Global& src, const Chunks& chunks,
            const Padding& asked) {
  const Path to_l1 = CountsBytes(chunks) ? paths::kGmToL1.OnlyOn(3510) : paths::kGmToL1;
  const Path path = FindPath(call, dst, src, {paths::kGmToUb, to_l1});
  if (!TakesPath(call, path)) return;
  Instruction instruction(call, path.pipe);
  const Shape shape = Resolve(instruction, chunks, dst, path);
  if (shape.bytes == 0) return;
  ReachAcross(instruction, path);
  instruction.RequireAligned(dst, "dst");
  RequireWholeElementsInGm(call, chunks, src);
  if (path.to == Space::kL1 && !CountsBytes(chunks)) return CopyTile(instruction, dst, src, shape);
  ++instruction.core.counters.copies_in;
  const Padding padding = WithPadRegister(instruction.core, asked);
  if (chunks.form == Chunks::Form::kCompact) return CopyCompactly(instruction, dst, src, shape, padding);
  RequirePossiblePadding(call, padding, dst.element_bytes);
  const int64_t left = padding.left * dst.element_bytes;
  const int64_t right = padding.right * dst.element_bytes;
  const int64_t padded = RoundUp(left + shape.bytes + right, kBlockBytes);
  if (path.to == Space::kUb) {
    instruction.core.narrow_rows.NoteCopyIn(RowsOf(instruction, dst, shape, padded + shape.destination_gap));
  }
  for (int64_t chunk = 0; chunk < shape.chunks; ++chunk) {
    const int64_t start = chunk * (padded + shape.destination_gap);
    const uint8_t* from = instruction.Read(src, chunk * (shape.bytes + shape.source_gap), shape.bytes);
    std::memcpy(instruction.Write(dst, "dst", start + left, shape.bytes), from, shape.bytes);
    Pad(instruction, dst, start, left, padding, from);
    Pad(instruction, dst, start + left + shape.bytes, padded - left - shape.bytes, padding, from);
  }
}

void CopyOut(const Call& call, const Global& dst, const Local& src, const Chunks& chunks) {
  const Path path = CountsBytes(chunks) ? FindPath(call, dst, src, {paths::kUbToGm})
                                        : FindPath(call, dst, src, {paths::kUbToGm, paths::kL1ToGm});
  if (!TakesPath(call, path)) return;
  Instruction instruction(call, path.pipe);
  const Shape shape = Resolve(instruction, chunks, src, path);
  if (shape.bytes == 0) return;
  instruction.RequireAligned(src, "src");
  RequireWholeElementsInGm(call, chunks, dst);
  ++instruction.core.counters.copies_out;
  const bool is_compact = chunks.form == Chunks::Form::kCompact;
  const int64_t source_step = RoundUp(shape.bytes, is_compact ? 1 : kBlockBytes) + shape.source_gap;
  const Core& core = instruction.core;
  const bool is_misread =
      path.from == Space::kUb && !is_compact &&
      NarrowRows::CheckCopyOut(RowsOf(instruction, src, shape, source_step), core.order, core.undefined);
  for (int64_t chunk = 0; chunk < shape.chunks; ++chunk) {
    const uint8_t* from = instruction.Read(src, "src", chunk * source_step, shape.bytes);
    // That the bytes are undefined is no second mistake.
    if (is_misread) instruction.ForgetReads();
    instruction.Store(dst, chunk * (shape.bytes + shape.destination_gap), from, shape.bytes);
  }
}

// Calls `copy` with the views of each turn of dav-3510's loops, which at first have one.
template <typename Destination, typename From, typename Copy>
void InLoops(const Call& call, CopyWay way, const Destination& dst, const From& src, Copy copy) {
  const VectorRegisters* registers = CoreFor(call).vector_registers.get();
  if (registers == nullptr) return copy(dst, src);
  const auto [inner, outer] = registers->loops[static_cast<int>(way)];
  for (int64_t turn = 0; turn < inner.count * outer.count; ++turn) {
    Destination to = dst;
    From from = src;
    to.address +=
        turn % inner.count * inner.destination_stride + turn / inner.count * outer.destination_stride;
    from.address += turn % inner.count * inner.source_stride + turn / inner.count * outer.source_stride;
    copy(to, from);
  }
}

}  // namespace

void CopyChunks(const Call& call, const Local& dst, const Global& src, const Chunks& chunks,
                const Padding& padding) {
  InLoops(call, CopyWay::kIn, dst, src,
          [&](const Local& to, const Global& from) { CopyIn(call, to, from, chunks, padding); });
}

void CopyChunks(const Call& call, const Global& dst, const Local& src, const Chunks& chunks) {
  InLoops(call, CopyWay::kOut, dst, src,
          [&](const Global& to, const Local& from) { CopyOut(call, to, from, chunks); });
}

void CopyChunks(const Call& call, const Local& dst, const Local& src, const Chunks& chunks) {
  using namespace paths;
  if (CurrentChip().is_2201() && src.space == Space::kL1 && dst.space == Space::kL0C) {
    StopWithoutVerdict(call.site, Format("The emulator lacks %s from %s to %s.", call.api, NameOf(src.space),
                                         NameOf(dst.space)));
  }
  const Path path = FindPath(call, dst, src, {kUbToUb, kUbToL1, kL1ToUb, kL1ToBias, kL1ToFixpipe});
  if (path.from == Space::kL1 && path.to == Space::kUb) return CopyToVectorCore(call, dst, src, chunks, 0);
  CopyWithinChip(call, path, dst, src, chunks, 0);
}

void CopyToVectorCore(const Call& call, const Local& dst, const Local& src, const Chunks& chunks,
                      int vector_core, bool is_intrinsic) {
  const Path path = FindPath(call, dst, src, {paths::kL1ToUb});
  if (!is_intrinsic && CoreFor(call).launch.makeup.vector_cores == 1) {
    Fault({"wrong_memory", call.site,
           Format("%s from L1 to UB does nothing unless a block has two vector cores.", call.api),
           "Declare the kernel __mix__(1, 2)."});
  }
  CopyWithinChip(call, path, dst, src, chunks, vector_core);
}

}  // namespace ascemu
