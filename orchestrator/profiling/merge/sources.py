"""A trace as JSON, whether it came as a file or as an object, and its times as integer nanoseconds."""

import json
import os
import re
from collections.abc import Callable
from decimal import Decimal, InvalidOperation
from pathlib import Path
from typing import Any, TypeVar

import msgspec

from orchestrator.model.limits import LARGEST_FILE, as_size
from orchestrator.system.files import decode_text

TraceInput = str | os.PathLike[str] | dict[str, Any] | list[Any]

_Decoded = TypeVar("_Decoded")
_NOT_A_NUMBER = re.compile(rb"(?<=[:\[,])\s*(NaN|-?Infinity)(?=\s*[,}\]])")
_STAND_IN = b"orchestrate-not-a-number:"
_EXACT_IN_A_FLOAT = 1e11


def decode_trace(source: TraceInput, name: str, decode: Callable[[bytes], _Decoded]) -> _Decoded:
    if isinstance(source, dict | list):
        data, origin = json.dumps(source).encode(), name
    elif isinstance(source, str | os.PathLike):
        origin = f"{name} {os.fspath(source)}"
        try:
            if Path(source).stat().st_size > LARGEST_FILE:
                raise ValueError(f"{origin} is larger than the limit of {as_size(LARGEST_FILE)}")
            data = Path(source).read_bytes()
        except OSError as error:
            raise ValueError(f"Cannot read {origin}: {error.strerror}") from error
    else:
        raise TypeError(
            f"{name} must be a path, a trace object or a list of events, not {type(source).__name__}"
        )
    try:
        try:
            return decode(data if data.isascii() else decode_text(data).encode())
        except msgspec.ValidationError:
            raise
        except msgspec.DecodeError:
            return decode(_repaired(decode_text(data).encode()))
    except (msgspec.DecodeError, RecursionError) as error:
        raise ValueError(f"{origin} is not a valid Chrome trace: {error}") from error


def restored(data: bytes) -> bytes:
    """Puts back each NaN and Infinity, which JSON lacks and Python writes."""
    return re.sub(b'"' + _STAND_IN + rb'([-\w]+)"', rb"\1", data) if _STAND_IN in data else data


def _repaired(data: bytes) -> bytes:
    """The format allows a bare array to be left open."""
    data = _NOT_A_NUMBER.sub(b'"' + _STAND_IN + rb'\1"', data).strip()
    is_open = data.startswith(b"[") and not data.endswith(b"]")
    return data.removesuffix(b",") + b"]" if is_open else data


def nanoseconds(microseconds: object) -> int | None:
    """None for anything but a finite number, which may be a string."""
    if isinstance(microseconds, int | float) and abs(microseconds) < _EXACT_IN_A_FLOAT:
        return None if isinstance(microseconds, bool) else round(microseconds * 1000)
    try:
        exact = Decimal(str(microseconds))
        return round(exact.scaleb(3)) if exact.adjusted() < 30 else None
    except (InvalidOperation, ValueError, OverflowError):
        return None


def microseconds_text(nanoseconds: int) -> str:
    return f"{nanoseconds // 1000}.{nanoseconds % 1000:03}"
