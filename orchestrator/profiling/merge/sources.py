"""A trace as UTF-8, whether it came as a file or as an object."""

import io
import json
import os
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any, TypeVar

from orchestrator.model.limits import LARGEST_FILE, as_size
from orchestrator.profiling.chrome_trace import PIECE_BYTES, TraceError
from orchestrator.system.files import decode_text

TraceInput = str | os.PathLike[str] | dict[str, Any] | list[Any]

_Decoded = TypeVar("_Decoded")


def read_trace(source: TraceInput, name: str, decode: Callable[[Iterator[bytes]], _Decoded]) -> _Decoded:
    if isinstance(source, dict | list):
        pieces = iter([json.dumps(source).encode()])
    elif isinstance(source, str | os.PathLike):
        name = f"{name} {os.fspath(source)}"
        pieces = _pieces(Path(source), name)
    else:
        raise TypeError(
            f"{name} must be a path, a trace object or a list of events, not {type(source).__name__}"
        )
    try:
        return decode(pieces)
    except OSError as error:
        raise ValueError(f"Cannot read {name}: {error.strerror}") from error
    except TraceError as error:
        raise ValueError(f"{name} is not a valid Chrome trace: {error}") from error


def _pieces(path: Path, name: str) -> Iterator[bytes]:
    if path.stat().st_size > LARGEST_FILE:
        raise ValueError(f"{name} is larger than the limit of {as_size(LARGEST_FILE)}")
    with path.open("rb") as file:
        while (piece := file.read(PIECE_BYTES)) and piece.isascii():
            yield piece
        # ASCII is the same in every encoding, but the others must be decoded as a whole.
        rest = io.BytesIO(decode_text(piece + file.read()).encode())
    yield from iter(lambda: rest.read(PIECE_BYTES), b"")
