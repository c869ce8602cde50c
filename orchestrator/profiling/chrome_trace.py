"""Decodes a Chrome trace, which may be one line of a gigabyte, may be left open, and may hold NaN.

msgspec is quick, but takes only whole and strict JSON, so it gets the events a few megabytes at a time.
What it refuses goes to Python's own parser, which takes NaN and tells where each event ends.
"""

import codecs
import contextlib
import itertools
import json
import re
from collections.abc import Iterable, Iterator
from decimal import Decimal
from typing import Any, TypeVar

import msgspec

PIECE_BYTES = 4 << 20

_MOST_PIECES_OF_HEAD = 16
_START = re.compile(rb'\A\s*\[|"traceEvents"\s*:\s*\[')
# Only a guess, since a name may look the same. The parser then refuses what comes before it.
_UP_TO_LAST_COMMA = re.compile(rb"(?s).*\}\s*(?=,\s*\{)")
_SPACE = re.compile(r"[ \t\r\n]*")
_EXACT_IN_A_FLOAT = 1e11
_Shape = TypeVar("_Shape")


class TraceError(ValueError):
    """Its text says what is wrong, but not with which file."""


class EventStream:
    def __init__(self, pieces: Iterable[bytes]) -> None:
        self._pieces = iter(pieces)
        text = b""
        for piece in itertools.islice(self._pieces, _MOST_PIECES_OF_HEAD):
            text = (text + piece).removeprefix(codecs.BOM_UTF8)
            if start := _START.search(text):
                break
        else:
            raise TraceError("it has no array of events")
        self.head = text[: start.end()]
        """Up to the array's `[`."""
        self.is_closed = False
        self._waiting = text[start.end() :]

    def batches(self, shape: type[_Shape]) -> Iterator[tuple[bytes, _Shape]]:
        """Arrays of whole events: each one's text, as in the file, and what it decodes to."""
        for piece in itertools.chain([b""], self._pieces):
            self._waiting += piece
            if batch := self._guessed_batch(shape) or self._exact_batch(shape):
                yield batch
            if self.is_closed:
                return
        self._waiting += b","  # It ends the last event of an array that was left open.
        if batch := self._exact_batch(shape):
            yield batch
        self._waiting = self._waiting.removesuffix(b",")

    def tail(self) -> bytes:
        """What follows the array, or its last whole event. Call it after `batches`."""
        return b"".join([self._waiting, *self._pieces])

    def _guessed_batch(self, shape: type[_Shape]) -> tuple[bytes, _Shape] | None:
        if events := _UP_TO_LAST_COMMA.match(self._waiting):
            array = b"".join([b"[", memoryview(self._waiting)[: events.end()], b"]"])
            with contextlib.suppress(TraceError):
                batch = array, decode_events(array, shape)
                self._waiting = self._waiting[events.end() + 1 :]
                return batch
        return None

    def _exact_batch(self, shape: type[_Shape]) -> tuple[bytes, _Shape] | None:
        end, self.is_closed = _end_of_events(self._waiting.decode("latin-1"))  # A character for each byte.
        events, self._waiting = self._waiting[: max(end, 0)], self._waiting[end + 1 :]
        if events.rstrip().endswith(b","):
            events = events.rstrip()[:-1]
        array = b"[" + events + b"]"
        return (array, decode_events(array, shape)) if events.strip() else None


def decode_events(array: bytes, shape: type[_Shape]) -> _Shape:
    """NaN is None, and bytes that are not UTF-8 are replaced."""
    try:
        try:
            return msgspec.json.decode(array, type=shape)
        except (msgspec.DecodeError, UnicodeDecodeError):
            # Raw keeps every digit of a time.
            events = json.loads(
                array.decode(errors="replace"), parse_float=msgspec.Raw, parse_constant=lambda _: None
            )
            return msgspec.json.decode(msgspec.json.encode(events), type=shape)
    except (msgspec.DecodeError, ValueError, RecursionError) as error:
        raise TraceError(str(error)) from error


def decode_to_rewrite(text: bytes, shape: Any = Any) -> Any:
    """A whole document. NaN is kept in a form that msgspec writes out again."""
    try:
        try:
            return msgspec.json.decode(text, type=shape)
        except msgspec.DecodeError:
            return json.loads(text, parse_constant=msgspec.Raw)
    except (ValueError, RecursionError) as error:
        raise TraceError(str(error)) from error


def _end_of_events(text: str) -> tuple[int, bool]:
    """The place of the `,` or `]` after the last whole event, or -1; and whether it is the `]`."""
    decoder, end = json.JSONDecoder(), -1

    def after_space(place: int) -> int:
        return space.end() if (space := _SPACE.match(text, place)) else place

    try:
        while True:
            place = after_space(end + 1)
            if not text.startswith("]", place):
                place = after_space(decoder.raw_decode(text, place)[1])
            if text.startswith("]", place):
                return place, True
            if not text.startswith(",", place):
                raise json.JSONDecodeError("Expecting ',' delimiter", text, place)
            end = place
    except json.JSONDecodeError as error:
        # Only the last event may be unfinished. To drop more would hide damage.
        if error.msg.startswith("Unterminated string") or text.find("{", error.pos) < 0:
            return end, False
        raise TraceError(f"{error.msg} near {text[max(error.pos - 20, 0) : error.pos + 20]!r}") from error
    except (ValueError, RecursionError) as error:
        raise TraceError(str(error)) from error


def nanoseconds(microseconds: object) -> int | None:
    """None for anything but a finite number, which may be a string, or the JSON of either."""
    if isinstance(microseconds, msgspec.Raw):
        microseconds = bytes(microseconds).strip(b'" ').removesuffix(b"\\t").decode(errors="replace")
    elif isinstance(microseconds, int | float) and abs(microseconds) < _EXACT_IN_A_FLOAT:
        return None if isinstance(microseconds, bool) else round(microseconds * 1000)
    try:
        exact = Decimal(str(microseconds))  # float64 steps by 0.25 us at today's timestamps.
        return round(exact.scaleb(3)) if exact.adjusted() < 30 else None
    except (ArithmeticError, ValueError):
        return None
