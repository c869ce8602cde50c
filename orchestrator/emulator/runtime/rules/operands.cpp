#include "rules/operands.h"

#include <algorithm>

#include "report/findings.h"

namespace ascemu {

void RequirePaddedRows(const Call& call, const PaddedMatrix& matrix, int64_t element_bytes) {
  const auto [rows, columns, pitch] = matrix;
  if (columns > 0 && columns <= pitch && pitch * element_bytes % kBlockBytes == 0) return;
  Fault({"parameter_invalid", call.site,
         Format("%s: rows of %ld bytes lie %ld bytes apart.", call.api, columns * element_bytes,
                pitch * element_bytes),
         "Pad each row to whole 32-byte blocks, and give both its real and its padded length."});
}

void WarnOfOverlap(const Call& call, const Local& dst, int64_t dst_bytes, const Local& src,
                   int64_t src_bytes) {
  const int64_t shared =
      std::min(dst.address + dst_bytes, src.address + src_bytes) - std::max(dst.address, src.address);
  if (shared <= 0) return;
  Report(
      Severity::kWarning,
      {"operands_overlap", call.site,
       Format("%s: dst and a source share %ld bytes, which the vendor does not support.", call.api, shared),
       "The chip may overwrite the source before it has read it. Give the result a buffer of its own."});
}

}  // namespace ascemu
