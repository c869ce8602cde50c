// Writes values in MessagePack, whose small integers take one byte.
#pragma once

#include <cstdint>
#include <cstring>
#include <string>
#include <string_view>

namespace ascemu {

class Packer {
 public:
  void Value(int64_t number) {
    if (number >= -32 && number < 128) return Tagged(number, 0, 0);
    if (number == static_cast<int16_t>(number)) return Tagged(0xd1, number, 2);
    if (number == static_cast<int32_t>(number)) return Tagged(0xd2, number, 4);
    Tagged(0xd3, number, 8);
  }

  // As bytes, since a path need not be UTF-8.
  void Value(std::string_view text) {
    Tagged(0xc6, text.size(), 4);
    Append(text);
  }

  template <typename... T>
  void Values(const T&... values) {
    (Value(values), ...);
  }

  // Its items follow.
  void ArrayOf(size_t items) { items < 16 ? Tagged(0x90 + items, 0, 0) : Tagged(0xdd, items, 4); }

  template <typename... T>
  void Array(const T&... values) {
    ArrayOf(sizeof...(values));
    Values(values...);
  }

  // Always in five bytes, so that a reader knows how much to fetch.
  void Length(uint32_t bytes) { Tagged(0xce, bytes, 4); }

  void Append(std::string_view packed) {
    std::memcpy(Room(packed.size()), packed.data(), packed.size());
    size_ += packed.size();
  }

  std::string_view packed() const { return {room_.data(), size_}; }
  size_t size() const { return size_; }
  void Clear() { size_ = 0; }

 private:
  void Tagged(uint8_t tag, uint64_t value, int bytes) {
    char* to = Room(1 + bytes);
    *to++ = static_cast<char>(tag);
    for (int byte = bytes - 1; byte >= 0; --byte) *to++ = static_cast<char>(value >> 8 * byte);
    size_ += 1 + bytes;
  }

  char* Room(size_t bytes) {
    if (size_ + bytes > room_.size()) room_.resize(2 * (size_ + bytes));
    return room_.data() + size_;
  }

  std::string room_;
  size_t size_ = 0;
};

}  // namespace ascemu
