// LoadData's image-to-column form, and its registers.

#include "ascendc/cube/load_image.h"

#include <algorithm>
#include <cstring>
#include <optional>
#include <vector>

#include "operations/copy/paths.h"
#include "operations/core_kinds.h"
#include "operations/cube/image.h"
#include "operations/cube/squares.h"
#include "report/findings.h"
#include "rules/parameters.h"
#include "support/rounding.h"

namespace ascemu {

struct LoadRegisters {
  std::optional<ImageShape> shapes[2];
  Scalar padding;
  ImageRepeat repeat;
  // dav-3510's library keeps what SetLoadDataRepeat gets, and sets the register with each LoadData.
  ImageRepeat kept_repeat;
  int64_t boundary = 0;
};

namespace {

constexpr int64_t kLeastBoundary = 1024;

template <typename Change>
void SetRegister(const Call& call, Change change) {
  if (!RunsOn(CoreKind::kCube, call)) return;
  const Event event(call);
  change(StateOf(event.core.load_registers));
}

FilterAxis Checked(const Instruction& instruction, const FilterAxis& axis, const char* stride,
                   const char* size, const char* dilation) {
  FilterAxis checked{RequireWithin(instruction.call, stride, axis.stride, 1, 63),
                     instruction.Truncate(size, axis.size, 8) + (axis.adds_256 ? 256 : 0), 1, false};
  if (checked.size > 1)
    checked.dilation = RequireWithin(instruction.call, dilation, axis.dilation, 1, UINT8_MAX);
  return checked;
}

void RequirePossibleChannels(const Call& call, int64_t channels, int bits) {
  const int64_t per_block = kBlockBytes * 8 / bits;
  const int64_t rest = channels % per_block;
  const int64_t least = bits == 4 ? 8 : 4;
  if (rest == 0 || (rest >= least && (rest & (rest - 1)) == 0)) return;
  Fault({"parameter_invalid", call.site,
         Format("%s: channelSize is %ld, which leaves %ld channels after the last whole %ld.", call.api,
                channels, rest, per_block),
         Format(
             "Round it up to a multiple of %ld. Only a power of two from %ld may be left, in a packed plane.",
             per_block, least)});
}

void WarnOfPartialFractal(const Call& call, const char* name, int64_t first, int64_t length, int64_t unit,
                          int64_t whole) {
  if (length % unit == 0 || RoundUp(first + length, unit) >= whole) return;
  WarnOfParameter(call,
                  Format("%s is %ld, and the reference wants a multiple of %ld unless the matrix ends there.",
                         name, length, unit),
                  "The emulator loads whole fractals. Round it up.");
}

// The rectangles of one instruction, joined into a matrix of whole fractals.
struct Rectangles {
  int64_t all_rows() const { return rows * (repeat.goes_across ? 1 : repeat.repeats); }
  int64_t all_bands() const { return bands * (repeat.goes_across ? repeat.repeats : 1); }

  // Calls `visit(band, row, joined_band, joined_row)` for the top of each rectangle's each band.
  template <typename Visitor>
  void ForEachBand(Visitor visit) const {
    for (int64_t i = 0; i < repeat.repeats; ++i) {
      const int64_t right = repeat.goes_across ? i : 0;
      const int64_t down = i - right;
      for (int64_t band = 0; band < bands; ++band) {
        visit(first_band + right * repeat.stride + band, first_row + down * repeat.stride * kFractalRows,
              right * bands + band, down * rows);
      }
    }
  }

