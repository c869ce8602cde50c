#include "rules/deferred_reads.h"

#include "machine/core.h"

namespace ascemu {

bool DeferredReads::Add(Core& core, const Access& access, uint64_t allocation, uint64_t address, Tile tile) {
  core.order.NoteLoad(access);
  const Reader reader{core.launch.order.Stamp(core, access), access.tick, core.launch.events};
  const auto [known, is_new] =
      tiles_.try_emplace({allocation, address, tile.rows, tile.bytes, tile.stride}, Readers{reader, {}});
  Readers& readers = known->second;
  if (readers.last.accessor.core != core.id) readers.other = readers.last;
  readers.last = reader;
  return is_new;
}

void DeferredReads::Settle(Core& core, uint64_t allocation) {
  last_written_ = allocation;
  if (!written_.insert(allocation).second) return;
  const auto first = tiles_.lower_bound({allocation, 0, 0, 0, 0});
  const auto end = tiles_.lower_bound({allocation + 1, 0, 0, 0, 0});
  std::multimap<uint64_t, std::pair<Key, Reader>> in_order;
  for (auto each = first; each != end; ++each) {
    const auto& [key, readers] = *each;
    if (readers.other) in_order.insert({readers.other->order, {key, *readers.other}});
    in_order.insert({readers.last.order, {key, readers.last}});
  }
  tiles_.erase(first, end);
  for (const auto& [order, read] : in_order) {
    const auto& [ignored, address, rows, bytes, stride] = read.first;
    const Accessor& reader = read.second.accessor;
    const auto running = core.launch.cores.find(reader.core);
    for (int64_t row = 0; row < rows; ++row) {
      const Range range{address + row * stride, address + row * stride + bytes};
      core.launch.order.NoteRead(reader, range);
      if (running == core.launch.cores.end()) continue;
      running->second->order.NoteLoad({reader.call, reader.pipe, read.second.tick}, range);
    }
  }
}

}  // namespace ascemu
