"""scripts/compare_with_npu.py, with the stand-ins of test_npu.py for the card."""

import json
import os
import re
import subprocess
import sys

import pytest
from support import REPOSITORY, add_settings, append, environment_with, use_cases

from orchestrator import new_task


def compare(task, **variables):
    command = [sys.executable, REPOSITORY / "scripts/compare_with_npu.py", task]
    done = subprocess.run(command, cwd=task.parent, env=environment_with(variables), capture_output=True)
    return done.returncode, done.stdout.decode()


def test_it_reports_what_differs(task, server):
    use_cases(task, "[[torch.randn(600), torch.randn(600)]]")
    add_settings(task, "probe_seconds: 0")
    status, text = compare(task, **server)
    assert (status, "op: ok on both" in text, "no profile on npu" in text) == (0, True, True), text
    append(task / "kernel.py", "import torch_npu\nassert 'emulator' in torch_npu.__version__")
    status, text = compare(task, **server)
    assert (status, "outcome: kernel_fail on Ascend910B4 (device 0), ok on the emulator" in text) == (1, True)
    assert "on npu, first: While importing kernel.py: AssertionError" in text


def test_it_sets_each_estimate_beside_the_cards_time(task, server, tmp_path):
    """The card's time is this test's input."""
    use_cases(task, "[[torch.randn(n), torch.randn(n)] for n in (600, 2**20)]")
    add_settings(task, "probe_seconds: 0")
    rows = (f"{step},my_op_kernel,my_op_kernel,AI_VECTOR_CORE,{1000 * step}.0,8,0" for step in range(5))
    header = "Step Id,Name,Type,Accelerator Core,Start Time(us),Duration(us),Wait Time(us)"
    (tmp_path / "table.csv").write_text("\n".join([header, *rows]))
    status, text = compare(task, STAND_IN_KERNEL_DETAILS=tmp_path / "table.csv", **server)
    (run,) = json.loads(next(tmp_path.rglob("emulator/result.json")).read_text())["runs"]
    estimates = [case["profile"]["estimate"] for case in run["cases"]]
    printed = re.findall(r"measured 8.00 us, estimated ([\d.]+) us: error (\S+)%, (\w+) the range", text)
    assert (status, len(printed)) == (0, 2), text
    for estimate, (us, error, place) in zip(estimates, printed, strict=True):
        assert float(us) == pytest.approx(estimate["latency_us"], abs=0.01)
        assert float(error) == pytest.approx(100 * (estimate["latency_us"] / 8 - 1), abs=1)
        assert (place == "inside") == (estimate["low_us"] <= 8 <= estimate["high_us"])
    assert f"{text.count('inside the range')} of 2 inside their range" in text


def test_a_triton_task_with_the_interpreter_for_the_cards_driver(server, tmp_path):
    task = new_task(tmp_path / "op", backend="ttx", dtypes=["float32"]).directory
    use_cases(task, "[[torch.randn(600), torch.randn(600)]]")
    add_settings(task, "probe_seconds: 0")
    search_path = f"{server['PYTHONPATH']}{os.pathsep}{REPOSITORY / 'orchestrator/emulator/site'}"
    status, text = compare(task, **server | {"PYTHONPATH": search_path})
    assert (status, "op: ok on both" in text) == (0, True), text


def test_without_a_card_it_says_so(task, server):
    status, text = compare(task)
    assert (status, "no verdict on npu" in text) == (3, True)
