#include "ascendc/cube_registers.h"
#include "ascendc/system.h"
#include "machine/event.h"
#include "machine/scheduler.h"
#include "operations/core_kinds.h"
#include "operations/cube/cube_unit.h"

namespace ascemu {
namespace {

CubeUnit& UnitSetBy(const Call& call) { return StateOf(Event(call).core.cube_unit); }

void WriteControlBit(const Call& call, uint64_t mask, bool value) {
  if (RunsOn(CoreKind::kCube, call))
    WriteControlBits(call, __builtin_ctzll(mask), __builtin_ctzll(mask), value);
}

}  // namespace

void SetHf32(const Call& call, bool is_on) { WriteControlBit(call, kProductsUseHf32, is_on); }

void SetHf32Rounding(const Call& call, bool ties_away) {
  WriteControlBit(call, kHf32TiesAway, ties_away);
  // Leaving it set is harmless once HF32 is off.
  CoreFor(call).control_bits_set_by.erase(__builtin_ctzll(kHf32TiesAway));
}

void SetFractalOrder(const Call& call, bool) {
  if (RunsOn(CoreKind::kCube, call)) const Event event(call);
}

void SetResultMatrices(const Call& call, const ResultMatrices& matrices) {
  if (RunsOn(CoreKind::kCube, call)) UnitSetBy(call).matrices = matrices;
}

void SetResultRowStride(const Call& call, uint32_t rows) {
  if (RunsOn(CoreKind::kCube, call)) UnitSetBy(call).row_stride = rows;
}

void SetResultScale(const Call& call, uint64_t scale) {
  if (RunsOn(CoreKind::kCube, call)) UnitSetBy(call).scale = scale;
}

void SetResultScales(const Call& call, uint32_t address, bool clears_unit_flags) {
  if (!RunsOn(CoreKind::kCube, call)) return;
  CubeUnit& unit = UnitSetBy(call);
  unit.scales_address = address;
  if (clears_unit_flags) unit.unit_flags = {};
}

}  // namespace ascemu
