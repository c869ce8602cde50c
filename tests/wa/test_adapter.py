import inspect
import json
import shutil
from pathlib import Path
from types import SimpleNamespace

import pytest
from ssh_server import SSHD, running_sshd
from support import ADD, KERNEL, append, commit_all, edit, git

from orchestrator.wa import eval_kernel


def verify(task, config=None):
    return eval_kernel(str(task), config, verify_only=True)


def test_signature_is_was():
    names = ["task_dir", "config", "device_id", "worker_url", "current_step", "verify_only"]
    assert list(inspect.signature(eval_kernel).parameters) == [*names, "estimate"]


def test_a_right_kernel_passes_without_times(task):
    result = verify(task, SimpleNamespace(arch="ascend910b3", eval_timeout=30, ref_file="reference.py"))
    assert (result["outcome"], result["correctness"], result["error"]) == ("ok", True, None)
    assert (result["metrics"]["latency_us"], result["metrics"]["num_cases"]) == (None, 2)
    assert result["time_source"] is None
    assert result["pinned"] == git(task, "rev-parse", "HEAD")


@pytest.mark.parametrize(
    ("statement", "signal", "failed"),
    [
        ("AscendC::Add(y, x0, count > 8 ? x0 : x1, count);", "precision_fail", [1]),
        ("AscendC::Add(y, x0, x9, count);", "ascendc_compile_error", []),
        ("AscendC::Add(y, x0, x1[1], count);", "ub_misaligned", [0, 1]),
    ],
)
def test_a_failure_has_was_fields(task, statement, signal, failed):
    line = edit(task / KERNEL, ADD, statement)
    result = verify(task)
    assert (result["outcome"], result["correctness"], result["error_source"]) == (
        "kernel_fail",
        False,
        "kernel",
    )
    assert (result["failure_signals"]["primary"], result["failed_indices"]) == (signal, failed)
    assert signal == "precision_fail" or result["error"].startswith(f"{KERNEL}:{line}: error")
    assert Path(result["error"].rpartition("Full log: ")[2]).is_file()
    assert result["raw_output_tail"].endswith(result["error"])
    assert len(result["error"]) <= 2000


def test_a_kept_round_does_not_move_the_pin(task):
    append(task / "reference.py", "# looser")
    commit_all(task)
    assert verify(task)["failure_signals"]["primary"] == "pinned_file_changed"


def test_a_task_of_wa_that_lost_its_history_is_not_judged(task):
    shutil.rmtree(task / ".git")
    (task / ".ar_state").mkdir()
    assert "no baseline commit" in verify(task)["error"]


@pytest.mark.parametrize(
    ("arguments", "reason"),
    [
        ({}, "measures none.\nFor rounds on its estimates, use `orchestrate wa --estimate`"),
        ({"worker_url": "127.0.0.1:9111"}, "own verifier"),
        ({"task_dir": "absent", "verify_only": True}, "does not exist"),
        ({"device_id": "first", "verify_only": True}, "first"),
    ],
)
def test_no_verdict_says_why(task, arguments, reason):
    result = eval_kernel(**{"task_dir": task} | arguments)
    assert (result["outcome"], result["correctness"], result["error_source"]) == (
        "infra_fail",
        False,
        "infra",
    )
    assert reason in result["error"]


def record(task, metrics):
    """As WA does after a round."""
    (task / ".ar_state").mkdir(exist_ok=True)
    with (task / ".ar_state/history.jsonl").open("a") as history:
        print(json.dumps({"metrics": metrics}), file=history)


def test_rounds_on_estimates(task, monkeypatch):
    seed = eval_kernel(task, estimate=True)
    metrics = seed["metrics"]
    assert (seed["outcome"], seed["time_source"]) == ("ok", "estimate"), seed["error"]
    (run,) = json.loads((task / ".orchestrate/result.json").read_text())["runs"]
    for name in ("latency_us", "ref_latency_us", "speedup_vs_ref"):
        assert run["metrics"][name] is None
        assert metrics[name] == run["metrics"][f"estimated_{name}"] > 0
    assert Path(KERNEL).name in metrics["estimate_notes"][0]
    record(task, metrics)

    edit(task / KERNEL, ADD, f"for (int i = 0; i < 50; ++i) {{ {ADD} }}")
    slower = eval_kernel(task, current_step=1, estimate=True)["metrics"]
    assert slower["latency_us"] > metrics["latency_us"]
    assert slower["per_shape_base_us"] == metrics["per_shape_base_us"]

    assert "history holds estimates, and a measured round" in eval_kernel(task, current_step=2)["error"]
    monkeypatch.setenv("ORCHESTRATE_START", "cleared")
    refused = eval_kernel(task, current_step=2, estimate=True)
    assert (refused["outcome"], refused["metrics"]) == ("infra_fail", {})
    assert "--start warm" in refused["error"]


