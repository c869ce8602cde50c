// A HardEvent names two pipes of a core: the one that raises a flag, and the one that waits for it.
#pragma once

#include <string>

#include "ascendc/sync.h"
#include "machine/pipes.h"
#include "support/text.h"

namespace ascemu {

constexpr pipe_t SourceOf(AscendC::HardEvent event) {
  return static_cast<pipe_t>(static_cast<int>(event) / kPipeNumbers);
}
constexpr pipe_t DestinationOf(AscendC::HardEvent event) {
  return static_cast<pipe_t>(static_cast<int>(event) % kPipeNumbers);
}

inline std::string EventName(AscendC::HardEvent event) {
  return Format("%s_%s", NameOf(SourceOf(event)), NameOf(DestinationOf(event)));
}

}  // namespace ascemu
