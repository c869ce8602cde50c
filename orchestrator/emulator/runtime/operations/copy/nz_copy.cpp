// DataCopy between plain matrices and the Nz layout.

#include <algorithm>
#include <cstring>
#include <vector>

#include "ascendc/fractal_copy.h"
#include "operations/copy/paths.h"
#include "operations/copy/transfer.h"
#include "report/findings.h"
#include "rules/parameters.h"
#include "support/rounding.h"

namespace ascemu {
namespace {

constexpr int64_t kMostMatrices = 4095;
constexpr int64_t kMostRows = 16384;
constexpr int64_t kPackedColumns = 4;

// A copy with every stride in bytes.
struct NzShape {
  int64_t row_bytes() const { return columns * element_bytes; }
  int64_t bands() const { return DivideUp(row_bytes(), band_bytes); }
  bool empty() const { return matrices == 0 || rows == 0 || columns == 0; }
  Runs SourceOf(int64_t matrix) const {
    if (is_column_major) return {matrix * source_matrix_step, rows * element_bytes, columns, pitch};
    return {matrix * source_matrix_step, row_bytes(), rows, pitch};
  }

  int64_t matrices, rows, columns, element_bytes;
  int64_t source_matrix_step, pitch;
  int64_t band_bytes, band_step, row_step, matrix_step;
  bool is_column_major;
};

// Strides that the copy does not use may hold anything.
NzCopy Checked(const Instruction& instruction, NzCopy copy, const Local& dst) {
  const Call& call = instruction.call;
  const bool is_narrow = CurrentChip().is_2201();
  const auto count = [&](const char* name, int64_t value, int64_t least, int64_t most) {
    return RequireWithin(call, name, instruction.Truncate(name, value, 16), least, most);
  };
  copy.matrices = count(copy.is_column_major ? "dnNum" : "ndNum", copy.matrices, 0, kMostMatrices);
  copy.rows = count("nValue", copy.rows, 0, kMostRows);
  copy.columns = instruction.Truncate("dValue", copy.columns, is_narrow ? 16 : 21);
  if (copy.matrices == 0 || copy.rows == 0 || copy.columns == 0) return copy;
  RequireWidth(call, dst, 4 | 8 | 16 | 32);
  const int64_t element_bytes = dst.element_bytes;
  if ((copy.is_column_major ? copy.columns : copy.rows) > 1) {
    if (copy.source_pitch == 0) RequireWithin(call, "srcDValue", 0, 1, is_narrow ? UINT16_MAX : UINT32_MAX);
    copy.source_pitch = instruction.Truncate("srcDValue", copy.source_pitch, is_narrow ? 16 : 40);
  }
  if (copy.matrices > 1) {
    copy.source_matrix_stride =
        instruction.Truncate(copy.is_column_major ? "srcDnMatrixStride" : "srcNdMatrixStride",
                             copy.source_matrix_stride, is_narrow ? 16 : 40);
    copy.matrix_stride = instruction.Truncate("dstNzMatrixStride", copy.matrix_stride, is_narrow ? 16 : 32);
    if (copy.matrix_stride * element_bytes % kBlockBytes != 0) {
      Fault({"parameter_invalid", call.site,
             Format("%s: dstNzMatrixStride is %ld elements, which is no multiple of 32 bytes.", call.api,
                    copy.matrix_stride),
             "It counts elements, while dstNzC0Stride and dstNzNStride count blocks of 32 bytes."});
    }
  }
  if (copy.packs_narrow_rows) {
    RequireWithin(call, "with enableSmallC0, dValue", copy.columns, 0, kPackedColumns);
    return copy;
  }
  if (copy.rows > 1) copy.row_stride = count("dstNzNStride", copy.row_stride, 1, kMostRows);
  if (copy.columns * element_bytes <= kBlockBytes) return copy;
  copy.band_stride = count("dstNzC0Stride", copy.band_stride, 1, kMostRows);
  if (copy.row_stride == 1 && copy.band_stride < copy.rows) {
    Report(Severity::kError,
           {"parameter_invalid", call.site,
            Format("%s: bands of %ld rows overlap, since dstNzC0Stride is %ld.", call.api, copy.rows,
                   copy.band_stride),
            "dstNzC0Stride is the height of the matrix in dst: usually nValue, rounded up to 16."});
  }
  return copy;
}

NzShape ShapeOf(const Instruction& instruction, const NzCopy& asked, const Local& dst) {
  const int64_t size = dst.element_bytes;
  const NzCopy copy = asked.checks_limits ? Checked(instruction, asked, dst) : asked;
  const int64_t band_bytes = copy.packs_narrow_rows ? kPackedColumns * size : kBlockBytes;
  return {copy.matrices,
          copy.rows,
          copy.columns,
          size,
          copy.source_matrix_stride * size,
          copy.source_pitch * size,
          band_bytes,
          copy.band_stride * kBlockBytes,
          copy.packs_narrow_rows ? band_bytes : copy.row_stride * kBlockBytes,
          copy.matrix_stride * size,
          copy.is_column_major};
}

template <typename T>
void ArrangeColumns(const NzShape& shape, const uint8_t* from, uint8_t* to) {
  const int64_t per_band = shape.band_bytes / sizeof(T);
  for (int64_t column = 0; column < RoundUp(shape.columns, per_band); ++column) {
    uint8_t* const top = to + column / per_band * shape.band_step + column % per_band * sizeof(T);
    for (int64_t row = 0; row < shape.rows; ++row) {
      T element = 0;
      if (column < shape.columns)
        std::memcpy(&element, from + column * shape.pitch + row * sizeof(T), sizeof(T));
      std::memcpy(top + row * shape.row_step, &element, sizeof(T));
    }
  }
}

void ArrangeRows(const NzShape shape, const uint8_t* from, uint8_t* to) {
  const int64_t whole_bands = shape.row_bytes() / kBlockBytes;
  const int64_t rest = shape.row_bytes() % kBlockBytes;
  // A few rows at a time, since both the rows and the bands often lie a power of two apart, and evict each
  // other.
  constexpr int64_t kRowsAtOnce = 4;
  for (int64_t first = 0; first < shape.rows; first += kRowsAtOnce) {
    const int64_t end = std::min(first + kRowsAtOnce, shape.rows);
    for (int64_t band = 0; band < whole_bands; ++band) {
      for (int64_t row = first; row < end; ++row) {
        // The rows are too short for the CPU to foresee the next ones.
        __builtin_prefetch(from + (row + 2 * kRowsAtOnce) * shape.pitch + band * kBlockBytes);
        std::memcpy(to + band * shape.band_step + row * shape.row_step,
                    from + row * shape.pitch + band * kBlockBytes, kBlockBytes);
      }
    }
  }
  for (int64_t row = 0; rest != 0 && row < shape.rows; ++row) {
    uint8_t* const last = to + whole_bands * shape.band_step + row * shape.row_step;
    std::memcpy(last, from + row * shape.pitch + whole_bands * kBlockBytes, rest);
    std::memset(last + rest, 0, shape.band_bytes - rest);
  }
}

// Packed rows end with zeros up to a whole block.
int64_t TrailingZeros(const NzShape& shape) {
  return RoundUp(shape.rows * shape.band_bytes, kBlockBytes) - shape.rows * shape.band_bytes;
}

void Arrange(const NzShape& shape, const uint8_t* source, uint8_t* result) {
  for (int64_t matrix = 0; matrix < shape.matrices; ++matrix) {
    const uint8_t* const from = source + matrix * shape.source_matrix_step;
    uint8_t* const to = result + matrix * shape.matrix_step;
    if (!shape.is_column_major) {
      ArrangeRows(shape, from, to);
    } else if (shape.element_bytes == 1) {
      ArrangeColumns<uint8_t>(shape, from, to);
    } else if (shape.element_bytes == 2) {
      ArrangeColumns<uint16_t>(shape, from, to);
    } else {
      ArrangeColumns<uint32_t>(shape, from, to);
    }
    std::memset(to + shape.rows * shape.band_bytes, 0, TrailingZeros(shape));
  }
}

void WriteBands(Transfer& transfer, const NzShape& shape) {
  for (int64_t matrix = 0; matrix < shape.matrices; ++matrix) {
    const int64_t start = matrix * shape.matrix_step;
    if (shape.rows == 1 || shape.row_step == shape.band_bytes) {
      transfer.Writes(
          {start, shape.rows * shape.band_bytes + TrailingZeros(shape), shape.bands(), shape.band_step});
    } else if (shape.band_step == kBlockBytes) {
      transfer.Writes({start, shape.bands() * kBlockBytes, shape.rows, shape.row_step});
    } else {
      for (int64_t band = 0; band < shape.bands(); ++band) {
        transfer.Writes({start + band * shape.band_step, kBlockBytes, shape.rows, shape.row_step});
      }
    }
  }
}

// The vendor composes the copies to and from UB in software, which falls short of its reference.
void WarnOfSoftwareCopy(const Call& call, const Path& path, const NzCopy& copy) {
  const bool is_dense = copy.rows == 1 || copy.source_pitch == copy.columns;
  const char* ignored = nullptr;
  if (copy.matrices > 1) {
    ignored = "more than one matrix";
  } else if (path.from == Space::kUb) {
    if (!is_dense) ignored = "a srcDValue other than dValue";
  } else if (copy.rows > 1 && copy.row_stride != 1) {
    ignored = "a dstNzNStride other than 1";
  } else if (copy.source_matrix_stride != 0 || copy.matrix_stride != 0) {
    ignored = "a stride between matrices other than 0";
  }
  if (ignored == nullptr) return;
  WarnOfParameter(
      call,
      Format("from %s to %s, the vendor's library does not treat %s as its reference says.",
             NameOf(path.from), NameOf(path.to), ignored),
      "The emulator follows the reference. Copy each band with DataCopyPad to be sure of the chip.");
}

template <typename Source>
void CopyAlong(const Call& call, const Path& path, const Local& dst, const Source& src, const NzCopy& copy) {
  if (!TakesPath(call, path)) return;
  Instruction instruction(call, path.pipe);
  ReachAcross(instruction, path);
  const NzShape shape = ShapeOf(instruction, copy, dst);
  if (shape.empty()) return;
  if (path.core == CoreKind::kVector && copy.checks_limits) WarnOfSoftwareCopy(call, path, copy);
  Transfer transfer(instruction, dst, src);
  for (int64_t matrix = 0; matrix < shape.matrices; ++matrix) transfer.Reads(shape.SourceOf(matrix));
  WriteBands(transfer, shape);
  transfer.Perform([&](const uint8_t* from, uint8_t* to, Cargo) { Arrange(shape, from, to); });
}

}  // namespace

void CopyToNz(const Call& call, const Local& dst, const Global& src, const NzCopy& copy) {
  using namespace paths;
  const bool is_plain = !copy.is_column_major && !copy.packs_narrow_rows;
  const Path path =
      is_plain ? FindPath(call, dst, src, {kGmToL1, kGmToUb}) : FindPath(call, dst, src, {kGmToL1});
  CopyAlong(call, path, dst, src, copy);
}

void CopyToNz(const Call& call, const Local& dst, const Local& src, const NzCopy& copy) {
  CopyAlong(call, FindPath(call, dst, src, {paths::kUbToL1}), dst, src, copy);
}

void CopyToNz(const Call& call, const Local& dst, const Local& src, const Chunks& chunks,
              const NzCopy& copy) {
  const Path path = FindPath(call, dst, src, {paths::kUbToL1});
  if (!TakesPath(call, path)) return;
  Instruction instruction(call, path.pipe);
  ReachAcross(instruction, path);
  RequireWithin(call, "ndNum", copy.matrices, 1, 1);
  const NzShape shape = ShapeOf(instruction, copy, dst);
  if (shape.empty()) return;
  const int64_t count = RequireWithin(call, "blockCount", chunks.count, 1, kMostMatrices);
  const int64_t bytes = chunks.length;
  const int64_t source_step = RoundUp(bytes, kBlockBytes) + int64_t{chunks.source_gap} * kBlockBytes;
  const int64_t staged_step = bytes + chunks.destination_gap;
  Transfer transfer(instruction, dst, src);
  transfer.Reads({0, bytes, count, source_step});
  WriteBands(transfer, shape);
  transfer.Perform([&](const uint8_t* from, uint8_t* to, Cargo cargo) {
    const int64_t used = (shape.rows - 1) * shape.pitch + shape.row_bytes();
    std::vector<uint8_t> staged(used);
    cargo.FillArbitrarily(staged.data(), used);
    for (int64_t chunk = 0; bytes > 0 && chunk < count && chunk * staged_step < used; ++chunk) {
      std::memcpy(&staged[chunk * staged_step], from + chunk * source_step,
                  std::min(bytes, used - chunk * staged_step));
    }
    Arrange(shape, staged.data(), to);
  });
}

// The vendor's call is a DataCopyPad for each band too.
void CopyToNd(const Call& call, const Global& dst, const Local& src, const NdCopy& copy) {
  constexpr int64_t kBandColumns = 16;
  constexpr int64_t kLongestSide = 8192;
  constexpr int64_t kMostChunks = 4095;
  if (!TakesPath(call, FindPath(call, dst, src, {paths::kUbToGm}))) return;
  if (CurrentChip().is_2201()) RequireWidth(call, src, 16 | 32);
  RequireWithin(call, "ndNum", copy.matrices, 0, kMostMatrices);
  RequireWithin(call, "nValue", copy.rows, 1, kLongestSide);
  RequireWithin(call, "dValue", copy.columns, 1, kLongestSide);
  if (copy.columns > kBandColumns) RequireWithin(call, "srcNStride", copy.band_stride, 0, 4096);
  if (copy.rows > 1)
    RequireWithin(call, "dstDStride", copy.pitch, std::min(copy.columns, kBandColumns), UINT16_MAX);
  if (copy.matrices > 1) {
    RequireWithin(call, "srcNdMatrixStride", copy.source_matrix_stride, 1, 512);
    RequireWithin(call, "dstNdMatrixStride", copy.matrix_stride, 1, UINT16_MAX);
  }
  if (CurrentChip().is_2201() && copy.columns % kBandColumns != 0) {
    WarnOfParameter(call, Format("dValue is %ld, and the reference wants a multiple of 16.", copy.columns),
                    "The emulator copies exactly that many columns. Copy the last band with DataCopyPad.");
  }
  const int64_t size = src.element_bytes;
  const int64_t row_step = RoundUp(kBandColumns * size, kBlockBytes);
  for (int64_t matrix = 0; matrix < copy.matrices; ++matrix) {
    for (int64_t column = 0; column < copy.columns; column += kBandColumns) {
      const int64_t bytes = std::min(kBandColumns, copy.columns - column) * size;
      for (int64_t row = 0; row < copy.rows; row += kMostChunks) {
        Local from = src;
        from.address +=
            (matrix * copy.source_matrix_stride * 256 + column * copy.band_stride) * size + row * row_step;
        Global to = dst;
        to.address += (matrix * copy.matrix_stride + row * copy.pitch + column) * size;
        CopyChunks(call, to, from,
                   {Chunks::Form::kBytes32, static_cast<uint32_t>(std::min(kMostChunks, copy.rows - row)),
                    static_cast<uint32_t>(bytes), static_cast<uint32_t>((row_step - bytes) / kBlockBytes),
                    static_cast<uint32_t>(copy.pitch * size - bytes)});
      }
    }
  }
}

}  // namespace ascemu
