#include "operations/cube/undefined_terms.h"

#include "support/rounding.h"

namespace ascemu {
namespace {

// Calls `visit(first, end, origin)` for each run of undefined lines among `count`, counted from `start`.
template <typename Visitor>
void ForEachRun(const UndefinedLines& lines, int64_t start, int64_t count, Visitor visit) {
  for (int64_t first = 0, end = 1; first < count; first = end++) {
    const UndefinedLines::Term* term = lines.FirstOf(start + first);
    if (term == nullptr) continue;
    const auto continues = [&](const UndefinedLines::Term* next) {
      return next && next->origin == term->origin;
    };
    while (end < count && continues(lines.FirstOf(start + end))) ++end;
    visit(first, end, term->origin);
  }
}

}  // namespace

void UndefinedLines::Add(size_t line, Term term) {
  if (line >= lines_.size()) lines_.resize(line + 1);
  if (!lines_[line]) lines_[line] = term;
}

void UndefinedLines::AddTerms(const Fractals& operand, const std::vector<UndefinedPart>& parts,
                              const std::function<bool(int64_t)>& counts) {
  const int64_t width = operand.piece_elements;
  for (const UndefinedPart& undefined : parts) {
    for (uint64_t at = RoundDown(undefined.part.begin, kBlockBytes); at < undefined.part.end;
         at += kBlockBytes) {
      const auto [line, piece] = operand.At(at);
      if (FirstOf(line) != nullptr) continue;
      const Range bytes = Overlap(undefined.part, {at, at + kBlockBytes});
      int64_t index = piece * width + (bytes.begin - at) * width / kBlockBytes;
      const int64_t end = piece * width + DivideUp((bytes.end - at) * width, kBlockBytes);
      while (index < end && !counts(index)) ++index;
      if (index < end) Add(line, {index, undefined.origin});
    }
  }
}

void UndefinedLines::AddScales(const std::vector<UndefinedPart>& parts, int64_t blocks) {
  for (const UndefinedPart& undefined : parts) {
    for (uint64_t at = undefined.part.begin; at < undefined.part.end; ++at) {
      Add(at / kBlockBytes / blocks * kFractalSide + at % kBlockBytes / 2, {0, undefined.origin});
    }
  }
}

void UndefinedLines::AddBias(const std::vector<UndefinedPart>& parts) {
  for (const UndefinedPart& undefined : parts) {
    const int64_t end = DivideUp(undefined.part.end, kResultBytes);
    for (int64_t line = undefined.part.begin / kResultBytes; line < end; ++line)
      Add(line, {0, undefined.origin});
  }
}

void MarkUndefinedSums(UndefinedBytes& memory, Range c, int64_t band_rows, const UndefinedLines& rows,
                       const UndefinedLines& columns) {
  if (rows.empty() && columns.empty()) return;
  const int64_t band_bytes = band_rows * kResultRowBytes;
  int64_t column = 0;
  for (uint64_t band = c.begin; band < c.end; band += band_bytes, column += kFractalSide) {
    ForEachRun(columns, column, kFractalSide, [&](int64_t first, int64_t end, const Origin& origin) {
      if (end - first == kFractalSide) return memory.Mark({band, band + band_bytes}, origin);
      for (uint64_t row = band; row < band + band_bytes; row += kResultRowBytes) {
        memory.Mark({row + first * kResultBytes, row + end * kResultBytes}, origin);
      }
    });
    ForEachRun(rows, 0, band_rows, [&](int64_t first, int64_t end, const Origin& origin) {
      memory.Mark({band + first * kResultRowBytes, band + end * kResultRowBytes}, origin);
    });
  }
}

}  // namespace ascemu
