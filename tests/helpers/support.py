"""Helpers that tests in several folders use."""

import contextlib
import os
import signal
import subprocess
import sys
import textwrap
import threading
import time
from pathlib import Path

import pytest

REPOSITORY = Path(__file__).resolve().parents[2]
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
    command, env = [*ORCHESTRATE, *map(str, arguments)], environment_with(variables)
    return subprocess.run(command, cwd=cwd, env=env, capture_output=True, text=True, timeout=900)


def environment_with(variables):
    return {name: str(value) for name, value in (os.environ | variables).items() if value is not None}


@contextlib.contextmanager
def started(*arguments, before=(), **variables):
    """The command, running as a terminal's job would. It is stopped if the test fails or hangs."""
    with subprocess.Popen(
        [*before, *ORCHESTRATE, *map(str, arguments)],
        env=environment_with(variables),
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        text=True,
        start_new_session=True,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    ) as command:
        watchdog = threading.Timer(600, command.terminate)
        watchdog.start()
        try:
            yield command
        except BaseException:
            command.terminate()
            print(*command.communicate())
            raise
        finally:
            command.wait()
            watchdog.cancel()


def verdict_of(run):
    """Of a run's JSON, what must not depend on where it ran."""
    cases = [(case["description"], case["status"], case["outputs"], case["profile"]) for case in run["cases"]]
    same = ("task", "name", "arch", "seed", "outcome", "findings", "metrics", "judged_against", "pinned")
    return [cases, *(run[key] for key in same)]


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


def add_settings(task, *lines):
    """To the `orchestrate:` block, with which the template's task.yaml ends."""
    with (task / "task.yaml").open("a") as settings:
        settings.writelines(f"  {line}\n" for line in lines)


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
