// The library's plans as plain structs, for the host and for kernels alike.
#pragma once

#include "ascendc/library_tiling.h"
