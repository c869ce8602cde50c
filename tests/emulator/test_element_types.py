"""Types that the vendor refuses when a call is instantiated, each beside its nearest twin that compiles."""

import pytest

from orchestrator import execute_command

# The call, its wrong types, its right ones, and the message.
CASES = {
    "dav-2201": [
        ("Add(d, s, s, 8)", "bfloat16_t", "half", "Add does not take bfloat16_t on dav-2201."),
        ("Muls(d, s, T(1), 8)", "uint32_t", "int32_t", "Muls does not take uint32_t on dav-2201."),
        ("Subs(d, s, T(1), 8)", "float", None, "dav-2201 has no Subs."),
        (
            "And(d, s, s, 8, 1, {})",
            "int32_t",
            "int16_t",
            "And with a mask does not take int32_t on dav-2201.",
        ),
        ("Axpy(d, s, T(1), 8)", "float, half", "half, float", "Axpy does not add float into half."),
        ("ReduceMax(d, s, s, 8)", "int32_t", "float", "ReduceMax does not take int32_t on dav-2201."),
        (
            "Cast(d, s, {}, 8)",
            "half, bfloat16_t",
            "half, float",
            "dav-2201 has no Cast from half to bfloat16_t.",
        ),
        # The vendor checks these only in debug mode.
        ("And(d, s, s, 8); Brcb(d, s, 1, {}); SetAtomicAdd<T>()", None, "int64_t", None),
    ],
    "dav-3510": [
        ("Div(d, s, s, 8)", "bfloat16_t", "int32_t", "Div does not take bfloat16_t on dav-3510."),
        (
            "Add(d, s, s, 8, 1, {})",
            "int64_t",
            "bfloat16_t",
            "Add with a mask does not take int64_t on dav-3510.",
        ),
        ("Tanh(d, s, 8)", "bfloat16_t", "half", "Tanh does not take bfloat16_t on dav-3510."),
        ("SetAtomicAdd<T>()", "int64_t", "int32_t", "SetAtomicAdd does not take int64_t on dav-3510."),
        ("Cast(d, s, {}, 8); Add(s, s, s, 8)", None, "int64_t, half", None),
    ],
}


@pytest.mark.parametrize("arch", CASES)
def test_wrong_type_is_refused_in_a_branch_that_never_runs(tmp_path, arch):
    lines, expected = ['#include "kernel_operator.h"', "using namespace AscendC;"], []
    for call, wrong, right, message in CASES[arch]:
        for types in filter(None, (right, wrong)):
            name = f"F{len(lines)}"
            lines.append(
                f"template <typename T, typename D = T> __aicore__ void {name}() {{ LocalTensor<D> d; "
                f"LocalTensor<T> s; if (sizeof(T) == 3) {{ {call}; }} }} template void {name}<{types}>();"
            )
        expected += [(len(lines), message)] if wrong else []
    (source := tmp_path / "k.asc").write_text("\n".join(lines) + "\n")
    done = execute_command(["bisheng", f"--npu-arch={arch}", "-c", str(source), "-o", f"{source}.o"])
    assert (done.exit_code, sorted((each.line, each.message) for each in done.findings)) == (1, expected)
    assert all(
        each.kind == ("cast" if "Cast" in each.message else "dtype") + "_unsupported"
        for each in done.findings
    )
