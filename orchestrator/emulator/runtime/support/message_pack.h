// Appends values in MessagePack, whose small integers take one byte.
#pragma once

#include <cstdint>
#include <cstring>
#include <string>

namespace ascemu::pack {

inline void Tagged(std::string& out, uint8_t tag, uint64_t value, int bytes) {
  out += static_cast<char>(tag);
  for (int byte = bytes - 1; byte >= 0; --byte) out += static_cast<char>(value >> 8 * byte);
}

inline void Value(std::string& out, int64_t number) {
  if (number >= -32 && number < 128) return Tagged(out, number, 0, 0);
  if (number == static_cast<int16_t>(number)) return Tagged(out, 0xd1, number, 2);
  if (number == static_cast<int32_t>(number)) return Tagged(out, 0xd2, number, 4);
  Tagged(out, 0xd3, number, 8);
}

// As bytes, since a path need not be UTF-8.
inline void Value(std::string& out, const char* text) {
  Tagged(out, 0xc6, std::strlen(text), 4);
  out += text;
}

template <typename... T>
void Values(std::string& out, T... values) {
  (Value(out, values), ...);
}

// Its items follow.
inline void ArrayOf(std::string& out, size_t items) {
  items < 16 ? Tagged(out, 0x90 + items, 0, 0) : Tagged(out, 0xdd, items, 4);
}

template <typename... T>
void Array(std::string& out, T... values) {
  ArrayOf(out, sizeof...(values));
  Values(out, values...);
}

}  // namespace ascemu::pack
