// dav-3510's bit modes of LoadData: the same parameters, packed as the instructions have them.
#pragma once

#include <cstdint>

#include "ascendc/cube/raw_loads.h"

#if defined(__NPU_ARCH__) && __NPU_ARCH__ == 3510

#define ASCEMU_BITS(Type, Name, word, first, count)                                     \
  Type Get##Name() const { return ascemu::BitField(words_[word], first, count); }       \
  void Set##Name(Type value) {                                                          \
    words_[word] ^= uint64_t(ascemu::BitField(value ^ Get##Name(), 0, count)) << first; \
  }
#define ASCEMU_WORD(word)                                   \
  uint64_t GetConfig##word() const { return words_[word]; } \
  void SetConfig##word(uint64_t bits) { words_[word] = bits; }

namespace AscendC {

class Load2DBitModeParam {
 public:
  Load2DBitModeParam() = default;
  Load2DBitModeParam(const LoadData2DParamsV2& params) : transposes_(params.ifTranspose) {
    SetMStartPosition(params.mStartPosition);
    SetKStartPosition(params.kStartPosition);
    SetMStep(params.mStep);
    SetKStep(params.kStep);
    SetSrcStride(params.srcStride);
    SetDstStride(params.dstStride);
  }

  ASCEMU_BITS(uint32_t, MStartPosition, 0, 0, 16)
  ASCEMU_BITS(uint32_t, KStartPosition, 0, 16, 16)
  ASCEMU_BITS(uint16_t, MStep, 0, 32, 8)
  ASCEMU_BITS(uint16_t, KStep, 0, 40, 8)
  ASCEMU_BITS(int32_t, SrcStride, 1, 0, 16)
  ASCEMU_BITS(uint16_t, DstStride, 1, 16, 16)
  ASCEMU_WORD(0)
  ASCEMU_WORD(1)
  uint64_t GetIfTranspose() const { return transposes_; }
  void SetIfTranspose(bool transposes) { transposes_ = transposes; }

 private:
  uint64_t words_[2] = {};
  bool transposes_ = false;
};

class Load3DBitModeParam {
 public:
  Load3DBitModeParam() = default;
  template <typename T>
  Load3DBitModeParam(const LoadData3DParamsV2<T>& params) {
    SetKExtension(params.kExtension);
    SetMExtension(params.mExtension);
    SetKStartPt(params.kStartPt);
    SetMStartPt(params.mStartPt);
    SetStrideW(params.strideW);
    SetStrideH(params.strideH);
    SetFilterW(params.filterW);
    SetFilterH(params.filterH);
    SetDilationFilterW(params.dilationFilterW);
    SetDilationFilterH(params.dilationFilterH);
    SetFilterSizeW(params.filterSizeW);
    SetFilterSizeH(params.filterSizeH);
    SetTranspose(params.enTranspose);
    SetFMatrixCtrl(params.fMatrixCtrl);
    SetChannelSize(params.channelSize);
  }

  ASCEMU_BITS(uint16_t, KExtension, 0, 0, 16)
  ASCEMU_BITS(uint16_t, MExtension, 0, 16, 16)
  ASCEMU_BITS(uint16_t, KStartPt, 0, 32, 16)
  ASCEMU_BITS(uint16_t, MStartPt, 0, 48, 16)
  ASCEMU_BITS(uint8_t, StrideW, 1, 0, 6)
  ASCEMU_BITS(uint8_t, StrideH, 1, 6, 6)
  ASCEMU_BITS(uint8_t, FilterW, 1, 12, 8)
  ASCEMU_BITS(uint8_t, FilterH, 1, 20, 8)
  ASCEMU_BITS(uint8_t, DilationFilterW, 1, 28, 8)
  ASCEMU_BITS(uint8_t, DilationFilterH, 1, 36, 8)
  ASCEMU_BITS(bool, FilterSizeW, 1, 44, 1)
  ASCEMU_BITS(bool, FilterSizeH, 1, 45, 1)
  ASCEMU_BITS(bool, Transpose, 1, 46, 1)
  ASCEMU_BITS(bool, FMatrixCtrl, 1, 47, 1)
  ASCEMU_BITS(uint16_t, ChannelSize, 1, 48, 16)
  ASCEMU_WORD(0)
  ASCEMU_WORD(1)

 private:
  uint64_t words_[2] = {};
};

// The vendor's class has the height where SetFmatrix puts the width.
class SetFMatrixBitModeParams {
 public:
  SetFMatrixBitModeParams() = default;
  template <typename T>
  SetFMatrixBitModeParams(const LoadData3DParamsV2<T>& params) {
    SetL1H(params.l1H);
    SetL1W(params.l1W);
    SetPadList(params.padList);
  }

  ASCEMU_BITS(uint16_t, L1H, 0, 0, 16)
  ASCEMU_BITS(uint16_t, L1W, 0, 16, 16)
  ASCEMU_WORD(0)
  void SetPadList(const uint8_t margins[PAD_SIZE]) {
    __builtin_memcpy(reinterpret_cast<uint8_t*>(words_) + sizeof(uint32_t), margins, PAD_SIZE);
  }

 private:
  uint64_t words_[1] = {};
};

template <TPosition dst_position, TPosition src_position, typename T>
void LoadData(const LocalTensor<T>& dst, const LocalTensor<T>& src, const Load2DBitModeParam& bits,
              ASCEMU_SITE) {
  ascemu::LoadFractalBlock(
      {"LoadData", site}, dst.view(), src.view(),
      {bits.GetMStartPosition(), bits.GetKStartPosition(), bits.GetMStep(), bits.GetKStep(),
       static_cast<int16_t>(bits.GetSrcStride()), bits.GetDstStride(), bits.GetIfTranspose() != 0});
}

template <TPosition dst_position, TPosition src_position, typename T>
void LoadData(const LocalTensor<T>& dst, const LocalTensor<T>& src, const Load3DBitModeParam& bits,
              ASCEMU_SITE) {
  ascemu::LoadImageColumns(
      {"LoadData", site}, dst.view(), src.view(),
      {bits.GetChannelSize(),
       bits.GetMStartPt(),
       bits.GetKStartPt(),
       bits.GetMExtension(),
       bits.GetKExtension(),
       {bits.GetStrideW(), bits.GetFilterW(), bits.GetDilationFilterW(), bits.GetFilterSizeW()},
       {bits.GetStrideH(), bits.GetFilterH(), bits.GetDilationFilterH(), bits.GetFilterSizeH()},
       bits.GetTranspose(),
       bits.GetFMatrixCtrl(),
       ascemu::ImageColumns::Stride::kFromRegister});
}

inline void SetFmatrix(const SetFMatrixBitModeParams& bits, const FmatrixMode& mode, ASCEMU_SITE) {
  ascemu::SetImageShape({"SetFmatrix", site}, bits.GetConfig0(), mode == FmatrixMode::FMATRIX_RIGHT);
}

}  // namespace AscendC

#undef ASCEMU_BITS
#undef ASCEMU_WORD
#endif
