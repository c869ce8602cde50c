#include "report/launch_log.h"

#include <cstdlib>
#include <map>
#include <string>

#include "machine/chip.h"
#include "support/text.h"

namespace ascemu {
namespace {

void AppendItem(std::string& list, const std::string& item) {
  list.append(list.empty() ? "" : ",").append(item);
}

std::string InstructionsAsJson(const Launch& launch) {
  std::map<std::string, int64_t> by_name;
  for (const auto& [call, counters] : launch.calls) {
    if (counters.calls > 0) by_name[call.api] += counters.calls;
  }
  std::string items;
  for (const auto& [name, count] : by_name) AppendItem(items, Format(R"("%s":%ld)", name.c_str(), count));
  return items;
}

// Further members of an object, or none.
template <typename Counts>
std::string ProductsAsJson(const Counts& counts) {
  if (counts.cube_instructions == 0) return "";
  return Format(R"(,"cube_instructions":%ld,"cube_fractals":%ld)", counts.cube_instructions,
                counts.cube_fractals);
}

std::string LinesAsJson(const Launch& launch) {
  std::string items;
  for (const auto& [call, counters] : launch.calls) {
    AppendItem(items, Format(R"({"api":"%s","file":%s,"line":%d,"calls":%ld,"gm_pieces":%ld,"gm_bytes":%ld,)"
                             R"("single_buffer_uses":%ld%s})",
                             call.api, JsonString(call.site.file).c_str(), call.site.line, counters.calls,
                             counters.gm_pieces, counters.gm_bytes, counters.single_buffer_uses,
                             ProductsAsJson(counters).c_str()));
  }
  return items;
}

std::string CoreAsJson(const Counters& core, const std::string& more) {
  return Format(R"({"gm_read_bytes":%ld,"gm_write_bytes":%ld,"copies_in":%ld,"copies_out":%ld,)"
                R"("vector_instructions":%ld,"vector_repeats":%ld,"scalar_gm_accesses":%ld,)"
                R"("ub_peak_bytes":%ld,"scalar_instructions":%ld%s})",
                core.gm_read_bytes, core.gm_write_bytes, core.copies_in, core.copies_out,
                core.vector_instructions, core.vector_repeats, core.scalar_gm_accesses, core.ub_peak_bytes,
                core.scalar_instructions, more.c_str());
}

std::string CoresAsJson(const Launch& launch) {
  std::string items;
  for (const Counters& core : launch.physical_cores) AppendItem(items, CoreAsJson(core, ""));
  for (const Counters& core : launch.physical_cube_cores) {
    const std::string memories =
        Format(R"(,"is_cube":true,"l1_peak_bytes":%ld,"l0a_peak_bytes":%ld,"l0b_peak_bytes":%ld,)"
               R"("l0c_peak_bytes":%ld)",
               core.l1_peak_bytes, core.l0a_peak_bytes, core.l0b_peak_bytes, core.l0c_peak_bytes);
    AppendItem(items, CoreAsJson(core, memories + ProductsAsJson(core)));
  }
  return items;
}

std::string CubeSideAsJson(const Launch& launch) {
  if (launch.makeup.cube_cores == 0) return "";
  return Format(R"(,"core_type":"%s","cube_cores":%u,"l1_bytes":%u)",
                launch.makeup.vector_cores > 0 ? "MIX_AIC" : "AI_CORE", launch.chip.cube_cores,
                launch.chip.l1_bytes);
}

}  // namespace

void LogLaunch(Launch& launch) {
  const char* path = std::getenv("ASCEND_EMULATOR_LAUNCH_LOG");
  if (path == nullptr) return;
  const Chip& chip = CurrentChip();
  const KernelLaunch& kernel = launch.kernel;
  const std::string trace = launch.trace ? Format(R"(,"trace":"%s")", launch.trace->name().c_str()) : "";
  launch.trace.reset();
  const std::string line =
      Format(R"({"kernel":%s,"file":%s,"line":%d,"chip":"%s","vector_cores":%u,"ub_bytes":%u,"blocks":%u,)"
             R"("distinct_read_bytes":%lu,"distinct_write_bytes":%lu,"tracked_ranges":%zu,)"
             R"("instructions":{%s},"lines":[%s],"cores":[%s]%s%s})"
             "\n",
             JsonString(kernel.name).c_str(), JsonString(kernel.site.file).c_str(), kernel.site.line,
             chip.soc, chip.vector_cores, chip.ub_bytes, kernel.blocks, launch.gm_read.CoveredBytes(),
             launch.gm_written.CoveredBytes(),
             launch.most_core_ranges + launch.order.tracked_ranges() + launch.gm_read.size() +
                 launch.gm_written.size(),
             InstructionsAsJson(launch).c_str(), LinesAsJson(launch).c_str(), CoresAsJson(launch).c_str(),
             CubeSideAsJson(launch).c_str(), trace.c_str());
  AppendToFile(path, line.data(), line.size());
}

}  // namespace ascemu
