"""Whatever a task's Python does, there is a finding, a log, and no process left."""

import os
import signal
import subprocess
from pathlib import Path

import pytest
from support import ORCHESTRATE, append, edit, is_running, line_of, only_finding, use_cases, wait_until

from orchestrator import Options, build_and_verify, verify_tasks

CALL = "return torch.ops.npu.my_op(x0, x1)"


@pytest.fixture
def task(task):
    use_cases(task, "[[torch.randn(n), torch.randn(n)] for n in (5, 6, 7)]")
    return task


def run_with(task, body, **options):
    line = edit(task / "kernel.py", CALL, body.replace("\n", "\n        ") + f"\n        {CALL}")
    (run,) = build_and_verify(task, Options(**options)).runs
    return run, line


def test_exception_fails_its_case_only(task):
    run, line = run_with(task, "if len(x0) == 6: raise ValueError('no six')")
    finding = only_finding(run)
    assert (finding.kind, finding.file, finding.line, finding.case) == ("exception", "kernel.py", line, 1)
    assert "ValueError: no six" in finding.message
    assert [case.status for case in run.cases] == ["passed", "failed", "passed"]
    assert (run.outcome, run.error_source, run.stages["profile"].status) == (
        "kernel_fail",
        "kernel",
        "skipped",
    )


def test_crash_keeps_the_log(task):
    run, line = run_with(task, "print('last words'); import ctypes; ctypes.string_at(8)")
    finding = only_finding(run)
    assert (finding.kind, finding.file, finding.line) == ("crash", "kernel.py", line)
    assert "SIGSEGV" in finding.message
    assert [case.error for case in run.cases] == [finding.message] * 3
    assert "last words" in Path(run.artifacts["verify_log"]).read_text()


@pytest.mark.parametrize("leaving", ["import os; os._exit(0)", "raise SystemExit(0)"])
def test_exit_status_0_is_not_a_pass(task, leaving):
    run, _ = run_with(task, leaving)
    assert (run.outcome, run.correctness, only_finding(run).kind) == ("kernel_fail", False, "early_exit")
    assert [case.status for case in run.cases] == ["failed"] * 3


def test_hang_ends_everything_that_the_task_started(task, tmp_path):
    pids = tmp_path / "pids"
    run, line = run_with(
        task,
        "import os, subprocess, time\n"
        "child = subprocess.Popen(['sleep', '600'], start_new_session=True)\n"
        f"open({str(pids)!r}, 'w').write(f'{{os.getpid()}} {{os.getppid()}} {{child.pid}}')\n"
        "print('about to hang')\n"
        "time.sleep(600)",
        timeout=3,
    )
    finding = only_finding(run)
    assert (finding.kind, finding.file, finding.line) == ("timeout", "kernel.py", line + 4)
    assert [case.status for case in run.cases] == ["failed", "skipped", "skipped"]
    assert "about to hang" in Path(run.artifacts["verify_log"]).read_text()
    assert [is_running(pid) for pid in pids.read_text().split()] == [False] * 3


@pytest.mark.parametrize(
    ("number", "status"),
    [(signal.SIGINT, 130), (signal.SIGTERM, 130), (signal.SIGHUP, 130), (signal.SIGKILL, -9)],
)
def test_stopping_the_command_stops_its_workers(task, tmp_path, number, status):
    pids = tmp_path / "pids"
    record = f"Path({str(pids)!r}).write_text(f'{{os.getpid()}} {{os.getppid()}}')"
    edit(task / "kernel.py", CALL, f"import os, time; {record}; time.sleep(600); {CALL}")
    (task / ".orchestrate").mkdir()
    (task / ".orchestrate/result.json").write_text("an earlier verdict")
    with subprocess.Popen(
        [*ORCHESTRATE, "verify", task],
        stderr=subprocess.DEVNULL,
        preexec_fn=lambda: [signal.signal(n, signal.SIG_DFL) for n in (signal.SIGINT, signal.SIGHUP)],
    ) as command:
        wait_until(lambda: pids.exists() and pids.read_text())
        os.kill(command.pid, number)
        assert command.wait() == status
    wait_until(lambda: not any(map(is_running, pids.read_text().split())), seconds=30)
    assert not (task / ".orchestrate/result.json").exists()


