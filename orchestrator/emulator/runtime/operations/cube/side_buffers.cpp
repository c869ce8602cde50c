// The loads of MX scales and of a sparse B, and the buffers that they fill.

#include "operations/cube/side_buffers.h"

#include <cstring>

#include "ascendc/cube/scaled_and_sparse.h"
#include "operations/copy/paths.h"
#include "operations/core_kinds.h"
#include "operations/cube/cube_unit.h"
#include "report/findings.h"
#include "rules/parameters.h"

namespace ascemu {

SideBuffer& SideBuffer::Beside(Core& core, Space neighbour) {
  std::shared_ptr<SideBuffer>& buffer = StateOf(core.cube_unit).side_buffers[neighbour == Space::kL0B];
  if (buffer == nullptr) buffer = std::make_shared<SideBuffer>(core, neighbour);
  return *buffer;
}

SideBuffer::SideBuffer(Core& core, Space neighbour)
    : neighbour_(neighbour),
      bytes_(core.memory.Of(neighbour).size() /
             (CurrentChip().is_2201() ? kBytesPerIndexByte : kBytesPerScale)) {
  const Range all = Range::Of(bytes_.data(), bytes_.size());
  Poison(all);
  core.undefined.Mark(all);
}

Range SideBuffer::Locate(const Call& call, int64_t address, int64_t bytes) {
  if (address >= 0 && address + bytes <= static_cast<int64_t>(bytes_.size()))
    return Range::Of(&bytes_[address], bytes);
  Fault({"ub_out_of_bounds", call.site,
         Format("%s reaches bytes %ld to %ld of the buffer beside %s, which has %zu.", call.api, address,
                address + bytes, NameOf(neighbour_), bytes_.size()),
         "A tile's scales start at a sixteenth of its address, and its indices at a quarter. Check the steps "
         "and dstStride."});
}

void SideBuffer::Load(Instruction& instruction, int64_t address, const Local& src, const char* role,
                      int64_t offset, int64_t bytes) {
  Core& core = instruction.core;
  const Range range = Locate(instruction.call, address, bytes);
  std::memcpy(range.data(), instruction.Read(src, role, offset, bytes), bytes);
  core.order.Write({instruction.call, PIPE_MTE1, instruction.tick}, neighbour_, range);
  core.undefined.Define(range);
  for (const UndefinedPart& read : core.undefined_reads) {
    core.undefined.Mark({range.begin + read.part.begin, range.begin + read.part.end}, read.origin);
  }
  instruction.ForgetReads();
}

const uint8_t* SideBuffer::Read(Instruction& instruction, int64_t address, int64_t bytes) {
  Core& core = instruction.core;
  const Range range = Locate(instruction.call, address, bytes);
  core.order.Read({instruction.call, PIPE_M, instruction.tick}, neighbour_, range);
  core.undefined.ForEach(range, [&](Range part, const Origin& origin) {
    core.undefined_reads.push_back({{part.begin - range.begin, part.end - range.begin},
                                    range.size(),
                                    origin.is_untouched() ? Origin{instruction.call} : origin});
  });
  return range.data();
}

void LoadScales(const Call& call, Space neighbour, int64_t address, const Local& src,
                const ScaleBlock& block) {
  if (!RunsOn(CoreKind::kCube, call)) return;
  const Path path = FindPath(call, SpaceOf(call, src), neighbour, {paths::kL1ToL0A, paths::kL1ToL0B});
  Instruction instruction(call, path.pipe);
  const int64_t groups = instruction.Truncate("xStep", block.groups, 8);
  const int64_t blocks = instruction.Truncate("yStep", block.blocks, 8);
  if (groups == 0 || blocks == 0) return;
  instruction.RequireAligned(src, "srcMx");
  if (groups > 1)
    RequireWithin(call, "the dstStride of the scales", block.destination_stride, blocks, UINT16_MAX);
  SideBuffer& buffer = SideBuffer::Beside(instruction.core, neighbour);
  for (int64_t group = 0; group < groups; ++group) {
    buffer.Load(instruction, address + group * block.destination_stride * kBlockBytes, src, "srcMx",
                ((block.first_group + group) * block.source_stride + block.first_block) * kBlockBytes,
                blocks * kBlockBytes);
  }
}

void LoadSparse(const Call& call, const Local& dst, const Local& src, const Local& indices, int64_t first,
                int64_t fractals) {
  if (!RunsOn(CoreKind::kCube, call)) return;
  RequireArch(call, 2201, "", "Multiply the whole of B with Mmad.");
  const Path path = FindPath(call, dst, src, {paths::kL1ToL0B});
  FindPath(call, dst, indices, {path});
  Instruction instruction(call, path.pipe);
  const int64_t start = instruction.Truncate("startIndex", first, 16) * kFractalBytes;
  const int64_t bytes = instruction.Truncate("repeatTimes", fractals, 8) * kFractalBytes;
  if (bytes == 0) return;
  instruction.RequireAligned(dst, "dst", kFractalBytes);
  instruction.RequireAligned(src, "src");
  instruction.RequireAligned(indices, "idx");
  const uint8_t* from = instruction.Read(src, "src", start, bytes);
  std::memcpy(instruction.Write(dst, "dst", 0, bytes), from, bytes);
  SideBuffer::Beside(instruction.core, path.to)
      .Load(instruction, dst.address / kBytesPerIndexByte, indices, "idx", start / kBytesPerIndexByte,
            bytes / kBytesPerIndexByte);
}

}  // namespace ascemu
