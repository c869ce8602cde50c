// Both halves of a kernel may make the same calls. Those for the other kind of core do nothing.
#pragma once

#include "machine/core.h"

namespace ascemu {

// Whether the running core is of that kind. It warns if the launch has no such core, so that the call is
// lost.
bool RunsOn(CoreKind kind, const Call& call);

constexpr CoreKind KindWith(Space space) { return space == Space::kUb ? CoreKind::kVector : CoreKind::kCube; }

}  // namespace ascemu
