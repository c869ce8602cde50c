"""Helpers that tests in several folders use."""

import os
import subprocess
import sys
import textwrap
import time
from pathlib import Path

import pytest

REPOSITORY = Path(__file__).resolve().parents[1]
DATA = REPOSITORY / "tests" / "data"
KERNEL = "ascendc_op/op_kernel/my_op_kernel.asc"
ADD = "AscendC::Add(y, x0, x1, count);"
ORCHESTRATE = [sys.executable, "-m", "orchestrator"]


def shared(relative):
    path = REPOSITORY.parent / "shared" / relative
    if not path.exists():
        pytest.skip(f"../shared/{relative} is absent")
    return path


def orchestrate(*arguments, cwd=None, **variables):
    """Runs the command. A variable given as None is unset."""
    env = {name: str(value) for name, value in {**os.environ, **variables}.items() if value is not None}
    command = [*ORCHESTRATE, *map(str, arguments)]
    return subprocess.run(command, cwd=cwd, env=env, capture_output=True, text=True, timeout=900)


def edit(path, old, new):
    """Replaces the one occurrence of `old`, and returns its line."""
    text = path.read_text()
    assert text.count(old) == 1, f"{old!r} occurs {text.count(old)} times in {path}"
    path.write_text(text.replace(old, new))
    return text[: text.index(old)].count("\n") + 1


def line_of(path, text):
    (number,) = [number for number, line in enumerate(path.read_text().splitlines(), 1) if text in line]
    return number


def append(path, text):
    path.write_text(path.read_text() + "\n" + textwrap.dedent(text))


def use_cases(task, expression):
    """Replaces the reference's cases."""
    append(task / "reference.py", f"def get_input_groups():\n    return {expression}\n")


def snapshot(folder):
    return {
        path: (path.read_bytes(), path.stat().st_mtime_ns) for path in folder.rglob("*") if path.is_file()
    }


def only_finding(run):
    (finding,) = run.findings
    return finding


def kinds_of(run):
    return [finding.kind for finding in run.findings]


def is_running(pid):
    try:
        return Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()[0] != "Z"
    except (FileNotFoundError, ProcessLookupError):
        return False


def wait_until(condition, seconds=300):
    deadline = time.monotonic() + seconds
    while not condition():
        assert time.monotonic() < deadline, "the condition never came true"
        time.sleep(0.05)


def git(folder, *arguments):
    command = ["git", "-C", folder, "-c", "user.name=tests", "-c", "user.email=tests@localhost", *arguments]
    return subprocess.run(command, capture_output=True, text=True, check=True).stdout.strip()


def commit_all(folder):
    for arguments in (["init", "-q"], ["add", "."], ["commit", "-qm", "A version"]):
        git(folder, *arguments)
