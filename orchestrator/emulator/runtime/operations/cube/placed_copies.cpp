// dav-3510's instruction for plain matrices, which takes their place in L1 from a register.

#include "ascendc/cube/raw_copies.h"
#include "machine/event.h"
#include "machine/scheduler.h"
#include "operations/core_kinds.h"
#include "operations/cube/cube_unit.h"
#include "report/findings.h"

namespace ascemu {

void SetNzPlacement(const Call& call, uint64_t word) {
  if (RunsOn(CoreKind::kCube, call)) StateOf(Event(call).core.cube_unit).nz_placement = word;
}

void CopyToNz(const Call& call, const Local& dst, const Global& src, const PlainMatrices& plain) {
  if (!RunsOn(CoreKind::kCube, call)) return;
  const std::optional<uint64_t> word = StateOf(CoreFor(call).cube_unit).nz_placement;
  if (!word) {
    Fault(
        {"parameter_invalid", call.site,
         Format("%s comes before asc_set_gm2l1_nz_para, and so uses what an earlier kernel left.", call.api),
         "Set the number of matrices and their strides in L1 first. The intrinsic for it is "
         "set_mte2_nz_para."});
  }
  const auto field = [&](int index) -> int64_t { return static_cast<uint16_t>(*word >> 16 * index); };
  const int64_t size = dst.element_bytes;
  if (plain.pitch % size != 0 || (field(0) > 1 && plain.matrix_stride % size != 0)) {
    Fault({"parameter_invalid", call.site,
           Format("%s: a stride in GM is no multiple of the element's %ld bytes.", call.api, size),
           "Its strides count bytes. Multiply the number of elements by their size."});
  }
  CopyToNz(call, dst, src,
           NzCopy{field(0), plain.rows, plain.columns, plain.matrix_stride / size, plain.pitch / size,
                  field(2), field(1), field(3) * kBlockBytes / size, plain.is_column_major,
                  plain.packs_narrow_rows && plain.columns <= 4});
}

}  // namespace ascemu