  int64_t first_row, first_band, rows, bands;
  ImageRepeat repeat;
};

// Where the fractals of the result lie. Zz has those of the same rows together, and Nz those of a band.
struct Result {
  int64_t fractals_down, bands, down_step, band_step;
};

Result ResultOf(const Call& call, const Rectangles& all, const Square& square, bool transposes, Space space) {
  const int64_t per_band = kBlockBytes * 8 / square.bits;
  const int64_t down =
      transposes ? DivideUp(all.all_bands() * per_band, kFractalRows) : all.all_rows() / kFractalRows;
  const int64_t bands = transposes ? DivideUp(all.all_rows(), per_band) : all.all_bands();
  if (!CurrentChip().is_2201()) {
    if (bands > 1)
      RequireWithin(call, "the dstStride of SetLoadDataRepeatWithStride", all.repeat.destination_stride, 1,
                    UINT16_MAX);
    return {down, bands, kFractalBytes, all.repeat.destination_stride * kFractalBytes};
  }
  if (space == Space::kL0B) return {down, bands, kFractalBytes, down * kFractalBytes};
  if (!transposes && all.repeat.goes_across && all.repeat.repeats > 1 && down > 1) {
    Fault(
        {"unsupported_api", call.site,
         Format("The emulator lacks %s with a repeatMode of 1 and more than 16 rows, on dav-2201.", call.api),
         "This is no verdict on the kernel. Run it with --target npu."},
        Severity::kUnsupported);
  }
  return {down, bands, bands * kFractalBytes, kFractalBytes};
}

// What dav-3510's LoadData puts into the register. It goes by enTranspose even for L0B, which always
// transposes.
int64_t StrideFromExtents(const Call& call, const ImageColumns& asked, Space space, bool has_bands) {
  const int64_t stride = DivideUp(asked.transposes ? asked.columns : asked.rows, kFractalRows);
  if (space == Space::kL0B && has_bands && stride != DivideUp(asked.columns, kFractalRows)) {
    WarnOfParameter(
        call,
        "the reference says that L0B ignores enTranspose, but dav-3510's library spaces the bands by it.",
        "The emulator follows the library. Set enTranspose.");
  }
  return stride;
}

void Load(Instruction& instruction, const Local& dst, const Local& src, const Image& image,
          const Rectangles& all, bool transposes, Scalar padding) {
  const Square square(BitsOf(dst));
  const Result result = ResultOf(instruction.call, all, square, transposes, dst.space);
  Transfer transfer(instruction, dst, src);
  if (result.down_step == kFractalBytes) {
    transfer.Writes({0, result.fractals_down * kFractalBytes, result.bands, result.band_step});
  } else {
    transfer.Writes({0, result.fractals_down * result.down_step});
  }
  // Those are checked first, since they bound the work that follows.
  all.ForEachBand(
      [&](int64_t band, int64_t row, int64_t, int64_t) { image.Read(transfer, band, row, all.rows); });

  const int64_t squares_down = DivideUp(all.all_rows(), square.down * kFractalRows);
  const int64_t squares_across = DivideUp(all.all_bands(), square.across);
  const int64_t band_bytes = squares_down * square.down * kFractalBytes;
  const int64_t bytes = squares_across * square.across * band_bytes;
  std::vector<uint8_t> staged(2 * bytes);
  transfer.Perform([&](const uint8_t* from, uint8_t* to, Cargo cargo) {
    uint8_t* matrix = staged.data();
    int64_t matrix_step = band_bytes;
    cargo.FillWith(padding, dst.element_bytes, matrix, bytes);
    all.ForEachBand([&](int64_t band, int64_t row, int64_t joined_band, int64_t joined_row) {
      image.Gather(band, row, all.rows, from, matrix + joined_band * band_bytes + joined_row * kBlockBytes,
                   cargo);
    });
    if (transposes) {
      // A square may reach beyond the rectangles.
      const int64_t filled = all.all_rows() * kBlockBytes;
      for (int64_t band = 0; band < all.all_bands(); ++band) {
        cargo.FillArbitrarily(matrix + band * band_bytes + filled, band_bytes - filled);
      }
      cargo.FillArbitrarily(matrix + all.all_bands() * band_bytes, bytes - all.all_bands() * band_bytes);
      matrix_step = squares_across * square.down * kFractalBytes;
      square.TransposeMatrix(matrix, band_bytes, matrix + bytes, matrix_step, squares_down, squares_across);
      matrix += bytes;
    }
    for (int64_t band = 0; band < result.bands; ++band) {
      for (int64_t down = 0; down < result.fractals_down; ++down) {
        std::memcpy(to + band * result.band_step + down * result.down_step,
                    matrix + band * matrix_step + down * kFractalBytes, kFractalBytes);
      }
    }
  });
}

}  // namespace

void SetImageShape(const Call& call, const ImageShape& shape, bool is_right) {
  SetRegister(call, [&](LoadRegisters& registers) {
    RequireWithin(call, "l1H", shape.height, 0, INT16_MAX);
    RequireWithin(call, "l1W", shape.width, 0, INT16_MAX);
    registers.shapes[is_right] = shape;
  });
}

void SetImagePadding(const Call& call, Scalar value) {
  SetRegister(call, [&](LoadRegisters& registers) { registers.padding = value; });
}

void SetImageRepeat(const Call& call, const ImageRepeat& repeat, ImageColumns::Stride stride) {
  SetRegister(call, [&](LoadRegisters& registers) {
    RequireWithin(call, "repeatTime", repeat.repeats, 0, UINT8_MAX);
    if (repeat.repeats > 1) RequireWithin(call, "repeatStride", repeat.stride, 0, UINT16_MAX);
    const bool is_kept = !CurrentChip().is_2201() && stride == ImageColumns::Stride::kFromExtents;
    (is_kept ? registers.kept_repeat : registers.repeat) = repeat;
  });
}

void SetImageBoundary(const Call& call, int64_t bytes) {
  SetRegister(call, [&](LoadRegisters& registers) {
    RequireArch(call, 2201, "", "Split the load where it should wrap around.");
    if (bytes != 0) RequireWithin(call, "a boundary other than 0", bytes, kLeastBoundary, UINT32_MAX);
    registers.boundary = bytes;
  });
}

void RefuseEarlierForm(const Call& call, const char* form, const char* instead) {
  if (!RunsOn(CoreKind::kCube, call)) return;
  Fault({"dtype_unsupported", call.site,
         Format("dav-%d has no %s with %s.", CurrentChip().arch, call.api, form),
         Format("The call does nothing there. Use %s.", instead)});
}

void LoadImageColumns(const Call& call, const Local& dst, const Local& src, const ImageColumns& asked) {
  if (!RunsOn(CoreKind::kCube, call)) return;
  const Path path = FindPath(call, dst, src, {paths::kL1ToL0A, paths::kL1ToL0B});
  Instruction instruction(call, path.pipe);
  LoadRegisters& registers = StateOf(instruction.core.load_registers);
  const std::optional<ImageShape>& shape = registers.shapes[asked.uses_right_shape];
  if (!shape) {
    Fault(
        {"parameter_invalid", call.site,
         Format("%s takes the image's shape from FMATRIX_%s, which has not been set.", call.api,
                asked.uses_right_shape ? "RIGHT" : "LEFT"),
         "Call SetFmatrix with the mode that fMatrixCtrl chooses. LoadData itself sets only FMATRIX_LEFT."});
  }
  const int64_t channels = instruction.Truncate("channelSize", asked.channels, 16);
  const int64_t rows = instruction.Truncate("mExtension", asked.rows, 16);
  const int64_t columns = instruction.Truncate("kExtension", asked.columns, 16);
  const auto is_empty = [](const FilterAxis& axis) { return axis.size == 0 && !axis.adds_256; };
  if (shape->height * shape->width * channels == 0 || rows * columns == 0 || is_empty(asked.across) ||
      is_empty(asked.down))
    return;

  const bool is_2201 = CurrentChip().is_2201();
  const bool transposes = asked.transposes || path.to == Space::kL0B;
  RequireWidth(call, dst, is_2201 ? (transposes ? 16 | 32 : 4 | 8 | 16 | 32) : 8 | 16 | 32);
  const int bits = BitsOf(dst);
  const int64_t per_band = kBlockBytes * 8 / bits;
  RequirePossibleChannels(call, channels, bits);
  const int64_t first_row = RequireWithin(call, "mStartPt", asked.first_row, 0, INT16_MAX);
  const int64_t first_column = instruction.Truncate("kStartPt", asked.first_column, 16);
  if (first_column % per_band != 0) {
    Fault({"parameter_invalid", call.site,
           Format("%s: kStartPt is %ld, which is no multiple of %ld.", call.api, first_column, per_band),
           "It counts elements, and a load starts on a fractal, which is 32 bytes wide."});
  }
  if (!is_2201 && asked.stride == ImageColumns::Stride::kFromExtents) {
    registers.repeat = registers.kept_repeat;
    registers.repeat.destination_stride =
        StrideFromExtents(call, asked, path.to, RoundUp(rows, kFractalRows) > per_band);
  }
  if (registers.repeat.repeats == 0) return;

  Local source = src;
  Image::Wrap wrap;
  if (registers.boundary != 0) {
    RequireWithin(call, "under SetLoadDataBoundary, the address of src", src.address, 0,
                  registers.boundary - 1);
    wrap = {registers.boundary - src.address, registers.boundary};
    source.buffer_begin = 0;
  }
  const Image image(*shape, Checked(instruction, asked.across, "strideW", "filterW", "dilationFilterW"),
                    Checked(instruction, asked.down, "strideH", "filterH", "dilationFilterH"),
                    channels * bits / 8, wrap);
  WarnOfPartialFractal(call, "kExtension", first_column, columns, per_band, image.row_bytes() * 8 / bits);
  if (bits != 32) WarnOfPartialFractal(call, "mExtension", first_row, rows, kFractalRows, image.rows());
  const Rectangles all{first_row, first_column / per_band, RoundUp(rows, kFractalRows),
                       DivideUp(columns, per_band), registers.repeat};
  Load(instruction, dst, source, image, all, transposes, registers.padding);
}

}  // namespace ascemu
