"""What bisheng's language refuses and accepts. Each refused line is compiled beside its valid twin."""

import re

import pytest
from support import DATA, orchestrate

from orchestrator import execute_command

HEAD = """\
#include <vector>
#include "kernel_operator.h"
using namespace AscendC;
int Host(int n) { return n; }
namespace other { int Declared(int n); __aicore__ int DeclaredForDevice(int n); }
constexpr int Constant(int n) { return n; }
int After(int n) { return n; }
__aicore__ inline int Device(int n) { return n; }
__host_aicore__ inline int Both(int n) { return n; }
struct Unmarked { Unmarked() {} };
struct Defaulted { Defaulted()
  = default; int n = 1; };
struct Base { __aicore__ virtual int Virtual() { return 1; } __aicore__ int Plain() { return 1; } };
struct Plan { int n; };
__aicore__ constexpr int Gcd(int a, int b) { return b == 0 ? a : Gcd(b, a % b); }
template <int n> __aicore__ int Unrolled(int x) { if constexpr (n > 0) return Unrolled<n - 1>(x); return x; }
"""
# Part of the error, the faulty statement, and its twin. Each list is found by another step of the driver.
CALLS = [
    ("host function 'Host'", "Host(n);", "Device(n);"),
    ("host function 'Declared'", "other::Declared(n);", "other::DeclaredForDevice(n);"),
    ("host function 'Host'", "Host(3);", "Constant(3);"),
    ("host function 'After'", "After(3);", "Both(n);"),
    ("host function 'Unmarked'", "Unmarked x;", "Defaulted x;"),
    ("virtual function", "Base x, *p = &x; p->Virtual();", "Base x, *p = &x; p->Plain();"),
    ("allocate memory", "delete new int(n);", "int x[4] = {n}; new (x) int(1);"),
    ("allocate memory", "std::vector<int> x(n);", "int x[8] = {}; x[n] = 1;"),
    ("'__gm__ uint8_t *' to 'half *'", "reinterpret_cast<half*>(gm);", "reinterpret_cast<__gm__ half*>(gm);"),
]
NARROWINGS = [
    (
        "cannot be narrowed",
        "DataCopyExtParams{1, n * sizeof(half), 0, 0, 0};",
        "DataCopyExtParams(1, n * 2, 0, 0, 0);",
    ),
    ("cannot be narrowed", "DataCopyParams p = {1, 65536, 0, 0};", "DataCopyParams p = {1, 65535, 0, 0};"),
    ("cannot be narrowed", "UnaryRepeatParams{1, 1, 8, n};", "DataCopyParams p, q{p.blockCount, 1, 0, 0};"),
]
TYPES = [
    ("'LocalTensor<bfloat16_t>'", "LocalTensor<half> x = LocalTensor<bfloat16_t>();", "LocalTensor<half> x;"),
    ("cannot be narrowed", "Plan{n * sizeof(half)};", "Plan{n * 2};"),
]


def kernels(statements):
    return [
        f"__global__ __vector__ void k{i}(GM_ADDR gm, int n) {{ {each} }}"
        for i, each in enumerate(statements)
    ]


def errors_of(tmp_path, capfd, lines):
    """The errors by line."""
    path, text = tmp_path / "k.asc", HEAD + "\n".join(lines) + "\n"
    path.write_text(text)
    done = execute_command(["bisheng", "--npu-arch=dav-2201", "-c", str(path), "-o", f"{path}.o"])
    errors = re.findall(r"k\.asc:(\d+):\d+: error: (.*)", capfd.readouterr().err)
    assert (done.exit_code, done.findings) == (1, [])
    return {text.splitlines()[int(line) - 1]: message for line, message in errors}


@pytest.mark.parametrize("cases", [CALLS, NARROWINGS, TYPES], ids=["calls", "narrowings", "types"])
def test_each_fault_is_refused_and_no_twin(tmp_path, capfd, cases):
    lines = kernels(statement for _, *pair in cases for statement in pair)
    errors = errors_of(tmp_path, capfd, lines)
    assert list(errors) == lines[::2]
    assert [
        (words, error)
        for (words, *_), error in zip(cases, errors.values(), strict=True)
        if words not in error
    ] == []


