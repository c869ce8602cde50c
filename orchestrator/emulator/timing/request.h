// What ../estimates/replay.py asks for. Its `Request` has the same fields, and explains them.
#pragma once

#include <set>
#include <string>
#include <utility>
#include <vector>

#include "costs.h"

namespace timing {

enum class Start { kWarm, kCleared, kFirstLaunch };
enum class Change {
  kNone,
  kMoreBuffers,
  kNarrowBarriers,
  kFreeScalarWork,
  kLoadsBypassL2,
  kEndlessL1,
  kEndlessL0,
  kEndlessL0C
};

struct Request {
  explicit Request(Unpacker& from) : costs((from.ExpectItems(7), from)) {
    for (size_t left = from.Items(); left > 0; --left) traces.emplace_back(from.Text());
    start = static_cast<Start>(from.Integer());
    other_bytes = from.Integer();
    most_bars = from.Integer();
    change = static_cast<Change>(from.Integer());
    for (size_t left = from.Items(); left > 0; --left) {
      from.ExpectItems(2);
      const std::string file(from.Text());
      changed_lines.emplace(file, from.Integer());
    }
  }

  Costs costs;
  std::vector<std::string> traces;
  Start start;
  int64_t other_bytes;
  size_t most_bars;
  Change change;
  std::set<std::pair<std::string, int64_t>> changed_lines;
};

}  // namespace timing
