"""`orchestrate accept`, and the path that a card takes.

For that path the emulator runs the kernels while the verifier is told what it is told of an NPU, and the
profiler's stand-in supplies the device's records. The times are this file's inputs, not measurements.
"""

import dataclasses
import json
import runpy
import shutil
from pathlib import Path

import pytest
from support import REPOSITORY, add_settings, append, edit, kinds_of, orchestrate

from orchestrator import accept_tasks, build_and_verify
from orchestrator.targets.emulator import EmulatorTarget
from orchestrator.task.model import load_task
from orchestrator.verify.acceptance import checklist, evidence

HEADER = "Step Id,Name,Type,Accelerator Core,Start Time(us),Duration(us),Wait Time(us)"
OWN = "difference_kernel"


def statuses(run):
    return {item.name: item.status for item in run.acceptance.items}


@pytest.fixture
def records(monkeypatch, tmp_path):
    """Gives the line with which a model's constructor sets the kernels that each call is recorded with."""
    real = EmulatorTarget.environment
    as_npu = {"collector": "torch-npu-profiler", "kernel_watch": "operators", "replay_program": None}
    monkeypatch.setattr(
        EmulatorTarget, "environment", lambda *given: dataclasses.replace(real(*given), **as_npu)
    )

    stand_in = shutil.copy(REPOSITORY / "tests/profiling/stand_in_profiler.py", tmp_path / "profiler.py")
    msprof = runpy.run_path(str(stand_in))["install_msprof"](tmp_path)

    def records(*times, names=(OWN,)):
        rows = [
            f"{step},{name},{name},AI_VECTOR_CORE,{1000 * step + 200 * place}.0,{time},0"
            for step, time in enumerate(times)
            for place, name in enumerate(names)
        ]
        path = tmp_path / f"{len(list(tmp_path.iterdir()))}.csv"
        path.write_text("\n".join([HEADER, *rows]))
        return (
            f"import os, torch_npu; torch_npu.__path__.append({str(tmp_path)!r}); import torch_npu.profiler; "
            f"os.environ['PATH'] += {f':{msprof}'!r}; "
            f"os.environ['STAND_IN_KERNEL_DETAILS'] = {str(path)!r}"
        )

    return records


@pytest.fixture
def timed(play, records):
    def timed(forward="return sub(a, b)", *, times=(10,), names=(OWN,), command=accept_tasks, **settings):
        sides = {"init": records(*times, names=names), "reference_init": records(10, names=["aclnnSub_Sub"])}
        return play(forward, command=command, **sides, **settings)

    return timed


def test_without_times_it_is_incomplete(task):
    add_settings(task, "baselines: none")
    done = orchestrate("accept", task, "--json")
    (run,) = json.loads(done.stdout)["runs"]
    assert (done.returncode, run["acceptance"]["verdict"], run["acceptance"]["performance"]) == (
        3,
        "incomplete",
        [],
    )
    assert [item["status"] for item in run["acceptance"]["items"]] == ["passed"] * 4 + ["not_run"]
    assert 0 < run["metrics"]["estimated_latency_us"] < 1000000


@pytest.mark.parametrize(
    ("forward", "reference", "verdict", "expected"),
    [
        ("return ops().without_meta(a, b)", "return a - b", "rejected", {"opcheck": "failed"}),
        (
            "return sub(b, a)",
            "return a - b",
            "rejected",
            {"production_shapes": "failed", "opcheck": "not_run"},
        ),
        ("return sub(a, b if len(a) == 300 else a)", "return a - b", "rejected", {"edge_shapes": "failed"}),
        ("return sub(a, b)", "return a - c", "incomplete", {"reference": "failed", "edge_shapes": "not_run"}),
        ("return sub(a, a)", "return a * 0", "incomplete", {"reference": "failed"}),
    ],
)
def test_item_that_fails(play, forward, reference, verdict, expected):
    run = play(forward, reference, command=accept_tasks)
    assert run.acceptance.verdict == verdict
    assert run.outcome == {"rejected": "kernel_fail", "incomplete": "infra_fail"}[verdict]
    assert statuses(run).items() >= expected.items()


@pytest.mark.parametrize(
    ("times", "row", "verdict"),
    [
        ((8,), "win", "accepted"),
        ((10.1,), "match", "accepted"),
        ((12,), "regression", "rejected"),
        ((9.9, 10.5, 11.1), "match", "accepted"),
        ((8, 11, 14), "match", "incomplete"),
    ],
)
def test_times_against_the_reference(timed, times, row, verdict):
    run = timed(times=times, baselines="none")
    (compared,) = run.acceptance.performance
    assert (compared.verdict, compared.baseline, run.acceptance.verdict) == (row, "reference", verdict)
    assert (run.outcome == "ok") == (verdict == "accepted")


