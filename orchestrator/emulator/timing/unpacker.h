// Reads the MessagePack that the runtime and Python write.
#pragma once

#include <cstdint>
#include <cstring>
#include <stdexcept>
#include <string_view>
#include <utility>

namespace timing {

// Of the length that stands before a frame.
constexpr int64_t kLengthBytes = 5;

// Why a launch, or all of them, cannot be estimated.
struct Refusal : std::runtime_error {
  using runtime_error::runtime_error;
};

[[noreturn, gnu::cold, gnu::noinline]] inline void RefuseDamaged() { throw Refusal("its trace is damaged"); }

class Unpacker {
 public:
  explicit Unpacker(std::string_view packed = {}) : next_(packed.begin()), end_(packed.end()) {}

  // Or a bool.
  [[gnu::always_inline]] int64_t Integer() {
    const uint8_t tag = Byte();
    if (tag < 0x80 || tag >= 0xe0) return static_cast<int8_t>(tag);
    if (tag == 0xd1) return static_cast<int16_t>(BigEndian(2));
    if (tag == 0xd2) return static_cast<int32_t>(BigEndian(4));
    if (tag == 0xd0) return static_cast<int8_t>(Byte());
    if (tag == 0xd3) return BigEndian(8);
    if (tag >= 0xcc && tag <= 0xcf) return BigEndian(1 << (tag - 0xcc));
    if (tag != 0xc2 && tag != 0xc3) RefuseDamaged();
    return tag == 0xc3;
  }

  // An integer from 0 to `most`.
  [[gnu::always_inline]] int64_t Count(int64_t most) {
    const int64_t number = Integer();
    if (number < 0 || number > most) RefuseDamaged();
    return number;
  }

  double Real() {
    if (next_ == end_ || static_cast<uint8_t>(*next_) != 0xcb) return Integer();
    Byte();
    const uint64_t bits = BigEndian(sizeof(double));
    double number;
    std::memcpy(&number, &bits, sizeof(number));
    return number;
  }

  // A string, or bytes.
  std::string_view Text() {
    const uint8_t tag = Byte();
    if (tag >= 0xa0 && tag <= 0xbf) return Take(tag - 0xa0);
    if (tag >= 0xc4 && tag <= 0xc6) return Take(BigEndian(1 << (tag - 0xc4)));
    if (tag < 0xd9 || tag > 0xdb) RefuseDamaged();
    return Take(BigEndian(1 << (tag - 0xd9)));
  }

  // How many follow, in an array.
  [[gnu::always_inline]] size_t Items() {
    const uint8_t tag = Byte();
    if (tag >= 0x90 && tag <= 0x9f) return tag - 0x90;
    if (tag != 0xdc && tag != 0xdd) RefuseDamaged();
    const size_t items = BigEndian(tag == 0xdc ? 2 : 4);
    if (items > left()) RefuseDamaged();
    return items;
  }

  [[gnu::always_inline]] void ExpectItems(size_t items) {
    if (Items() != items) RefuseDamaged();
  }

 private:
  size_t left() const { return end_ - next_; }

  [[gnu::always_inline]] uint8_t Byte() {
    if (next_ == end_) RefuseDamaged();
    return *next_++;
  }

  [[gnu::always_inline]] uint64_t BigEndian(size_t bytes) {
    uint64_t number = 0;
    for (const uint8_t byte : Take(bytes)) number = number << 8 | byte;
    return number;
  }

  [[gnu::always_inline]] std::string_view Take(size_t bytes) {
    if (bytes > left()) RefuseDamaged();
    return {std::exchange(next_, next_ + bytes), bytes};
  }

  const char* next_;
  const char* end_;
};

}  // namespace timing
