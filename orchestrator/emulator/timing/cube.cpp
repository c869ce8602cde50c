#include "cube.h"

#include <algorithm>

namespace timing {
namespace {

// Of a fractal of float32.
constexpr double kFloatDepth = 8;

double RateInto(const Costs& costs, Space space) {
  switch (space) {
    case Space::kL0A:
      return costs.l0a_rate;
    case Space::kL0B:
      return costs.l0b_rate;
    case Space::kBias:
    case Space::kFixpipe:
      return costs.table_rate;
    default:
      return costs.local_rate;
  }
}

// Fixpipe can write to the same place in both vector cores at once.
bool HasTwoDestinations(const Event& event) {
  const Footprint* first = nullptr;
  for (const Footprint& part : event.footprints) {
    if (!part.writes || part.space != Space::kUb) continue;
    if ((part.pieces > 1 && part.stride == 0) || (first != nullptr && part.offset == first->offset))
      return true;
    if (first == nullptr) first = &part;
  }
  return false;
}

}  // namespace

Arithmetic CostOfProduct(const Costs& costs, const Event& event) {
  const bool is_float =
      std::any_of(event.footprints.begin(), event.footprints.end(),
                  [](const Footprint& part) { return part.space == Space::kL0A && part.is_float; });
  const double least = event.amount * (is_float ? kFloatDepth / costs.cube_depth_fp32 : 1);
  return {least + costs.cube_gap_cycles, costs.cube_latency_cycles, least};
}

bool IsLocalMove(const Event& event) {
  bool is_of_the_cube = event.pipe == kMte1;
  for (const Footprint& part : event.footprints) {
    if (part.is_in_gm()) return false;
    is_of_the_cube |= part.space != Space::kUb;
  }
  return is_of_the_cube;
}

Arithmetic CostOfLocalMove(const Costs& costs, const Event& event) {
  double writing = 0, reading = 0;
  for (const Footprint& part : event.footprints) {
    const double bytes = part.pieces * part.bytes;
    if (part.writes) writing += bytes / RateInto(costs, part.space);
    if (part.space == Space::kL0C) reading += bytes / costs.l0c_rate;
  }
  const double least = std::max(HasTwoDestinations(event) ? writing / 2 : writing, reading);
  return {std::max(least, costs.least_move_cycles), costs.move_latency_cycles, least};
}

}  // namespace timing
