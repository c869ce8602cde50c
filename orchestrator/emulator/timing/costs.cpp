#include "costs.h"

namespace timing {

Costs::Costs(Unpacker& from) {
  from.ExpectItems(2);
  std::map<std::string_view, double> figures;
  for (size_t left = from.Items(); left > 0; --left) {
    from.ExpectItems(2);
    const std::string_view name = from.Text();
    figures[name] = from.Real();
  }
#define TIMING_READ(name) name = figures.at(#name);
  TIMING_FIGURES(TIMING_READ)
#undef TIMING_READ
  for (size_t left = from.Items(); left > 0; --left) {
    from.ExpectItems(8);
    const std::string api(from.Text());
    instructions[api] = {static_cast<Unit>(from.Integer()),
                         from.Real(),
                         from.Real(),
                         from.Real(),
                         from.Real(),
                         from.Integer() != 0,
                         from.Real()};
  }
}

const InstructionCost* Costs::OfInstruction(const std::string& api) const {
  auto found = instructions.find(api);
  for (size_t length = api.size(); found == instructions.end() && length > 0; --length) {
    found = instructions.find(api.substr(0, length) + "*");
  }
  return found != instructions.end() ? &found->second : nullptr;
}

}  // namespace timing
