#include "operations/cube/image.h"

#include <algorithm>
#include <cstring>

#include "support/rounding.h"

namespace ascemu {
namespace {

int64_t PlacesAlong(const FilterAxis& axis, int64_t padded_length) {
  const int64_t reach = (axis.size - 1) * axis.dilation + 1;
  return padded_length < reach ? 0 : (padded_length - reach) / axis.stride + 1;
}

// A filter that takes each pixel once sees the image as one line, whose pixels can be copied together.
ImageShape Flattened(const ImageShape& shape, const FilterAxis& across, const FilterAxis& down) {
  if (across.size * down.size * across.stride * down.stride != 1 || shape.left + shape.right != 0)
    return shape;
  return {1, shape.height * shape.width, shape.top * shape.width, shape.bottom * shape.width, 0, 0};
}

}  // namespace

Image::Image(const ImageShape& shape, const FilterAxis& across, const FilterAxis& down, int64_t pixel_bytes,
             Wrap wrap)
    : shape_(Flattened(shape, across, down)),
      across_(across),
      down_(down),
      pixel_bytes_(pixel_bytes),
      wrap_(wrap),
      places_across_(PlacesAlong(across, shape_.left + shape_.width + shape_.right)),
      places_down_(PlacesAlong(down, shape_.top + shape_.height + shape_.bottom)) {}

template <typename Visitor>
void Image::ForEachStretch(int64_t band, int64_t first_row, int64_t count, Visitor visit) const {
  if (band * kBlockBytes >= row_bytes()) return;
  const int64_t taps = across_.size * down_.size;
  const int64_t whole_planes = pixel_bytes_ / kBlockBytes;
  const int64_t plane = std::min(band / taps, whole_planes);
  const int64_t bytes = plane < whole_planes ? kBlockBytes : pixel_bytes_ % kBlockBytes;
  const int64_t first_tap = (band - plane * taps) * (kBlockBytes / bytes);
  const int64_t end_row = std::min(first_row + count, rows());
  for (int64_t tap = first_tap; tap < std::min(taps, first_tap + kBlockBytes / bytes); ++tap) {
    const int64_t x = tap % across_.size * across_.dilation - shape_.left;
    const int64_t y = tap / across_.size * down_.dilation - shape_.top;
    const int64_t first_inside = DivideUp(std::max<int64_t>(-x, 0), across_.stride);
    const int64_t end_inside =
        std::min(places_across_, DivideUp(std::max<int64_t>(shape_.width - x, 0), across_.stride));
    for (int64_t line = first_row / std::max<int64_t>(places_across_, 1); line * places_across_ < end_row;
         ++line) {
      const int64_t pixel_y = line * down_.stride + y;
      const int64_t first = std::max(first_inside, first_row - line * places_across_);
      const int64_t end = std::min(end_inside, end_row - line * places_across_);
      if (pixel_y < 0 || pixel_y >= shape_.height || first >= end) continue;
      const int64_t pixel = pixel_y * shape_.width + first * across_.stride + x;
      visit(Stretch{line * places_across_ + first - first_row,
                    (tap - first_tap) * bytes,
                    {plane * shape_.height * shape_.width * kBlockBytes + pixel * bytes, bytes, end - first,
                     across_.stride * bytes}});
    }
  }
}

void Image::Read(Transfer& transfer, int64_t band, int64_t first_row, int64_t count) const {
  Span span;
  ForEachStretch(band, first_row, count, [&](const Stretch& stretch) { span.Cover(stretch.pixels); });
  if (span.empty()) return;
  const int64_t cut = std::clamp(wrap_.at, span.begin, span.end);
  transfer.Reads({span.begin, cut - span.begin});
  transfer.Reads({cut - wrap_.back, span.end - cut});
}

void Image::Gather(int64_t band, int64_t first_row, int64_t count, const uint8_t* from, uint8_t* to,
                   Cargo cargo) const {
  const int64_t used_bytes = std::min<int64_t>(row_bytes() - band * kBlockBytes, kBlockBytes);
  const int64_t real_rows = used_bytes > 0 ? std::clamp<int64_t>(rows() - first_row, 0, count) : 0;
  cargo.FillArbitrarily(to + real_rows * kBlockBytes, (count - real_rows) * kBlockBytes);
  for (int64_t row = 0; used_bytes < kBlockBytes && row < real_rows; ++row) {
    std::memset(to + row * kBlockBytes + used_bytes, 0, kBlockBytes - used_bytes);
  }
  ForEachStretch(band, first_row, count, [&](const Stretch& stretch) {
    const auto [start, bytes, pixels, stride] = stretch.pixels;
    uint8_t* const top = to + stretch.row * kBlockBytes + stretch.column;
    if (bytes == kBlockBytes && stride == kBlockBytes && start + pixels * kBlockBytes <= wrap_.at) {
      std::memcpy(top, from + start, pixels * kBlockBytes);
      return;
    }
    for (int64_t pixel = 0; pixel < pixels; ++pixel) {
      const int64_t offset = start + pixel * stride;
      std::memcpy(top + pixel * kBlockBytes, from + offset - (offset < wrap_.at ? 0 : wrap_.back), bytes);
    }
  });
}

}  // namespace ascemu