def test_a_measured_history_refuses_estimates_but_no_verification(task):
    record(task, {"latency_us": 3.5})
    edit(task / "kernel.py", "class ModelNew", "class Other")  # Spares the build.
    assert "history holds measurements" in eval_kernel(task, current_step=1, estimate=True)["error"]
    assert eval_kernel(task, verify_only=True, estimate=True)["outcome"] == "kernel_fail"


@pytest.mark.skipif(not SSHD, reason="no sshd; .ci/run installs it")
def test_estimates_come_from_another_machines_emulator_beside_its_card(
    task, server, tmp_path_factory, monkeypatch
):
    edit(task / "kernel.py", "class ModelNew", "class Other")
    with running_sshd(tmp_path_factory.mktemp("sshd")) as host:
        host.set_up(**server)
        for name, value in (host.variables | {"ORCHESTRATE_REMOTE": "card"}).items():
            monkeypatch.setenv(name, value)
        result = eval_kernel(task, estimate=True)
    (run,) = json.loads((task / ".orchestrate/reference/result.json").read_text())["runs"]
    assert (run["host"], run["target"], result["time_source"]) == ("card", "emulator", "estimate")
    assert result["metrics"]["ref_latency_us"] == run["metrics"]["estimated_ref_latency_us"] > 0


@pytest.fixture
def on_a_card(server, table, monkeypatch):
    for name, value in (server | {"STAND_IN_KERNEL_DETAILS": table}).items():
        monkeypatch.delenv(name) if value is None else monkeypatch.setenv(name, str(value))


@pytest.mark.usefixtures("on_a_card")
def test_the_reference_is_timed_once_for_each_judge_and_card(task, tmp_path):
    def was_reused(**arguments):
        result = eval_kernel(task, **arguments)
        assert (result["outcome"], result["metrics"]["ref_latency_us"]) == ("ok", pytest.approx(34.4))
        assert (result["time_source"], result["metrics"]["time_source"]) == ("device", "device")
        (run,) = json.loads((task / ".orchestrate/result.json").read_text())["runs"]
        return not Path(run["artifacts"]["profile_dir"], "reference").exists()

    def start_anew(comment):
        append(task / "reference.py", f"# {comment}")
        shutil.rmtree(task / ".git")
        commit_all(task)

    start_anew(task.stat().st_ctime_ns)
    assert not was_reused()
    append(task / KERNEL, "// tuned")
    assert was_reused(current_step=1)
    assert not was_reused(device_id="1,2")
    start_anew("another judge")
    assert not was_reused()


@pytest.mark.usefixtures("on_a_card")
def test_a_seed_that_fails_still_gives_the_references_times(task):
    edit(task / KERNEL, ADD, "no_such_function();")
    result = eval_kernel(task, current_step=0)
    assert (result["outcome"], result["metrics"]["ref_latency_us"]) == ("kernel_fail", pytest.approx(34.4))
    assert "no_such_function" in json.loads(Path(result["fail_report"]).read_text())["verify_log"]


@pytest.mark.usefixtures("on_a_card")
def test_estimates_leave_a_card_alone_and_start_from_a_seed_that_fails(task):
    edit(task / "kernel.py", "class ModelNew", "class Other")
    result = eval_kernel(task, estimate=True)
    metrics = result["metrics"]
    assert (result["outcome"], result["target"], metrics["latency_us"]) == ("kernel_fail", "emulator", None)
    assert metrics["ref_latency_us"] == pytest.approx(sum(metrics["per_shape_base_us"]) / 2)
    assert all(metrics["estimate_basis"].values())


@pytest.mark.usefixtures("on_a_card")
def test_a_failures_report_is_not_written_through_a_link(task, tmp_path):
    (tmp_path / "mine").mkdir()
    (task / ".ar_state").mkdir(exist_ok=True)
    (task / ".ar_state/akg_verify").symlink_to(tmp_path / "mine")
    append(task / "kernel.py", "broken(")
    result = eval_kernel(task, current_step=1)
    assert ("akg_verify is a link" in result["error"], list((tmp_path / "mine").iterdir())) == (True, [])
