"""scripts/compare_with_npu.py, with the stand-ins of test_npu.py for the card."""

import os
import subprocess
import sys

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
    assert (status, "op: ok on both" in text) == (0, True), text
    append(task / "kernel.py", "import torch_npu\nassert 'emulator' in torch_npu.__version__")
    status, text = compare(task, **server)
    assert (status, "outcome: kernel_fail on Ascend910B4 (device 0), ok on the emulator" in text) == (1, True)
    assert "on npu, first: While importing kernel.py: AssertionError" in text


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
