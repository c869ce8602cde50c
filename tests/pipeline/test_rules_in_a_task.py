"""The emulator's rules, as a task's verdict."""

import pytest
from support import KERNEL, edit, line_of, only_finding, orchestrate, use_cases

from orchestrator import Options, build_and_verify, verify_tasks

BRIDGE = "ascendc_op/bridge/bridge.cpp"
STUB_KERNEL = "ascendc_op/device/difference.asc"


def test_rule_fails_a_kernel_whose_output_is_right(task):
    edit(
        task / KERNEL,
        "in_queue_.EnQue(in);",
        "in_queue_.EnQue(in);\n    DataCopy(in, inputs_[0][offset], 8);",
    )
    use_cases(task, "[[torch.randn(64), torch.randn(64)]] * 2")
    (run,) = verify_tasks(task).runs
    assert (run.outcome, [case.outputs[0].wrong_elements for case in run.cases]) == ("kernel_fail", [0, 0])
    first = run.findings[0]
    assert (first.kind, first.file, first.line, first.core) == (
        "pipe_hazard",
        KERNEL,
        line_of(task / KERNEL, "DataCopy(in"),
        0,
    )
    assert {finding.case for finding in run.findings} == {0}
    assert [case.status for case in run.cases] == ["failed", "failed"]


def test_one_kernel_fits_a_950_and_not_a_910b(task):
    edit(task / KERNEL, "kInputs * tile_length_ * sizeof(T));", "90 * 1024);")
    use_cases(task, "[[torch.randn(64), torch.randn(64)]]")
    small, large = verify_tasks(task, Options(arch="910b3,950pr_9599")).runs
    assert (only_finding(small).kind, small.outcome) == ("ub_overflow", "kernel_fail")
    assert (large.findings, large.outcome) == ([], "ok")


@pytest.mark.parametrize(
    ("old", "new", "words"),
    [
        ("stream(true)", "stream(false)", "stream(false)"),
        ("Bytes(a), Bytes(b)", "Bytes(a), Bytes(b)", None),
        ("Bytes(a), Bytes(b)", "Bytes(a), Bytes(later = b.clone())", "queued since stream(true)"),
    ],
)
def test_launch_that_can_overtake_the_task_queue(stub_task, old, new, words):
    stream = "c10_npu::getCurrentNPUStream().stream(true)"
    edit(stub_task / BRIDGE, stream, "stream")
    edit(
        stub_task / BRIDGE,
        "  at::Tensor out =",
        f"  const auto stream = {stream};\n  at::Tensor later, out =",
    )
    edit(stub_task / BRIDGE, old, new)
    (run,) = verify_tasks(stub_task).runs
    assert run.outcome == "ok"
    assert [(f.kind, f.severity, f.file, words in f.message) for f in run.findings] == (
        [("stream_race", "warning", STUB_KERNEL, True)] if words else []
    )


def test_only_the_part_of_a_buffer_that_is_returned_must_be_written(stub_task):
    edit(stub_task / BRIDGE, "a.new_empty(a.sizes())", "a.new_empty({2, a.numel()})")
    edit(stub_task / "kernel.py", "difference(a, b)", "difference(a, b)[0]")
    assert verify_tasks(stub_task).runs[0].findings == []

    edit(stub_task / "kernel.py", "difference(a, b)[0]", "difference(a, b).flatten()[::2]")
    first = verify_tasks(stub_task).runs[0].findings[0]
    assert (first.kind, first.file) == ("output_unwritten", STUB_KERNEL)
    assert first.line == line_of(stub_task / STUB_KERNEL, "DataCopyPad(result")


def test_advice_names_the_users_line_and_leaves_the_verdict_alone(task):
    use_cases(task, "[[torch.randn(2**21), torch.randn(2**21)]]")
    assert build_and_verify(task).runs[0].cases[0].profile.advice == []

    # As generated it waits for memory, and a second buffer would hardly save anything.
    edit(task / KERNEL, "AscendC::Add(y,", "for (int again = 0; again < 6; ++again) AscendC::Add(y,")
    line = edit(task / KERNEL, "in_queue_, kBuffers", "in_queue_, 1")
    done = orchestrate("build-and-verify", task, "--strict")
    assert done.returncode == 0
    for report in (
        done.stdout,
        *((task / ".orchestrate" / name).read_text() for name in ("report.md", "report.html")),
    ):
        assert f"{KERNEL}:{line}: 13 tiles pass through" in report
        assert "Estimated saving: " in report
