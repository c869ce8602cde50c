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
        ("__global__ __cube__ void k() {}", "__cube__ kernels"),
        ('extern "C" __global__ __mix__(1, 2) void k() {}', "__mix__ kernels with cube cores"),
        ("__simt_vf__ inline void f() {}", "the SIMT API of __simt_vf__"),
        ("__simd_vf__ inline void f() {}", "the register API of __simd_vf__"),
        ('#include "simt_api/asc_simt.h"', "the header simt_api/asc_simt.h"),
        ("void f(aclmdlRI model) {}", "aclmdlRI"),
        ("struct Plan { PadTiling pad; };", "PadTiling"),
        ("int f(SoftMaxTiling plan) { return plan.splitM; }", "AscendC::tiling::SoftMaxTiling::splitM"),
        ("void f() { AscendC::Mmad(); }", "AscendC::Mmad"),
        ("void f() { KERNEL_TASK_TYPE_DEFAULT(KERNEL_TYPE_MIX_AIC_1_2); }", "KERNEL_TYPE_MIX_AIC_1_2"),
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


def test_other_arch(tmp_path):
    done = compile_line(tmp_path, "", "dav-2002")
    assert (done.exit_code, [finding.kind for finding in done.findings]) == (3, ["unsupported_arch"])


@pytest.mark.parametrize(
    ("code", "status"),
    [
        ("__global__ __mix__(0, 1) void k() {}", 0),
        ("__global__ __cubee__ void k() {}", 1),
        ("void f() { AscendC::Mmadd(); }", 1),
    ],
)
def test_anything_else_is_the_commands_own_status(tmp_path, code, status):
    done = compile_line(tmp_path, code)
    assert (done.exit_code, done.findings) == (status, [])


def test_script_that_dies_of_a_gap_in_torch_npu():
    code = "import torch_npu\nassert not hasattr(torch_npu, 'npu_swiglu')\ntorch_npu.npu_rms_norm"
    done = execute_command([sys.executable, "-c", code])
    (finding,) = done.findings
    assert (done.exit_code, finding.message, finding.line) == (
        3,
        "The emulator lacks torch_npu.npu_rms_norm.",
        3,
    )
