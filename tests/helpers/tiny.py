"""A project without torch, which builds in a second."""

import subprocess
import sys

import pytest
from support import ORCHESTRATE

from orchestrator import Options, build_tasks

CMAKE = """\
cmake_minimum_required(VERSION 3.16)
find_package(ASC REQUIRED)
project(tiny LANGUAGES ASC CXX)
file(GLOB sources *.asc *.cpp)
add_library(tiny_ops SHARED ${sources})
include(flags.cmake)
"""
FLAGS = "target_compile_options(tiny_ops PRIVATE $<$<COMPILE_LANGUAGE:ASC>:--npu-arch=dav-2201>)\n"
KERNEL = """\
#include "kernel_operator.h"
#include "value.h"
__global__ __vector__ void tiny(GM_ADDR x) {
  AscendC::LocalTensor<float> a;
  // here
}
extern "C" int answer() { return __NPU_ARCH__ + VALUE; }
"""


def build(project, arch="910b3", **options):
    (run,) = build_tasks(project.parent, Options(arch=arch, **options)).runs
    return run


def answer(run):
    assert run.findings == []
    code = "import ctypes, sys; print(ctypes.CDLL(sys.argv[1]).answer())"
    command = [*ORCHESTRATE, "exec", "--", sys.executable, "-c", code, run.artifacts["library"]]
    return int(subprocess.run(command, capture_output=True, check=True).stdout)


@pytest.fixture
def project(tmp_path):
    folder = tmp_path / "tiny/ascendc_op"
    folder.mkdir(parents=True)
    for name, text in {"CMakeLists.txt": CMAKE, "flags.cmake": FLAGS, "k.asc": KERNEL}.items():
        (folder / name).write_text(text)
    (folder / "value.h").write_text("#define VALUE 0\n")
    return folder
