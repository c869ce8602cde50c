"""What the emulator lacks costs a verdict only when it is launched or called."""

import re
from pathlib import Path

import pytest
import torch
from emulated import run_kernel

from orchestrator import execute_command

SOURCE = Path(__file__).with_name("gaps.asc")
LIBRARY = SOURCE.with_name("library_gaps.asc")
GAPS = [
    pytest.param(source, kernel, number, found[2], id=kernel)
    for source in (SOURCE, LIBRARY)
    for number, line in enumerate(source.read_text().splitlines(), 1)
    if (found := re.search(r"  // ([\w, ]+): (.*)", line))
    for kernel in found[1].split(", ")
]


@pytest.mark.parametrize(("source", "kernel", "line", "what"), GAPS)
def test_launch_names_the_gap_and_its_line(source, kernel, line, what):
    outcome = run_kernel(source, kernel, torch.zeros(8, dtype=torch.int32))
    (finding,) = outcome.findings
    assert (finding.kind, finding.source, finding.message) == (
        "unsupported_api",
        "infra",
        f"The emulator lacks {what}.",
    )
    assert (finding.file, finding.line) == (str(source), line)


@pytest.mark.parametrize(
    ("source", "kernel"),
    [(SOURCE, "works"), (SOURCE, "needs_no_such_member"), (LIBRARY, "another_specialisation")],
)
def test_kernel_beside_them_runs(source, kernel):
    outcome = run_kernel(source, kernel, torch.zeros(8, dtype=torch.int32))
    assert (outcome.findings, outcome.tensors[0][0].item()) == ([], 7)


@pytest.mark.parametrize("mistake", ["Ad(x, x, x, 8);", "Add(x, x, 8);", "Scatter(x); Conv2D();"])
def test_mistake_beside_a_gap_is_still_the_projects(tmp_path, mistake):
    (tmp_path / "k.asc").write_text(
        '#include "kernel_operator.h"\nusing namespace AscendC;\n'
        "__global__ __aicore__ void mm() { Conv2D(); }\n"
        "__global__ __aicore__ void k() { LocalTensor<float> x;\n" + mistake.replace("; ", ";\n") + " }\n"
    )
    done = execute_command(["bisheng", "--npu-arch=dav-2201", "-c", f"{tmp_path}/k.asc", "-o", "/dev/null"])
    assert (done.exit_code, done.findings) == (1, [])


PROJECT = {
    "CMakeLists.txt": """cmake_minimum_required(VERSION 3.16)
project(p CXX)
set(SOC_VERSION Ascend910B3)
include($ENV{ASCEND_HOME_PATH}/compiler/tikcpp/ascendc_kernel_cmake/ascendc.cmake)
ascendc_library(kernels STATIC vector.cpp cube.cpp)
add_executable(main main.cpp)
target_link_libraries(main kernels ascendcl)
""",
    "vector.cpp": '#include "kernel_operator.h"\nextern "C" __global__ __aicore__ void add(GM_ADDR x) {}\n',
    "cube.cpp": """#include "kernel_operator.h"
#include "lib/hccl/hccl.h"
extern "C" __global__ __aicore__ void mm(GM_ADDR x) { AscendC::Conv2D(); }
int Plan(int m) { return m * sizeof(AscendC::Conv2dParams); }
""",
    "main.cpp": """#include "aclrtlaunch_add.h"
#include "aclrtlaunch_mm.h"
int Plan(int m);
int main(int, char** words) {
  ACLRT_LAUNCH_KERNEL(add)(1, nullptr, nullptr);
  if (*words[1] == 'l') ACLRT_LAUNCH_KERNEL(mm)(1, nullptr, nullptr);
  if (*words[1] == 'c') Plan(1);
}
""",
}


def test_static_library_with_launch_headers(tmp_path, monkeypatch):
    def run(*command):
        done = execute_command(command)
        return done.exit_code, [
            (each.message, each.line) for each in done.findings if each.severity == "error"
        ]

    monkeypatch.chdir(tmp_path)
    for name, text in PROJECT.items():
        (tmp_path / name).write_text(text)
    assert run("sh", "-c", "cmake -B b -G Ninja && ninja -C b") == (0, [])
    built_at = (tmp_path / "b/main").stat().st_mtime_ns
    assert run("ninja", "-C", "b") == (0, [])
    assert (tmp_path / "b/main").stat().st_mtime_ns == built_at
    unlaunched = execute_command(["b/main", "neither"])
    assert (unlaunched.exit_code, {each.kind for each in unlaunched.findings}) == (0, {"code_unchecked"})
    assert run("b/main", "launch") == (3, [("The emulator lacks AscendC::Conv2D.", 3)])
    assert run("b/main", "call") == (3, [("The emulator lacks AscendC::Conv2dParams.", 4)])


def test_a_program_with_a_kernel_for_the_ai_cpu_runs_until_it_launches_that(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "plan.aicpu").write_text("__global__ __aicpu__ unsigned Plan(void*) { return 0; }\n")
    (tmp_path / "main.asc").write_text(
        "extern __global__ __aicpu__ unsigned Plan(void*);\n__global__ __vector__ void idle() {}\n"
        "void Launch(int n) { Plan<<<1, nullptr, nullptr>>>(&n, sizeof(n)); }\n"
        "int main(int n, char**) { if (n > 1) Launch(n); }\n"
    )
    build = "bisheng -c -x aicpu plan.aicpu -o plan.o && bisheng --npu-arch=dav-2201 main.asc plan.o -o app"
    assert execute_command(["sh", "-c", f"{build} && ./app"]).exit_code == 0
    launched = execute_command(["./app", "launch"])
    assert launched.exit_code == 3
    assert "The emulator lacks __aicpu__ kernels." in [each.message for each in launched.findings]
