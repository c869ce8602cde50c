// DataCopyPad starts each of its blocks on a new 32 bytes of UB. A kernel that takes short rows to lie back
// to back there shows it by using exactly as many bytes as they would fill, and never the end of the last
// row.
#pragma once

#include <cstdint>
#include <vector>

#include "rules/pipe_order.h"
#include "rules/undefined.h"
#include "support/range_map.h"

namespace ascemu {

// The side in UB of one copy.
struct Rows {
  Call copy;
  // From the first row to the end of its buffer.
  Range room;
  uint64_t count;
  uint64_t bytes;
  uint64_t step;
};

// Each takes the rows of any copy.
class NarrowRows {
 public:
  // Whether it reported that the copy takes bytes which the kernel did not mean.
  static bool CheckCopyOut(const Rows& rows, const PipeOrder& order, const UndefinedBytes& undefined);
  void NoteCopyIn(const Rows& rows);
  void NoteRead(const Call& call, Range range) {
    if (!loaded_.empty()) Follow(call, range);
  }
  // For when the block ends.
  void JudgeAll();

 private:
  struct Loaded {
    Rows rows;
    // The end of the bytes that have been read without a gap from the start, and the call that got there.
    uint64_t read_to;
    Call reader;
  };

  void Follow(const Call& call, Range range);
  static void Judge(const Loaded& loaded);

  // Those that may yet turn out to be taken as packed.
  std::vector<Loaded> loaded_;
};

}  // namespace ascemu
