"""Findings and gaps, in the log that the rest of the emulator writes."""

import json
import os
import sys
from pathlib import Path
from types import FrameType
from typing import NoReturn

import triton

_OURS = (str(Path(__file__).parent), str(Path(triton.__file__).parent))


class KernelFault(RuntimeError):
    pass


class NotEmulatedError(AttributeError):
    def __init__(self, name: str) -> None:
        super().__init__(f"The emulator lacks {name}")
        self.missing_api = name


def users_line() -> tuple[str | None, int | None]:
    frame: FrameType | None = sys._getframe()
    while frame and frame.f_code.co_filename.startswith(_OURS):
        frame = frame.f_back
    return (frame.f_code.co_filename, frame.f_lineno) if frame else (None, None)


def append_line(variable: str, record: object) -> None:
    """To the file that the variable names, if it is set."""
    if path := os.environ.get(variable):
        with Path(path).open("a", encoding="utf-8") as log:
            print(json.dumps(record), file=log)


def report(**finding: object) -> None:
    file, line = users_line()
    append_line("ORCHESTRATE_DEVICE_LOG", finding | {"file": file, "line": line})


def fault(kind: str, message: str, hint: str, program: int | None = None) -> NoReturn:
    report(kind=kind, message=message, hint=hint, core=program)
    file, line = users_line()
    raise KernelFault(f"{file}:{line}: {message}")
