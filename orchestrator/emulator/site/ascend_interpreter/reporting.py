"""Findings and gaps, in the log that the rest of the emulator writes."""

import contextlib
import fcntl
import json
import os
import sys
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cache
from itertools import pairwise
from pathlib import Path
from types import CodeType, FrameType
from typing import Any, NoReturn

_LOG_VARIABLE = "ORCHESTRATE_DEVICE_LOG"
_NOT_THE_USERS = ("ascend_interpreter", "triton", "torch_npu", "orchestrator", "contextlib")

Place = tuple[tuple[str, int, str], ...]
"""A file, a line and a function, then those of the calls that led there from the kernel."""


class KernelFault(RuntimeError):
    def __init__(self, kind: str, message: str, place: Place) -> None:
        super().__init__(f"{describe(place)}: {message}")
        self.kind, self.message, self.place = kind, message, place


class NotEmulatedError(AttributeError):
    def __init__(self, name: str) -> None:
        super().__init__(f"The emulator lacks {name}")
        self.missing_api = name


@dataclass
class Running:
    kernel: str = ""
    code: CodeType | None = None
    """The kernel's own, while its programs run."""
    program: int = 0
    said: set[object] = field(default_factory=set)
    held: list[dict[str, Any]] | None = None


running = Running()


def here() -> Place:
    lines: list[tuple[str, int, str]] = []
    frame: FrameType | None = sys._getframe(1)
    is_repeated = False
    while frame:
        if is_users(frame.f_globals.get("__name__", "")):
            code = frame.f_code
            if is_repeated:
                lines[-1] = *lines[-1][:2], code.co_name
            else:
                lines.append((code.co_filename, frame.f_lineno, code.co_name))
            if code is running.code or running.code is None:
                break
            is_repeated = code.co_name == "<lambda>"  # Ours, around an operand of `and` or `or`.
        frame = frame.f_back
    return tuple(lines)


@cache
def is_users(module: str) -> bool:
    return module.partition(".")[0] not in _NOT_THE_USERS


def describe(place: Place) -> str:
    return ", called from ".join(f"{Path(file).name}:{line}" for file, line, _ in place)


def append_line(variable: str, record: object) -> None:
    """To the file that the variable names, if it is set. As the runtime's AppendToFile does."""
    if path := os.environ.get(variable):
        with open(path, "ab", buffering=0) as log:  # noqa: PTH123  The verifier looks at who opens it.
            with contextlib.suppress(OSError):  # Some network file systems have no locks.
                fcntl.flock(log, fcntl.LOCK_SH)
            log.write(f"{json.dumps(record)}\n".encode())
            with contextlib.suppress(OSError):
                fcntl.flock(log, fcntl.LOCK_UN)


def is_first(subject: object) -> bool:
    """In this launch."""
    was_said = subject in running.said
    running.said.add(subject)
    return not was_said


def report(
    kind: str,
    message: str,
    hint: str,
    severity: str = "error",
    place: Place | None = None,
    program: int | None = None,
) -> None:
    """Inside a kernel, once in a launch for each kind and place."""
    place = place or here()
    if running.code:
        if not is_first((kind, place)):
            return
        message, program = f"In {running.kernel}, {message}", running.program if program is None else program
    file, line, _ = place[0] if place else (None, None, None)
    callers = [
        {"function": called[2], "file": caller[0], "line": caller[1]} for called, caller in pairwise(place)
    ]
    finding = {"kind": kind, "severity": severity, "message": message, "hint": hint, "core": program}
    log(finding | {"file": file, "line": line, "callers": callers})


def fault(
    kind: str, message: str, hint: str, place: Place | None = None, program: int | None = None
) -> NoReturn:
    place = place or here()
    report(kind, message, hint, place=place, program=program)
    raise KernelFault(kind, message, place)


def leave_unchecked(what: str, place: Place | None = None) -> None:
    if is_first(what):
        log({"note": f"Not checked: {what} (in {running.kernel}, at {describe(place or here())})."})


def log(record: dict[str, Any]) -> None:
    if running.held is None:
        append_line(_LOG_VARIABLE, record)
    else:
        running.held.append(record)


@contextlib.contextmanager
def held_back() -> Iterator[list[dict[str, Any]]]:
    """What is reported inside goes into the list, and not into the log."""
    outer, said = running.held, set(running.said)
    running.held = []
    try:
        yield running.held
    finally:
        running.held, running.said = outer, said
