// A LocalTensor's public address, which kernels may read and rewrite.

#include "ascendc/tensor.h"
#include "machine/scheduler.h"
#include "rules/bounds.h"

namespace ascemu {

using AscendC::TPosition;

AscendC::TBuffAddr AddressOf(const Local& view, TPosition position) {
  constexpr TPosition kUsual[kSpaceCount] = {TPosition::GM, TPosition::VECCALC,  TPosition::A1,
                                             TPosition::A2, TPosition::B2,       TPosition::CO1,
                                             TPosition::C2, TPosition::C2PIPE2GM};
  if (position == TPosition::MAX) position = kUsual[static_cast<int>(view.space)];
  const auto handle = reinterpret_cast<AscendC::TBufHandle>(intptr_t{view.queue_buffer} + 1);
  return {view.bytes, view.address, handle, static_cast<uint8_t>(position)};
}

const Local& FollowAddress(const AscendC::TBuffAddr& address, Local& view) {
  const Space space = SpaceOf(static_cast<TPosition>(address.logicPos));
  if (address.bufferAddr != view.address || (space != view.space && space != Space::kGm)) {
    // Vector calls go by the address alone, so a kernel need not give a position.
    view.space = space == Space::kGm ? Space::kUb : space;
    view.address = address.bufferAddr;
    view.buffer_begin = 0;
    view.buffer_end = kEndOfSpace;
  }
  view.bytes = address.dataLen;
  view.queue_buffer = static_cast<int32_t>(reinterpret_cast<intptr_t>(address.bufferHandle) - 1);
  return view;
}

AscendC::TTagType& UserTag(const Call& call, const Local& tensor) {
  return CoreFor(call).layout.user_tags.try_emplace({tensor.space, tensor.buffer_begin}, -1).first->second;
}

}  // namespace ascemu
