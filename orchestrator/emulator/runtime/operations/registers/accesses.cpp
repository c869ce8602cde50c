#include "operations/registers/accesses.h"

#include <algorithm>
#include <map>
#include <tuple>

#include "machine/event.h"
#include "report/findings.h"
#include "rules/bounds.h"

namespace ascemu::reg {
namespace {

constexpr int kStores = kVectorStores | kScalarStores;
constexpr int kUnknown = -1;
constexpr int kLookAheadBytes = 4096;

std::vector<Origin> origins(1);

const char* VerbOf(const Stream& stream) { return (stream.kind & kStores) != 0 ? "writes" : "reads"; }
int IndexOf(int kind) { return __builtin_ctz(kind); }

// The bytes of the block at `first` that lie in the span.
uint32_t BytesOfBlock(int64_t first, Span span) {
  const int64_t begin = std::max<int64_t>(span.begin - first, 0);
  const int64_t end = std::min<int64_t>(span.end - first, kBlockBytes);
  return (uint64_t{1} << end) - (uint64_t{1} << begin);
}

void ReportMissingBarrier(const Stream& earlier, const Stream& later) {
  constexpr const char* kNames[] = {"VEC_STORE", "VEC_LOAD", "SCALAR_STORE", "SCALAR_LOAD"};
  Report(
      Severity::kWarning,
      {"local_barrier_missing", later.call.site,
       Format("%s %s bytes of UB that %s at %s %s in the same vector function, and nothing orders the two.",
              later.call.api, VerbOf(later), earlier.call.api, Describe(earlier.call.site).c_str(),
              VerbOf(earlier)),
       Format("Put LocalMemBar<MemType::%s, MemType::%s>() between them, or keep the value in a register.",
              kNames[IndexOf(earlier.kind)], kNames[IndexOf(later.kind)])});
}

}  // namespace

uint32_t NumberOfOrigin(const Origin& origin) {
  static std::map<std::tuple<const char*, const char*, int, uint32_t>, uint32_t> numbers;
  const auto& [api, site] = origin.call;
  const auto [entry, is_new] = numbers.try_emplace({api, site.file, site.line, site.callers}, origins.size());
  if (is_new) origins.push_back(origin);
  return entry->second;
}

const Origin& OriginWithNumber(uint32_t number) { return origins[number < origins.size() ? number : 0]; }

void Accesses::Begin(Core& core) {
  core_ = &core;
  ub_ = core.memory.Of(Space::kUb);
  tick_ = core.order.Issue(false);
  streams_.clear();
  recent_streams_.fill(nullptr);
  first_load_ = next_load_;
  if (blocks_.size() < ub_.size() / kBlockBytes) blocks_.resize(ub_.size() / kBlockBytes);
  Order(~0, ~0);
}

void Accesses::End() {
  const uint64_t open = std::min<uint64_t>(next_load_ - first_load_, kOpenLoads);
  for (uint64_t number = next_load_ - open; number < next_load_; ++number) Close(loads_[number % kOpenLoads]);
  for (Stream& stream : streams_) {
    if ((stream.kind & kStores) == 0) Flush(stream);
  }
  FlushStores({0, INT64_MAX});
}

// A later store is taken to follow any barrier, since it mostly depends on a load that does.
void Accesses::Order(int earlier, int later) {
  ++epoch_;
  for (int from = 0; from < kKinds; ++from) {
    for (int to = 0; to < kKinds; ++to) {
      if ((kStores >> to & 1) || ((earlier >> from & 1) && (later >> to & 1)))
        ordered_before_[from][to] = epoch_;
    }
  }
}

Stream& Accesses::StreamOf(const Call& call, int kind) {
  const uint32_t callers = core_->callers->number();
  const auto is_same = [&](const Stream& stream) {
    const Site& site = stream.call.site;
    return site.line == call.site.line && site.callers == callers && site.file == call.site.file &&
           stream.call.api == call.api && stream.kind == kind;
  };
  Stream*& recent = recent_streams_[(call.site.line + 7 * callers) % recent_streams_.size()];
  if (recent != nullptr && is_same(*recent)) return *recent;
  const auto known = std::find_if(streams_.begin(), streams_.end(), is_same);
  if (known != streams_.end()) return *(recent = &*known);
  streams_.push_back({WithCallers(call, *core_), kind, static_cast<uint16_t>(streams_.size())});
  return *(recent = &streams_.back());
}

int64_t Accesses::AlignedOrFault(const Stream& stream, int64_t address, int alignment) const {
  if (ub_.Holds(reinterpret_cast<const void*>(address))) address -= ub_.begin;
  if (const int excess = address & (alignment - 1)) {
    Fault({"ub_misaligned", stream.call.site,
           Format("%s %s at byte %ld of UB, %d bytes past a %d-byte boundary.", stream.call.api,
                  VerbOf(stream), address, excess, alignment),
           "The chip faults here. Keep the offset a multiple of that, or use LoadUnAlign and StoreUnAlign."});
  }
  return address;
}

void Accesses::RequireInUb(const Stream& stream, int64_t address, int bytes) const {
  if (address >= 0 && address + bytes <= static_cast<int64_t>(ub_.size())) return;
  Fault({"ub_out_of_bounds", stream.call.site,
         Format("%s %s bytes %ld to %ld of UB, which has %lu.", stream.call.api, VerbOf(stream), address,
                address + bytes, ub_.size()),
         "Check the offset, the indices and the number of turns. A vector function reaches only UB."});
}

// Empty if no tensor that gave a pointer holds the range.
Span Accesses::BufferHolding(int64_t begin, int64_t end) const {
  if (!core_->pointers.has_buffers()) return {};
  const Range owner = core_->pointers.OwnerOf(begin, end, false).buffer;
  const Span buffer{static_cast<int64_t>(owner.begin), static_cast<int64_t>(owner.end)};
  return buffer.Holds(begin, end) ? buffer : Span{};
}

void Accesses::Aim(Stream& stream, int64_t address) {
  if (stream.buffer.Holds(address, address + 1) || address == stream.last_end) return;
  stream.buffer = BufferHolding(address, address + 1);
  if (stream.buffer.end == 0) stream.buffer = {address, static_cast<int64_t>(ub_.size())};
}

// Tensors may overlap, and a larger one may reach as far as `end`.
bool Accesses::Widen(Stream& stream, int64_t end) const {
  const Span larger = BufferHolding(stream.buffer.end - 1, end);
  if (larger.end != 0) stream.buffer = larger;
  return larger.end != 0;
}

void Accesses::FindUndefined(Stream& stream, int64_t address, int bytes, Loaded& loaded) {
  FlushStores({address, address + bytes + kLookAheadBytes});
  const Range range = Range::Of(ub_.data() + address, bytes);
  core_->undefined.ForEach(range, [&](Range part, const Origin& origin) {
    const int64_t begin = part.begin - range.begin;
    const int64_t end = part.end - range.begin;
    loaded.undefined[0] = loaded.undefined[0] | Between(begin, end);
    loaded.undefined[1] = loaded.undefined[1] | Between(begin - kBytes, end - kBytes);
    if (loaded.origin == 0)
      loaded.origin = NumberOfOrigin(origin.is_untouched() ? Origin{stream.call} : origin);
  });
  if (loaded.origin != 0) return;
  uint64_t end = std::min(range.end + kLookAheadBytes, ub_.end);
  core_->undefined.ForEach({range.end, end},
                           [&](Range part, const Origin&) { end = std::min(end, part.begin); });
  stream.defined = {address, static_cast<int64_t>(end - ub_.begin)};
}

std::pair<const Stream*, int> Accesses::RivalOf(const Stream& stream, int64_t address, int bytes,
                                                const void* reg) const {
  const int own = IndexOf(stream.kind);
  const uint64_t earliest =
      std::min(ordered_before_[IndexOf(kVectorStores)][own], ordered_before_[IndexOf(kScalarStores)][own]);
  for (int64_t first = address & -int64_t{kBlockBytes}; first < address + bytes; first += kBlockBytes) {
    const Block& block = blocks_[first / kBlockBytes];
    if (block.stored_in < earliest) continue;
    const uint32_t shared = block.stored_bytes & BytesOfBlock(first, {address, address + bytes});
    const Stream& rival = streams_[block.stored_by];
    // The hardware orders the accesses of one register, and those of scalars, which have none.
    if (shared == 0 || &rival == &stream || rival.last_register == reg) continue;
    if (block.stored_in >= ordered_before_[IndexOf(rival.kind)][own]) {
      return {&rival, first + __builtin_ctz(shared) - address};
    }
  }
  return {};
}

Accesses::OpenLoad& Accesses::FreeNextLoad() {
  OpenLoad& load = loads_[next_load_ % kOpenLoads];
  if (next_load_ - first_load_ >= kOpenLoads) {
    // What has gone this long without a mask is most likely part of a sum.
    if (load.used_bytes == kUnknown) load.used_bytes = load.bytes;
    Judge(load);
    Close(load);
  }
  return load;
}

Accesses::Loaded Accesses::Open(Stream& stream, int64_t address, int bytes, bool is_by_lane, const void* into,
                                Lineage& lineage) {
  RequireInUb(stream, address, bytes);
  const int64_t end = address + bytes;
  Loaded loaded{ub_.data() + address, {}, 0};
  int in_buffer = bytes;
  if (!stream.buffer.Holds(address, end)) {
    Aim(stream, address);
    // An unaligned load may just as well start before its buffer.
    if (end > stream.buffer.end && address % kBlockBytes == 0 && !Widen(stream, end)) {
      in_buffer = std::max<int64_t>(stream.buffer.end - address, 0);
    }
  }
  if (!stream.defined.Holds(address, address + in_buffer)) FindUndefined(stream, address, in_buffer, loaded);
  if (in_buffer < bytes) {
    loaded.undefined[0] = loaded.undefined[0] | Between(in_buffer, bytes);
    loaded.undefined[1] = loaded.undefined[1] | Between(in_buffer - kBytes, bytes - kBytes);
    if (loaded.origin == 0) loaded.origin = NumberOfOrigin({stream.call});
  }
  OpenLoad& load = FreeNextLoad();
  const auto [rival, contested_from] = RivalOf(stream, address, in_buffer, into);
  load = {&stream, into,           epoch_,   static_cast<int32_t>(address),
          bytes,   in_buffer,      kUnknown, is_by_lane,
          rival,   contested_from, true};
  for (int64_t block = address / kBlockBytes; block * kBlockBytes < end; ++block) {
    blocks_[block].loaded_in = epoch_;
  }
  lineage.awaited_load = lineage.newest_load = next_load_++;
  lineage.open_loads = 1;
  stream.last_address = address;
  stream.last_end = end;
  return loaded;
}

void Accesses::Relay(Lineage& lineage, const Reach& reach) {
  if (lineage.open_loads == 0) return;
  OpenLoad& place = FreeNextLoad();
  place = {};
  place.used_bytes = kUnknown;
  relays_[next_load_ % kOpenLoads] = {lineage.newest_load, lineage.open_loads, reach};
  lineage.newest_load = next_load_++;
  lineage.open_loads = 1;
}

void Accesses::Use(uint64_t newest_load, uint64_t open_loads, int end) {
  for (uint64_t rest = open_loads; rest != 0; rest &= rest - 1) {
    const uint64_t number = newest_load - __builtin_ctzll(rest);
    if (number < first_load_ || next_load_ - number > kOpenLoads) return;
    OpenLoad& load = loads_[number % kOpenLoads];
    if (load.stream == nullptr) {
      if (end <= load.used_bytes) continue;
      load.used_bytes = end;
      const OpenRelay& relay = relays_[number % kOpenLoads];
      Use(relay.newest_load, relay.open_loads, relay.reach.Of(end));
      continue;
    }
    const int used = load.is_by_lane || end == 0 ? (end * load.bytes + kBytes - 1) / kBytes : load.bytes;
    load.used_bytes = std::max(load.used_bytes, used);
    Judge(load);
  }
}

void Accesses::Judge(OpenLoad& load) {
  if (load.rival == nullptr || load.used_bytes <= load.contested_from) return;
  load.rival_is_earlier ? ReportMissingBarrier(*load.rival, *load.stream)
                        : ReportMissingBarrier(*load.stream, *load.rival);
  load.rival = nullptr;
}

void Accesses::Close(OpenLoad& load) {
  const int bytes = std::min(load.used_bytes, load.bytes_in_buffer);
  if (bytes > 0) Extend(*load.stream, load.address, load.address + bytes);
}

Accesses::Loaded Accesses::Read(Stream& stream, int64_t address, int bytes) {
  RequireInUb(stream, address, bytes);
  Loaded loaded{ub_.data() + address, {}, 0};
  if (!stream.defined.Holds(address, address + bytes)) FindUndefined(stream, address, bytes, loaded);
  const void* reg = stream.kind == kScalarLoads ? nullptr : &stream;
  if (const Stream* rival = RivalOf(stream, address, bytes, reg).first) ReportMissingBarrier(*rival, stream);
  Extend(stream, address, address + bytes);
  return loaded;
}

void Accesses::MeetLoads(const Stream& stream, Span written, const void* from, const Lineage& lineage) {
  const uint64_t open = std::min<uint64_t>(next_load_ - first_load_, kOpenLoads);
  for (uint64_t number = next_load_ - open; number < next_load_; ++number) {
    OpenLoad& load = loads_[number % kOpenLoads];
    if (load.address >= written.end || load.address + load.bytes_in_buffer <= written.begin) continue;
    // Loads start in order, so a store that waits for a later one follows this one too.
    const bool is_ordered = load.epoch != epoch_ || load.into == from || lineage.awaited_load >= number;
    if (is_ordered || load.rival != nullptr) continue;
    load.rival = &stream;
    load.contested_from = std::max<int64_t>(written.begin - load.address, 0);
    load.rival_is_earlier = false;
    Judge(load);
  }
}

uint8_t* Accesses::Write(Stream& stream, int64_t address, int bytes, const void* from,
                         const Lineage& lineage) {
  RequireInUb(stream, address, bytes);
  const int64_t end = address + bytes;
  stream.last_end = end;
  stream.last_register = from;
  if (end > stream.buffer.end && !Widen(stream, end)) {
    Report(
        Severity::kError,
        {"ub_out_of_bounds", stream.call.site,
         Format("%s writes bytes %ld to %ld of a buffer that has %ld bytes.", stream.call.api,
                address - stream.buffer.begin, end - stream.buffer.begin,
                stream.buffer.end - stream.buffer.begin),
         "Store the tail under a mask from UpdateMask, or size the buffer in whole registers of 256 bytes."});
    // What an overrun meets in other buffers is no second mistake.
    if (address < stream.buffer.end) Extend(stream, address, stream.buffer.end);
    return ub_.data() + address;
  }
  if (const Stream* rival = RivalOf(stream, address, bytes, from).first) ReportMissingBarrier(*rival, stream);
  bool was_loaded = false;
  for (int64_t first = address & -int64_t{kBlockBytes}; first < end; first += kBlockBytes) {
    Block& block = blocks_[first / kBlockBytes];
    was_loaded |= block.loaded_in == epoch_;
    block.stored_bytes =
        (block.stored_in == epoch_ ? block.stored_bytes : 0) | BytesOfBlock(first, {address, end});
    block.stored_in = epoch_;
    block.stored_by = stream.number;
  }
  if (was_loaded) MeetLoads(stream, {address, end}, from, lineage);
  Extend(stream, address, end);
  return ub_.data() + address;
}

void Accesses::MarkUndefined(int64_t address, int bytes, const Origin& origin) {
  FlushStores({address, address + bytes});
  core_->undefined.Mark(Range::Of(ub_.data() + address, bytes), origin);
  for (Stream& stream : streams_) stream.defined = {};
}

void Accesses::Extend(Stream& stream, int64_t begin, int64_t end) {
  if (begin < stream.run.begin || begin > stream.run.end) {
    Flush(stream);
    stream.run = {begin, end};
  }
  stream.run.end = std::max(stream.run.end, end);
}

void Accesses::Flush(Stream& stream) {
  const Span run = std::exchange(stream.run, {});
  if (run.begin == run.end) return;
  const Range range = Range::Of(ub_.data() + run.begin, run.end - run.begin);
  const Access access{stream.call, PIPE_V, tick_};
  const bool writes = (stream.kind & kStores) != 0;
  if (writes) {
    core_->order.Write(access, Space::kUb, range);
    core_->undefined.Define(range);
  } else {
    core_->order.Read(access, Space::kUb, range);
    core_->narrow_rows.NoteRead(stream.call, range);
  }
  if (!core_->visits.empty()) core_->visits.Check(*core_, *core_, access, Space::kUb, range, writes);
}

void Accesses::FlushStores(Span near) {
  for (Stream& stream : streams_) {
    if ((stream.kind & kStores) != 0 && stream.run.begin < near.end && near.begin < stream.run.end)
      Flush(stream);
  }
}

}  // namespace ascemu::reg
