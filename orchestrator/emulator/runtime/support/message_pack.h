// Writes values in MessagePack, whose small integers take one byte.
#pragma once

#include <cstdint>
#include <cstring>
#include <string>
#include <string_view>

namespace ascemu {

class Packer {
 public:
  // Stands among values for an array whose items follow.
  struct ArrayOf {
    size_t items;
  };
  // Always takes five bytes, so that a reader knows how much to fetch.
  struct Length {
    size_t bytes;
  };

  // Integers, texts, and the two above.
  template <typename... T>
  void Values(const T&... values) {
    char* to = Room((MostBytes(values) + ...));
    ((to = Put(to, values)), ...);
    size_ = to - room_.data();
  }

  template <typename... T>
  void Array(const T&... values) {
    Values(ArrayOf{sizeof...(values)}, values...);
  }

  void Append(std::string_view packed) {
    std::memcpy(Room(packed.size()), packed.data(), packed.size());
    size_ += packed.size();
  }

  std::string_view packed() const { return {room_.data(), size_}; }
  size_t size() const { return size_; }
  void Clear() { size_ = 0; }

 private:
  static constexpr size_t kLongestNumber = 9;

  template <typename T>
  static size_t MostBytes(const T& value) {
    if constexpr (std::is_convertible_v<T, std::string_view>) {
      return kLongestNumber + std::string_view(value).size();
    } else {
      return kLongestNumber;
    }
  }

  [[gnu::always_inline]] static char* Tagged(char* to, uint8_t tag, uint64_t value, int bytes) {
    *to++ = static_cast<char>(tag);
    for (int byte = bytes - 1; byte >= 0; --byte) *to++ = static_cast<char>(value >> 8 * byte);
    return to;
  }

  [[gnu::always_inline]] static char* Put(char* to, int64_t number) {
    if (number >= -32 && number < 128) return Tagged(to, number, 0, 0);
    if (number == static_cast<int16_t>(number)) return Tagged(to, 0xd1, number, 2);
    if (number == static_cast<int32_t>(number)) return Tagged(to, 0xd2, number, 4);
    return Tagged(to, 0xd3, number, 8);
  }

  // As bytes, since a path need not be UTF-8.
  static char* Put(char* to, std::string_view text) {
    to = Tagged(to, 0xc6, text.size(), 4);
    return to + text.copy(to, text.size());
  }

  static char* Put(char* to, ArrayOf array) {
    return array.items < 16 ? Tagged(to, 0x90 + array.items, 0, 0) : Tagged(to, 0xdd, array.items, 4);
  }

  static char* Put(char* to, Length length) { return Tagged(to, 0xce, length.bytes, 4); }

  char* Room(size_t bytes) {
    if (size_ + bytes > room_.size()) room_.resize(2 * (size_ + bytes));
    return room_.data() + size_;
  }

  std::string room_;
  size_t size_ = 0;
};

}  // namespace ascemu
