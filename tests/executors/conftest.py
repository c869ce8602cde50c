import shutil
from pathlib import Path

import pytest
from ssh_server import SSHD, running_sshd
from support import ADD, KERNEL, add_settings, append, edit, use_cases

GATE = """
def _wait_at_the_gate(call=ModelNew.forward):
    def forward(self, *inputs):
        import os, pathlib, time
        card = os.environ.get("ASCEND_RT_VISIBLE_DEVICES")
        pathlib.Path({arrived!r}).write_text(f"{{os.getpid()}} {{card}}")
        while not os.path.exists({opened!r}):
            time.sleep(0.05)
        return call(self, *inputs)
    return forward


ModelNew.forward = _wait_at_the_gate()
"""


class Gate:
    """Keeps a task inside ModelNew until it is opened."""

    def __init__(self, task):
        self._arrived, self._opened = (Path(f"{task}.{name}") for name in ("arrived", "opened"))
        append(task / "kernel.py", GATE.format(arrived=str(self._arrived), opened=str(self._opened)))

    def visitor(self):
        """The process at the gate, and its card."""
        words = self._arrived.read_text().split() if self._arrived.exists() else []
        return (int(words[0]), words[1]) if words else None

    def open(self):
        self._opened.touch()


@pytest.fixture
def gate():
    return Gate


@pytest.fixture
def task(task):
    use_cases(task, "[[torch.randn(n), torch.randn(n)] for n in (5, 600)]")
    add_settings(task, "probe_seconds: 0", "timeout: 600")
    return task


@pytest.fixture
def copy(task):
    """Makes another task of the same name."""

    def make(folder, statement=ADD):
        other = shutil.copytree(task, task.with_name(folder), ignore=shutil.ignore_patterns(".orchestrate"))
        edit(other / KERNEL, ADD, statement)
        return other

    return make


@pytest.fixture
def host(tmp_path_factory):
    if not SSHD:
        pytest.skip("no sshd; .ci/run installs it")
    with running_sshd(tmp_path_factory.mktemp("sshd")) as started:
        yield started
