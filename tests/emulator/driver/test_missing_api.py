"""Whose fault a compiler's error is. A line's comment names the gap; without one it is a mistake."""

import subprocess

import pytest
from support import orchestrate

from orchestrator.emulator.driver.missing_api import missing_api
from orchestrator.emulator.driver.reporting import remarks
from orchestrator.system import tools
from orchestrator.targets.emulator import EmulatorTarget

KERNEL = """\
#include "kernel_operator.h"
#include "lib/matmul_intf.h"
using namespace AscendC; using T = LocalTensor<float>;
void a(T x) { Mmadd(x); }
void b(T x) { Add(x, x, 8); }
void c(T x, LocalTensor<half> h) { Add(x, x, h, 8); }
void d(T x) { Add(x, x, x, 8, 8); }
void e(T x) { x.GetSiz(); }
void f() { RoundMode::CAST_NEAREST; }
void g() { SoftMaxTilingFunc(); }
void h() { AscendC::aclrtMalloc(); }
void i() { SetMaskCount(1); }
void q(float x) { asc_atomic_add(&x, __float2int_rn(x)); }
int o() { return blockDim; }
void j(T x) { AscendC::Conv2D(x); }  // AscendC::Conv2D
void p() { AscendC::SetLoopModeParaImpl(); }  // AscendC::SetLoopModeParaImpl
void k(T x) { Reg::ComplexMulKernel(x); }  // Reg::ComplexMulKernel
void l(TPipe* p) { p->InitSpmBuffer(8); }  // TPipe::InitSpmBuffer
void m() { GemmTiling tiling; }  // GemmTiling
void n() { T x(0, 0); }  // LocalTensor with 2 arguments
void r(void (*)(const T&, const T&, const int32_t&)) { r(Exp<float>); }  // a pointer to the function Exp
void (*s)(const T&, const T&, const int32_t&) = Abs<float>;  // a pointer to the function Abs
void t(void (*)(int)) { t(e); }
using namespace ConvApi;  // ConvApi
using namespace Ascendc;
ASCENDC_TPL_ARGS_DECL(Op, 1);  // ASCENDC_TPL_ARGS_DECL
"""
HOST = """\
#include "exe_graph/runtime/tiling_context.h"
#include "tiling/tiling_api.h"
#include "acl/acl.h"
using namespace AscendC; ge::Shape s; uint32_t n; void a() { aclrtMaloc(); }
void b() { aclrtMalloc(1); }
void c(platform_ascendc::PlatformAscendC* p) { p->GetCoreNumAvi(); }
void d() { platform_ascendc::CoreMemType::L3; }
void e() { aclrtBinaryUnLoad(0); }  // aclrtBinaryUnLoad
void i() { aclCreateScalar(0); }  // aclCreateScalar
void f() { AscendC::Mc2CcTilingConfig(); }  // AscendC::Mc2CcTilingConfig
void g(gert::TilingContext* c) { c->GetAttrs(); }  // gert::TilingContext
void h() { ge::AscendString t; }  // ge::AscendString
"""


@pytest.mark.parametrize(("source", "is_kernel"), [(KERNEL, True), (HOST, False)], ids=["clang", "g++"])
def test_errors(tmp_path, source, is_kernel):
    root = EmulatorTarget().environment(print).toolchain_root
    (path := tmp_path / "code.cpp").write_text(source)
    compiler = [root / "bin/bisheng", "--npu-arch=dav-2201"] if is_kernel else [tools.host_compiler()]
    command = [*compiler, f"-I{root}/include", "-c", path, "-o", "/dev/null"]
    printed = subprocess.run(
        command, capture_output=True, text=True, env={"LC_ALL": "C", "PATH": "/usr/bin:/bin"}
    )
    found = {}
    for error in remarks(printed.stderr):
        if error.is_error:
            found[error.line] = found.get(error.line) or missing_api(error.message + error.notes, root)
    lines = enumerate(source.splitlines()[3:], 4)
    assert found == {number: line.partition("  // ")[2] or None for number, line in lines}


@pytest.mark.parametrize(
    ("source", "gap"),
    [
        ("__global__ __aicore__ void kernel() { QuantMode_t::NoQuant; }", "bisheng's built-in QuantMode_t"),
        ("__global__ __aicore__ void kernel() { pset_b32(0); }", "bisheng's built-in pset_b32"),
        ("__global__ __aicore__ void kernel() { set_mask_norm(); }", "bisheng's built-in set_mask_norm"),
    ],
)
def test_what_only_bisheng_compiles_is_a_gap(tmp_path, source, gap):
    (tmp_path / "code.asc").write_text(source)
    done = orchestrate("exec", "--", "bisheng", "--npu-arch=dav-2201", "-c", "code.asc", cwd=tmp_path)
    assert done.returncode == 3
    assert f"The emulator lacks {gap}. [unsupported_api]" in done.stderr


@pytest.mark.parametrize(
    ("header", "is_gap"),
    [("lib/pad/pad.h", True), ("kernel_event.h", True), ("softmax_tiling.h", False), ("lib/mine.h", False)],
)
def test_header(tmp_path, header, is_gap):
    assert missing_api(f"'{header}' file not found", tmp_path) == (f"the header {header}" if is_gap else None)
