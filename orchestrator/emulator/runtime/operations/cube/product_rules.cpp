#include "operations/cube/product_rules.h"

#include "machine/chip.h"
#include "operations/cube/operand_places.h"
#include "report/findings.h"
#include "rules/parameters.h"
#include "support/dtypes.h"

namespace ascemu {
namespace {

constexpr uint32_t kLongestSide = 4095;
// From this many fractals of C on, the chip keeps one Mmad behind the one before.
constexpr int64_t kFractalsThatHideLatency = 10;

void RequireTypes(const Call& call, DType c, DType a, DType b) {
  using namespace types;
  const TypeSet fp8 = SetOf(DType::kFloat8E4M3) | SetOf(DType::kFloat8E5M2);
  const int arch = CurrentChip().arch;
  const TypeSet taken = kFloats | kI8 | (arch == 2201 ? kI4 : kFloats8);
  const DType result = IsIn(a, kI8 | kI4) ? DType::kInt32 : DType::kFloat;
  if (IsIn(a, taken) && (a == b || (IsIn(a, fp8) && IsIn(b, fp8))) && c == result) return;
  Fault({"dtype_unsupported", call.site,
         Format("%s does not multiply %s by %s into %s on dav-%d.", call.api, NameOf(a), NameOf(b), NameOf(c),
                arch),
         Format("A and B have one type of %s. C is int32_t for integers, and else float.",
                NamesOf(taken).data())});
}

void RequireScaledProduct(const Call& call, DType c, DType a, DType b, const MatrixProduct& product) {
  const TypeSet fp8 = SetOf(DType::kFloat8E4M3) | SetOf(DType::kFloat8E5M2);
  const TypeSet taken = IsIn(a, fp8) ? fp8 : types::kFloats4;
  if (!IsIn(a, taken) || !IsIn(b, taken) || c != DType::kFloat) {
    Fault({"dtype_unsupported", call.site,
           Format("%s makes no MX product of %s and %s into %s.", call.api, NameOf(a), NameOf(b), NameOf(c)),
           "A and B are both fp8 or both fp4, and C is float."});
  }
  if (product.k % (2 * kTermsOfScale) != 0) {
    Fault({"parameter_invalid", call.site,
           Format("%s: k is %u, but an MX product needs a multiple of 64.", call.api, product.k),
           "Pad K with zeros in A and B, and give the padding finite scales."});
  }
  if (product.m == 1 && product.reads_one_row_flat) {
    Fault({"unsupported_api", call.site, Format("The emulator lacks %s of an MX product as GEMV.", call.api),
           "This is no verdict on the kernel. Set disableGemv, or run it with --target npu."},
          Severity::kUnsupported);
  }
}

// 0 if this core has not written the byte.
Tick LastWriteOf(const Core& core, Space space, const uint8_t* byte) {
  Tick tick = 0;
  core.order.ForEachWrite(space, Range::Of(byte, 1), [&](Range, const Access& write) { tick = write.tick; });
  return tick;
}

bool IsDefinedAsFractals(const Core& core, const Fractals& a, const uint8_t* data) {
  bool is_defined = true;
  for (int64_t piece = 0; piece < a.pieces && is_defined; ++piece) {
    const uint8_t* first = data + piece * kFractalBytes;
    is_defined = core.memory.Of(Space::kL0A).Holds(first);
    core.undefined.ForEach(Range::Of(first, 1), [&](Range, const Origin&) { is_defined = false; });
  }
  return is_defined;
}

}  // namespace

void RequirePossibleProduct(const Instruction& instruction, const Local& c, const Local& a, const Local& b,
                            const MatrixProduct& product) {
  const Call& call = instruction.call;
  const bool is_scaled = product.kind == MatrixProduct::Kind::kScaled;
  if (is_scaled) {
    RequireScaledProduct(call, c.type, a.type, b.type, product);
  } else {
    RequireTypes(call, c.type, a.type, b.type);
  }
  if (product.kind == MatrixProduct::Kind::kSparse) {
    RequireArch(call, 2201, "", "Multiply the whole of B with Mmad.");
    RequireWithin(call, "m", product.m, 2, kLongestSide);
  }
  const int64_t alignment = (is_scaled && BitsOf(a) == 8 ? 2 : 1) * kFractalBytes;
  RequirePlace(instruction, c, "C", Space::kL0C, kResultFractalBytes);
  RequirePlace(instruction, a, "A", Space::kL0A, alignment);
  RequirePlace(instruction, b, "B", Space::kL0B, alignment);
  if (product.start == MatrixProduct::Start::kBias && product.bias.has_buffer()) {
    RequirePlace(instruction, product.bias, "bias", Space::kBias, kResultRowBytes);
  }
  RequireWithin(call, "m", product.m, 0, kLongestSide);
  RequireWithin(call, "n", product.n, 0, kLongestSide);
  RequireWithin(call, "k", product.k, 0, kLongestSide);
  if (a.type == DType::kInt4 && product.k % 2 != 0) {
    Fault({"parameter_invalid", call.site,
           Format("%s: k is %u, but int4b_t needs an even one.", call.api, product.k), "Pad K with a zero."});
  }
}

void CheckAccumulation(const Instruction& instruction, const Local& c, const MatrixProduct& product) {
  const Call& call = instruction.call;
  Core& core = instruction.core;
  const CubeUnit& unit = StateOf(core.cube_unit);
  const ResultTile* earlier = nullptr;
  unit.tiles.ForEach({c.address, c.address + 1}, [&](Range, const ResultTile& tile) { earlier = &tile; });
  if (earlier == nullptr) {
    if (core.undefined_reads.empty() || core.undefined_reads.front().part.begin != 0) return;
    Report(Severity::kWarning,
           {"uninitialised_read", call.site,
            Format("%s adds to a tile of L0C that nothing has written.", call.api),
            "Set cmatrixInitVal for the first Mmad of each tile, or start from a bias with cmatrixSource."});
    return;
  }
  const int64_t fractals = (earlier->m / kFractalSide) * (earlier->n / kFractalSide);
  if (product.is_in_library || earlier->tick != unit.last_product || fractals >= kFractalsThatHideLatency ||
      core.order.HasFinished(PIPE_M, earlier->tick, PIPE_M)) {
    return;
  }
  // The vendor's reference asks for the barrier, but its own sample of Mmad has none.
  Report(Severity::kWarning,
         {"accumulation_unordered", call.site,
          Format("%s adds to a tile of %u by %u that %s at %s may still be writing.", call.api, earlier->m,
                 earlier->n, earlier->by.api, Describe(earlier->by.site).c_str()),
          "Put PipeBarrier<PIPE_M>() between them where (m / 16) * (n / 16) is less than 10."});
}

void CheckPaddingOfK(const Call& call, const MatrixProduct& product, const Fractals& a,
                     const Factors& factors, const UndefinedLines& rows, const UndefinedLines& columns) {
  if (product.is_in_library) return;
  const int64_t last_fractal = product.k - std::max(a.piece_elements, kFractalSide);
  for (const auto& [term, name] : {std::pair{rows.FirstOf(0), "A"}, {columns.FirstOf(0), "B"}}) {
    if (term == nullptr || !IsIn(a.type, types::kFloats | types::kFloats8) || term->index == 0 ||
        term->index <= last_fractal)
      continue;
    return Report(Severity::kWarning,
                  {"stale_padding", call.site,
                   Format("%s: k is %u, but %s is undefined from index %ld of K on.", call.api, product.k,
                          name, term->index),
                   "Pass the real k, or clear the padding of both A and B: zero times a stale NaN is NaN."});
  }
  // The reference says that the chip leaves these terms out, and users report that it does not.
  for (int64_t index = product.k; index < a.depth(); ++index) {
    if (factors.IsZeroInA(index, product.m) || factors.IsZeroInB(index, product.n)) continue;
    return Report(
        Severity::kWarning,
        {"stale_padding", call.site,
         Format("%s: k is %u, and neither A nor B has zeros from there to %ld, where the fractal ends.",
                call.api, product.k, a.depth()),
         "The chip may add those terms too. Clear the padding in L1 before loading a tail of K."});
  }
}

void CheckSparseIndices(const Call& call, const MatrixProduct& product, const Fractals& kept,
                        const uint8_t* indices, const UndefinedLines& columns) {
  for (int64_t column = 0; column < product.n; ++column) {
    for (int64_t term = 0; columns.FirstOf(column) == nullptr && 2 * term < product.k; ++term) {
      if (SparseIndexOf(kept, indices, column, term) != 3) continue;
      return Report(Severity::kError, {"parameter_invalid", call.site,
                                       Format("%s: kept term %ld of column %ld of B has an index of 3.",
                                              call.api, term, column),
                                       "Of each four terms, the first index chooses among the first three, "
                                       "and the second among the last three."});
    }
  }
}

// A tail of one row lies on the tile before it, or on zeros, so no undefined byte gives it away. But a flat
// vector comes in one copy, and here the second row is older than the first.
void NoteLoneRow(const Instruction& instruction, const Local& dst, const uint8_t* fractal) {
  Core& core = instruction.core;
  if (dst.space != Space::kL0A) return;
  const Tick second = LastWriteOf(core, Space::kL1, fractal + kBlockBytes);
  if (second != 0 && second < LastWriteOf(core, Space::kL1, fractal))
    StateOf(core.cube_unit).lone_rows[dst.address] = instruction.tick;
}

void CheckFlatRow(const Instruction& instruction, const Local& tile, const Fractals& a, const uint8_t* data,
                  bool has_undefined_terms) {
  Core& core = instruction.core;
  if (a.pieces == 1) return;
  const auto& lone_rows = StateOf(core.cube_unit).lone_rows;
  const auto load = lone_rows.find(tile.address);
  const bool is_lone = load != lone_rows.end() && load->second == LastWriteOf(core, Space::kL0A, data);
  if (!is_lone && !(has_undefined_terms && IsDefinedAsFractals(core, a, data))) return;
  Report(Severity::kWarning,
         {"fractal_mismatch", instruction.call.site,
          Format("%s with m = 1 reads A as a flat vector, but A was loaded as the first row of %ld fractals.",
                 instruction.call.api, a.pieces),
          "Pass m = 16, or load the row's elements back to back. dav-3510 also has disableGemv."});
}

}  // namespace ascemu
