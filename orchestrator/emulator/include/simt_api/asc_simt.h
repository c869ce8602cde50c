// The SIMT API, as the emulator implements it. The driver includes it in each source that has SIMT code.
#pragma once

#ifdef ASCEMU_HAS_SIMT
#include <time.h>

#include "ascendc/debug.h"
#include "ascendc/simt/atomics.h"
#include "ascendc/simt/constants.h"
#include "ascendc/simt/conversions.h"
#include "ascendc/simt/halves.h"
#include "ascendc/simt/integers.h"
#include "ascendc/simt/maths.h"
#include "ascendc/simt/memory.h"
#include "ascendc/simt/older_maths.h"
#include "ascendc/simt/warp.h"
#include "ascendc/system.h"
#include "ascendc/vector_threads.h"

// The attribute behind LAUNCH_BOUND.
#define cce_launch_bounds(threads) annotate("ascemu_most_threads", int(threads))
#endif
