"""The files, libraries and programs that projects look for in the toolchain's root."""

import re
import subprocess

import pytest
from support import orchestrate

from orchestrator.model.chips import find_chip
from orchestrator.targets import cann
from orchestrator.targets.emulator import EmulatorTarget


@pytest.fixture(scope="module")
def root():
    return EmulatorTarget().environment(print).toolchain_root


def test_package_and_libraries_by_their_paths(tmp_path):
    (tmp_path / "CMakeLists.txt").write_text("""cmake_minimum_required(VERSION 3.16)
set(cann $ENV{ASCEND_HOME_PATH})
find_package(ASC REQUIRED PATHS ${cann}/aarch64-linux/tikcpp/ascendc_kernel_cmake NO_DEFAULT_PATH)
project(p LANGUAGES ASC CXX)
add_executable(app app.cpp)
target_include_directories(app PRIVATE ${cann}/x86_64-linux/include)
target_link_libraries(app ${cann}/lib64/libascendc_runtime.a)
find_library(profiler msprofiler PATHS ${cann}/runtime/lib64 REQUIRED)
""")
    (tmp_path / "app.cpp").write_text("""#include <cstdio>
#include "acl/acl_prof.h"
#include "version/asc_devkit_version.h"
int main() { std::printf("%s %s\\n", aclrtGetSocName(), ASC_DEVKIT_VERSION_STR); return aclprofRangePop(); }
""")
    done = orchestrate("exec", "--", "sh", "-c", "(cmake -B b && cmake --build b) >&2 && b/app", cwd=tmp_path)
    assert (done.returncode, done.stdout) == (0, "Ascend910B3 9.0.0\n"), done.stderr


def test_version_files(root):
    assert cann.version(root) == "9.0.0"
    assert "Version=9.0.0\n" in (root / "compiler/version.info").read_text()


def npu_smi(root, chip, query):
    variables = EmulatorTarget().chip_variables(find_chip(chip))
    command = [root / "bin/npu-smi", *query.split()]
    return subprocess.run(command, env=variables, capture_output=True, text=True)


@pytest.mark.parametrize(
    ("chip", "query", "names"),
    [
        ("910b3", "-i 0", {}),
        ("910b3", "-i 0 -c 0", {"Chip Type": "Ascend", "Chip Name": "910B3"}),
        ("910_9382", "-i 0 -c 0", {"NPU Name": "9382", "Chip Name": "Ascend910"}),
        ("950pr_9599", "-i 0", {"NPU Name": "9599", "Chip Name": "Ascend950PR"}),
    ],
)
def test_npu_smi_names_the_chip_as_each_family_does(root, chip, query, names):
    fields = dict(re.findall(r"\t(.+?) +: (.*)", npu_smi(root, chip, f"info -t board {query}").stdout))
    assert {name: fields[name] for name in fields.keys() & {"Chip Type", "Chip Name", "NPU Name"}} == names
    assert fields["Product Name"] == "Emulator, not an NPU"


def test_a_projects_own_tensor_api_finds_the_headers_under_it(root, tmp_path):
    headers = ["include/c_api/asc_simd.h", "include/utils/base/sys_macros.h", "impl/utils/std/cmath/divide.h"]
    (tmp_path / "k.asc").write_text("".join(f'#include "{header}"\n' for header in headers))
    command = ["bisheng", "--npu-arch=dav-3510", f"-I{root}/asc", "-E", tmp_path / "k.asc"]
    done = orchestrate("exec", "--", *command)
    assert (done.returncode, "asc_mmad" in done.stdout) == (0, True), done.stderr


def test_the_librarys_headers_need_no_root_folder(tmp_path):
    (tmp_path / "k.asc").write_text('#include "sort/sort_tiling_intf.h"\n')
    done = orchestrate("exec", "--", "bisheng", "--npu-arch=dav-3510", "-E", tmp_path / "k.asc")
    assert (done.returncode, "GetSortTmpSize" in done.stdout) == (0, True), done.stderr


def test_npu_smi_lists_one_device(root):
    overview = npu_smi(root, "910b3", "info").stdout
    assert re.search(r"^\| 0 +910B3 +\| OK", overview, re.MULTILINE)
    assert "Emulator, not an NPU" in overview
    assert re.search(r"Total Count +: 1\n", npu_smi(root, "910b3", "info -l").stdout)
    assert npu_smi(root, "910b3", "info -m").stdout.splitlines()[1].split() == [
        "0",
        "0",
        "0",
        "Ascend",
        "910B3",
    ]
    assert npu_smi(root, "910b3", "info -t board -i 1").returncode == 1
    assert npu_smi(root, "910b3", "info -t power").returncode == 3


def test_npu_smi_is_no_sign_of_a_driver(root, tmp_path, monkeypatch):
    monkeypatch.setenv("PATH", f"{root}/bin:{root}/tools/bin:{tmp_path}")
    assert cann.find_driver() is None
    (tmp_path / "npu-smi").touch(0o755)
    assert cann.find_driver() == str(tmp_path / "npu-smi")
