// Remarks that are no findings. Each is made once for a topic and a line, within one log.
#pragma once

#include <string>

#include "emulator/abi.h"

namespace ascemu {

void Note(const char* topic, const Site& site, const std::string& text);

// The user sees it only if the run fails, for whatever reason.
void NoteIfRunFails(const char* topic, const Site& site, const std::string& text);

}  // namespace ascemu
