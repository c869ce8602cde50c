// The vector core's registers that only some calls use.
#pragma once

#include <array>
#include <cstdint>
#include <optional>

#include "ascendc/bursts.h"
#include "ascendc/copy.h"
#include "ascendc/copy_patterns.h"
#include "machine/core.h"
#include "operations/instruction.h"

namespace ascemu {

// One of the two loops that repeat a copy on dav-3510. The strides count bytes.
struct CopyLoop {
  int64_t count = 1;
  int64_t source_stride = 0;
  int64_t destination_stride = 0;
};
using CopyLoops = std::array<CopyLoop, 2>;

struct VectorRegisters {
  static constexpr int kAddressLists = 8;
  static constexpr int kListLength = 8;

  std::optional<Scalar> pad_bits;
  std::optional<std::array<uint64_t, kListLength>> address_lists[kAddressLists];
  int64_t kept_count = 0;
  // By CopyWay.
  CopyLoops loops[2];
  std::array<CopiedAxis, kCopyAxes> axes{};
  Scalar axis_padding;
  // Vector functions nest, as when asc_vf_call starts a __simd_vf__.
  int open_functions = 0;
  // The special register AR, and what the last Squeeze added to it.
  std::optional<int64_t> squeezed_bytes;
  int64_t last_squeezed_bytes = 0;
  Scalar last_extreme;
  int64_t last_extreme_index = 0;
  std::optional<uint64_t> quantisation_factor;
  Local quantisation_factors;
};

// What SetDeqScale has set. It warns if the kernel has not called it.
float DequantisationScale(const Instruction& instruction);

// A copy that gives no value pads with what the kernel has set, if it has. One that gives a value replaces
// that.
Padding WithPadRegister(Core& core, Padding padding);

}  // namespace ascemu