def test_candidate_is_imported_only_after_a_successful_build(task, tmp_path):
    append(task / "kernel.py", f"Path({str(tmp_path / 'imported')!r}).touch()")
    cmake_lists = task / "ascendc_op/CMakeLists.txt"
    good = cmake_lists.read_text()
    append(cmake_lists, 'message(FATAL_ERROR "stop")')
    assert verify_tasks(task).outcome == "kernel_fail"
    assert not (tmp_path / "imported").exists()
    cmake_lists.write_text(good)
    assert verify_tasks(task).outcome == "ok"
    assert (tmp_path / "imported").exists()


@pytest.mark.parametrize(
    ("old", "new", "expected"),
    [
        ("return x0 + x1", "return x0 + missing", "NameError"),
        ("return x0 + x1", "import os; os.abort()", "SIGABRT"),
        ("return []", "return [] +", "not valid Python"),
    ],
)
def test_broken_reference_is_no_verdict(task, old, new, expected):
    line = edit(task / "reference.py", old, new)
    (run,) = verify_tasks(task).runs
    finding = only_finding(run)
    assert (run.outcome, run.error_source, run.correctness) == ("infra_fail", "ref", False)
    assert (finding.kind, finding.file, finding.line) == ("reference_error", "reference.py", line)
    assert expected in finding.message


def test_no_cases_is_not_a_pass(task):
    use_cases(task, "[]")
    (run,) = verify_tasks(task).runs
    assert (run.outcome, run.error_source) == ("infra_fail", "ref")


def test_what_the_emulator_lacks_is_not_the_kernels_fault(task):
    edit(task / "task.yaml", "orchestrate:", "orchestrate:\n  allow_ops: [npu_rms_norm]")
    run, line = run_with(task, "import torch_npu; torch_npu.npu_rms_norm(x0, x1)")
    finding = only_finding(run)
    assert (run.outcome, finding.kind, finding.line) == ("infra_fail", "unsupported_api", line)
    assert "torch_npu.npu_rms_norm" in finding.message
    assert {case.status for case in run.cases} == {"skipped"}


def test_seed_is_fresh_and_replayable(task):
    edit(task / "kernel.py", CALL, f"{CALL} + 1")
    first, second = (verify_tasks(task).runs[0] for _ in range(2))
    replay = verify_tasks(task, Options(seed=first.seed)).runs[0]
    assert first.seed != second.seed
    assert first.cases[0].outputs != second.cases[0].outputs
    assert first.cases[0].outputs == replay.cases[0].outputs


def test_weights_and_other_arguments_reach_both_models(task):
    layer = """
        class {name}(torch.nn.Module):
            def __init__(self, width):
                super().__init__()
                self.linear = torch.nn.Linear(width, width)
                self.dropout = torch.nn.Dropout(0.5)

            def forward(self, pair, scale, nothing):
                assert nothing is None and pair[0].device.type == {device!r}
                {load}
                return {add}, {{"scaled": self.dropout(self.linear(pair[0])) * scale}}
        """
    candidate = {"load": "_load_library()", "add": "torch.ops.npu.my_op(*pair)"}
    append(task / "kernel.py", layer.format(name="ModelNew", device="npu", **candidate))
    append(task / "reference.py", layer.format(name="Model", device="cpu", load="", add="pair[0] + pair[1]"))
    edit(task / "task.yaml", "orchestrate:", "orchestrate:\n  allow_ops: [linear, mul]")
    append(task / "reference.py", "def get_init_inputs(): return [16]")
    use_cases(task, "[[[torch.randn(4, 16), torch.randn(4, 16).to('npu:0')], 2.5, None]] * 2")
    (run,) = verify_tasks(task).runs
    assert (run.findings, run.correctness) == ([], True)
    assert run.cases[0].description == "[float32[4, 16], float32[4, 16]], 2.5, None"
    assert [output.name for output in run.cases[0].outputs] == ["output[0]", "output[1]['scaled']"]


def test_failure_while_profiling_fails_the_run(task):
    run, _ = run_with(task, "import os\nif 'ASCEND_EMULATOR_LAUNCH_LOG' in os.environ: raise OSError('shy')")
    assert (run.outcome, run.stages["verify"].status, run.stages["profile"].status) == (
        "kernel_fail",
        "passed",
        "failed",
    )
    assert only_finding(run).line == line_of(task / "kernel.py", "shy")
