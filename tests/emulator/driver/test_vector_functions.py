"""What bisheng refuses of vector functions, each beside its twin, and what they cost the scalar unit."""

import torch
from emulated import run_kernel

from orchestrator import Options, execute_command

# The parameter that is refused, its twin, the argument of each, and words of the error.
PARAMETERS = [
    ("float& p", "float p", "number", "number", "'p' as a reference"),
    ("float* p", "__ubuf__ float* p", "&number", "ub", "not into UB"),
    ("__gm__ float* p", "const __ubuf__ float* p", "gm", "ub", "not into UB"),
    ("void (*p)()", "Wide p", "nullptr", "Wide{}", "not into UB"),
]
HEAD = '#include "kernel_operator.h"\nusing namespace AscendC::Reg;\nstruct Wide { int rows[8]; };\n'
KERNEL = "__global__ __vector__ void k(__gm__ float* gm, float number) { __ubuf__ float* ub = nullptr; %s }\n"


def exit_code(path, source, arch="dav-3510"):
    path.write_text(HEAD + source)
    done = execute_command(["bisheng", f"--npu-arch={arch}", "-c", str(path), "-o", f"{path}.o"], Options())
    return done.exit_code


def functions(pairs):
    lines = [f"__simd_vf__ void f{n}({parameter}) {{}}\n" for n, (parameter, _) in enumerate(pairs)]
    calls = " ".join(f"asc_vf_call<f{n}>({argument});" for n, (_, argument) in enumerate(pairs))
    return "".join(lines) + KERNEL % calls


def test_parameters_are_numbers_and_pointers_into_ub(tmp_path, capfd):
    twins = functions([(twin, argument) for _, twin, _, argument, _ in PARAMETERS])
    assert exit_code(tmp_path / "k.asc", twins) == 0
    assert exit_code(tmp_path / "k.asc", functions([(each[0], each[2]) for each in PARAMETERS])) != 0
    printed = [line for line in capfd.readouterr().err.splitlines() if ": error: the vector function" in line]
    for number, (line, (*_, words)) in enumerate(zip(printed, PARAMETERS, strict=True)):
        assert f"k.asc:{number + 4}:" in line
        assert words in line


def test_dav_2201_has_none(tmp_path, capfd):
    source = "__simd_vf__ void f() { CreateMask<float>(); }\n" + KERNEL % "f();"
    assert exit_code(tmp_path / "k.asc", source, "dav-2201") != 0
    assert "dav-2201 has no vector functions" in capfd.readouterr().err


def test_calls_that_do_not_compile_say_why(tmp_path, capfd):
    source = """
struct Op { __simd_vf__ void Member() {} };
__simd_vf__ void f() {
  RegTensor<bfloat16_t> b; RegTensor<float> x; RegTensor<int8_t> i; MaskReg m;
  Exp(b, b, m); Mul<float, MaskMergeMode::MERGING>(x, x, x, m); Cast(i, x, m);
  __ubuf__ half* p = nullptr; RegTensor<half> h; RegTensor<int16_t> at;
  LoadAlign(x, p); StoreAlign(p, b, m); Add<half>(x, x, x, m); Gather(h, p, at, m); Cast(x, h, m);
}
"""
    assert exit_code(tmp_path / "k.asc", source + KERNEL % "f(); asc_vf_call<&Op::Member>();") != 0
    printed = capfd.readouterr().err
    for words in (
        "Exp does not take bfloat16_t",
        "Mul has no MaskMergeMode::MERGING",
        "float to int8_t",
        "is a member",
        "LoadAlign is for half here, but its register holds float",
        "StoreAlign is for half here",
        "Add is for half here",
        "Gather of half does not take indices of int16_t",
        "half to float needs RegLayout::ZERO",
    ):
        assert words in printed


RUNS = """
#include "utils/debug/asc_dump.h"
#include "basic_api/reg_compute/kernel_reg_compute_utils.h"
#include "kernel_operator.h"
using namespace AscendC;
__simd_vf__ void Spin(int64_t turns) {
  Reg::RegTensor<int32_t> r;
  for (int i = 0; i < turns; ++i) Reg::Arange(r, i * 3);
  printf("after %d turns\\n", turns);
  asc_dump(r, 7, 2);
}
extern "C" __global__ __mix__(1, 1) void run(GM_ADDR, int64_t turns) { asc_vf_call<Spin>(turns); }
"""


def test_a_function_prints_and_runs_on_the_vector_unit_alone(capfd):
    short, long = (run_kernel(RUNS, "run", torch.zeros(1), each, arch="dav-3510") for each in (5, 1000))
    assert short.findings == long.findings == []
    printed = capfd.readouterr().out
    assert printed.count("after 5 turns") == 1
    assert "[12, 13]" in printed
    few, many = (each.launch["cores"][0] for each in (short, long))
    assert few["scalar_instructions"] == many["scalar_instructions"]
    assert many["vector_repeats"] - few["vector_repeats"] == 995
