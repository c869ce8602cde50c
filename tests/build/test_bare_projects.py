"""CMake projects that are not tasks, in the shapes that CANN's users give them."""

import shutil
from pathlib import Path

import pytest
from support import DATA, edit, only_finding, orchestrate

from orchestrator import Options, build_tasks, verify_tasks

NESTED = """\
cmake_minimum_required(VERSION 3.16)
find_package(ASC REQUIRED)
project(nested LANGUAGES ASC CXX)
include(../cmake/flags.cmake)
set_source_files_properties(../common/kernel.cpp PROPERTIES LANGUAGE ASC)
add_executable(app main.cpp ../common/kernel.cpp)
target_include_directories(app PRIVATE ${CMAKE_CURRENT_SOURCE_DIR}/..)
"""
KERNEL = """\
#include "shared/value.h"
__global__ __vector__ void k(float* x, unsigned n) {
  if (x != nullptr) *x = 1.0f / VALUE;
}
int Launch() { k<<<1, nullptr, nullptr>>>(nullptr, 1); return __NPU_ARCH__ != 3510; }
"""


@pytest.fixture
def legacy(tmp_path):
    return shutil.copytree(DATA / "legacy_launch", tmp_path / "legacy")


@pytest.fixture
def nested(tmp_path):
    for name, text in {
        "project/CMakeLists.txt": NESTED,
        "project/main.cpp": "int Launch();\nint main() { return Launch(); }\n",
        "cmake/flags.cmake": "add_compile_options($<$<COMPILE_LANGUAGE:ASC>:--npu-arch=dav-2201>)\n",
        "common/kernel.cpp": KERNEL,
        "shared/value.h": "#define VALUE 4\n",
        "unrelated/big.h": "",
    }.items():
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_text(text)
    return tmp_path / "project"


def build(project, arch="910b3", **options):
    (run,) = build_tasks(project, Options(arch=arch, **options)).runs
    return run


def output_of(run):
    assert run.findings == []
    done = orchestrate("exec", "--arch", run.arch, "--", run.artifacts["executable"])
    assert done.returncode == 0, done.stderr
    return done.stdout


def test_legacy_library_follows_the_chip_and_not_the_hosts_options(legacy):
    edit(legacy / "CMakeLists.txt", "ascendc_library(", "add_compile_options(-hno-unused)\nascendc_library(")
    assert output_of(build(legacy, "950pr_9599")) == "3510121"


def test_callers_are_recompiled_only_when_a_kernels_parameters_change(legacy):
    run = build(legacy)
    (caller,) = Path(run.artifacts["workspace"]).rglob("main.cpp.o")
    compiled_at = caller.stat().st_mtime_ns
    edit(legacy / "kernels.cpp", "+ OFFSET", "- OFFSET")
    assert output_of(build(legacy)) == "2200921"
    assert caller.stat().st_mtime_ns == compiled_at

    edit(legacy / "kernels.cpp", "int32_t value", "float value")
    assert output_of(build(legacy)) == "2200921"


def test_asc_package_gives_launch_headers_under_make(legacy):
    cmake = legacy / "CMakeLists.txt"
    package = "set(ENABLE_ACLRT_LAUNCH ON)\nfind_package(ASC)\nproject(p LANGUAGES ASC CXX)"
    edit(cmake, "project(legacy_launch LANGUAGES CXX)", package)
    edit(cmake, "include($ENV", "# include($ENV")
    edit(cmake, "host_intf_pub ", "")
    edit(cmake, "STATIC", "SHARED")
    script = "cmake -B b -DCMAKE_ASC_ARCHITECTURES=dav-2201 >&2 && make -C b >&2 && b/app"
    done = orchestrate("exec", "--", "sh", "-c", script, cwd=legacy)
    assert (done.returncode, done.stdout) == (0, "2201121"), done.stderr


def test_bisheng_serves_as_the_c_and_cxx_compiler(tmp_path):
    (tmp_path / "a.c").write_text("int answer(void) { int class = 42; return class; }\n")
    (tmp_path / "b.cpp").write_text('extern "C" int answer();\nint main() { return answer(); }\n')
    script = "bisheng -c a.c && bisheng -E b.cpp | grep -q main && bisheng a.o b.cpp -o app && ./app"
    assert orchestrate("exec", "--", "sh", "-c", script, cwd=tmp_path).returncode == 42


def test_project_is_copied_with_what_it_uses_of_its_parent(nested):
    run = build(nested, "950pr_9599")
    assert output_of(run) == ""
    assert not list(Path(run.artifacts["workspace"]).rglob("big.h"))


def test_warning_outlives_the_compile_and_goes_with_its_cause(nested):
    line = edit(nested.parent / "common/kernel.cpp", "VALUE;", "float(n);")
    for strict, outcome in ((False, "ok"), (False, "ok"), (True, "kernel_fail")):
        run = build(nested, strict=strict)
        finding = only_finding(run)
        assert (run.outcome, finding.kind) == (outcome, "unsigned_float_cast")
        assert (finding.file, finding.line) == ("../common/kernel.cpp", line)
    assert f"kernel.cpp:{line}" in orchestrate("exec", "--", run.artifacts["executable"]).stderr

    edit(nested.parent / "common/kernel.cpp", "/ float(n);", "/ int(n);")
    assert build(nested).findings == []


def test_bare_project_cannot_be_verified(legacy):
    (run,) = verify_tasks(legacy).runs
    assert (run.outcome, run.findings[0].kind) == ("kernel_fail", "contract")
