"""A program that we started. It and all that it starts end together, and none of them outlives us."""

import contextlib
import ctypes
import fcntl
import importlib.util
import os
import select
import signal
import socket
import subprocess
import sys
from collections.abc import Iterable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import IO, Literal, TypeVar

Stream = Literal["stdout", "stderr", "channel"]
Redirection = int | IO[bytes] | None
_Child = TypeVar("_Child", bound="Child")

_GUARDIAN = str(Path(__file__).with_name("guardian.py"))
_PSUTIL = getattr(importlib.util.find_spec("psutil"), "origin", "")
_READ_BYTES = 1 << 20
_ENDING_SECONDS = 10.0
_PR_SET_PDEATHSIG, _PR_SET_CHILD_SUBREAPER = 1, 36
_prctl = getattr(ctypes.CDLL(None), "prctl", None) or (lambda *arguments: 0)  # Only Linux has it.


class Child:
    def __init__(
        self,
        command: Sequence[str | Path],
        *,
        env: Mapping[str, str] | None = None,
        cwd: Path | None = None,
        stdout: Redirection = subprocess.PIPE,
        stderr: Redirection = subprocess.STDOUT,
        channel: socket.socket | None = None,
        foreground: bool = False,
        grace: float = 2.0,
    ) -> None:
        """`channel` becomes its stdin. When it is stopped, it has `grace` seconds to clean up."""
        self.command = [os.fspath(word) for word in command]
        self.returncode: int | None = None
        """None until it, and all that it started, have ended."""
        self._lifeline, far_end = socket.socketpair()
        try:
            with far_end, contextlib.ExitStack() as cleanup:
                # Above the standard streams, which Popen replaces, even if ours are closed.
                cleanup.callback(os.close, lifeline := fcntl.fcntl(far_end, fcntl.F_DUPFD_CLOEXEC, 3))
                self._guardian = subprocess.Popen(
                    self.command,
                    env=env,
                    cwd=cwd,
                    stdin=None if foreground else channel.fileno() if channel else subprocess.DEVNULL,
                    stdout=stdout,
                    stderr=stderr,
                    preexec_fn=lambda: _put_under_a_guardian(lifeline, foreground, grace),
                )
        except KeyboardInterrupt:
            # The program may be running already, and no caller has a Child to close.
            with self._lifeline:
                self.ask_to_stop()
                _readable([self._lifeline.fileno()], grace + _ENDING_SECONDS)
            raise
        self.streams: dict[int, Stream] = {}
        """What `read_from` reads."""
        if self._guardian.stdout:
            self.streams[self._guardian.stdout.fileno()] = "stdout"
        if self._guardian.stderr:
            self.streams[self._guardian.stderr.fileno()] = "stderr"

    def __enter__(self: _Child) -> _Child:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def wait(self, timeout: float | None = None) -> None:
        if self.returncode is None and _readable([self._lifeline.fileno()], timeout):
            status = self._lifeline.recv(16)
            self._guardian.wait()
            self.returncode = int(status) if status else self._guardian.returncode or -signal.SIGKILL

    def ask_to_stop(self) -> None:
        with contextlib.suppress(OSError):
            self._lifeline.shutdown(socket.SHUT_WR)

    def close(self) -> None:
        """Stops it if it still runs."""
        self.ask_to_stop()
        self.wait()
        self._lifeline.close()
        for stream in filter(None, (self._guardian.stdout, self._guardian.stderr)):
            stream.close()

    def _read(self, descriptor: int) -> Iterator[tuple[Stream, bytes]]:
        if descriptor == self._lifeline.fileno():
            self.wait()
            # Only what is there: some other process may have been handed a pipe, and keep it open.
            while ready := _readable(self.streams, 0):
                yield from self._read(ready[0])
        elif descriptor in self.streams:
            with contextlib.suppress(ConnectionResetError):
                if data := os.read(descriptor, _READ_BYTES):
                    yield self.streams[descriptor], data
                    return
            del self.streams[descriptor]


def read_from(children: Iterable[_Child], timeout: float | None) -> Iterator[tuple[_Child, Stream, bytes]]:
    """Waits until one of them has written something, or has ended."""
    owners = {each: child for child in children for each in (*child.streams, child._lifeline.fileno())}
    for descriptor in _readable(owners, timeout):
        child = owners[descriptor]
        yield from ((child, stream, data) for stream, data in child._read(descriptor))


def die_with_parent() -> None:
    _prctl(_PR_SET_PDEATHSIG, signal.SIGKILL, 0, 0, 0)


def adopt_orphans() -> None:
    _prctl(_PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0)


def _readable(descriptors: Iterable[int], timeout: float | None) -> list[int]:
    poll = select.poll()
    for descriptor in descriptors:
        poll.register(descriptor, select.POLLIN)
    return [descriptor for descriptor, _ in poll.poll(None if timeout is None else timeout * 1000)]


def _put_under_a_guardian(lifeline: int, foreground: bool, grace: float) -> None:
    """Runs in Popen's new process, and forks: the child goes on to the program, the parent guards it."""
    parent = os.getppid()
    adopt_orphans()
    signal.signal(signal.SIGCHLD, signal.SIG_DFL)
    if (program := os.fork()) == 0:
        die_with_parent()
        if not foreground:
            os.setsid()
        return
    # What is sent to our group or our terminal must not keep the guardian from its work.
    os.setpgid(0, 0)
    for number in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
        signal.signal(number, signal.SIG_IGN)
    os.set_inheritable(lifeline, True)
    arguments = map(str, (program, parent, lifeline, grace, _PSUTIL))
    os.execv(sys.executable, [sys.executable, "-I", "-S", _GUARDIAN, *arguments])
