// How undefined bytes pass through a product: one in a row of A spoils that row of C, and one in a column of
// B that column. So the padding of a tail in M or N stays in the padding of C.
#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <vector>

#include "machine/core.h"
#include "operations/cube/products.h"

namespace ascemu {

// The rows of A, or the columns of B, that have an undefined term.
class UndefinedLines {
 public:
  struct Term {
    int64_t index;
    Origin origin;
  };

  // `parts` are those of the operand's read. `counts(index)` says whether that term can change a sum.
  void AddTerms(const Fractals& operand, const std::vector<UndefinedPart>& parts,
                const std::function<bool(int64_t)>& counts);
  // For the scales of an MX product, of which each group of 16 lines has so many blocks.
  void AddScales(const std::vector<UndefinedPart>& parts, int64_t blocks);
  void AddBias(const std::vector<UndefinedPart>& parts);

  // Null for a line that is defined.
  const Term* FirstOf(size_t line) const {
    return line < lines_.size() && lines_[line] ? &*lines_[line] : nullptr;
  }
  bool empty() const { return lines_.empty(); }

 private:
  void Add(size_t line, Term term);

  std::vector<std::optional<Term>> lines_;
};

// `c` has bands of 16 columns, each with `band_rows` rows.
void MarkUndefinedSums(UndefinedBytes& memory, Range c, int64_t band_rows, const UndefinedLines& rows,
                       const UndefinedLines& columns);

}  // namespace ascemu
