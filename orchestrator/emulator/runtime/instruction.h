// One API call on one pipe. Every memory access of a kernel passes through here, so this is where the
// rules and the counters apply.
#pragma once

#include <cstdint>

#include "core.h"

namespace ascemu {

class Instruction {
 public:
  Instruction(const Call& call, pipe_t pipe);

  // `role` names the operand in messages. Offsets and lengths are bytes, from the start of the view.
  const uint8_t* Read(const Local& tensor, const char* role, int64_t offset, int64_t bytes);
  uint8_t* Write(const Local& tensor, const char* role, int64_t offset, int64_t bytes);
  const uint8_t* Read(const Global& tensor, int64_t offset, int64_t bytes);
  uint8_t* Write(const Global& tensor, int64_t offset, int64_t bytes);

  void RequireAligned(const Local& tensor, const char* role, uint32_t alignment = kBlockBytes) const;
  // What remains of `value` in a parameter of `bits` bits; reports it if that is not all of it.
  int64_t Truncate(const char* parameter, int64_t value, int bits) const;

  const Call call;
  Core& core;

 private:
  uint8_t* Locate(const Local& tensor, const char* verb, const char* role, int64_t offset,
                  int64_t bytes) const;
  uint8_t* Locate(const Global& tensor, const char* verb, int64_t offset, int64_t bytes) const;
};

}  // namespace ascemu
