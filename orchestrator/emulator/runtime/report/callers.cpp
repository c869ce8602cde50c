#include "report/callers.h"

#include <mutex>

#include "report/findings.h"

namespace ascemu {
namespace {

// Only the running kernel adds to it, but any thread may report.
struct Registry {
  std::mutex mutex;
  std::vector<const Callers*> by_number = {nullptr};
};

// Never destroyed: the host may read an output while the process exits.
Registry& Chains() {
  static auto* registry = new Registry;
  return *registry;
}

}  // namespace

Callers::Callers(Callers* outer, const char* function, const Site& site)
    : outer_(outer != nullptr ? outer : this), function_(function), site_(site) {
  if (outer != nullptr) {
    json_ = Format(R"({"function":%s,"file":%s,"line":%d}%s%s)", JsonString(function).c_str(),
                   JsonString(site.file).c_str(), site.line, outer->json_.empty() ? "" : ",",
                   outer->json_.c_str());
    text_ = Format("  in %s, called from %s\n%s", function, Describe(site).c_str(), outer->text_.c_str());
  }
  const std::lock_guard lock(Chains().mutex);
  number_ = Chains().by_number.size();
  Chains().by_number.push_back(this);
}

Callers& Callers::None() {
  static auto* none = new Callers(nullptr, "", Site::Unknown());
  return *none;
}

const Callers& Callers::WithNumber(uint32_t number) {
  const Callers& none = None();
  const std::lock_guard lock(Chains().mutex);
  return number < Chains().by_number.size() ? *Chains().by_number[number] : none;
}

Callers& Callers::Add(const char* function, const Site& site) {
  return *inner_.emplace_back(new Callers(this, function, site));
}

}  // namespace ascemu
