"""Streams the events of a Chrome trace, which may be one line of a gigabyte, and may be cut short."""

import codecs
import contextlib
import gzip
import re
import zlib
from collections.abc import Iterator
from decimal import Decimal
from pathlib import Path
from typing import IO, Any

import msgspec

from orchestrator.profiling.model import ProfileError

_PIECE_BYTES = 4 << 20
_MOST_CUTS = 40
_START = re.compile(rb'\A\s*\[|"traceEvents"\s*:\s*\[')
_BETWEEN_EVENTS = re.compile(rb"\}\s*,\s*\{")
_METADATA = re.compile(
    rb'\{(?:[^{}]|\{[^{}]*\})*?"(?:process_name|thread_name|process_labels)"(?:[^{}]|\{[^{}]*\})*\}'
)
_NOT_A_NUMBER = re.compile(rb"(?<=:)\s*(?:NaN|-?Infinity)(?=\s*[,}])")
_HINT = "Use the file as the profiler wrote it, or export it again."


class Arguments(msgspec.Struct, gc=False):
    name: Any = None
    task_type: Any = msgspec.field(default=None, name="Task Type")
    transfer_type: Any = msgspec.field(default=None, name="task type")
    device: Any = None
    labels: Any = None


class Event(msgspec.Struct, gc=False):
    ph: Any = None
    name: Any = None
    cat: Any = None
    pid: Any = None
    tid: Any = None
    ts: msgspec.Raw = msgspec.Raw(b"0")
    dur: msgspec.Raw = msgspec.Raw(b"0")
    args: Arguments | None = None


def nanoseconds(microseconds: msgspec.Raw) -> int:
    """From the text, since float64 steps by 0.25 us at today's timestamps."""
    text = bytes(microseconds).strip(b'" ').removesuffix(b"\\t").decode(errors="replace")
    try:
        if abs(time := Decimal(text).scaleb(3)) >= 2**62:
            raise OverflowError
        return round(time)
    except (ArithmeticError, ValueError) as error:
        raise ValueError(f"{text!r} is not a time") from error


class Trace:
    def __init__(self, path: Path) -> None:
        self.path = path
        self.is_cut_short = False
        with self._open() as file:
            self.head = file.read(1 << 20).removeprefix(codecs.BOM_UTF8)
        if not self.head.strip():
            raise ProfileError(
                f"{path} is empty.", "The export was interrupted or the disk full. Record again."
            )
        if not _START.search(self.head):
            raise ProfileError(f"{path} is not a Chrome trace: it has no array of events.", _HINT)

    def lane_names(self) -> list[Event]:
        """The events that name processes and threads. They may come last, so they are searched for."""
        found: dict[bytes, Event] = {}
        with self._open() as file:
            tail = b""
            while piece := file.read(_PIECE_BYTES):
                text = tail + piece
                for word in (b'"process_name"', b'"thread_name"', b'"process_labels"'):
                    at = -1
                    while (at := text.find(word, at + 1)) >= 0:
                        for match in _METADATA.finditer(text, max(0, at - 400), at + 400):
                            with contextlib.suppress(msgspec.DecodeError, UnicodeDecodeError):
                                found[match[0]] = msgspec.json.decode(match[0], type=Event)
                tail = text[-800:]
        return [event for event in found.values() if event.ph == "M" and event.args]

    def batches(self) -> Iterator[list[Event]]:
        with self._open() as file:
            pending = file.read(_PIECE_BYTES).removeprefix(codecs.BOM_UTF8)
            start = _START.search(pending)
            assert start
            pending = pending[start.end() :]
            while True:
                more = file.read(_PIECE_BYTES)
                events, used, has_ended = self._decode_start(pending, is_last=not more)
                yield events
                if has_ended or not more:
                    self.is_cut_short = not has_ended
                    return
                pending = pending[used:] + more

    def _decode_start(self, text: bytes, is_last: bool) -> tuple[list[Event], int, bool]:
        """As many whole events as there are, the bytes that they took, and whether the array has ended.

        A cut that only looks like the end of an event leaves JSON that does not parse, so the next is tried.
        """
        failure: Exception | None = None
        for end, resume in _cuts(text, is_last):
            try:
                return self._decode(text[:end], resume)
            except msgspec.DecodeError as error:
                failure = failure or error
        is_one_unfinished_event = not _BETWEEN_EVENTS.search(text) and text.lstrip().startswith(b"{")
        if failure is None or (is_one_unfinished_event and "truncated" in str(failure)):
            return [], 0, False
        reason = re.sub(r" \(byte \d+\)", "", str(failure))
        raise ProfileError(f"{self.path} is not a valid trace: {reason}.", _HINT)

    def _decode(self, events: bytes, resume: int) -> tuple[list[Event], int, bool]:
        if b"NaN" in events or b"Infinity" in events:
            events = _NOT_A_NUMBER.sub(b"null", events)
        text = b"[" + (events if events.isascii() else events.decode(errors="replace").encode()) + b"]"
        try:
            return msgspec.json.decode(text, type=list[Event]), resume, False
        except msgspec.DecodeError as error:
            if not (after_the_end := re.search(r"trailing characters \(byte (\d+)\)", str(error))):
                raise
        closed = text[: text.rindex(b"]", 0, int(after_the_end[1]) - 1) + 1]
        return msgspec.json.decode(closed, type=list[Event]), resume, True

    @contextlib.contextmanager
    def _open(self) -> Iterator[IO[bytes] | gzip.GzipFile]:
        try:
            with gzip.open(self.path) if self.path.suffix == ".gz" else self.path.open("rb") as file:
                yield file
        except (gzip.BadGzipFile, EOFError, zlib.error) as error:
            raise ProfileError(f"{self.path} cannot be unpacked: {error}.", _HINT) from error


def _cuts(text: bytes, is_last: bool) -> Iterator[tuple[int, int]]:
    """Where events may end, and where the next would then start; last first."""
    if is_last:
        yield len(text.rstrip().removesuffix(b",")), len(text)
    for window in (1 << 13, len(text)):
        if matches := list(_BETWEEN_EVENTS.finditer(text, max(0, len(text) - window))):
            # At the end of the file only the last event may be dropped. More would hide damage.
            depth = 2 if is_last else _MOST_CUTS
            yield from ((match.start() + 1, match.end() - 1) for match in reversed(matches[-depth:]))
            return
