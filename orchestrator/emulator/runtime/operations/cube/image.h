// The matrix of an image in L1, without the instruction that loads it. See ascendc/cube/load_image.h.
#pragma once

#include <cstdint>

#include "ascendc/cube/load_image.h"
#include "operations/copy/transfer.h"

namespace ascemu {

// Channels beyond the last whole 32 bytes form a narrower plane, whose pixels follow each other without gaps.
// In the matrix they come last, with several places of the filter in a band.
class Image {
 public:
  // Offsets from `at` on step back by `back` bytes.
  struct Wrap {
    int64_t at = INT64_MAX;
    int64_t back = 0;
  };

  // The filter's sizes must include any 256 that is added. `pixel_bytes` is for all channels together.
  Image(const ImageShape& shape, const FilterAxis& across, const FilterAxis& down, int64_t pixel_bytes,
        Wrap wrap);

  int64_t rows() const { return places_across_ * places_down_; }
  int64_t row_bytes() const { return across_.size * down_.size * pixel_bytes_; }

  // For some rows of one band of the matrix.
  void Read(Transfer& transfer, int64_t band, int64_t first_row, int64_t count) const;
  // `to` must hold the padding already. Rows and bands that the matrix lacks become arbitrary.
  void Gather(int64_t band, int64_t first_row, int64_t count, const uint8_t* from, uint8_t* to,
              Cargo cargo) const;

 private:
  // Rows whose pixels lie evenly spaced in one line of the image, for one place in the filter.
  struct Stretch {
    int64_t row;
    int64_t column;
    Runs pixels;
  };

  // It leaves out what lies in the margins.
  template <typename Visitor>
  void ForEachStretch(int64_t band, int64_t first_row, int64_t count, Visitor visit) const;

  ImageShape shape_;
  FilterAxis across_;
  FilterAxis down_;
  int64_t pixel_bytes_;
  Wrap wrap_;
  int64_t places_across_;
  int64_t places_down_;
};

}  // namespace ascemu
