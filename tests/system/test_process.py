"""A child ends when it ends, and all that it started ends with it."""

import os
import pty
import signal
import subprocess
import sys

import pytest
from support import is_running, started, wait_until

from orchestrator import InfraError
from orchestrator.system import process

SLEEPER = """sh -c 'echo $$ > "$0"; exec sleep 600' "$0" """
# Each script leaves a program running, which writes its pid to the file $0.
LEAVERS = {
    "holding the pipe": f"{SLEEPER} &",
    "in a session of its own": f"setsid {SLEEPER} &",
    "orphaned at once": f"(setsid {SLEEPER} >/dev/null 2>&1 &) ;",
    "deaf to SIGTERM": f"(trap '' TERM; exec {SLEEPER}) &",
}
UNTIL_IT_RUNS = 'until [ -s "$0" ]; do sleep 0.01; done'


def pid_in(path):
    wait_until(lambda: path.exists() and path.read_text().strip())
    return int(path.read_text())


@pytest.mark.parametrize("leaver", LEAVERS)
def test_a_program_that_leaves_another_has_ended_and_so_has_the_other(tmp_path, leaver):
    script = f"{LEAVERS[leaver]} {UNTIL_IT_RUNS}; echo done"
    completed = process.run(["sh", "-c", script, tmp_path / "pid"], timeout=60)
    assert (completed.ok, completed.output) == (True, "done\n")
    assert not is_running(pid_in(tmp_path / "pid"))


@pytest.mark.parametrize("leaver", ["in a session of its own", "deaf to SIGTERM"])
@pytest.mark.parametrize("runner", ["run({})", "run_in_foreground({}, os.environ)"])
@pytest.mark.parametrize("kill", [os.kill, os.killpg])
def test_all_end_when_we_are_killed(tmp_path, leaver, runner, kill):
    program = ["sh", "-c", f"{LEAVERS[leaver]} wait", str(tmp_path / "pid")]
    code = f"import os; from orchestrator.system import process; process.{runner.format(program)}"
    with subprocess.Popen([sys.executable, "-c", code], start_new_session=True) as command:
        pid = pid_in(tmp_path / "pid")
        kill(command.pid, signal.SIGKILL)
    wait_until(lambda: not is_running(pid), seconds=30)


def test_sigterm_to_exec_ends_what_its_script_started(tmp_path):
    with started("exec", "--", "sh", "-c", f"{SLEEPER}; echo done", tmp_path / "pid") as command:
        pid = pid_in(tmp_path / "pid")
        command.terminate()
    assert (command.returncode, is_running(pid)) == (130, False)


def test_an_interrupt_while_a_program_is_being_started_ends_it_first(tmp_path, monkeypatch):
    start = subprocess.Popen

    def interrupted(*arguments, **settings):
        start(*arguments, **settings)
        pid_in(tmp_path / "pid")
        raise KeyboardInterrupt

    monkeypatch.setattr(subprocess, "Popen", interrupted)
    with pytest.raises(KeyboardInterrupt):
        process.run(["sh", "-c", f"{LEAVERS['deaf to SIGTERM']} wait", tmp_path / "pid"])
    assert not is_running(pid_in(tmp_path / "pid"))


def test_a_program_out_of_time_may_clean_up_but_not_refuse(tmp_path):
    script = """trap 'touch "$0"' TERM; exec >&- 2>&-; while :; do sleep 0.05; done"""
    completed = process.run(["sh", "-c", script, tmp_path / "cleaned"], timeout=1, grace=1)
    assert (completed.timed_out, completed.returncode) == (True, -signal.SIGKILL)
    assert (tmp_path / "cleaned").exists()


@pytest.mark.parametrize(
    ("script", "status"), [("exit 7", 7), ("kill -SEGV $$", -11), ("kill -PIPE $$", -13), ("kill -9 0", -9)]
)
def test_the_status_is_the_programs_own(script, status):
    assert process.run(["sh", "-c", script]).returncode == status


def test_a_program_gets_its_environment_and_its_three_streams_only():
    assert process.run(["/usr/bin/env"], env={"ONLY": "this"}).output == "ONLY=this\n"
    assert process.run(["sh", "-c", "ls /proc/$$/fd"]).output.split() == ["0", "1", "2"]


def test_a_missing_program_is_named():
    with pytest.raises(InfraError, match="Cannot run no-such-program: No such file"):
        process.run(["no-such-program"])


def test_a_command_in_the_foreground_reads_the_terminal_and_gets_its_ctrl_c(tmp_path):
    script = """trap 'echo "$line" > "$0"; exit' INT; read line; echo ready; while :; do sleep 0.02; done"""
    program = ["sh", "-c", script, str(tmp_path / "heard")]
    code = f"""if True:
        import fcntl, os, signal, termios
        from orchestrator.system import process
        fcntl.ioctl(0, termios.TIOCSCTTY, 0)
        signal.signal(signal.SIGINT, lambda *_: None)
        process.run_in_foreground({program}, os.environ)
        """
    keyboard, terminal = pty.openpty()
    with subprocess.Popen(
        [sys.executable, "-c", code], stdin=terminal, stdout=subprocess.PIPE, start_new_session=True
    ) as command:
        os.write(keyboard, b"typed\n")
        assert command.stdout.readline() == b"ready\n"
        os.write(keyboard, b"\x03")
    os.close(keyboard)
    os.close(terminal)
    assert (tmp_path / "heard").read_text() == "typed\n"


def test_what_is_about_to_finish_may(tmp_path):
    process.run(["bash", "-c", 'echo last > >(sleep 0.1; cat > "$0")', tmp_path / "log"])
    assert (tmp_path / "log").read_text() == "last\n"


@pytest.mark.parametrize("oddity", ["signal.signal(signal.SIGCHLD, signal.SIG_IGN)", "os.closerange(0, 2)"])
def test_the_status_is_right_in_an_odd_caller(oddity):
    code = f"""if True:
        import os, signal
        from orchestrator.system import process
        {oddity}
        ends = [process.run(["sh", "-c", "echo 12; exit 3"]) for _ in range(10)]
        assert {{(each.returncode, each.output) for each in ends}} == {{(3, "12\\n")}}
        """
    subprocess.run([sys.executable, "-c", code], check=True)


def test_a_fork_of_ours_does_not_keep_a_program_alive(tmp_path):
    code = f"""if True:
        import os, sys
        from orchestrator.system.child import Child
        child = Child({["sh", "-c", SLEEPER, str(tmp_path / "pid")]})
        os.fork()
        print(flush=True)
        sys.stdin.read()
        """
    with subprocess.Popen(
        [sys.executable, "-c", code], stdin=subprocess.PIPE, stdout=subprocess.PIPE
    ) as ours:
        ours.stdout.readline()
        pid = pid_in(tmp_path / "pid")
        ours.kill()
        wait_until(lambda: not is_running(pid), seconds=30)
