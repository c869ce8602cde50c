"""Marks what the real torch_npu has and this one lacks, so that its absence is not blamed on a kernel."""

import json
import os
import sys
import traceback
from pathlib import Path
from types import TracebackType


class NotEmulatedError(AttributeError):
    def __init__(self, name: str) -> None:
        super().__init__(f"The emulator lacks {name}")
        self.missing_api = name


def missing_attribute(module: str, name: str, is_real: bool) -> AttributeError:
    if is_real:
        return NotEmulatedError(f"{module}.{name}")
    return AttributeError(f"module {module!r} has no attribute {name!r}")


def log_uncaught_gaps() -> None:
    """Tells `orchestrate exec` when a script dies of one. A caught one, as in hasattr, is harmless."""
    previous = sys.excepthook

    def hook(kind: type[BaseException], error: BaseException, trace: TracebackType | None) -> None:
        if hasattr(error, "missing_api") and (path := os.environ.get("ORCHESTRATE_DEVICE_LOG")):
            # The last frame is our __getattr__.
            caller = traceback.extract_tb(trace)[-2:][0]
            finding = {"kind": "unsupported_api", "source": "infra", "message": f"{error}."}
            with Path(path).open("a", encoding="utf-8") as log:
                print(json.dumps({**finding, "file": caller.filename, "line": caller.lineno}), file=log)
        previous(kind, error, trace)

    sys.excepthook = hook
