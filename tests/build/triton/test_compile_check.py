import re

import pytest
from support import edit, kinds_of, only_finding, orchestrate

from orchestrator import Options, build_tasks, verify_tasks

pytestmark = pytest.mark.usefixtures("compiler")

TUNED = '@triton.autotune([triton.Config({"BLOCK": size}) for size in %s], key=["n"], restore_value=["out"])'


def test_an_overflow_has_its_line_its_bytes_and_a_tile_that_fits(make_task):
    task = make_task(launch="add[grid](x, y, out, n, BLOCK=131072)")
    for run in build_tasks(task, Options(arch="910b3,950pr_9599")).runs:
        finding = only_finding(run)
        assert (run.outcome, finding.kind, finding.location) == ("kernel_fail", "ub_overflow", "kernel.py:7")
        assert f"has {196608 if run.npu_arch == 'dav-2201' else 253952:,}" in finding.message
        assert "needs 1,048,576 bytes of UB" in finding.message
    edit(task / "kernel.py", "BLOCK=131072", re.search(r"BLOCK=\d+", finding.hint)[0])
    (run,) = build_tasks(task, Options(arch="950pr_9599")).runs
    assert (run.outcome, run.kernels[0].buffers[0].name) == ("ok", "UB")


def test_a_cube_buffer_is_named(make_task):
    body = """a = tl.load(x + i[:, None] * 16 + tl.arange(0, 16)[None, :])
    b = tl.load(y + tl.arange(0, 16)[:, None] * BLOCK + i[None, :])
    tl.store(out + i[:, None] * BLOCK + i[None, :], tl.dot(a, b))"""
    launch = "add[(1,)](x.repeat(9), y.repeat(9), x.new_empty(512, 512), n, BLOCK=512)"
    finding = only_finding(build_tasks(make_task(body, launch)).runs[0])
    assert finding.kind == "buffer_overflow"
    assert "of L0C" in finding.message
    assert "BLOCK=" not in finding.hint, "a smaller BLOCK would leave out most of the product"


def test_the_hint_shrinks_the_tile_and_not_the_rows_and_says_what_follows_it(make_task):
    body = """at = i[:, None] * WIDTH + tl.arange(0, WIDTH)[None, :]
    tl.store(out + at, tl.load(x + at) * 3)"""
    launch = "add[(2,)](x.repeat(300), y, x.new_empty(256, 512), n, BLOCK=128)"
    finding = only_finding(build_tasks(make_task(body, launch, "WIDTH = tl.constexpr(512)")).runs[0])
    assert "fits with BLOCK=64, and" in finding.hint
    assert "axis 0 of the grid must grow as BLOCK shrinks" in finding.hint


@pytest.mark.parametrize(("limit", "kinds"), [(65536, ["probe_failed"]), (8192, [])])
def test_the_largest_size_that_is_accepted_must_fit(make_task, limit, kinds):
    launch = "add[(1,)](x.contiguous(), y.contiguous(), out, n, BLOCK=triton.next_power_of_2(n))"
    task = make_task(launch=f"assert n <= {limit}\n{launch}")
    (task / "task.yaml").write_text("orchestrate: {probe_seconds: 30}")
    (run,) = verify_tasks(task).runs
    assert (run.correctness, kinds_of(run)) == (True, kinds)
    assert any(f"[{limit}]" in probe.description for probe in run.probes)
    assert all("bytes of UB" in each.message and "limit is too high" in each.hint for each in run.findings)


def test_lost_multibuffering_is_reported_and_a_second_build_is_cached(make_task):
    body = "for start in range(0, n, BLOCK):\n        j = start + i\n        " + make_task.body.replace(
        "+ i", "+ j"
    ).replace("i <", "j <")
    task = make_task(body, "add[(1,)](x, y, out, n, BLOCK=16384)")
    first, second = (build_tasks(task).runs[0] for _ in range(2))
    assert [kernel.lost_multibuffering for kernel in first.kernels] == [True]
    assert second.kernels == first.kernels
    assert "bishengir" not in next(task.glob(".orchestrate/*/build.log")).read_text()


def test_a_config_that_overflows_is_a_warning_while_another_fits(make_task):
    # It would also be wrong, but no card could choose it.
    body = make_task.body.replace("tl.load(y + i, mask=i < n)", "tl.load(y + i, mask=i < n) * (BLOCK < 1000)")
    (run,) = verify_tasks(make_task(body, "add[grid](x, y, out, n)", TUNED % "(65536, 256)")).runs
    assert (run.correctness, kinds_of(run)) == (True, ["config_unfit"])
    (run,) = build_tasks(make_task(body, "add[grid](x, y, out, n)", TUNED % "(65536, 131072)")).runs
    assert (run.outcome, kinds_of(run)) == ("kernel_fail", ["ub_overflow"])


def test_an_error_in_a_helper_has_the_helpers_line(make_task):
    task = make_task("tl.store(out + i, helpers.twice(tl.load(x + i)))", before="import helpers")
    (task / "helpers.py").write_text(
        "import triton\nimport triton.language as tl\n@triton.jit\ndef twice(x):\n    return tl.twice(x)\n"
    )
    finding = only_finding(build_tasks(task).runs[0])
    assert (finding.kind, finding.location) == ("compile_error", "helpers.py:5")


def test_a_launch_that_depends_on_an_earlier_result_is_found(make_task):
    launch = """
        add[grid](x * 0, y * 0, out, n, BLOCK=256)
        add[grid](x, y, out, n, BLOCK=128 if out[0].item() == 0 else 65536)
    """
    (run,) = build_tasks(make_task(launch=launch)).runs
    assert [kernel.specialisation for kernel in run.kernels] == ["fp32, BLOCK=256", "fp32, BLOCK=128"]


def test_without_the_compiler_there_is_no_verdict_unless_that_was_asked(make_task, tmp_path_factory):
    task, absent = make_task(), {"ORCHESTRATE_TOOLS_DIR": tmp_path_factory.mktemp("none")}
    done = orchestrate("verify", task, **absent)
    assert done.returncode == 3
    assert "1 passed" in done.stdout
    assert "orchestrate setup triton-ascend" in done.stdout
    assert orchestrate("verify", task, "--no-compile-check", **absent).returncode == 0
    edit(task / "kernel.py", ") + tl.load", ") - tl.load")
    assert orchestrate("verify", task, **absent).returncode == 1


def test_setup_refuses_a_python_without_wheels(tmp_path):
    done = orchestrate("setup", "triton-ascend", "--python", "true", ORCHESTRATE_TOOLS_DIR=tmp_path)
    assert done.returncode == 2
    assert "not a Python 3.10 or 3.11" in done.stderr


def test_a_global_may_be_annotated_as_a_constant(compiler, make_task):
    task = make_task(make_task.body.replace("+ tl.load", "* ONE + tl.load"), before="ONE: tl.constexpr = 1.0")
    assert build_tasks(task).exit_code == 0
