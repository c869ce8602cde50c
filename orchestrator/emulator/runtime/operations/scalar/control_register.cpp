// Reading and writing the control register.

#include "machine/control_register.h"

#include "ascendc/system.h"
#include "machine/event.h"
#include "machine/scheduler.h"

namespace ascemu {

int64_t ReadControlBits(const Call& call, int first, int last) {
  return CoreFor(call).control_register >> first & (~uint64_t{0} >> (63 - (last - first)));
}

void WriteControlBits(const Call& call, int first, int last, int64_t value) {
  const uint64_t bits = ~uint64_t{0} >> (63 - (last - first)) << first;
  Core& core = Event(call).core;
  core.control_register = (core.control_register & ~bits) | (static_cast<uint64_t>(value) << first & bits);
  for (int bit = first; bit <= last; ++bit) core.control_bits_set_by[bit] = WithCallers(call, core);
}

void ResetControlBits(const Call& call, int first, int last) {
  WriteControlBits(call, first, last, kControlAfterReset >> first);
  for (int bit = first; bit <= last; ++bit) CoreFor(call).control_bits_set_by.erase(bit);
}

}  // namespace ascemu