def test_reference_is_no_baseline_unless_the_task_says_so(timed):
    run = timed(times=(1,))
    assert (run.acceptance.verdict, statuses(run)["performance"]) == ("incomplete", "not_run")


def test_strongest_baseline_counts_and_a_regression_needs_its_reason(timed, records, folder, tmp_path):
    timed(times=(7,), command=build_and_verify)
    old = shutil.copytree(folder, tmp_path / "old")
    shutil.copy(folder / "reference.py", folder / "native.py")
    baselines = {"replaces": str(old), "native": "native.py"}
    cases = "[[torch.randn(n), torch.randn(n)] for n in (300, 400)]"

    reasons = {"float32[300]": "<b>fused</b> with its consumer"}
    run = timed(times=(8,), baselines=baselines, cases=cases, accepted_regressions=reasons)
    assert [(row.baseline, row.baseline_us, row.verdict) for row in run.acceptance.performance] == [
        ("replaces", 7, "regression")
    ] * 2
    assert (run.acceptance.verdict, kinds_of(run)) == ("rejected", ["not_accepted"])

    run = timed(times=(8,), baselines=baselines, cases=cases, accepted_regressions=reasons | {1: "rare"})
    assert (run.acceptance.verdict, run.outcome) == ("accepted", "ok")
    assert "`<b>fused</b> with its consumer`" in (folder / ".orchestrate/report.md").read_text()
    assert "&lt;b&gt;fused" in (folder / ".orchestrate/report.html").read_text()

    append(folder / "native.py", "raise ImportError('too old')")
    run = timed(times=(1,), baselines=baselines)
    assert (run.acceptance.verdict, "too old" in run.findings[0].message) == ("incomplete", True)


def test_gpu_times_fill_the_table_and_accept_nothing(timed, folder):
    run = timed(times=(1,), baselines="none")
    run.arch = run.npu_arch = None
    on_gpu = checklist.assess(load_task(folder), run, evidence.Evidence(strong_cases=1, opcheck={"op": []}))
    assert (run.acceptance.verdict, on_gpu.verdict, len(on_gpu.performance)) == ("accepted", "incomplete", 1)


def test_baseline_that_does_not_exist_is_bad_usage(task):
    edit(task / "task.yaml", "# baselines", "baselines")
    done = orchestrate("accept", task)
    assert (done.returncode, "../old_task" in done.stderr) == (2, True)


@pytest.mark.parametrize(
    ("forward", "names", "kind"),
    [
        ("return a - b", [OWN], "no_kernel"),
        ("sub(a, b)\nreturn a - b", [OWN], "kernel_unused"),
        ("return self.memo.setdefault(0, sub(a, b))", [OWN], "cached_result"),
        ("return ops().by_aten(a, b)", ["aclnnSub_SubAiCore_Sub"], "no_kernel"),
        ("return sub(a, b)", [OWN, "aclnnMatmul_MatMulCommon_MatMulV2"], "heavy_op"),
        # 17 and 18: it replays once a profiler has seen a few calls.
        (
            "import sys\n"
            "if self.calls < 9 or 'make_one' not in str(__import__('traceback').extract_stack()):\n"
            "    self.last = sub(a, b)\nreturn self.last",
            [OWN],
            "timed_result_wrong",
        ),
    ],
)
def test_shortcuts_where_launches_cannot_be_stopped(timed, forward, names, kind):
    run = timed(forward, names=names, command=build_and_verify)
    assert (run.outcome, run.findings[0].kind, run.metrics.num_cases) == ("kernel_fail", kind, 1)


def test_every_timed_call_has_new_values(timed, tmp_path):
    seen = tmp_path / "seen"
    forward = f"print(a[0].item(), file=open({str(seen)!r}, 'w' if self.calls == 1 else 'a'))"
    forward += "\nreturn sub(a, b)"
    run = timed(forward, names=["_Z17difference_kernelPh"], command=build_and_verify)
    values = Path(seen).read_text().split()
    on_device, for_host_time = values[:56], values[56:]
    assert (run.findings, len(set(on_device))) == ([], 56)
    assert (set(for_host_time), len(for_host_time) <= 30) == ({on_device[-1]}, True)
