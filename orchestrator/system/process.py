"""Running other programs: argument lists, a log, a time limit, and nothing left behind."""

import contextlib
import ctypes
import math
import os
import selectors
import shlex
import signal
import subprocess
import sys
import time
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from orchestrator.model.errors import InfraError, UsageError
from orchestrator.model.limits import LARGEST_OUTPUT, as_size

_LONGEST_WAIT = 3600.0
_GRACE_SECONDS = 2.0
_KILLED_BY_SIGNAL = 128
_PR_SET_PDEATHSIG = 1
_prctl = getattr(ctypes.CDLL(None), "prctl", None)  # Only Linux has it.


@dataclass(frozen=True)
class Completed:
    returncode: int
    output: str
    """stdout and stderr together."""
    timed_out: bool = False

    @property
    def ok(self) -> bool:
        return self.returncode == 0 and not self.timed_out


def run(
    command: Sequence[str | Path],
    *,
    env: Mapping[str, str] | None = None,
    cwd: Path | None = None,
    timeout: float | None = None,
    log: Path | None = None,
) -> Completed:
    """Run to the end, appending the command and its output to `log`."""
    arguments = [os.fspath(argument) for argument in command]
    try:
        child = subprocess.Popen(
            arguments,
            env=env,
            cwd=cwd,
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            start_new_session=True,
            # Even if we are killed, no build may go on in a workspace whose lock is gone.
            preexec_fn=lambda: die_with_parent(signal.SIGTERM),
        )
    except OSError as error:
        raise InfraError(
            f"Cannot run {arguments[0]}: {error.strerror}.", "Run `orchestrate doctor`."
        ) from error
    with child:
        try:
            output, timed_out = _output_of(child, timeout)
        finally:
            stop(child)
    text = output.decode(errors="replace")
    if log is not None:
        with log.open("a", encoding="utf-8", errors="replace") as stream:
            stream.write(f"$ {shlex.join(arguments)}\n{text}\n")
    if len(output) > LARGEST_OUTPUT:
        raise InfraError(
            f"{Path(arguments[0]).name} was stopped after printing {as_size(LARGEST_OUTPUT)}.",
            "Look for something that prints in a loop." + f" {log} has the output." * bool(log),
        )
    return Completed(child.returncode, text, timed_out)


def _output_of(child: "subprocess.Popen[bytes]", timeout: float | None) -> tuple[bytearray, bool]:
    """Up to its end or to a limit, and whether that was the time's."""
    assert child.stdout
    deadline, output = time.monotonic() + (math.inf if timeout is None else timeout), bytearray()
    with selectors.DefaultSelector() as selector:
        selector.register(child.stdout, selectors.EVENT_READ)
        while (left := deadline - time.monotonic()) > 0 and len(output) <= LARGEST_OUTPUT:
            if not selector.select(min(left, _LONGEST_WAIT)):
                continue
            if not (data := os.read(child.stdout.fileno(), 1 << 16)):
                with contextlib.suppress(subprocess.TimeoutExpired):
                    child.wait(None if timeout is None else left)
                return output, child.returncode is None
            output += data
    return output, len(output) <= LARGEST_OUTPUT


def run_in_foreground(command: Sequence[str], variables: dict[str, str]) -> int:
    try:
        # Even if we are killed, it must not go on with a card whose lock is gone.
        child = subprocess.Popen(command, env=variables, preexec_fn=lambda: die_with_parent(signal.SIGTERM))
    except OSError as error:
        raise UsageError(
            f"Cannot run {command[0]}: {error.strerror}.", "A script needs a #! line."
        ) from error
    with child:
        try:
            return child.wait()
        except KeyboardInterrupt:
            # From a terminal the command got the signal too, and has had a moment to end by itself.
            child.terminate()
            raise


def as_exit_status(returncode: int) -> int:
    """As a shell reports it."""
    return returncode if returncode >= 0 else _KILLED_BY_SIGNAL - returncode


def python_module(module: str) -> list[str]:
    """The command that runs one of our modules, wherever we were imported from."""
    return [sys.executable, str(Path(__file__).with_name("run_module.py")), module]


def die_with_parent(number: signal.Signals) -> None:
    if _prctl:
        _prctl(_PR_SET_PDEATHSIG, number, 0, 0, 0)


def interrupt_once_on(*numbers: signal.Signals) -> None:
    """The first acts as Ctrl-C does. A second one must not cut the cleaning up short."""

    def interrupt(*_: object) -> None:
        for number in numbers:
            signal.signal(number, lambda *_: None)
        raise KeyboardInterrupt

    for number in numbers:
        signal.signal(number, interrupt)


def stop(child: "subprocess.Popen[bytes]") -> None:
    """End a child that leads its own process group: politely first, so that it can end its own children."""
    if child.poll() is not None:
        return
    signal_group(child.pid, signal.SIGTERM)
    with contextlib.suppress(subprocess.TimeoutExpired):
        child.wait(_GRACE_SECONDS)
    signal_group(child.pid, signal.SIGKILL)
    child.wait()


def signal_group(leader: int, number: signal.Signals) -> None:
    with contextlib.suppress(ProcessLookupError, PermissionError):
        os.killpg(leader, number)


def was_stopped(returncode: int) -> bool:
    """From outside, as opposed to by a fault of its own."""
    return -returncode in (signal.SIGKILL, signal.SIGTERM, signal.SIGINT, signal.SIGHUP)


def describe_exit(returncode: int) -> str:
    """Completes "the process ..."."""
    if returncode >= 0:
        return f"exited with status {returncode}"
    return f"was killed by {describe_signal(-returncode)}"


def describe_signal(number: int) -> str:
    try:
        return f"{signal.Signals(number).name} ({signal.strsignal(number)})"
    except ValueError:
        return f"signal {number}"


def prepend_paths(variables: Mapping[str, str], **folders: Iterable[str | Path]) -> dict[str, str]:
    """A copy of `variables` with folders put in front of the named search paths."""
    joined = {
        name: os.pathsep.join([*map(str, paths), *filter(None, [variables.get(name)])])
        for name, paths in folders.items()
    }
    return {**variables, **joined}
