// The chains of calls through which device code got to a line.
//
// They form one tree for the process, so a chain is a single number, and whatever remembers a line can
// remember its callers too.
#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <vector>

#include "emulator/abi.h"

namespace ascemu {

class Callers {
 public:
  // Those of a kernel's own body.
  static Callers& None();
  // None for a number that no chain has, as a release's library may pass.
  static const Callers& WithNumber(uint32_t number);

  // The chain inside `function`, when it is called from this one at `site`.
  Callers& Enter(const char* function, const Site& site) {
    for (const std::unique_ptr<Callers>& inner : inner_) {
      if (inner->site_.line == site.line && inner->function_ == function && inner->site_.file == site.file) {
        return *inner;
      }
    }
    return Add(function, site);
  }
  Callers& Leave() const { return *outer_; }

  // From 1.
  uint32_t number() const { return number_; }
  // Innermost first: the items of a JSON list, and lines for people. They are ready for a signal handler.
  const std::string& json() const { return json_; }
  const std::string& text() const { return text_; }

 private:
  Callers(Callers* outer, const char* function, const Site& site);
  Callers& Add(const char* function, const Site& site);

  Callers* outer_;
  const char* function_;
  Site site_;
  uint32_t number_;
  std::string json_;
  std::string text_;
  std::vector<std::unique_ptr<Callers>> inner_;
};

}  // namespace ascemu
