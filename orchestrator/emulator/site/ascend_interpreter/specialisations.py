"""Writes down what a launch would compile, for a compiler that has neither torch nor the user's modules."""

import ast
import contextlib
import hashlib
import inspect
import json
import os
import sys
import textwrap
from collections.abc import Iterator, Mapping
from types import ModuleType
from typing import Any

import triton.language as tl
from triton.runtime.interpreter import InterpretedFunction

from .reporting import append_line

_LOG_VARIABLE = "ASCEND_TRITON_LAUNCH_LOG"
_DRY_RUN_VARIABLE = "ASCEND_TRITON_DRY_RUN"
_SINGLE_BUFFERED_VARIABLE = "ASCEND_TRITON_SINGLE_BUFFERED"
_TRITON_MODULES = (
    "triton.language",
    "triton.language.math",
    "triton.language.extra.cann.libdevice",
    "triton.language.extra.cann.extension",
)
_held_back: list[list[dict[str, Any]]] = []


def is_recording() -> bool:
    return _LOG_VARIABLE in os.environ


def is_dry_run() -> bool:
    return os.environ.get(_DRY_RUN_VARIABLE, "0") != "0"


def is_checking_grids() -> bool:
    """A dry run in which a bad grid still raises."""
    return os.environ.get(_DRY_RUN_VARIABLE) == "grids"


@contextlib.contextmanager
def alternatives(configs: list[str], call: str) -> Iterator[None]:
    """The launches inside are those of an autotuner's configs, of which one must fit."""
    with unrecorded() as recorded:
        yield
    append_line(
        _LOG_VARIABLE,
        [each | {"config": name, "call": call} for each, name in zip(recorded, configs, strict=True)],
    )


@contextlib.contextmanager
def unrecorded() -> Iterator[list[dict[str, Any]]]:
    """The launches inside go into the list, and not into the log."""
    _held_back.append([])
    try:
        yield _held_back[-1]
    finally:
        _held_back.pop()


def element_type(tensor: Any) -> str:
    name = str(tensor.dtype).removeprefix("torch.")
    narrow = {"bool": "int1", "bfloat16": "bf16", "float8_e4m3fn": "fp8e4nv", "float8_e5m2": "fp8e5"}
    return narrow.get(name, name.replace("float", "fp"))


def record(kernel: Any, arguments: Mapping[str, Any], options: Mapping[str, Any]) -> None:
    if not is_recording():
        return
    if _held_back:
        _held_back[-1].append(_describe(kernel, arguments, options))
    else:
        append_line(_LOG_VARIABLE, [_describe(kernel, arguments, options)])


def has_lost_multibuffering(kernel: Any, arguments: Mapping[str, Any], options: Mapping[str, Any]) -> bool:
    """As the compiler found, when it was given this launch."""
    lost = os.environ.get(_SINGLE_BUFFERED_VARIABLE, "").split()
    return bool(lost) and _describe(kernel, arguments, options)["identity"] in lost


def _describe(kernel: Any, arguments: Mapping[str, Any], options: Mapping[str, Any]) -> dict[str, Any]:
    sources = _Sources(kernel)
    described = {name: _argument(kernel, name, value, sources) for name, value in arguments.items()}
    simple = {
        name: value
        for name, value in options.items()
        if isinstance(value, bool | int | str) and name != "stream"
    }
    request = {"functions": sources.functions, "arguments": described, "options": simple}
    identity = hashlib.sha256(json.dumps(request, sort_keys=True).encode()).hexdigest()[:16]
    return request | {"places": sources.places, "identity": identity}


def _argument(kernel: Any, name: str, value: Any, sources: "_Sources") -> dict[str, Any]:
    """Triton compiles anew for an integer that is 1, and for an integer or an address that 16 divides."""
    is_special = {name, kernel.arg_names.index(name)}.isdisjoint(kernel.unspecialised)
    if name in kernel.constants or value is None or (is_special and type(value) is int and value == 1):
        return {"constant": sources.encode(value.value if isinstance(value, tl.constexpr) else value)}
    if hasattr(value, "data_ptr"):
        element = element_type(value).replace("uint", "u").replace("int", "i")
        return {"type": f"*{element}", "aligned": is_special and value.data_ptr() % 16 == 0}
    if isinstance(value, bool | float):
        return {"type": "i1" if isinstance(value, bool) else "fp32"}
    if not isinstance(value, int):
        raise TypeError(f"The argument {name} is a {type(value).__name__}, which a kernel cannot take")
    return {"type": "i32" if -(2**31) <= value < 2**31 else "i64", "aligned": is_special and value % 16 == 0}


class _Sources:
    """A kernel's source and that of all it calls, each with the globals that it reads."""

    def __init__(self, kernel: Any) -> None:
        self.functions: list[dict[str, Any]] = []
        self.places: list[tuple[str, int]] = []
        self._known: list[Any] = []
        self._add(kernel)

    def encode(self, value: Any) -> Any:
        if value is None or isinstance(value, bool | int | float | str):
            return value
        if isinstance(value, list | tuple):
            return [self.encode(item) for item in value]
        if isinstance(value, tl.constexpr):
            return {"constexpr": self.encode(value.value)}
        if isinstance(value, tl.dtype):
            return {"dtype": value.name}
        if isinstance(value, ModuleType):
            return {"module": value.__name__}
        for module in _TRITON_MODULES:
            for name, member in vars(sys.modules[module]).items():
                if member is value:
                    return {"module": module, "member": name}
        if isinstance(value, InterpretedFunction):
            return {"function": self._add(value)}
        return {"opaque": type(value).__name__}

    def _add(self, kernel: Any) -> int:
        if kernel in self._known:
            return self._known.index(kernel)
        index, function = len(self._known), kernel.fn
        lines, first = inspect.getsourcelines(function)
        skipped = next(number for number, line in enumerate(lines) if line.lstrip().startswith("def "))
        source, read = textwrap.dedent("".join(lines[skipped:])), dict[str, Any]()
        self._known.append(kernel)
        self.places.append((function.__code__.co_filename, first + skipped))
        self.functions.append({"name": function.__name__, "source": source, "globals": read})
        scope = function.__globals__ | dict(inspect.getclosurevars(function).nonlocals)
        for name, annotation in scope.get("__annotations__", {}).items():
            if "constexpr" in str(annotation) and isinstance(scope.get(name), bool | int | float | str):
                scope[name] = tl.constexpr(scope[name])
        for node in ast.walk(ast.parse(source)):
            if isinstance(node, ast.Name | ast.Attribute):
                path = ast.unparse(node).split(".")
                if path[0] in scope and path[0] not in function.__code__.co_varnames:
                    read.update(self._resolve(path, scope[path[0]]))
        return index

    def _resolve(self, path: list[str], value: Any) -> Iterator[tuple[str, Any]]:
        """Of the user's own modules, only the members that are read go along."""
        length = 1
        while isinstance(value, ModuleType) and value.__name__.partition(".")[0] not in ("triton", "math"):
            if length == len(path) or not hasattr(value, path[length]):
                return
            value, length = getattr(value, path[length]), length + 1
        yield ".".join(path[:length]), self.encode(value)
