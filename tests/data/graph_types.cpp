// Prints what the graph engine's types answer.

#include "graph/utils/type_utils.h"
#include "kernel_tiling/kernel_tiling.h"
#include "register/op_def_registry.h"

static_assert(sizeof(TCubeTiling) == 200);

struct NamesTheFramework {
  gert::TilingParseContext* context;
  fe::PlatFormInfos* platform;
};

int main() {
  int64_t lengths[] = {7, 9};
  const gert::Tensor tensor({{17, 3}, {1, 2, 16, 16}}, {ge::FORMAT_ND, ge::FORMAT_FRACTAL_NZ, {}},
                            gert::kOnHost, ge::DT_BF16, lengths);
  gert::Shape built;
  const int64_t scalar = built.GetShapeSize();
  built.AppendDim(17).AppendDim(3);
  using ge::TypeUtils;
  std::cout << "stored=" << tensor.GetShapeSize() << " seen=" << tensor.GetOriginShape().GetShapeSize()
            << " scalar=" << scalar << " same=" << (built == tensor.GetOriginShape())
            << (built == gert::Shape{17}) << (built == gert::Shape{17, 4}) << " overflow="
            << (gert::Shape{1L << 40, 1L << 40}.GetShapeSize() == gert::Shape::kInvalidDimValue)
            << " data=" << tensor.GetData<int64_t>()[1]
            << " type=" << TypeUtils::DataTypeToSerialString(tensor.GetDataType()) << ","
            << TypeUtils::DataTypeToSerialString(ge::DT_INT64)
            << " format=" << TypeUtils::FormatToSerialString(tensor.GetOriginFormat()) << ","
            << tensor.GetStorageFormat() << " bytes=" << ge::GetSizeByDataType(ge::DT_BF16) << ","
            << ge::GetSizeByDataType(ge::DT_INT4) << "," << ge::GetSizeByDataType(ge::DT_STRING) << "\n";
}
