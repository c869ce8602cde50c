// Reads one request on each line, as setters with their numbers, and prints its plan as JSON, or null.

#include <iterator>
#include <sstream>

#include "tiling/tiling_api.h"

using namespace matmul_tiling;

// A nested struct starts on 8 bytes, and the whole ends on them.
namespace optiling {
BEGIN_TILING_DATA_DEF(Nested)
TILING_DATA_FIELD_DEF(int32_t, first);
TILING_DATA_FIELD_DEF_STRUCT(TCubeTiling, cube);
TILING_DATA_FIELD_DEF(int16_t, last);
END_TILING_DATA_DEF;
}  // namespace optiling

struct Saved {
  int64_t first;
  TCubeTiling cube;
  int64_t last;
};

int Call(MultiCoreMatmulTiling& planner, const std::string& setter, const std::vector<int>& v) {
  const auto type = [&] { return std::tuple(TPosition(v[0]), CubeFormat(v[1]), DataType(v[2])); };
  if (setter == "A" || setter == "B" || setter == "C" || setter == "Bias") {
    const auto [position, format, element] = type();
    if (setter == "A") return planner.SetAType(position, format, element, v[3]);
    if (setter == "B") return planner.SetBType(position, format, element, v[3]);
    if (setter == "C") return planner.SetCType(position, format, element);
    return planner.SetBiasType(position, format, element) + planner.EnableBias(true);
  }
  if (setter == "Dim") return planner.SetDim(v[0]);
  if (setter == "Shape") return planner.SetShape(v[0], v[1], v[2]);
  if (setter == "OrgShape") return planner.SetOrgShape(v[0], v[1], v[2], v[3]);
  if (setter == "SingleShape") return planner.SetSingleShape(v[0], v[1], v[2]);
  if (setter == "FixSplit") return planner.SetFixSplit(v[0], v[1], v[2]);
  if (setter == "AlignSplit") return planner.SetAlignSplit(v[0], v[1], v[2]);
  if (setter == "SingleRange") return planner.SetSingleRange(v[0], v[1]);
  if (setter == "SplitRange") return planner.SetSplitRange(v[0], v[1], v[2]);
  if (setter == "BufferSpace") return planner.SetBufferSpace(v[0], v[1]);
  if (setter == "Traverse") return planner.SetTraverse(MatrixTraverse(v[0]));
  if (setter == "BatchNum") return planner.SetBatchNum(v[0]);
  if (setter == "Sparse") return planner.SetSparse(true);
  if (setter == "SplitK") return planner.EnableMultiCoreSplitK(true), 0;
  if (setter == "Schedule") return planner.SetMatmulConfigParams(1, false, ScheduleType(v[0])), 0;
  std::abort();
}

int main() {
  for (std::string line; std::getline(std::cin, line);) {
    MultiCoreMatmulTiling planner(*platform_ascendc::PlatformAscendCManager::GetInstance());
    std::istringstream calls(line);
    int refused = 0;
    for (std::string call; std::getline(calls, call, ';');) {
      std::istringstream words(call);
      std::string setter;
      words >> setter;
      refused -= Call(planner, setter, {std::istream_iterator<int>(words), {}});
    }
    optiling::Nested nested;
    if (planner.GetTiling(nested.cube) == -1) {
      std::cout << "null\n";
      continue;
    }
    Saved saved{};
    if (nested.GetDataSize() != sizeof(saved)) std::abort();
    nested.SaveToBuffer(&saved, sizeof(saved));
    int cores, along_m, along_n;
    planner.GetCoreNum(cores, along_m, along_n);
    SysTilingTempBufSize sizes;
    MultiCoreMatmulGetTmpBufSize(nested.cube, sizes);
#define PRINT(name) << ",\"" #name "\":" << saved.cube.name
    std::cout << "{\"refused\":" << refused << ",\"grid\":[" << along_m << "," << along_n
              << "],\"l1\":" << sizes.l1Size ASCEMU_CUBE_TILING_FIELDS(PRINT) << "}\n";
  }
}
