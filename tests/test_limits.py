"""Past a limit, a command refuses clearly. Each runs under a cap on memory and on processor time."""

import os
import resource
import subprocess

import pytest
from support import ORCHESTRATE, add_settings, append, use_cases

from orchestrator.model import limits


def capped(*arguments, gib=1, seconds=30):
    def cap():
        resource.setrlimit(resource.RLIMIT_DATA, (gib << 30, gib << 30))
        resource.setrlimit(resource.RLIMIT_CPU, (seconds, seconds))

    done = subprocess.run([*ORCHESTRATE, *arguments], preexec_fn=cap, capture_output=True, timeout=900)
    assert b"Traceback" not in done.stderr
    return done.returncode, (done.stdout + done.stderr).decode()


def grow(path, size):
    path.touch()
    os.truncate(path, size)


def many_files(task):
    """A few links make a million."""
    for level in range(6):
        (task / f"level{level}").mkdir()
        for number in range(10):
            (task / f"level{level}/{number}").symlink_to(f"../level{level + 1}")


def aliases(task):
    merges = (f"a{n + 1}: &a{n + 1} {{<<: [*a{n}, *a{n}]}}\n" for n in range(40))
    append(task / "task.yaml", "a0: &a0 {x: 1}\n" + "".join(merges))


def endless_settings(task):
    (task / "task.yaml").unlink()
    os.mkfifo(task / "task.yaml")


@pytest.mark.parametrize(
    ("spoil", "words"),
    [
        (many_files, "more than 50,000 files"),
        (lambda task: task.joinpath(*"d" * 60).mkdir(parents=True), "more than 50 deep"),
        (lambda task: grow(task / "weights.pt", 1 << 40), "weights.pt is larger than the limit of 2 GiB"),
        (lambda task: [grow(task / f"{n}.pt", 2 << 30) for n in range(9)], "more than 16 GiB"),
        (lambda task: grow(task / "kernel.py", 5 << 20), "kernel.py is larger than the limit of 4 MiB"),
        (lambda task: grow(task / "task.yaml", 1 << 30), "task.yaml is larger than the limit of 1 MiB"),
        (lambda task: append(task / "task.yaml", "x: " + "[" * 5000), "not valid YAML"),
        (aliases, "more than 200,000 values"),
        (endless_settings, "not a regular file"),
    ],
)
def test_a_task_that_is_too_large(task, spoil, words):
    spoil(task)
    status, text = capped("lint", task)
    assert (status, words in text) == (2, True), text


@pytest.mark.parametrize(
    "code", ["x = " + "-" * 100_000 + "1", "x = 1" + " + 1" * 200_000, "x = " + "[" * 999], ids=len
)
def test_python_that_is_nested_too_deeply(task, code):
    append(task / "kernel.py", code)
    status, text = capped("lint", task)
    assert (status, "not valid Python" in text) == (1, True), text


def test_a_trace_that_is_too_large(tmp_path):
    grow(big := tmp_path / "big.json", 6 << 30)
    status, text = capped("merge-trace", big, big, "-o", tmp_path / "merged.json")
    assert (status, "larger than the limit of 2 GiB" in text) == (2, True), text


def test_a_name_that_is_too_long():
    name = "x" * 300 + ".py"
    assert capped("wa", name)[0] == 2
    assert capped("profile-bench", "--bench-file", name, "--operator-file", name)[0] == 2


def running(task):
    """The compiler and torch need more."""
    add_settings(task, "probe_seconds: 0")
    return capped("verify", task, gib=6, seconds=300)


def test_endless_cases(task):
    use_cases(task, "iter(lambda: [torch.ones(1), torch.ones(1)], None)")
    status, text = running(task)
    assert (status, "more than 10,000 cases" in text) == (3, True), text


def test_a_model_that_prints_for_ever(task):
    append(task / "kernel.py", "def forward(self, a, b):\n    while True: print('x' * 999)")
    append(task / "kernel.py", "ModelNew.forward = forward")
    status, text = running(task)
    assert (status, "Stopped after printing 64 MiB" in text) == (1, True), text
    assert sum(path.stat().st_size for path in task.rglob("*.log")) < 4 * limits.LARGEST_OUTPUT


def test_a_build_that_prints_for_ever(task):
    append(task / "ascendc_op/CMakeLists.txt", "execute_process(COMMAND yes)")
    status, text = running(task)
    assert (status, "cmake was stopped after printing 64 MiB" in text) == (3, True), text
