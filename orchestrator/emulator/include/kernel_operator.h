// The AscendC API, as the emulator implements it.
#pragma once

#include "ascendc/allocator.h"
#include "ascendc/arithmetic.h"
#include "ascendc/atomic.h"
#include "ascendc/cast.h"
#include "ascendc/copy.h"
#include "ascendc/cross_core.h"
#include "ascendc/pipe.h"
#include "ascendc/reduce.h"
#include "ascendc/sync.h"
#include "ascendc/system.h"
#include "ascendc/tensor.h"
#include "ascendc/traits.h"
