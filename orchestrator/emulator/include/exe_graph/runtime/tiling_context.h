// Projects include this for the shapes and tensors, and bring a context of their own.
#pragma once

// Projects rely on the vendor's header to bring these along.
#include <cstring>
#include <iostream>
#include <map>
#include <string>

#include "exe_graph/runtime/tensor.h"
#include "securec.h"

// Only the vendor's operator framework makes these, so code may name them but not use them.
namespace fe {
class PlatFormInfos;
}
namespace gert {
class TilingContext;
class TilingData;
class TilingParseContext;
}  // namespace gert
