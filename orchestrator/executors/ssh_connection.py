"""A connection to our agent on another host, through the system's OpenSSH and the user's settings for it."""

import contextlib
import os
import re
import shlex
import subprocess
import tempfile
import threading
from pathlib import Path
from typing import IO

from orchestrator.executors.messages import GREETING, HEARTBEAT_SECONDS, FromAgent
from orchestrator.model.errors import InfraError, UsageError
from orchestrator.system import process
from orchestrator.system.installation import build_id, install_hint
from orchestrator.system.wire import LONGEST_LINE, receive

_ADDRESS = re.compile(
    r"(?:(?P<user>\w[\w.@\\-]*)@)?(?:(?P<host>\w[\w.+-]*)|\[(?P<v6>[\w:.%]+)\])(?::(?P<port>\d{1,5}))?",
    re.ASCII,
)
_SSH_OPTIONS = ("-TC", "-o", "ServerAliveInterval=15", "-o", "RemoteCommand=none")
_SSH_FAILED = 255
_CLOSING_SECONDS = 5


def ssh_command(address: str) -> list[str]:
    found = _ADDRESS.fullmatch(address)
    if not found or not 0 < int(found["port"] or 22) < 1 << 16:
        raise UsageError(
            f"{address!r} is not a remote host.",
            "Write [user@]host[:port], with an IPv6 address in brackets, or a name from ~/.ssh/config.",
        )
    try:
        program = shlex.split(os.environ.get("ORCHESTRATE_SSH", "")) or ["ssh"]
    except ValueError as error:
        raise UsageError(f"ORCHESTRATE_SSH is not a command: {error}.", "Correct or unset it.") from error
    given = [
        word for flag, part in (("-l", "user"), ("-p", "port")) if found[part] for word in (flag, found[part])
    ]
    return [*program, *_SSH_OPTIONS, *given, "--", found["host"] or found["v6"], "sh"]


class Connection:
    def __init__(self, address: str, python: str | None) -> None:
        self._address, self._python = address, python
        command = ssh_command(address)
        self._complaints = tempfile.TemporaryFile()  # noqa: SIM115
        try:
            # No Child: ssh asks on our terminal, and a ControlPersist master is meant to outlive it.
            self._ssh = subprocess.Popen(
                command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=self._complaints
            )
        except OSError as error:
            self._complaints.close()
            raise InfraError(
                f"Cannot run {command[0]}: {error.strerror}.",
                "Install OpenSSH's client, as with `apt install openssh-client`.",
            ) from error
        assert self._ssh.stdin
        assert self._ssh.stdout
        self.outgoing: IO[bytes] = self._ssh.stdin
        self._incoming = self._ssh.stdout
        self._is_closing = threading.Event()

    def start_agent(self) -> None:
        script = Path(__file__).with_name("start_agent.sh").read_bytes()
        with contextlib.suppress(BrokenPipeError):
            self.outgoing.write(b"python=%b\n%b" % (os.fsencode(shlex.quote(self._python or "")), script))
            self.outgoing.flush()
        lines = iter(lambda: self._incoming.readline(LONGEST_LINE), b"")
        greeting = next((line for line in lines if line.startswith(GREETING)), None)
        if greeting is None:
            if not 0 <= self._end() < _SSH_FAILED:
                raise self.failure("could not be made")
            greeting = b"missing"  # Something else answered to our name.
        version, _, python = greeting.removeprefix(GREETING).decode(errors="replace").strip().partition(" ")
        if version == build_id():
            return
        how = install_hint(f"on {self._address}", python or self._python or "python3")
        if version == "missing":
            raise InfraError(
                "\n".join([f"The orchestrator was not found on {self._address}.", *self._last_words()]),
                f"{how}\nIf it is in an environment there, name its interpreter with --remote-python.",
            )
        raise InfraError(f"{self._address} has the orchestrator {version}, and this is {build_id()}.", how)

    def keep_alive(self) -> None:
        """After this, nothing else may be sent."""

        def beat() -> None:
            with contextlib.suppress(OSError, ValueError):
                while not self._is_closing.wait(HEARTBEAT_SECONDS):
                    self.outgoing.write(b"\n")
                    self.outgoing.flush()

        threading.Thread(target=beat, daemon=True).start()

    def receive(self) -> FromAgent:
        try:
            message: FromAgent = receive(self._incoming, FromAgent)
        except EOFError:
            raise self.failure("was lost") from None
        except ValueError as error:
            raise InfraError(f"{self._address} sent something that is not a message: {error}.") from error
        return message

    def failure(self, what: str) -> InfraError:
        ending = process.describe_exit(self._end())
        return InfraError(
            "\n".join([f"The connection to {self._address} {what}: ssh {ending}.", *self._last_words()]),
            "Check that `ssh` reaches that host, and run the command again.",
            kind="job_lost",
        )

    def close(self) -> None:
        self._end()
        self._complaints.close()

    def _last_words(self) -> list[str]:
        self._end()
        self._complaints.seek(0)
        return self._complaints.read().decode(errors="replace").strip().splitlines()[-4:]

    def _end(self) -> int:
        """The agent stops its workers when its stdin ends."""
        self._is_closing.set()
        self._incoming.close()
        with contextlib.suppress(OSError):
            self.outgoing.close()
        try:
            return self._ssh.wait(_CLOSING_SECONDS)
        except subprocess.TimeoutExpired:
            self._ssh.kill()
            return self._ssh.wait()
