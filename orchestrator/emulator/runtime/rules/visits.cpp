#include "rules/visits.h"

#include <utility>

#include "machine/core.h"

namespace ascemu {

void Visits::Check(const Core& owner, const Core& core, const Access& access, Space space, Range range,
                   bool writes) {
  CoreOrder& order = core.launch.order;
  const Accessor self = order.Stamp(core, access);
  const auto check = [&](Range part, const Accessor& other, const char* other_verb) {
    if (!order.Races(other, core, access.pipe)) return;
    const uint64_t first = part.begin - owner.memory.Of(space).begin;
    const std::string what = Format("bytes %lu to %lu of the %s of %s", first, first + part.size(),
                                    NameOf(space), NameOfCore(owner.id).c_str());
    const Finding race = RaceOf(self, writes ? "writes" : "reads", what, other, other_verb);
    const bool both_fill_l1 = space == Space::kL1 && &core != &owner && other.core != owner.id;
    if (!both_fill_l1) return Report(Severity::kError, race);
    rewrites_.push_back({part, {part.data(), part.data() + part.size()}, race});
  };
  writes_.ForEach(range, [&](Range part, const Accessor& other) { check(part, other, "writes"); });
  if (writes) reads_.ForEach(range, [&](Range part, const Accessor& other) { check(part, other, "reads"); });
  if (&core == &owner) return;
  owner.order.ForEachWrite(
      space, range, [&](Range part, const Access& own) { check(part, order.Stamp(owner, own), "writes"); });
  if (writes) {
    owner.order.ForEachRead(
        space, range, [&](Range part, const Access& own) { check(part, order.Stamp(owner, own), "reads"); });
  }
  (writes ? writes_ : reads_).Assign(range, self);
}

void Visits::CheckRewrites() {
  for (const Rewrite& rewrite : std::exchange(rewrites_, {})) {
    if (!IsUnchanged(rewrite.range, rewrite.before.data())) Report(Severity::kError, rewrite.race);
  }
}

}  // namespace ascemu
