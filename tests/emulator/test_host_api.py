"""ACL, the platform's figures, torch_npu's tools for tests, and torch's CMake package."""

import shutil
import sys

from support import DATA, orchestrate

from orchestrator.system import tools


def test_acl_and_platform(tmp_path):
    script = f"bisheng -Wall -Werror '{DATA}/host_api.cpp' -o app && ./app"
    done = orchestrate("exec", "--", "sh", "-c", script, cwd=tmp_path)
    assert dict(line.split("=") for line in done.stdout.split()) == {
        "plan": "6,64,7",
        "steps": "4,1,2",
        "unrecorded": "100000",
        "recorded": "0",
        "elapsed": "nan",
        "rows": "abcd",
        "against_its_kind": "abab",
        "error": "107001",
        "cleared": "0",
        "foreign": "100000",
        "ub": str((192 - 16) * 1024 - 256),
        "blocks": "4",
        "outer": "192,64,110",
        "cores": "40",
        "soc": "Ascend910B3,-1,3",
        "captured": "",
        "replayed": "xb",
        "blocking": "107030",
        "waiting": "107027",
        "spoilt": "507903",
    }
    assert [line for line in done.stderr.splitlines() if line.startswith("logged")] == ["logged 7"]


def test_aclnns_sum(tmp_path):
    script = f"bisheng -Wall -Werror '{DATA}/aclnn_sum.cpp' -lopapi -lnnopbase -o app && ./app"
    done = orchestrate("exec", "--", "sh", "-c", script, cwd=tmp_path)
    assert dict(line.split("=") for line in done.stdout.split()) == {
        "widened": "0,4000000010",
        "rows": "0,6,15.5",
        "view": "0,5,11.5",
        "all": "0,21.5",
        "repeated": "161002,0,0",
        "misshapen": "161002,0,0",
    }
    assert done.returncode == 0, done.stderr
    for use, status, words in (("long", 1, "self covers bytes 0 to 28"), ("task", 3, "in a task")):
        done = orchestrate("exec", "--", "./app", use, cwd=tmp_path)
        assert (done.returncode, words in done.stderr) == (status, True), done.stderr


def test_tools_of_torch_npu():
    done = orchestrate("exec", "--", sys.executable, DATA / "npu_test_tools.py")
    assert (done.returncode, "Ran 3 tests" in done.stderr) == (0, True), done.stderr


def test_torch_is_found_without_a_cuda_toolkit(tmp_path):
    # A CUDA build of torch differs in that this file stops CMake where there is no toolkit.
    torch = tmp_path / "torch"
    shutil.copytree(tools.torch_dir() / "share/cmake", torch / "share/cmake")
    (torch / "share/cmake/Caffe2/Caffe2Config.cmake").write_text('message(FATAL_ERROR "no CUDA toolkit")')
    for folder in ("include", "lib"):
        (torch / folder).symlink_to(tools.torch_dir() / folder)
    (tmp_path / "CMakeLists.txt").write_text(
        "cmake_minimum_required(VERSION 3.16)\nproject(p CXX)\nfind_package(Torch REQUIRED)\n"
        "add_library(p SHARED p.cpp)\ntarget_link_libraries(p ${TORCH_LIBRARIES} -Wl,--no-undefined)\n"
    )
    (tmp_path / "p.cpp").write_text(
        "namespace at { int get_num_threads(); }\nint n = at::get_num_threads();\n"
    )
    script = f"cmake -B b '-DCMAKE_PREFIX_PATH={torch}/share/cmake' && cmake --build b"
    done = orchestrate("exec", "--", "sh", "-c", script, cwd=tmp_path)
    assert done.returncode == 0, done.stderr


def test_floats_of_the_operator_library(tmp_path):
    (tmp_path / "floats.cpp").write_text("""
#include <cstdio>
#include <opdev/fp16_t.h>
int main() {
  op::fp16_t third = 1.0 / 3, large = 2048, one = uint16_t{0x3c00};
  op::bfloat16 coarse(third);
  large += one;
  std::printf("%x %x %g %g %g %zu", third.val, coarse.value, float(large + one), large + 1.0f, float(one),
              sizeof(one) + sizeof(coarse));
}""")
    for options in ("", "--npu-arch=dav-2201"):
        script = f"bisheng {options} -Wall -Werror floats.cpp -lascend_hal -o app && ./app"
        done = orchestrate("exec", "--", "sh", "-c", script, cwd=tmp_path)
        assert done.stdout == "3555 3eab 2048 2049 1 4", done.stderr


def test_checks_of_the_operator_library(tmp_path):
    (tmp_path / "checks.cpp").write_text("""
#include "log/log.h"
int Check(int rows) {
  OP_LOGI("Add", "hidden");
  OP_CHECK_IF(rows < 1, OP_LOGE(std::string("Add"), "%d rows", rows), return 3);
  return 0;
}
int main() { return Check(1) + 2 * Check(0); }""")
    done = orchestrate("exec", "--", "sh", "-c", "bisheng checks.cpp -o app && ./app", cwd=tmp_path)
    logged = [line for line in done.stderr.splitlines() if "[Add]" in line]
    assert (done.returncode, logged) == (6, ["[Add] 0 rows"])
