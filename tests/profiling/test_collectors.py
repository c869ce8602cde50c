import json
import os
import sys
from pathlib import Path
from types import SimpleNamespace

import pytest

from orchestrator.model.call_summary import CallSummary
from orchestrator.profiling.collectors import COLLECTORS, plan
from orchestrator.profiling.collectors.plan import Plan
from orchestrator.profiling.recording import summarize_recording

from . import stand_in_profiler

LOG_VARIABLE = "ASCEND_EMULATOR_LAUNCH_LOG"


@pytest.fixture
def device(monkeypatch):
    """A stand-in torch_npu, and a clock that only its calls move."""
    device = SimpleNamespace(history=[], now=0.0)

    def record(folder, budget=60.0, seconds=lambda number: 0.001):
        def call():
            device.now += seconds(device.history.count("call"))
            device.history.append("call")

        return COLLECTORS["torch-npu-profiler"].record(call, folder, Plan(budget_seconds=budget))

    npu = SimpleNamespace(synchronize=lambda: device.history.append("wait"))
    monkeypatch.setitem(sys.modules, "torch_npu", SimpleNamespace(npu=npu, profiler=stand_in_profiler))
    monkeypatch.setattr(plan, "perf_counter", lambda: device.now)
    monkeypatch.delenv("STAND_IN_KERNEL_DETAILS", raising=False)
    device.record = record
    return device


def test_a_real_table_comes_through_the_npu_collector(device, tmp_path, monkeypatch, real_profiles):
    table = next((real_profiles / "torch-2026-both").rglob("kernel_details.csv"))
    monkeypatch.setenv("STAND_IN_KERNEL_DETAILS", str(table))
    summary = summarize_recording(tmp_path, device.record(tmp_path))
    assert (summary.calls, summary.latency_us) == (50, 34.4)


def test_the_recording_has_step_marks(device, tmp_path, monkeypatch, kernel_details):
    # Calls that launch different kernels can only be told apart by their steps.
    (tmp_path / "table.csv").write_text(kernel_details((1, "a", 3), (2, "b", 1), (2, "c", 2)))
    monkeypatch.setenv("STAND_IN_KERNEL_DETAILS", str(tmp_path / "table.csv"))
    assert summarize_recording(tmp_path, device.record(tmp_path)).latency_us == 3


def test_warm_up_comes_first_and_every_call_is_awaited(device, tmp_path):
    assert device.record(tmp_path) == 50
    assert device.history == ["call", "wait"] * (5 + 1 + 50)


@pytest.mark.parametrize(("budget", "calls"), [(1000, 50), (26, 20), (8, 5), (0, 5)])
def test_repeats_shrink_to_the_budget_but_not_below_five(device, tmp_path, budget, calls):
    assert device.record(tmp_path, budget, seconds=lambda number: 1.0) == calls


def test_a_slow_first_call_does_not_shrink_the_sample(device, tmp_path):
    assert device.record(tmp_path, 10, seconds=lambda number: 0.001 if number else 9.0) == 50


def test_a_call_that_launches_nothing_is_a_result(device, tmp_path):
    assert summarize_recording(tmp_path, device.record(tmp_path)) == CallSummary(status="no_kernel", calls=50)


def test_the_emulator_logs_only_during_the_call(tmp_path, monkeypatch):
    def launch():
        record = {"kernel": "k", "vector_cores": 40, "ub_bytes": 1, "instructions": {}, "cores": []}
        with Path(os.environ[LOG_VARIABLE]).open("a") as log:
            print(json.dumps(record), file=log)

    monkeypatch.delenv(LOG_VARIABLE, raising=False)
    summary = summarize_recording(tmp_path, COLLECTORS["emulator"].record(launch, tmp_path, Plan(warmup=0)))
    assert [(kernel.name, kernel.launches_per_call) for kernel in summary.kernels] == [("k", 1)]
    assert LOG_VARIABLE not in os.environ


def test_the_emulator_tells_when_nothing_was_launched(tmp_path):
    calls = COLLECTORS["emulator"].record(lambda: None, tmp_path, Plan(warmup=0))
    assert summarize_recording(tmp_path, calls) == CallSummary(status="no_kernel", calls=1)


def test_a_failing_call_restores_the_users_own_log(tmp_path, monkeypatch):
    monkeypatch.setenv(LOG_VARIABLE, "mine.jsonl")
    with pytest.raises(ZeroDivisionError):
        COLLECTORS["emulator"].record(lambda: 1 / 0, tmp_path, Plan(warmup=0))
    assert os.environ[LOG_VARIABLE] == "mine.jsonl"
