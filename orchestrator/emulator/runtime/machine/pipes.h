// A core's pipes, whose numbers are the vendor's and have gaps.
#pragma once

#include <array>
#include <iterator>

#include "ascendc/sync.h"

namespace ascemu {

inline constexpr pipe_t kPipes[] = {PIPE_S, PIPE_V, PIPE_M, PIPE_MTE1, PIPE_MTE2, PIPE_MTE3, PIPE_FIX};

constexpr bool IsPipe(pipe_t pipe) { return (pipe >= PIPE_S && pipe <= PIPE_MTE3) || pipe == PIPE_FIX; }

constexpr size_t IndexOf(pipe_t pipe) {
  return pipe == PIPE_FIX ? std::size(kPipes) - 1 : static_cast<size_t>(pipe);
}

constexpr const char* NameOf(pipe_t pipe) {
  constexpr const char* kNames[] = {"S", "V", "M", "MTE1", "MTE2", "MTE3", "FIX"};
  return IsPipe(pipe) ? kNames[IndexOf(pipe)] : "ALL";
}

template <typename T>
struct PerPipe : std::array<T, std::size(kPipes)> {
  T& operator[](pipe_t pipe) { return this->data()[IndexOf(pipe)]; }
  const T& operator[](pipe_t pipe) const { return this->data()[IndexOf(pipe)]; }
};

}  // namespace ascemu
