#include "ascendc/library_formats.h"

#include <vector>

#include "library/library_call.h"
#include "operations/scratch.h"
#include "operations/vector/elements.h"
#include "rules/bounds.h"
#include "rules/element_types.h"
#include "rules/operands.h"
#include "support/dtypes.h"
#include "support/rounding.h"

namespace ascemu {
namespace {

using AscendC::DataFormat;

// Of the 16-bit elements that TransData takes. It is both C0 and N0.
constexpr int64_t kPerBlock = 16;

class Formats {
 public:
  Formats(const Axes<5>& ncdhw, DataFormat blocked)
      : batch_(ncdhw.lengths[0]),
        channels_(ncdhw.lengths[1]),
        depth_(ncdhw.lengths[2]),
        area_(ncdhw.lengths[3] * ncdhw.lengths[4]),
        is_fractal_(blocked == DataFormat::FRACTAL_Z_3D) {}

  int64_t plain_size() const { return batch_ * channels_ * depth_ * RoundUp(area_, kPerBlock); }
  int64_t blocked_size() const { return padded_batch() * RoundUp(channels_, kPerBlock) * depth_ * area_; }

  // Calls `visit` with each element's place in NCDHW, whose planes are padded, and in the other format.
  template <typename Visitor>
  void ForEach(Visitor visit) const {
    const int64_t groups = DivideUp(channels_, kPerBlock);
    for (int64_t plane = 0; plane < batch_ * channels_ * depth_; ++plane) {
      const int64_t n = plane / depth_ / channels_;
      const int64_t c = plane / depth_ % channels_;
      const int64_t d = plane % depth_;
      for (int64_t point = 0; point < area_; ++point) {
        const int64_t in_image = (d * groups + c / kPerBlock) * area_ + point;
        const int64_t block =
            is_fractal_ ? in_image * padded_batch() + n : n * depth_ * groups * area_ + in_image;
        visit(plane * RoundUp(area_, kPerBlock) + point, block * kPerBlock + c % kPerBlock);
      }
    }
  }

 private:
  int64_t padded_batch() const { return is_fractal_ ? RoundUp(batch_, kPerBlock) : batch_; }

  int64_t batch_, channels_, depth_, area_;
  bool is_fractal_;
};

}  // namespace

void ConvertFormat(const Call& call, const AscendC::TransDataConfig& config, const Axes<5>& ncdhw,
                   const Local& dst, const Local& src, const Local& scratch) {
  LibraryCall instruction(call);
  RequireType(call, src.type, takes::kTransData);
  instruction.RequireAligned(dst, "dst");
  instruction.RequireAligned(src, "src");
  const bool splits = config.srcFormat == DataFormat::NCDHW;
  const Formats formats(ncdhw, splits ? config.dstFormat : config.srcFormat);
  Elements input(src.element_bytes);
  input.Read(instruction, src, "src", 0, splits ? formats.plain_size() : formats.blocked_size());
  const int64_t size = splits ? formats.blocked_size() : formats.plain_size();
  LocateLocal(call, instruction.core, dst, "writes", "dst", 0, size * dst.element_bytes);

  constexpr int64_t kPadding = -1;
  std::vector<int64_t> sources(size, kPadding);
  formats.ForEach(
      [&](int64_t plain, int64_t blocked) { sources[splits ? blocked : plain] = splits ? plain : blocked; });
  Elements output(dst.element_bytes);
  constexpr uint16_t kZero = 0;
  for (const int64_t source : sources) source == kPadding ? output.Add(&kZero) : output.Take(input, source);
  WarnOfOverlap(call, dst, size * dst.element_bytes, src, input.size() * src.element_bytes);
  UseScratch(instruction, scratch, kRepeatBytes);
  output.Write(instruction, dst, "dst", 0);
}

}  // namespace ascemu
