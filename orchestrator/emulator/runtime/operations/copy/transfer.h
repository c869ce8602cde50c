// A copy that changes its data's layout. Undefined bytes follow the data exactly: where there are any, the
// same move is made a second time, on a mark for each byte.
#pragma once

#include <cstdint>
#include <cstdlib>
#include <memory>
#include <vector>

#include "operations/instruction.h"

namespace ascemu {

// Evenly spaced runs of bytes, counted from the start of a view.
struct Runs {
  int64_t offset;
  int64_t bytes;
  int64_t count = 1;
  int64_t stride = 0;
};

// From the first to the last byte of some ascending runs.
struct Span {
  bool empty() const { return begin >= end; }
  void Cover(const Runs& runs);

  int64_t begin = INT64_MAX;
  int64_t end = INT64_MIN;
};

// What a move moves, and what it fills in where the source has nothing. Zeros stand for themselves in both.
class Cargo {
 public:
  Cargo(bool is_marks, bool& has_undefined) : is_marks_(is_marks), has_undefined_(has_undefined) {}

  void FillWith(Scalar element, uint32_t element_bytes, uint8_t* to, int64_t bytes) const;
  void FillArbitrarily(uint8_t* to, int64_t bytes) const;

 private:
  bool is_marks_;
  bool& has_undefined_;
};

class Transfer {
 public:
  // These check where both operands start.
  Transfer(Instruction& instruction, const Local& dst, const Local& src);
  Transfer(Instruction& instruction, const Local& dst, const Global& src);

  void Reads(const Runs& runs);
  void Writes(const Runs& runs);

  // `move(from, to, cargo)` gets the start of each view, and keeps within the runs.
  template <typename Move>
  void Perform(Move move) {
    if (written_.empty()) return;
    move(from_, to_, Cargo(false, has_undefined_));
    if (!has_undefined_) return;
    const Marks source = MarkSource();
    const Marks result(written_);
    move(source.view(), result.view(), Cargo(true, has_undefined_));
    MarkResult(result);
  }

 private:
  // Zeros for a span, which in GM may be wide. Pages that are never touched cost nothing.
  class Marks {
   public:
    explicit Marks(Span span);
    uint8_t* view() const { return bytes_.get() - begin_; }

   private:
    std::unique_ptr<uint8_t, decltype(&std::free)> bytes_;
    int64_t begin_;
  };

  struct Undefined {
    int64_t offset;
    int64_t bytes;
    uint8_t mark;
  };

  void NoteUndefined(const UndefinedBytes& memory, const Runs& runs);
  Marks MarkSource() const;
  void MarkResult(const Marks& marks);

  Instruction& instruction_;
  const Local dst_;
  const Local local_source_ = {};
  const Global global_source_ = {};
  const bool reads_gm_;
  const uint8_t* from_ = nullptr;
  uint8_t* to_ = nullptr;
  Span read_;
  Span written_;
  bool has_undefined_ = false;
  std::vector<Undefined> undefined_;
  std::vector<Origin> origins_;
};

}  // namespace ascemu
