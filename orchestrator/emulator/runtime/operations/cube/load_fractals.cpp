// LoadData's two-dimensional forms, LoadDataWithTranspose and InitConstValue.

#include <cstring>
#include <utility>

#include "ascendc/cube/load.h"
#include "operations/copy/paths.h"
#include "operations/copy/transfer.h"
#include "operations/core_kinds.h"
#include "operations/cube/product_rules.h"
#include "operations/cube/squares.h"
#include "report/findings.h"
#include "rules/parameters.h"
#include "support/dtypes.h"

namespace ascemu {
namespace {

using namespace paths;

void WarnOfAddressMode(const Call& call) {
  WarnOfParameter(call, "the vendor's library drops addrMode here, so the source's address rises.",
                  "Leave addrMode 0, and load the fractals one by one if their order must be reversed.");
}

void WarnOfTransposeFromGm(const Call& call) {
  WarnOfParameter(call, "ifTranspose has no effect on a load from GM.",
                  "Transpose on the way from L1 to L0A or L0B.");
}

// On dav-3510 the vendor's library turns this form into the newer one, and not faithfully.
void WarnOfOldForm(const Call& call, const Path& path, const FractalRun& run) {
  const char* parameter = nullptr;
  if (run.repeats > 1 && run.destination_gap != 0) parameter = "dstGap";
  if (path.from == Space::kGm && run.source_stride != 1) parameter = "srcStride";
  if (run.first != 0 && (run.source_stride != 1 || (run.transposes && path.to == Space::kL0B)))
    parameter = "startIndex";
  if (parameter == nullptr) return;
  WarnOfParameter(
      call,
      Format("on dav-3510 the vendor's reference and its library disagree on this %s of LoadData2DParams.",
             parameter),
      "The emulator does what dav-2201 does. Use LoadData2DParamsV2.");
}

FractalRun Checked(const Instruction& instruction, const Path& path, FractalRun run, const Local& dst) {
  const Call& call = instruction.call;
  run.repeats = instruction.Truncate("repeatTimes", run.repeats, 8);
  if (run.repeats == 0) return run;
  const bool is_2201 = CurrentChip().is_2201();
  RequireWidth(call, dst, (is_2201 && path.from == Space::kL1 ? 4 : 0) | 8 | 16 | 32);
  run.first = instruction.Truncate("startIndex", run.first, 16);
  if (run.repeats > 1) {
    run.source_stride = instruction.Truncate("srcStride", run.source_stride, 16);
    run.destination_gap = instruction.Truncate("dstGap", run.destination_gap, 16);
  }
  if (run.transposes && path.from == Space::kGm) {
    WarnOfTransposeFromGm(call);
    run.transposes = false;
  }
  if (run.transposes && BitsOf(dst) != 16) {
    Fault({"dtype_unsupported", call.site,
           Format("%s transposes only 16-bit types, not %s.", call.api, NameOf(dst.type)),
           is_2201 ? "Use LoadDataWithTranspose." : "Use LoadData2DParamsV2."});
  }
  if (run.is_intrinsic) return run;
  if (run.steps_back && !(is_2201 && path.to == Space::kL1)) {
    if (run.repeats > 1) WarnOfAddressMode(call);
    run.steps_back = false;
  }
  if (!is_2201) WarnOfOldForm(call, path, run);
  return run;
}

template <typename Source>
void LoadRun(const Call& call, const Path& path, const Local& dst, const Source& src,
             const FractalRun& asked) {
  Instruction instruction(call, path.pipe);
  const FractalRun run = Checked(instruction, path, asked, dst);
  if (run.repeats == 0) return;
  const int64_t start = run.first * kFractalBytes;
  const int64_t from_step = (run.steps_back ? -1 : 1) * run.source_stride * kFractalBytes;
  const int64_t to_step = (run.destination_gap + 1) * kFractalBytes;
  Transfer transfer(instruction, dst, src);
  transfer.Reads({start, kFractalBytes, run.repeats, from_step});
  transfer.Writes({0, kFractalBytes, run.repeats, to_step});
  transfer.Perform([&](const uint8_t* from, uint8_t* to, Cargo) {
    if (!run.transposes) NoteLoneRow(instruction, dst, from + start);
    for (int64_t repeat = 0; repeat < run.repeats; ++repeat) {
      if (run.transposes) {
        Square(16).Transpose(from + start + repeat * from_step, 0, to + repeat * to_step, 0);
      } else {
        std::memcpy(to + repeat * to_step, from + start + repeat * from_step, kFractalBytes);
      }
    }
  });
}

FractalBlock Checked(const Instruction& instruction, const Path& path, FractalBlock block, const Local& dst) {
  const Call& call = instruction.call;
  RequireArch(call, 3510, "with LoadData2DParamsV2", "The call does nothing there. Use LoadData2DParams.");
  block.m_count = instruction.Truncate("mStep", block.m_count, 8);
  block.k_count = instruction.Truncate("kStep", block.k_count, 8);
  if (block.m_count == 0 || block.k_count == 0) return block;
  RequireWidth(call, dst, 4 | 8 | 16 | 32);
  if (block.transposes && path.from == Space::kGm) {
    WarnOfTransposeFromGm(call);
    block.transposes = false;
  }
  const Square square(block.transposes ? BitsOf(dst) : 16);
  if (block.m_count % square.down != 0 || block.k_count % square.across != 0) {
    Fault({"parameter_invalid", call.site,
           Format("%s transposes %s with an mStep of %ld and a kStep of %ld.", call.api, NameOf(dst.type),
                  block.m_count, block.k_count),
           Format("Round %s up to a multiple of %ld, and pad both buffers to match.",
                  square.across == 1 ? "mStep" : "kStep", square.fractals())});
  }
  if ((block.transposes ? block.m_count / square.down * square.across : block.k_count) > 1) {
    block.destination_stride = RequireWithin(
        call, "dstStride", instruction.Truncate("dstStride", block.destination_stride, 16), 1, UINT16_MAX);
  }
  return block;
}

template <typename Source>
void LoadBlock(const Call& call, const Path& path, const Local& dst, const Source& src,
               const FractalBlock& asked) {
  Instruction instruction(call, path.pipe);
  const FractalBlock block = asked.checks_limits ? Checked(instruction, path, asked, dst) : asked;
  if (block.m_count == 0 || block.k_count == 0) return;
  const int64_t start = (block.first_k * std::abs(block.source_stride) + block.first_m) * kFractalBytes;
  const int64_t from_step = block.source_stride * kFractalBytes;
  const int64_t to_step = block.destination_stride * kFractalBytes;
  const int64_t band_bytes = block.m_count * kFractalBytes;
  Transfer transfer(instruction, dst, src);
  transfer.Reads({start, band_bytes, block.k_count, from_step});
  if (!block.transposes) {
    transfer.Writes({0, band_bytes, block.k_count, to_step});
    return transfer.Perform([&](const uint8_t* from, uint8_t* to, Cargo) {
      NoteLoneRow(instruction, dst, from + start);
      for (int64_t band = 0; band < block.k_count; ++band) {
        std::memcpy(to + band * to_step, from + start + band * from_step, band_bytes);
      }
    });
  }
  const Square square(BitsOf(dst));
  const int64_t down = block.m_count / square.down;
  const int64_t across = block.k_count / square.across;
  transfer.Writes({0, across * square.down * kFractalBytes, down * square.across, to_step});
  transfer.Perform([&](const uint8_t* from, uint8_t* to, Cargo) {
    square.TransposeMatrix(from + start, from_step, to, to_step, down, across);
  });
}

SquareRun Checked(const Instruction& instruction, const Path& path, SquareRun run, const Local& dst) {
  const Call& call = instruction.call;
  if (run.counts_fractals) {
    RequireArch(call, 3510, "with LoadData2dTransposeParamsV2",
                "The call does nothing there. Use LoadData2dTransposeParams.");
  }
  run.repeats = instruction.Truncate("repeatTimes", run.repeats, 8);
  if (run.repeats == 0) return run;
  RequireWidth(call, dst, (CurrentChip().is_2201() && path.to == Space::kL0B ? 4 : 0) | 8 | 16 | 32);
  const int64_t fractals = Square(BitsOf(dst)).fractals();
  run.first = instruction.Truncate("startIndex", run.first, 16);
  if (run.repeats > 1) {
    run.source_stride = instruction.Truncate("srcStride", run.source_stride, 16);
    run.destination_gap = instruction.Truncate("dstGap", run.destination_gap, 16);
  }
  if (fractals > 1) {
    run.destination_fractal_gap = instruction.Truncate("dstFracGap", run.destination_fractal_gap, 16);
    run.source_fractal_gap = instruction.Truncate("srcFracGap", run.source_fractal_gap, 16);
  }
  if (run.steps_back && !run.is_intrinsic) {
    if (run.repeats > 1) WarnOfAddressMode(call);
    run.steps_back = false;
  }
  for (int64_t fractal = 1; fractal < fractals && run.repeats > 1; ++fractal) {
    const int64_t place = fractal * (run.destination_fractal_gap + 1);
    if (place % (run.destination_gap + 1) != 0 || place / (run.destination_gap + 1) >= run.repeats) continue;
    Report(Severity::kError,
           {"parameter_invalid", call.site,
            Format("%s writes fractal %ld of dst twice, with a dstGap of %ld and a dstFracGap of %ld.",
                   call.api, place, run.destination_gap, run.destination_fractal_gap),
            Format("Each repeat writes %ld fractals of %s. dstGap counts from the end of the first.",
                   fractals, NameOf(dst.type))});
  }
  return run;
}

// The fractals of `count` squares, in as few runs as their places allow.
template <typename Visitor>
void ForEachRun(int64_t start, int64_t fractals, int64_t fractal_step, int64_t count, int64_t step,
                Visitor visit) {
  if (fractal_step == kFractalBytes) return visit(Runs{start, fractals * kFractalBytes, count, step});
  for (int64_t fractal = 0; fractal < fractals; ++fractal)
    visit(Runs{start + fractal * fractal_step, kFractalBytes, count, step});
}

}  // namespace

void LoadFractals(const Call& call, const Local& dst, const Local& src, const FractalRun& run) {
  if (!RunsOn(CoreKind::kCube, call)) return;
  LoadRun(call, FindPath(call, dst, src, {kL1ToL0A, kL1ToL0B}), dst, src, run);
}

void LoadFractals(const Call& call, const Local& dst, const Global& src, const FractalRun& run) {
  if (!RunsOn(CoreKind::kCube, call)) return;
  LoadRun(call, FindPath(call, dst, src, {kGmToL1, kGmToL0A, kGmToL0B}), dst, src, run);
}

void LoadFractalBlock(const Call& call, const Local& dst, const Local& src, const FractalBlock& block) {
  if (!RunsOn(CoreKind::kCube, call)) return;
  LoadBlock(call, FindPath(call, dst, src, {kL1ToL0A, kL1ToL0B}), dst, src, block);
}

void LoadFractalBlock(const Call& call, const Local& dst, const Global& src, const FractalBlock& block) {
  if (!RunsOn(CoreKind::kCube, call)) return;
  LoadBlock(call, FindPath(call, dst, src, {kGmToL1}), dst, src, block);
}

void LoadSquares(const Call& call, const Local& dst, const Local& src, const SquareRun& asked) {
  if (!RunsOn(CoreKind::kCube, call)) return;
  const Path path = FindPath(call, dst, src, {kL1ToL0A.OnlyOn(2201), kL1ToL0B});
  Instruction instruction(call, path.pipe);
  const SquareRun run = Checked(instruction, path, asked, dst);
  if (run.repeats == 0) return;
  const Square square(BitsOf(dst));
  const int64_t unit = (run.counts_fractals ? 1 : square.fractals()) * kFractalBytes;
  const int64_t start = run.first * unit;
  const int64_t from_step = (run.steps_back ? -1 : 1) * run.source_stride * unit;
  const int64_t to_step = (run.destination_gap + 1) * kFractalBytes;
  const int64_t from_fractal_step = (run.source_fractal_gap + 1) * kFractalBytes;
  const int64_t to_fractal_step = (run.destination_fractal_gap + 1) * kFractalBytes;
  Transfer transfer(instruction, dst, src);
  ForEachRun(start, square.fractals(), from_fractal_step, run.repeats, from_step,
             [&](Runs runs) { transfer.Reads(runs); });
  ForEachRun(0, square.fractals(), to_fractal_step, run.repeats, to_step,
             [&](Runs runs) { transfer.Writes(runs); });
  transfer.Perform([&](const uint8_t* from, uint8_t* to, Cargo) {
    for (int64_t repeat = 0; repeat < run.repeats; ++repeat) {
      square.Transpose(from + start + repeat * from_step, from_fractal_step, to + repeat * to_step,
                       to_fractal_step);
    }
  });
}

void FillBlocks(const Call& call, const Local& dst, int64_t repeats, int64_t blocks, int64_t gap,
                Scalar value) {
  if (!RunsOn(CoreKind::kCube, call)) return;
  const Space space = SpaceOf(call, dst);
  const bool is_2201 = CurrentChip().is_2201();
  if (space != Space::kL1 && !(is_2201 && (space == Space::kL0A || space == Space::kL0B))) {
    Fault({"wrong_memory", call.site,
           Format("%s cannot fill %s on dav-%d.", call.api, NameOf(space), CurrentChip().arch),
           is_2201 ? "It fills L1, L0A and L0B. Use Duplicate for UB."
                   : "Fill L1, and load from there. Use Duplicate for UB."});
  }
  Instruction instruction(call, space == Space::kL1 ? PIPE_MTE2 : PIPE_MTE1);
  RequireWithin(call, "repeatTimes", repeats, 0, INT16_MAX);
  RequireWithin(call, "blockNum", blocks, 0, INT16_MAX);
  if (repeats == 0 || blocks == 0) return;
  if (repeats > 1) RequireWithin(call, "dstGap", gap, 0, INT16_MAX);
  RequireWidth(call, dst, 16 | 32);
  const int64_t unit = AlignmentIn(space);
  instruction.RequireAligned(dst, "dst", unit);
  if (gap == 0) blocks *= std::exchange(repeats, 1);
  for (int64_t repeat = 0; repeat < repeats; ++repeat) {
    uint8_t* to =
        instruction.Write(dst, "dst", repeat * (blocks + gap) * unit, blocks * unit, Flow::kConstant);
    FillElements(to, blocks * unit, value, dst.element_bytes);
  }
}

}  // namespace ascemu
