"""Marks what the real torch_npu has and this one lacks, so that its absence is not blamed on a kernel.

Under `orchestrate exec` a gap is logged when it is met, since the program may swallow the error. A program
that only asks whether a name exists, as `hasattr` and `find_spec` do, has met no gap.
"""

import json
import opcode
import os
import sys
import traceback
from pathlib import Path
from types import FrameType, TracebackType
from typing import Any

import torch

_HERE = Path(__file__).parent
_NOT_USERS = (str(_HERE.parent), str(Path(torch.__file__).parent) + os.sep, "<frozen ")
_SPELT_OUT = ("LOAD_ATTR", "LOAD_METHOD", "IMPORT_FROM")
_REAL_MODULES = {
    "torch_npu": "_C _inductor asd distributed jit multiprocessing onnx op_plugin optim profiler",
    "torch_npu.contrib": "function module",
    "torchair": "experimental ge ge_concrete_graph inference llm_datadist ops patterns scope",
}


class NotEmulatedError(AttributeError):
    def __init__(self, name: str) -> None:
        super().__init__(f"The emulator lacks {name}")
        self.missing_api = name


class ModuleNotEmulatedError(ImportError):
    """Not a ModuleNotFoundError, which `from package import module` would replace with another error."""

    def __init__(self, name: str) -> None:
        super().__init__(f"The emulator lacks {name}", name=name)
        self.missing_api = name


def lacking(name: str) -> NotEmulatedError:
    """The error for something that the program has set out to use."""
    _log_at_users_line(name, sys._getframe())
    return NotEmulatedError(name)


def missing_attribute(module: str, name: str, is_real: bool) -> AttributeError:
    """For a `__getattr__` to raise."""
    if not is_real:
        return AttributeError(f"module {module!r} has no attribute {name!r}")
    asker = sys._getframe(2)
    is_use = opcode.opname[asker.f_code.co_code[asker.f_lasti]] in _SPELT_OUT
    return (lacking if is_use else NotEmulatedError)(f"{module}.{name}")


class _MissingModules:
    """The last of the import system's finders."""

    @staticmethod
    def find_spec(name: str, path: object = None, target: object = None) -> None:
        package, _, module = name.rpartition(".")
        if module not in _REAL_MODULES.get(package, "").split():
            return
        # importlib.util.find_spec asks the finders too.
        if sys._getframe(2).f_code.co_name != "find_spec":
            _log_at_users_line(name, sys._getframe())
            raise ModuleNotEmulatedError(name)


class _Operators(torch._ops._OpNamespace):
    """`torch.ops.npu`, where projects put operators of their own beside the vendor's."""

    def __getattr__(self, name: str) -> Any:
        try:
            return super().__getattr__(name)
        except AttributeError:
            if (
                name
                not in (_HERE / "operator_names.txt").read_text(encoding="utf-8").partition("\n")[2].split()
            ):
                raise
        raise missing_attribute("torch.ops.npu", name, is_real=True)


def watch_for_gaps() -> None:
    sys.meta_path.append(_MissingModules)
    torch.ops.npu.__class__ = _Operators
    previous = sys.excepthook

    def hook(kind: type[BaseException], error: BaseException, trace: TracebackType | None) -> None:
        # `getattr` without a default looks like a question, until the program dies of the answer.
        if name := getattr(error, "missing_api", None):
            _log(name, [(each.filename, each.lineno) for each in reversed(traceback.extract_tb(trace))])
        previous(kind, error, trace)

    sys.excepthook = hook


def _log_at_users_line(name: str, frame: FrameType) -> None:
    _log(name, [(each.f_code.co_filename, line) for each, line in traceback.walk_stack(frame)])


def _log(name: str, innermost_first: list[tuple[str, int | None]]) -> None:
    if "ASCEND_EMULATOR_LOGS_GAPS" in os.environ and (path := os.environ.get("ORCHESTRATE_DEVICE_LOG")):
        users = (place for place in innermost_first if not place[0].startswith(_NOT_USERS))
        file, line = next(users, (None, None))
        finding = {"kind": "unsupported_api", "source": "infra", "message": f"The emulator lacks {name}."}
        with Path(path).open("a", encoding="utf-8") as log:
            print(json.dumps({**finding, "file": file, "line": line}), file=log)
