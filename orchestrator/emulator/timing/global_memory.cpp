#include "global_memory.h"

namespace timing {
namespace {

// The unit's size is a power of two. An access may start a little before its allocation.
int64_t IndexOf(int64_t offset, double unit_bytes) {
  return std::max<int64_t>(offset, 0) >> __builtin_ctzll(unit_bytes);
}

}  // namespace

Transfer GlobalMemory::Copy(const Event& event, int core, bool is_cube_core, double start) {
  double bursts = 0, bytes = 0, missed = 0, written_back = 0;
  const Footprint* first = nullptr;
  for (const Footprint& part : event.footprints) {
    if (!part.is_in_gm() || part.bytes == 0) continue;
    if (first == nullptr) first = &part;
    const double misalignment = MisalignmentOf(part);
    const auto [part_missed, part_written_back] = UseL2(part);
    bursts += part.pieces;
    bytes += part.pieces * part.bytes * misalignment;
    missed += part_missed * misalignment;
    written_back += part_written_back;
  }
  if (first == nullptr) return {start + costs_.least_copy_cycles, 0};
  hbm_bytes_ += missed + written_back;

  // An atomic store also reads.
  const bool is_store = event.pipe != kMte2;
  const bool fills_the_cube = is_cube_core && !is_store;
  double rate = is_store ? costs_.store_rate : costs_.load_rate;
  if (fills_the_cube) rate = costs_.cube_load_rate;
  if (event.pipe == kFixpipe) rate = costs_.fixpipe_rate;
  const double streaming = std::max(0.0, bytes - missed) / rate + missed / costs_.miss_rate;
  const double in_bursts =
      fills_the_cube ? streaming + bursts * costs_.cube_burst_cycles : bursts * costs_.burst_cycles;
  const double alone = std::max({costs_.least_copy_cycles, in_bursts, streaming});
  // Cores that ask for the same addresses at the same time queue up.
  Load& last = LastLoadLike(*first);
  const bool is_in_lockstep = last.allocation == first->allocation && last.offset == first->offset &&
                              last.core != core && last.sent_at > start;
  const double crowding = is_in_lockstep ? costs_.lockstep_factor : 1;
  const double hbm_cycles = (missed + written_back * costs_.write_back_factor) / costs_.hbm_rate;
  const double sent_at = std::max({start + alone, to_l2_.Book(start, crowding * bytes / costs_.l2_rate),
                                   to_hbm_.Book(start, crowding * hbm_cycles)});
  last = {first->allocation, first->offset, core, sent_at};
  if (is_store) return {sent_at, costs_.store_latency_cycles};
  return {sent_at, costs_.load_latency_cycles + (missed > 0 ? costs_.miss_latency_cycles : 0)};
}

ThreadTraffic GlobalMemory::UseByThreads(const Event& phase) {
  double bytes = 0, read = 0, missed = 0, written_back = 0;
  for (const Footprint& part : phase.footprints) {
    const auto [part_missed, part_written_back] = UseL2(part);
    bytes += part.pieces * part.bytes;
    if (!part.writes) read += part.pieces * part.bytes;
    missed += part_missed;
    written_back += part_written_back;
  }
  hbm_bytes_ += missed + written_back;
  return {
      std::max(bytes / costs_.l2_rate, (missed + written_back * costs_.write_back_factor) / costs_.hbm_rate),
      missed > 0 ? std::min(1.0, missed / read) : 0};
}

double GlobalMemory::QueueAt(const Footprint& sector, double start, double cycles) {
  double& free_at = sectors_free_at_[{sector.allocation, sector.offset}];
  return free_at = std::max(free_at, start) + cycles;
}

std::pair<double, double> GlobalMemory::UseL2(const Footprint& part) {
  if (part.bypasses_l2 || (loads_bypass_l2_ && !part.writes)) {
    const double bytes = part.pieces * part.bytes;
    return {part.writes ? 0 : bytes, part.writes ? bytes : 0};
  }
  const double line = costs_.l2_line_bytes;
  L2Traffic traffic;
  const auto use = [&](int64_t offset, int64_t bytes) {
    l2_.Use(part.allocation, IndexOf(offset, line), IndexOf(offset + bytes - 1, line), part.writes, traffic);
  };
  if (part.stride >= 0 && part.stride - part.bytes < line) {
    use(part.offset, (part.pieces - 1) * part.stride + part.bytes);
  } else {
    for (int64_t piece = 0; piece < part.pieces; ++piece) use(part.OffsetOf(piece), part.bytes);
  }
  // A store needs no line's old content.
  return {part.writes ? 0 : traffic.misses * line, traffic.write_backs * line};
}

// The aligned stretches that its bursts touch, over those that they would need. Some bursts stand for all.
double GlobalMemory::MisalignmentOf(const Footprint& part) const {
  constexpr int64_t kMostBursts = 16;
  const double stretch = costs_.alignment_bytes;
  const int64_t step = part.pieces / kMostBursts | 1;
  int64_t touched = 0, needed = 0;
  for (int64_t piece = 0; piece < part.pieces; piece += step) {
    const int64_t offset = part.OffsetOf(piece);
    touched += IndexOf(offset + part.bytes - 1, stretch) - IndexOf(offset, stretch) + 1;
    needed += IndexOf(part.bytes - 1, stretch) + 1;
  }
  return touched > needed ? static_cast<double>(touched) / needed : 1;
}

GlobalMemory::Load& GlobalMemory::LastLoadLike(const Footprint& part) {
  return last_loads_[static_cast<uint64_t>(part.allocation + part.offset) % last_loads_.size()];
}

double GlobalMemory::FetchLine(const Footprint& part, int64_t offset) {
  L2Traffic traffic;
  const int64_t line = IndexOf(offset, costs_.l2_line_bytes);
  if (!part.bypasses_l2) l2_.Use(part.allocation, line, line, part.writes, traffic);
  hbm_bytes_ += (traffic.misses + traffic.write_backs) * costs_.l2_line_bytes;
  return costs_.scalar_miss_cycles +
         (part.bypasses_l2 || traffic.misses > 0 ? costs_.miss_latency_cycles : 0);
}

double ScalarCache::Cycles(const Footprint& part, GlobalMemory& memory, bool is_bypassed) {
  // Sets of two lines, the one used last in front. Allocations start at unrelated places.
  constexpr uint64_t kSpread = 0x9e3779b97f4a7c15;
  const uint64_t start = (part.allocation + 1) * kSpread;
  const uint64_t last_set = lines_.size() / 2 - 1;
  double cycles = part.pieces * costs_.scalar_hit_cycles;
  for (int64_t piece = 0; piece < part.pieces; ++piece) {
    const uint64_t line = start + IndexOf(part.OffsetOf(piece), costs_.scalar_line_bytes);
    uint64_t* set = &lines_[2 * (line & last_set)];
    if (is_bypassed || (set[0] != line && set[1] != line))
      cycles += memory.FetchLine(part, part.OffsetOf(piece));
    if (!is_bypassed && set[0] != line) set[1] = std::exchange(set[0], line);
  }
  return cycles;
}

}  // namespace timing
