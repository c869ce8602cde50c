// DataCopy and DataCopyPad.

#include "ascendc/copy.h"

#include <algorithm>
#include <cstring>

#include "machine/chip.h"
#include "machine/device_memory.h"
#include "operations/instruction.h"
#include "report/findings.h"
#include "support/dtypes.h"
#include "support/rounding.h"

namespace ascemu {
namespace {

constexpr int64_t kMostChunks = 4095;
constexpr int64_t kMostPaddingBytes = 32;

enum class Memory { kUb, kGm };

// A copy with everything in bytes.
struct Shape {
  int64_t chunks;
  int64_t bytes;
  int64_t source_gap;
  int64_t destination_gap;
};

Shape Resolve(const Instruction& instruction, const Chunks& chunks, uint32_t element_bytes, Memory source,
              Memory destination) {
  using Form = Chunks::Form;
  if (chunks.form == Form::kElements) {
    const int64_t asked = int64_t{chunks.length} * element_bytes;
    const int64_t bytes = RoundDown(asked, kBlockBytes);
    if (bytes != asked) {
      Report(Severity::kWarning,
             {"length_rounded_down", instruction.call.site,
              Format("%s of %u elements is %ld bytes, of which the chip copies %ld.", instruction.call.api,
                     chunks.length, asked, bytes),
              "DataCopy moves whole 32-byte blocks. DataCopyPad copies an exact length."});
    }
    return {1, bytes, 0, 0};
  }
  const int64_t count = instruction.Truncate("blockCount", chunks.count, 16);
  if (count > kMostChunks) {
    Fault({"parameter_invalid", instruction.call.site,
           Format("%s: blockCount is %ld; the limit is %ld.", instruction.call.api, count, kMostChunks),
           "Split the copy."});
  }
  const int bits = chunks.form == Form::kBytes32 ? 32 : 16;
  const bool in_blocks = chunks.form == Form::kBlocks;
  const auto gap = [&](const char* name, uint32_t value, Memory memory) -> int64_t {
    if (count <= 1) return 0;
    return instruction.Truncate(name, value, bits) * (in_blocks || memory == Memory::kUb ? kBlockBytes : 1);
  };
  const int64_t bytes = instruction.Truncate("blockLen", chunks.length, bits) * (in_blocks ? kBlockBytes : 1);
  if (!in_blocks && count > 0 && bytes % element_bytes != 0) {
    Report(Severity::kError, {"parameter_invalid", instruction.call.site,
                              Format("%s: blockLen is %ld, which is no multiple of the element's %u bytes.",
                                     instruction.call.api, bytes, element_bytes),
                              "blockLen counts bytes here. Multiply the number of elements by their size."});
  }
  // dav-3510 can step back in GM, to read chunks that overlap.
  const int64_t signed_gap = static_cast<int32_t>(chunks.source_gap);
  const bool steps_back = !CurrentChip().is_2201() && chunks.form == Form::kBytes32 &&
                          source == Memory::kGm && signed_gap < 0 && signed_gap >= -bytes;
  return {count, bytes, steps_back ? signed_gap : gap("srcStride", chunks.source_gap, source),
          gap("dstStride", chunks.destination_gap, destination)};
}

void RequireWholeElementsInGm(const Call& call, const Chunks& chunks, const Global& tensor) {
  const bool is_padded = chunks.form == Chunks::Form::kBytes16 || chunks.form == Chunks::Form::kBytes32;
  const uint64_t excess = reinterpret_cast<uintptr_t>(tensor.address) % tensor.element_bytes;
  if (is_padded || excess == 0 || tensor.type == DType::kOther) return;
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
  const bool repeats_first = padding.left == 0 && padding.right == 0;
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

}  // namespace

void CopyChunks(const Call& call, const Local& dst, const Global& src, const Chunks& chunks,
                const Padding& padding) {
  Instruction instruction(call, PIPE_MTE2);
  const Shape shape = Resolve(instruction, chunks, dst.element_bytes, Memory::kGm, Memory::kUb);
  if (shape.bytes == 0) return;
  instruction.RequireAligned(dst, "dst");
  RequireWholeElementsInGm(call, chunks, src);
  RequirePossiblePadding(call, padding, dst.element_bytes);
  ++instruction.core.counters.copies_in;
  const int64_t left = padding.left * dst.element_bytes;
  const int64_t right = padding.right * dst.element_bytes;
  const int64_t padded = RoundUp(left + shape.bytes + right, kBlockBytes);
  instruction.core.narrow_rows.NoteCopyIn(RowsOf(instruction, dst, shape, padded + shape.destination_gap));
  for (int64_t chunk = 0; chunk < shape.chunks; ++chunk) {
    const int64_t start = chunk * (padded + shape.destination_gap);
    const uint8_t* from = instruction.Read(src, chunk * (shape.bytes + shape.source_gap), shape.bytes);
    std::memcpy(instruction.Write(dst, "dst", start + left, shape.bytes), from, shape.bytes);
    Pad(instruction, dst, start, left, padding, from);
    Pad(instruction, dst, start + left + shape.bytes, padded - left - shape.bytes, padding, from);
  }
}

void CopyChunks(const Call& call, const Global& dst, const Local& src, const Chunks& chunks) {
  Instruction instruction(call, PIPE_MTE3);
  const Shape shape = Resolve(instruction, chunks, src.element_bytes, Memory::kUb, Memory::kGm);
  if (shape.bytes == 0) return;
  instruction.RequireAligned(src, "src");
  RequireWholeElementsInGm(call, chunks, dst);
  ++instruction.core.counters.copies_out;
  const int64_t source_step = RoundUp(shape.bytes, kBlockBytes) + shape.source_gap;
  const Core& core = instruction.core;
  const bool is_misread =
      NarrowRows::CheckCopyOut(RowsOf(instruction, src, shape, source_step), core.order, core.undefined);
  for (int64_t chunk = 0; chunk < shape.chunks; ++chunk) {
    const uint8_t* from = instruction.Read(src, "src", chunk * source_step, shape.bytes);
    // That the bytes are undefined is no second mistake.
    if (is_misread) instruction.ForgetReads();
    instruction.Store(dst, chunk * (shape.bytes + shape.destination_gap), from, shape.bytes);
  }
}

void CopyChunks(const Call& call, const Local& dst, const Local& src, const Chunks& chunks) {
  Instruction instruction(call, PIPE_V);
  const Shape shape = Resolve(instruction, chunks, src.element_bytes, Memory::kUb, Memory::kUb);
  if (shape.bytes == 0) return;
  instruction.RequireAligned(dst, "dst");
  instruction.RequireAligned(src, "src");
  instruction.core.counters.vector_repeats += shape.chunks * DivideUp(shape.bytes, kRepeatBytes);
  for (int64_t chunk = 0; chunk < shape.chunks; ++chunk) {
    const uint8_t* from = instruction.Read(src, "src", chunk * (shape.bytes + shape.source_gap), shape.bytes);
    std::memmove(instruction.Write(dst, "dst", chunk * (shape.bytes + shape.destination_gap), shape.bytes),
                 from, shape.bytes);
  }
}

}  // namespace ascemu
