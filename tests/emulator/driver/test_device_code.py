"""What bisheng is reported to reject: each fault beside its nearest correct twin, in one compile."""

import pytest

from orchestrator import Options, execute_command
from orchestrator.emulator.driver.reporting import source_line

# The kind, the faulty statement, and its twin.
CASES = [
    ("double_in_kernel", "*f = x * 0.1;", "*f = x * 0.1f;"),
    ("double_in_kernel", "*f = x * 0.5;", "float c = 0.5; *f = x * c;"),
    ("double_in_kernel", "*i = x > 0.5;", "*i = x > float(0.5);"),
    ("double_in_kernel", "if (x <= 0.0) *i = 1;", "if (x <= 0.0f) *i = 1;"),
    ("double_in_kernel", "*f += 2.0;", "*f += 2;"),
    ("double_in_kernel", "float y =\t1.0 / x; *f = y;", "float y = 1 / x; *f = y;"),
    ("double_in_kernel", "*f = 1.0 / s;", "*f = 1.0 / kCount;"),
    ("double_in_kernel", "*f = *d;", "constexpr float k = 3.0f * 0.1; *f = k;"),
    ("double_in_kernel", "*f = x + kScale * 0.1;", "*f = x + static_cast<float>(kScale * 0.1);"),
    ("double_in_kernel", 'printf("%f", x + 0.1);', 'printf("%f %f", x + 0.1f, 0.1);'),
    (
        "double_in_kernel",
        "*f = [&]() __aicore__ { return x / 0.3; }();",
        "*f = 1.0f / sqrt(x) + std::sqrt(x);",
    ),
    ("host_function_in_kernel", "*i = Twice(u);", "*i = Twice(kCount);"),
    ("unsigned_float_cast", "*f = 1.0f / (float)u;", "*f = (float)1.0 / u;"),
    ("unsigned_float_cast", "*f = static_cast<float>(u);", "*f = static_cast<float>(kCount);"),
    ("unsigned_float_cast", "*f = float(s * sizeof(T));", "*f = float(static_cast<int32_t>(u));"),
    ("unsigned_float_cast", "*i = static_cast<uint32_t>(x);", "*i = static_cast<int32_t>(x);"),
    ("unsigned_float_cast", "*f = (float)*(uint8_t*)i;", "*f = (float)*(int8_t*)i;"),
    ("scalar_half_arithmetic", "*h = h[1] + h[2];", "*h = float(h[1]) + float(h[2]);"),
    ("scalar_half_arithmetic", "*h *= h[1];", "half c = 0.5; *h = c;"),
    ("scalar_half_arithmetic", "*h = h[1] / s;", "*h = static_cast<T>(x / s);"),
    ("scalar_bf16_cast", "*f = static_cast<float>(*b);", "*f = static_cast<float>(*h);"),
    ("scalar_bf16_cast", "*b = x;", "*b = b[1]; b[2] = static_cast<bfloat16_t>(-1.0f / 0.0f);"),
    ("host_function_in_kernel", "*i = [&] { return s; }();", "*i = [&]() __aicore__ { return s; }();"),
    (
        "host_function_in_kernel",
        "[&] { *i = 1; }();",
        "[&]() __aicore__ { struct Local { int n = 1; } local; *i = local.n; }();",
    ),
    ("address_space_dropped", "*f = *(float*)g;", "*f = *(__gm__ float*)g;"),
    ("host_function_in_kernel", "*f = std::exp(x);", "*f = x * x;"),
    ("host_function_in_kernel", "std::sort(i, i + s);", "*i = std::abs(s);"),
    ("host_function_in_kernel", "std::swap(i[0], i[1]);", "i[0] = std::move(i[1]);"),
    ("host_function_in_kernel", "*i = rand();", "*f = std::numeric_limits<float>::max();"),
    ("host_function_in_kernel", "*f = 2 * log(x);", "*f = x + x;"),
    ("host_function_in_kernel", "*i = std::min(s, 8);", "*i = std::min(kCount, 8u);"),
]
PARAMETERS = "float* f, int* i, double* d, T* h, bfloat16_t* b, float x, int s, uint32_t u, GM_ADDR g"
HEAD = """\
#include <algorithm>
#include <cmath>
#include <cstdio>
#include <cstdlib>
#include <limits>
#define GM_ADDR __gm__ uint8_t*
constexpr uint32_t kCount = 12;
constexpr float kScale = 3;
constexpr uint32_t Twice(uint32_t n) { return 2 * n; }
"""


def source(statements):
    """Each statement is in a function of its own, which a kernel calls; a host function has them all."""
    lines = [
        f"template <typename T> struct Op{n} {{ __aicore__ inline Op{n}({PARAMETERS}) {{ {statement} }} }};"
        for n, statement in enumerate(statements)
    ]
    calls = " ".join(f"Op{n}<T>(f, i, d, h, b, x, s, u, g);" for n in range(len(statements)))
    lines += ["using T = half;", f"__global__ __vector__ void k({PARAMETERS}) {{ {calls} }}"]
    on_host = " ".join(f"{{ {faulty} }}" for _, faulty, _ in CASES).replace("__aicore__", "")
    lines.append(f"void Host({PARAMETERS}) {{ {on_host} }}")
    return HEAD + "\n".join(lines) + "\n"


def warnings_of(path, statements, *flags):
    path.write_text(source(statements))
    done = execute_command(["bisheng", *flags, "-c", str(path), "-o", f"{path}.o"], Options())
    assert done.exit_code == 0
    assert {(f.severity, f.file, bool(f.hint)) for f in done.findings} <= {("warning", str(path), True)}
    return [(f.kind, statements[f.line - HEAD.count("\n") - 1]) for f in done.findings]


@pytest.mark.parametrize("flags", [(), ("-w", "-O3", "-Werror")], ids=["plain", "warnings off"])
def test_each_fault_is_found_and_no_twin(tmp_path, flags):
    statements = [statement for _, *pair in CASES for statement in pair]
    found = warnings_of(tmp_path / "k [1].asc", statements, "--npu-arch=dav-2201", *flags)
    assert found == [(kind, faulty) for kind, faulty, _ in CASES]


def test_16_bit_scalars_are_left_alone_on_3510(tmp_path):
    found = warnings_of(tmp_path / "k.asc", [faulty for _, faulty, _ in CASES], "--npu-arch=dav-3510")
    assert found == [(kind, faulty) for kind, faulty, _ in CASES if not kind.startswith("scalar_")]


@pytest.mark.parametrize("ending", [b"\n", b"\r\n", b"\r"])
def test_lines_are_counted_as_clang_counts_them(tmp_path, ending):
    (path := tmp_path / "k.asc").write_bytes(ending.join([b"one\f", b"two", b"three"]))
    assert source_line(str(path), 2) == "two"
