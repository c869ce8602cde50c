"""The headers that tiling code includes, on the host and in kernels."""

from support import DATA, orchestrate

from orchestrator import execute_command

MATMUL_PLAN = """#include "tiling/tiling_api.h"
int main(int count, char**) {
  matmul_tiling::MultiCoreMatmulTiling planner(*platform_ascendc::PlatformAscendCManager::GetInstance());
  planner.SetShape(16, 16, 0);
  TCubeTiling plan;
  return planner.GetTiling(plan) == -1 && count > 1;
}
"""
VECTOR_KERNEL = """#include "kernel_tiling/kernel_tiling.h"
#include "lib/matmul_intf.h"
namespace NpuArch {}  // Only the host's headers have an enum of this name.
using namespace matmul;
struct Plan { uint32_t count; };
__global__ __vector__ void k() { REGISTER_TILING_DEFAULT(NAME); GetBlockIdx(); }
"""


def test_graph_types(tmp_path):
    script = f"bisheng -std=c++17 -Wall -Wextra -Werror '{DATA}/graph_types.cpp' -o app && ./app"
    done = orchestrate("exec", "--", "sh", "-c", script, cwd=tmp_path)
    assert dict(line.split("=") for line in done.stdout.split()) == {
        "stored": "512",
        "seen": "51",
        "scalar": "1",
        "same": "100",
        "overflow": "1",
        "data": "9",
        "type": "DT_BFLOAT16,DT_INT64",
        "format": "ND,29",
        "bytes": "2,1004,-1",
    }, done.stderr


def test_a_run_that_fails_is_told_why_the_planner_refused(tmp_path):
    source, app = tmp_path / "plan.cpp", str(tmp_path / "app")
    source.write_text(MATMUL_PLAN)
    assert execute_command(["bisheng", "-std=c++17", str(source), "-o", app]).exit_code == 0
    probing, failing = execute_command([app]), execute_command([app, "fail"])
    assert (probing.exit_code, probing.findings, probing.notes) == (0, [], [])
    (note,) = failing.notes
    assert note.startswith("plan.cpp:6: GetTiling returned -1: the shape is 16 x 16 x 0")


def test_vector_kernel_may_include_matmul_and_register_a_plan_that_exists(tmp_path):
    source = tmp_path / "k.asc"
    source.write_text(VECTOR_KERNEL)
    command = ["bisheng", "--npu-arch=dav-2201", "-c", str(source), "-o", f"{source}.o"]
    runs = [execute_command([*command, f"-DNAME={name}"]) for name in ("Plan", "Plann")]
    assert [(run.exit_code, run.findings) for run in runs] == [(0, []), (1, [])]