def test_narrowing_in_the_emulators_own_headers_is_not_blamed(tmp_path):
    # The variable calls for the pass with the vendor's types, in which dav-3510's gaps have 64 bits.
    copy = "DataCopyPad(GlobalTensor<half>(), LocalTensor<half>(), DataCopyExtParams(n, 2, 0, 0, 0));"
    path = tmp_path / "k.asc"
    path.write_text(HEAD + kernels([copy])[0])
    assert (
        execute_command(["bisheng", "--npu-arch=dav-3510", "-c", str(path), "-o", f"{path}.o"]).exit_code == 0
    )


def test_host_code_cannot_call_the_device(tmp_path, capfd):
    faulty = "int f(int n) { return Device(n); }"
    errors = errors_of(tmp_path, capfd, [faulty, "int g(int n) { return Both(n); }"])
    assert errors == {faulty: "call to the __aicore__ function 'Device' from host code"}


def test_only_recursion_at_run_time_is_refused(tmp_path, capfd):
    faulty = "__aicore__ int Sum(int n) { return n > 0 ? n + Sum(n - 1) : 0; }"
    errors = errors_of(tmp_path, capfd, [faulty, *kernels(["Sum(n); Gcd(32, 12); Unrolled<3>(n);"])])
    assert errors == {faulty: "device code cannot recurse at run time, as 'Sum' does"}


@pytest.mark.parametrize(
    ("source", "arch", "printed"),
    [
        ("language_forms.asc", "dav-2201", "1 2 3 4 5 6 7 8"),
        ("host_filled_struct.asc", "dav-2201", "7"),
        ("host_pass.asc", "dav-2201", "2201 4402 host 1"),
        ("host_and_threads.asc", "dav-3510", "2 21 4 23 100000 0 100000 later"),
    ],
)
def test_valid_source_runs_without_a_word(tmp_path, source, arch, printed):
    flags = [f"--npu-arch={arch}", "-Wall", "-Werror", "-MD", "-MF", tmp_path / "rule"]
    built = orchestrate("exec", "--", "bisheng", *flags, DATA / source, "-o", tmp_path / "program")
    assert (built.returncode, "warning" in built.stderr) == (0, False), built.stderr
    assert source in (tmp_path / "rule").read_text()
    done = orchestrate("exec", "--arch", arch, "--", tmp_path / "program")
    assert (done.returncode, done.stdout.strip(), "warning" in done.stderr) == (0, printed, False)


def test_struct_copied_out_of_gm_is_a_warning(tmp_path):
    path = tmp_path / "k.asc"
    path.write_text(HEAD + kernels(["Plan plan = *reinterpret_cast<__gm__ Plan*>(gm);"])[0])
    done = execute_command(["bisheng", "--npu-arch=dav-2201", "-c", str(path), "-o", f"{path}.o"])
    assert (done.exit_code, [(each.kind, each.line) for each in done.findings]) == (
        0,
        [("address_space_dropped", HEAD.count("\n") + 1)],
    )


@pytest.mark.parametrize(("name", "arch"), [("dav-c220-cube", 2201), ("dav-c310-cube", 3510)])
def test_the_name_of_a_cube_core_gives_its_arch(tmp_path, name, arch):
    path = tmp_path / "k.asc"
    path.write_text(f"static_assert(__NPU_ARCH__ == {arch});\n")
    done = execute_command(["ccec", f"--cce-aicore-arch={name}", "-c", str(path), "-o", f"{path}.o"])
    assert (done.exit_code, done.findings) == (0, [])


def test_empty_arch_is_the_projects_mistake(tmp_path, capfd):
    (tmp_path / "k.asc").touch()
    done = execute_command(["bisheng", "--npu-arch=", "-c", str(tmp_path / "k.asc")])
    assert (done.exit_code, done.findings) == (1, [])
    assert "--npu-arch is empty" in capfd.readouterr().err


@pytest.mark.parametrize(
    ("macro", "kinds"), [("__NPU_DEVICE__", []), ("__CCE_AICORE__", ["unsupported_api"])]
)
def test_template_that_only_the_host_names_is_compiled_or_no_verdict(tmp_path, macro, kinds):
    path = tmp_path / "k.asc"
    path.write_text(
        "template <int n> __global__ __vector__ void k() {}\n"
        f"#ifndef {macro}\nint main() {{ k<1><<<1, nullptr, nullptr>>>(); }}\n#endif\n"
    )
    done = execute_command(["bisheng", "--npu-arch=dav-2201", str(path), "-o", f"{path}.out"])
    assert (done.exit_code, [each.kind for each in done.findings]) == (3 if kinds else 0, kinds)
