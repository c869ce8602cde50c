"""Both commands on real tasks."""

import itertools
import json
from pathlib import Path

import pytest
from support import ADD, KERNEL, add_settings, append, edit, orchestrate, snapshot, use_cases

from orchestrator import Options, TuningInterrupted, UsageError, compare_versions, new_task, tune_task
from orchestrator.task.model import load_task
from orchestrator.task.sources import list_sources
from orchestrator.tuning.sweeps import Plan

QUICK = Options(compile_check=False, seed=1)


@pytest.fixture
def blocked(make_task):
    """Its kernel is wrong if SCALE is not 1."""
    body = "tl.store(out + i, tl.load(x + i, mask=i < n) * SCALE + tl.load(y + i, mask=i < n), mask=i < n)"
    return make_task(body, "add[grid](x, y, out, n, BLOCK=TILE)", "TILE = 4  # 块\nSCALE = tl.constexpr(1)")


def test_the_template_is_tuned_and_then_compared(task):
    use_cases(task, "[[torch.randn(1 << 20), torch.randn(1 << 20)]]")
    add_settings(task, "probe_seconds: 0")
    before = snapshot(task)
    done = orchestrate("tune", task, "--sweep", "TILE=256,4096,65536", "--sweep", "BUFFERS=2", "--json")
    best, slower, overflowing = json.loads(done.stdout)["combinations"]
    assert (done.returncode, snapshot(task)) == (0, before)
    assert (best["values"], best["is_present"], best["latency_us"]) == (
        {"TILE": "4096", "BUFFERS": "2"},
        True,
        None,
    )
    assert (slower["status"], overflowing["status"]) == ("slower", "failed")
    assert "overflow" in overflowing["cause"]

    edit(task / KERNEL, ADD, f"{ADD}\n    for (int i = 0; i < 40; ++i) AscendC::Muls(y, y, 1.0f, count);")
    before = snapshot(task)
    comparison = compare_versions(best["out_dir"], task)
    (run,) = comparison.runs
    assert (comparison.faster, run.a.seed, snapshot(task)) == ("a", run.b.seed, before)
    assert "vector unit takes" in run.cases[0].why
    assert "Muls on aiv_vec at my_op_kernel.asc:" in run.cases[0].why


@pytest.mark.parametrize(
    ("backend", "kind"),
    [("ttx", "elementwise"), *itertools.product(["ascendc", "ttx"], ["reduction", "matmul", "attention"])],
)
def test_the_other_templates_have_the_same_constants(tmp_path, backend, kind):
    task = load_task(new_task(tmp_path / "op", backend=backend, kind=kind).directory)
    plan = Plan(task, list_sources(task).files, {"TILE": [2048], "BUFFERS": [1]}, 1)
    assert plan.present["TILE"].isdigit()
    assert plan.present["BUFFERS"] == "2"


def test_apply_writes_the_best_that_is_right(blocked):
    old = (blocked / "kernel.py").read_bytes()
    tuning = tune_task(blocked, {"TILE": [256], "SCALE": [2, 1]}, QUICK, apply=True)
    assert [row.status for row in tuning.combinations] == ["best", "slower", "failed"]
    assert tuning.combinations[-1].cause.startswith("value_mismatch")
    assert (blocked / "kernel.py").read_bytes() == old.replace(b"TILE = 4 ", b"TILE = 256 ")
    assert tuning.applied == ["kernel.py"]


def test_an_interrupted_sweep_keeps_its_rows_and_writes_nothing(blocked):
    def interrupt(event):
        if event.detail.startswith("3 of 3"):
            raise KeyboardInterrupt

    before = snapshot(blocked)
    with pytest.raises(TuningInterrupted) as caught:
        tune_task(blocked, {"TILE": [256, 512]}, QUICK, apply=True, listener=interrupt)
    tuning = caught.value.tuning
    assert [row.values["TILE"] for row in tuning.combinations] == ["256", "4"]
    assert (tuning.exit_code, snapshot(blocked)) == (130, before)


def test_an_edit_during_the_sweep_is_kept(blocked):
    def save(event):
        if event.detail.startswith("2 of 2"):
            edit(blocked / "kernel.py", "# 块", "# mine")

    tuning = tune_task(blocked, {"TILE": [256]}, QUICK, apply=True, listener=save)
    assert (tuning.best, tuning.exit_code) == ({"TILE": "256"}, 3)
    assert "TILE = 4  # mine" in (blocked / "kernel.py").read_text()


def test_what_cannot_be_done_is_refused_before_anything_runs(blocked):
    with pytest.raises(UsageError, match="one chip"):
        tune_task(blocked, {"TILE": [8]}, Options(arch="910b3,910b4"))
    (blocked / "kernel.py").rename(blocked / "real.txt")
    (blocked / "kernel.py").symlink_to("real.txt")
    with pytest.raises(UsageError, match="is a link"):
        tune_task(blocked, {"TILE": [8]}, apply=True)
    done = orchestrate("tune", blocked, "--sweep", "TILE", "--json")
    assert (done.returncode, json.loads(done.stdout)["error"]["message"]) == (
        2,
        "--sweep TILE has no values.",
    )


def test_on_a_card_the_times_are_measured_and_the_reference_is_timed_once(task, server, table):
    use_cases(task, "[[torch.randn(999), torch.randn(999)]]")
    add_settings(task, "probe_seconds: 0")
    append(task / "kernel.py", "UNUSED = 1")  # No combination needs another build.
    done = orchestrate("tune", task, "--sweep", "UNUSED=2", "--json", STAND_IN_KERNEL_DETAILS=table, **server)
    tuning = json.loads(done.stdout)
    rows = tuning["combinations"]
    assert (tuning["time_source"], tuning["arch"]) == ("device", "ascend910b4")
    assert all(row["latency_us"] and not row["estimated_latency_us"] for row in rows)
    assert [Path(row["out_dir"], "profile/reference").exists() for row in rows] == [True, False]
