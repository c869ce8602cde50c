"""Under `orchestrate exec`, what the emulator lacks is no verdict, and a mistake is the command's failure."""

import sys

import pytest

from orchestrator import execute_command


def compile_line(tmp_path, code, arch="dav-2201"):
    path = tmp_path / "k.asc"
    path.write_text(f'#include "kernel_operator.h"\n{code}\n')
    return execute_command(["bisheng", f"--npu-arch={arch}", "-c", str(path), "-o", f"{path}.o"])


@pytest.mark.parametrize(
    ("code", "name"),
    [
        ("__global__ __aicpu__ void k() {}", "__aicpu__ kernels"),
        ('#include "hccl/hccl.h"', "the header hccl/hccl.h"),
        ("void f(aclrtBinHandle binary) {}", "aclrtBinHandle"),
        ("struct Plan { GemmTiling tiling; };", "GemmTiling"),
        ("void f(AscendC::TPipe& pipe) { pipe.InitSpmBuffer(8); }", "TPipe::InitSpmBuffer"),
        ("__sk__ __vector__ void f() {}", "the functions of a SuperKernel"),
        ("void f() { AscendC::Conv2D(); }", "AscendC::Conv2D"),
        (
            "void f() { KERNEL_TASK_TYPE_DEFAULT(KERNEL_TYPE_MIX_VECTOR_CORE); }",
            "KERNEL_TYPE_MIX_VECTOR_CORE",
        ),
    ],
)
def test_gap_is_named_at_its_line(tmp_path, code, name):
    done = compile_line(tmp_path, code)
    (finding,) = done.findings
    assert (done.exit_code, finding.kind, finding.message) == (
        3,
        "unsupported_api",
        f"The emulator lacks {name}.",
    )
    assert (finding.file, finding.line) == (str(tmp_path / "k.asc"), 2)


@pytest.mark.parametrize(
    ("code", "arch", "words"),
    [
        ("__simt_vf__ void f() {} __aicore__ void g() { f(); }", "dav-2201", "only dav-3510 has SIMT"),
        (
            "__global__ void k() {} void f() { k<<<1, 32, 0, nullptr>>>(); }",
            "dav-3510",
            "needs --enable-simt",
        ),
        (
            '#include "tensor_api/tensor.h"\nusing namespace AscendC::Te; __aicore__ void f(__gm__ int* p) {'
            "const auto layout = MakeFrameLayout<NDExtLayoutPtn>(8, 8); Copy(MakeCopy(CopyGM2UB{}),"
            "MakeTensor(MakeMemPtr<Location::UB, int>(0), layout), MakeTensor(MakeMemPtr(p), layout)); }",
            "dav-2201",
            "exist on dav-3510 only",
        ),
    ],
)
def test_dav_3510s_code_in_the_wrong_build_is_the_kernels_error(tmp_path, capfd, code, arch, words):
    assert compile_line(tmp_path, code, arch).exit_code == 1
    assert words in capfd.readouterr().err


def test_host_code_beside_simt_code_may_fill_a_gm_pointer(tmp_path):
    code = "__simt_vf__ void f(__gm__ int* p) { asc_atomic_add(p, 1); }\n"
    code += "struct Arguments { GM_ADDR x; }; void g(Arguments& a, uint8_t* x) { a.x = x; }"
    assert compile_line(tmp_path, code, "dav-3510").exit_code == 0


def test_other_arch(tmp_path):
    done = compile_line(tmp_path, "", "dav-2002")
    assert (done.exit_code, [finding.kind for finding in done.findings]) == (3, ["unsupported_arch"])


@pytest.mark.parametrize(
    ("code", "status"),
    [
        ("__global__ __mix__(0, 1) void k() {}", 0),
        ("__global__ __cubee__ void k() {}", 1),
        ("void f() { AscendC::Conv2DD(); }", 1),
    ],
)
def test_anything_else_is_the_commands_own_status(tmp_path, code, status):
    done = compile_line(tmp_path, code)
    assert (done.exit_code, done.findings) == (status, [])


SWALLOWING = """import contextlib, importlib.util, torch, torch_npu, torchair
assert not hasattr(torch_npu, "npu_swiglu") and getattr(torch.npu, "memory_stats", None) is None
assert not hasattr(torch.ops.npu, "npu_swiglu") and not importlib.util.find_spec("torch_npu.optim")
with contextlib.suppress(Exception): torch_npu.misspelt
with contextlib.suppress(Exception): torch.ops.npu.npu_of_the_project
with contextlib.suppress(Exception): torch_npu.npu_rms_norm(1)
with contextlib.suppress(Exception): from torch_npu import npu_gelu
with contextlib.suppress(Exception): import torch_npu.profiler
with contextlib.suppress(Exception): from torchair.ge import Tensor
with contextlib.suppress(Exception): torch.ops.npu.npu_rms_norm
getattr(torch.npu, "utilization")
"""


def test_gaps_in_torch_npu_are_reported_unless_only_asked_about():
    done = execute_command([sys.executable, "-c", SWALLOWING])
    names = "torch_npu.npu_rms_norm torch_npu.npu_gelu torch_npu.profiler torchair.ge"
    names += " torch.ops.npu.npu_rms_norm torch.npu.utilization"
    expected = [(line, f"The emulator lacks {name}.") for line, name in enumerate(names.split(), 6)]
    assert (done.exit_code, [(each.line, each.message) for each in done.findings]) == (3, expected)


def test_build_script_that_ignores_failure(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "gap.cpp").write_text('#include "acl/acl.h"\naclrtBinHandle binary;\n')
    (tmp_path / "typo.cpp").write_text('#include "acl/acl.h"\naclrtStreem stream;\n')
    (tmp_path / "CMakeLists.txt").write_text(
        "cmake_minimum_required(VERSION 3.16)\nproject(p CXX)\nfind_package(ASC)\n"
        "include(CheckIncludeFileCXX)\ncheck_include_file_cxx(hccl/hccl.h has_hccl)\nnpu_op_package(p)\n"
    )
    script = 'g++ -I"$ASCEND_HOME_PATH/include" -c gap.cpp; "$CXX" -I"$ASCEND_HOME_PATH/include" -c typo.cpp'
    done = execute_command(["sh", "-c", f"({script}; cmake -B b) >/dev/null 2>&1; true"])
    assert (done.exit_code, [(each.message, each.line) for each in done.findings]) == (
        3,
        [("The emulator lacks npu_op_package.", None), ("The emulator lacks aclrtBinHandle.", 2)],
    )
