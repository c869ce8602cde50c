#include "rules/deadlock.h"

#include <algorithm>
#include <map>

#include "report/findings.h"

namespace ascemu {
namespace {

constexpr size_t kMostNumbers = 3;
constexpr size_t kMostStates = 8;

// Cores of one kind that stand at the same place for the same reason.
struct Crowd {
  CoreKind kind;
  std::string state;
  std::vector<int64_t> indices;
};

// The message has given `known` already.
std::string StateOf(const Wait* wait, const Wait& known) {
  if (wait == nullptr) return "ended";
  const std::string place = Format("in %s at %s", wait->call.api, Describe(wait->call.site).c_str());
  const bool is_known = wait->call.site == known.call.site && wait->problem() == known.problem();
  return is_known ? place : place + ", since " + wait->problem();
}

std::string Listed(const Crowd& crowd) {
  const size_t count = crowd.indices.size();
  const size_t named = count <= kMostNumbers + 1 ? count : kMostNumbers;
  std::string numbers;
  for (size_t each = 0; each < named; ++each) {
    numbers += Format("%s%ld", each == 0 ? "" : each + 1 == count ? " and " : ", ", crowd.indices[each]);
  }
  if (count > named) numbers += Format(" and %zu more", count - named);
  return Format("%s core%s %s: %s", NameOf(crowd.kind), count > 1 ? "s" : "", numbers.c_str(),
                crowd.state.c_str());
}

// Empty if every core that is under way waits alike.
std::string Census(const Wait& known) {
  std::map<CoreId, std::pair<const Core*, const Wait*>> in_order;
  for (const auto& standing : StandingCores()) in_order[standing.first->id] = standing;
  std::vector<Crowd> crowds;
  for (const auto& [id, standing] : in_order) {
    const CoreKind kind = standing.first->kind;
    const std::string state = StateOf(standing.second, known);
    auto crowd = std::find_if(crowds.begin(), crowds.end(),
                              [&](const Crowd& each) { return each.kind == kind && each.state == state; });
    if (crowd == crowds.end()) crowd = crowds.insert(crowd, {kind, state, {}});
    crowd->indices.push_back(standing.first->index);
  }
  if (crowds.size() < 2) return "";
  std::string text;
  for (size_t each = 0; each < std::min(crowds.size(), kMostStates); ++each) {
    text += (each == 0 ? " The cores stand thus: " : "; ") + Listed(crowds[each]);
  }
  return text + (crowds.size() > kMostStates ? "; and others." : ".");
}

std::string HintFor(const Launch& launch) {
  const CoreKind kind = launch.makeup.cube_cores > 0 ? CoreKind::kCube : CoreKind::kVector;
  const std::string matching =
      "Every core must make the matching call equally often, those with no work too.";
  if (launch.kernel.blocks <= launch.room) return matching;
  return Format(
      "The launch has %u blocks but the chip %u %s cores, and a waiting block keeps its core. Launch no more "
      "blocks than cores if they wait for each other. %s",
      launch.kernel.blocks, launch.room, NameOf(kind), matching.c_str());
}

}  // namespace

void ReportDeadlock(const Core& core, const Wait& wait) {
  Fault({"core_deadlock", wait.call.site,
         Format("%s would wait for ever: %s.%s", wait.call.api, wait.problem().c_str(), Census(wait).c_str()),
         HintFor(core.launch)});
}

}  // namespace ascemu
