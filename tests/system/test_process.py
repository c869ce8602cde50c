import subprocess
import sys

from support import is_running, wait_until


def test_program_ends_when_the_orchestrator_is_killed(tmp_path):
    pid = tmp_path / "pid"
    program = ["sh", "-c", 'echo $$ > "$0"; exec sleep 120', str(pid)]
    code = f"from orchestrator.system import process; process.run({program!r})"
    with subprocess.Popen([sys.executable, "-c", code]) as command:
        wait_until(lambda: pid.exists() and pid.read_text())
        command.kill()
    wait_until(lambda: not is_running(pid.read_text().strip()), seconds=30)
