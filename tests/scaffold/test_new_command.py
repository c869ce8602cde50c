"""`orchestrate new`, with and without a terminal."""

import os
import pty
import select
import subprocess
import sys

import pytest
import yaml

COMMAND = [sys.executable, "-c", "import sys; from orchestrator.cli import main; sys.exit(main())", "new"]


def without_terminal(*arguments):
    command = [*COMMAND, *arguments]
    return subprocess.run(command, stdin=subprocess.DEVNULL, capture_output=True, text=True, timeout=60)


def on_terminal(arguments, dialogue):
    """Type each reply once its prompt has appeared; return the exit code."""
    controller, terminal = pty.openpty()
    process = subprocess.Popen([*COMMAND, *arguments], stdin=terminal, stdout=terminal, stderr=terminal)
    try:
        for prompt, reply in dialogue:
            shown = b""
            while prompt.encode() not in shown:
                assert select.select([controller], [], [], 60)[0], f"No {prompt!r} in {shown!r}"
                shown += os.read(controller, 4096)
            os.write(controller, reply.encode())
        return process.wait(timeout=60)
    finally:
        process.kill()
        process.wait()
        os.close(controller)
        os.close(terminal)


def test_without_a_terminal_the_defaults_apply(tmp_path):
    done = without_terminal(tmp_path / "my task")
    assert done.returncode == 0, done.stderr
    assert "my_op_kernel.asc" in done.stdout
    assert f"orchestrate build-and-verify '{tmp_path}/my task'" in done.stdout


def test_without_a_terminal_overwriting_needs_the_flag(tmp_path):
    (tmp_path / "kernel.py").write_text("mine")
    refused = without_terminal(tmp_path, "--defaults")
    assert refused.returncode == 2
    assert "--overwrite" in refused.stderr
    assert "Traceback" not in refused.stderr
    assert without_terminal(tmp_path, "--overwrite").returncode == 0


@pytest.mark.parametrize(("reply", "exit_code"), [("y\n", 0), ("\n", 2)])
def test_a_terminal_is_asked_before_overwriting(tmp_path, reply, exit_code):
    (tmp_path / "kernel.py").write_text("mine")
    assert on_terminal([tmp_path, "--defaults"], [("Overwrite them?", reply)]) == exit_code
    assert ((tmp_path / "kernel.py").read_text() == "mine") == (exit_code == 2)


def test_a_terminal_is_asked_for_what_no_flag_gives(tmp_path):
    flags = ["--kind", "reduction", "--dtypes", "float16", "--arch", "910b3"]
    assert on_terminal([tmp_path, *flags], [("Operator name", "_typed\r"), ("Git URL", "\r")]) == 0
    assert yaml.safe_load((tmp_path / "task.yaml").read_text())["name"] == "my_op_typed"


def test_ctrl_c_at_a_question_leaves_nothing(tmp_path):
    assert on_terminal([tmp_path / "task"], [("Operator name", "\x03")]) == 130
    assert not list(tmp_path.iterdir())
