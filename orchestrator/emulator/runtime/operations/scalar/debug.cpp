// printf, DumpTensor and assert.

#include "ascendc/debug.h"

#include <cstdarg>
#include <cstdlib>
#include <cstring>
#include <string>
#include <vector>

#include "emulator/byte_floats.h"
#include "machine/chip.h"
#include "machine/scheduler.h"
#include "operations/scalar/debug.h"
#include "report/findings.h"
#include "rules/bounds.h"
#include "support/dtypes.h"

namespace ascemu {
namespace {

// As the vendor's dump spells them.
std::string DumpedName(DType type) {
  if (IsIn(type, types::kF16F32)) return type == DType::kHalf ? "float16" : "float32";
  const std::string name = NameOf(type);
  return name.substr(0, name.find("_t"));
}

const char* DumpedName(Space space) {
  return space == Space::kBias ? "BIAS" : space == Space::kFixpipe ? "FIXBUF" : NameOf(space);
}

// dav-3510's Fixpipe buffer keeps only these bits of a scale.
std::vector<uint64_t> KeptScales(Range range) {
  std::vector<uint64_t> scales(range.size() / sizeof(uint64_t));
  std::memcpy(scales.data(), range.data(), range.size());
  for (uint64_t& scale : scales) scale &= 0x00007fe0ffffe0ff;
  return scales;
}

std::string Spell(DType type, const uint8_t* element) {
  if (IsIn(type, types::kFloats)) return std::to_string(LoadOne<float>(type, element));
  if (IsIn(type, types::kFloats8 | types::kE8M0)) return std::to_string(ValueOfByteFloat(type, *element));
  const auto value = LoadOne<int64_t>(type, element);
  return type == DType::kUint64 ? std::to_string(static_cast<uint64_t>(value)) : std::to_string(value);
}

// Elements that the shape has beyond `count` are shown as dashes.
void AppendAxis(std::string& text, DType type, const uint8_t* data, uint32_t count, const uint32_t* sizes,
                int rank, uint32_t& next) {
  text += '[';
  for (uint32_t i = 0; i < sizes[0]; ++i) {
    if (i > 0) text += rank > 1 ? ",\n" : ", ";
    if (rank > 1) {
      AppendAxis(text, type, data, count, sizes + 1, rank - 1, next);
    } else {
      text += next < count ? Spell(type, data + next * (BitsOf(type) / 8)) : "-";
      ++next;
    }
  }
  text += ']';
}

void PrintTensor(const Call& call, const char* position, uint64_t address, DType type, Range range,
                 uint32_t label, uint32_t count, const AscendC::ShapeInfo& shape) {
  // The vendor's dump waits for every pipe.
  Barrier(call, PIPE_ALL);
  PrintValues(position, address, type, range.data(), label, count, shape);
}

}  // namespace

void PrintValues(const char* position, uint64_t address, DType type, const uint8_t* values, uint32_t label,
                 uint32_t count, const AscendC::ShapeInfo& shape) {
  std::string text;
  uint32_t next = 0;
  const int rank = std::min<int>(shape.shapeDim, shape.kMostDimensions);
  AppendAxis(text, type, values, count, rank > 0 ? shape.shape : &count, rank, next);
  Print("DumpTensor: desc=%u, addr=%lx, data_type=%s, position=%s, dump_size=%u\n%s\n", label, address,
        DumpedName(type).c_str(), position, count, text.c_str());
}

int Print(const char* format, ...) {
  va_list values;
  va_start(values, format);
  const int length = std::vprintf(format, values);
  va_end(values);
  // A crash must not swallow what was printed to find it.
  std::fflush(stdout);
  return length;
}

void Dump(const Call& call, const Local& tensor, uint32_t label, uint32_t count,
          const AscendC::ShapeInfo& shape) {
  Range range = LocateLocal(call, CoreFor(call), tensor, "reads", "the tensor", 0,
                            int64_t{count} * tensor.element_bytes);
  std::vector<uint64_t> scales;
  if (tensor.space == Space::kFixpipe && tensor.type == DType::kUint64 && !CurrentChip().is_2201()) {
    scales = KeptScales(range);
    range = Range::Of(scales.data(), range.size());
  }
  PrintTensor(call, DumpedName(tensor.space), tensor.address, tensor.type, range, label, count, shape);
}

void Dump(const Call& call, const Global& tensor, uint32_t label, uint32_t count,
          const AscendC::ShapeInfo& shape) {
  const Range range = LocateInGm(call, tensor, "reads", 0, int64_t{count} * tensor.element_bytes).range;
  PrintTensor(call, "GM", range.begin, tensor.type, range, label, count, shape);
}

void FailAssertion(const Call& call, const char* condition) {
  if (RunningCore() == nullptr) {
    std::fprintf(stderr, "%s:%d: Assertion `%s' failed.\n", call.site.file, call.site.line, condition);
    std::abort();
  }
  Fault(
      {"trap", call.site, Format("The assertion `%s` failed.", condition), "What it printed is in the log."});
}

}  // namespace ascemu
