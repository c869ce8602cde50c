"""Reads a profiler's CSV by header name, a piece at a time, as the profiler or a spreadsheet wrote it."""

import codecs
import csv
import io
from collections.abc import Iterator, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path
from typing import Literal, TypeVar

import polars as pl

from orchestrator.profiling.model import ProfileError
from orchestrator.system.files import decode_text

_MISSING = ["", "N/A", "NA", "NULL", "n/a", "na", "null", "#N/A"]
_HEAD_BYTES = 1 << 16
_PIECE_BYTES = 20 << 20
_WORTH_HURRYING_BYTES = 2 << 20
_Item = TypeVar("_Item")


@dataclass(frozen=True)
class Column:
    headers: tuple[str, ...]
    """Its spellings. Times are microseconds in the file, and integer nanoseconds once read."""
    kind: Literal["text", "number", "count", "duration", "timestamp"]
    required: bool = False


Columns = Mapping[str, Column]


@dataclass(frozen=True)
class Header:
    line: int
    separator: str
    names: list[str]
    missing: list[str]
    """The required columns that it lacks."""


class Table:
    def __init__(self, path: Path, columns: Columns, *, multiline: bool = False) -> None:
        """`multiline` is for tables whose cells may span lines, which costs a search for quotes."""
        self.path, self._columns, self._multiline = path, columns, multiline
        if not (head := read_head(path)).strip():
            raise ProfileError(
                f"{path} is empty.", "The export was interrupted or the disk full. Record again."
            )
        self._header = find_header(head, columns)
        if self._header.missing:
            raise self._error(f"has no column {', '.join(map(repr, self._header.missing))}")
        self._places = {
            name: place for name, column in columns.items() if (place := self._place_of(column)) is not None
        }

    def has(self, name: str) -> bool:
        return name in self._places

    def read(self) -> pl.DataFrame:
        return pl.concat(self.batches())

    def batches(self, without: Sequence[str] = (), may_be_empty: bool = False) -> Iterator[pl.DataFrame]:
        """With the columns that the file has. An absent value is null, and a blank row is left out."""
        names = [name for name in self._places if name not in without]
        is_empty = True
        for batch in filter(len, _ahead(self._batches(names))):
            is_empty = False
            yield batch
        if is_empty and not may_be_empty:
            raise self._error("has a header but no rows")

    def _batches(self, names: Sequence[str]) -> Iterator[pl.DataFrame]:
        # A header of our own gives every piece the same width, and its extra column shows longer rows.
        header = self._header.separator.join([*map(str, range(len(self._header.names))), "surplus\n"])
        first_row = self._header.line + 1
        for piece in _ahead(_pieces(self.path, self._header.line, header.encode(), self._multiline)):
            self._require_whole_last_row(piece)
            batch, rows = self._as_written(piece, names, first_row) or self._tidied(piece, names, first_row)
            first_row += rows
            yield batch

    def _cells(
        self, piece: bytes, names: Sequence[str], numbers: Sequence[str], first_row: int
    ) -> pl.DataFrame:
        places = {name: str(self._places[name]) for name in names}
        rows = pl.scan_csv(
            piece,
            separator=self._header.separator,
            infer_schema=False,
            schema_overrides={places[name]: pl.Float64 for name in numbers},
            null_values=dict.fromkeys(places.values(), "N/A"),
            truncate_ragged_lines=True,
        )
        cells = rows.select("surplus", **places).collect().with_row_index("row", offset=first_row)
        # A decimal comma among commas, for one, would shift every later column.
        if len(longer := cells["row"].filter(cells["surplus"].str.strip_chars() != "")):
            raise self._error(f"has more cells than its {len(self._header.names)} headers", longer[0])
        return cells

    def _as_written(
        self, piece: bytes, names: Sequence[str], first_row: int
    ) -> tuple[pl.DataFrame, int] | None:
        """A large file that nobody has touched needs no tidying, which would take as long as all the rest."""
        if len(piece) < _WORTH_HURRYING_BYTES:
            return None
        numbers = [name for name in names if self._columns[name].kind not in ("text", "timestamp")]
        try:
            cells = self._cells(piece, names, numbers, first_row)
        except pl.exceptions.PolarsError:
            return None
        batch = cells.select(_value(pl.col(name), self._columns[name]) for name in names)
        absent = [0 if self._columns[name].required else cells[name].null_count() for name in names]
        return (batch, len(batch)) if [values.null_count() for values in batch] == absent else None

    def _tidied(self, piece: bytes, names: Sequence[str], first_row: int) -> tuple[pl.DataFrame, int]:
        try:
            every_row = self._cells(piece, names, [], first_row)
        except pl.exceptions.PolarsError as error:
            raise self._error(f"is not valid CSV: {str(error).strip().splitlines()[0]}") from error
        cells = trimmed(every_row).filter(pl.any_horizontal(pl.col(names).is_not_null()))
        batch = cells.select(_value(self._respelt(name), self._columns[name]).alias(name) for name in names)
        for name in names:
            is_bad = batch[name].is_null() & (cells[name].is_not_null() | self._columns[name].required)
            for row, cell in cells.filter(is_bad)["row", name].iter_rows():
                problem = "has no value" if cell is None else f"has the unreadable value {cell!r}"
                raise self._error(f"{problem} under {self._header.names[self._places[name]]!r}", row)
        return batch, len(every_row)

    def _respelt(self, name: str) -> pl.Expr:
        """A spreadsheet's decimal commas and percentages, as plain numbers."""
        column, cell = self._columns[name], pl.col(name)
        if column.kind != "text" and self._header.separator == ";":
            groups_thousands = cell.str.contains(".", literal=True) & cell.str.contains(",").any()
            cell = pl.when(~groups_thousands).then(cell.str.replace(",", "."))
        if column.kind != "number":
            return cell
        number = cell.str.strip_suffix("%").cast(pl.Float64, strict=False)
        if "%" in column.headers[0]:
            return number
        return pl.when(cell.str.ends_with("%")).then(number / 100).otherwise(number)

    def _place_of(self, column: Column) -> int | None:
        present = list(map(_normalized, self._header.names))
        for header in column.headers:
            if present.count(_normalized(header)) > 1:
                raise self._error(f"has more than one column named {header!r}")
            if _normalized(header) in present:
                return present.index(_normalized(header))
        return None

    def _require_whole_last_row(self, piece: bytes) -> None:
        """A copy that was interrupted may end in the middle of a number."""
        last = piece[piece.rfind(b"\n") + 1 :].rpartition(b"\r")[2].replace(b"\0", b"").decode()
        if last.strip("\x1a \t") and not self._multiline:
            width = len(self._header.names)
            fewest = width - 1 if width > 20 else width  # Wide tables are known to lack a last counter.
            if len(_split(last, self._header.separator)) < fewest:
                raise ProfileError(f"{self.path} is cut short in its last row.", "Copy or export it again.")

    def _error(self, problem: str, row: int | None = None) -> ProfileError:
        subject = self.path if row is None else f"Row {row} of {self.path}"
        return ProfileError(
            f"{subject} {problem}.", "Use the file as the profiler wrote it, or record again."
        )


def trimmed(frame: pl.DataFrame) -> pl.DataFrame:
    """Text is left as it is in large batches, and tidied in what is made of them."""
    text = pl.col(pl.String).str.strip_chars()
    return frame.with_columns(pl.when(~text.is_in(_MISSING)).then(text))


def read_head(path: Path) -> str:
    with path.open("rb") as file:
        head = file.read(_HEAD_BYTES)
        if not _is_utf16(head):
            head += file.readline(_HEAD_BYTES)  # Half a character would mislead the decoder.
    return _as_utf8(head).decode().replace("\0", "").replace("\r\n", "\n").replace("\r", "\n")


def find_header(head: str, columns: Columns) -> Header:
    """The first line that, split at some separator, has the required columns; or else the nearest."""
    required = [column.headers for column in columns.values() if column.required]
    candidates = []
    for number, line in enumerate(head.split("\n")[:50], 1):
        for separator in ",;\t|":
            names = _split(line, separator)
            present = set(map(_normalized, names))
            missing = [headers[0] for headers in required if present.isdisjoint(map(_normalized, headers))]
            candidates.append(Header(number, separator, names, missing))
            if not missing:
                return candidates[-1]
    return min(candidates, key=lambda header: len(header.missing))


def _split(line: str, separator: str) -> list[str]:
    return [cell.strip() for cell in next(csv.reader([line[:_HEAD_BYTES]], delimiter=separator), [])]


def _normalized(header: str) -> str:
    letters = "".join(header.lower().replace("_", " ").replace("μ", "u").replace("µ", "u").split())
    return letters.removesuffix("(us)")  # Old captures leave the unit out of some headers.


def _value(cell: pl.Expr, column: Column) -> pl.Expr:
    """Null for a cell that is not of the column's kind."""
    if column.kind == "text":
        return cell
    if column.kind == "timestamp":  # Through decimals, because float64 steps by 0.25 us at today's.
        number = cell.str.strip_chars().cast(pl.Decimal(30, 6), strict=False)
    else:
        number = cell.cast(pl.Float64, strict=False)
    if column.kind == "number":
        return number
    scaled = pl.when(number % 1 == 0).then(number) if column.kind == "count" else number * 1000
    whole = scaled.round(0).cast(pl.Int64, strict=False)
    return pl.when(whole >= 0).then(whole) if column.required else whole


def _pieces(path: Path, skipped_lines: int, header: bytes, multiline: bool) -> Iterator[bytes]:
    """Whole rows under `header`, as UTF-8. Given the path, polars would map the file and hold all of it."""
    with _open_lines(path) as file:
        for _ in range(skipped_lines):
            file.readline()
        while (piece := _whole_lines(file, header)) != header:
            while multiline and piece.count(b'"') % 2 and (more := file.readlines(1000)):
                piece += b"".join(more)
            yield _as_utf8(piece)


def _open_lines(path: Path) -> io.BufferedIOBase:
    """A file whose lines do not end in a single line-feed byte cannot be cut, so it is converted whole."""
    with path.open("rb") as file:
        head = file.read(_HEAD_BYTES)
    if b"\n" in head and not _is_utf16(head):
        return path.open("rb")
    text = _as_utf8(path.read_bytes())
    return io.BytesIO(text if b"\n" in text else text.replace(b"\r", b"\n"))


def _whole_lines(file: io.BufferedIOBase, header: bytes) -> bytes:
    """Measured first and read into place, because a copy of each piece slows the report by a tenth."""
    start = file.tell()
    file.seek(_PIECE_BYTES, io.SEEK_CUR)
    size = len(header) + _PIECE_BYTES + len(file.readline())
    file.seek(start)
    piece = io.BytesIO(bytes(size))
    piece.write(header)
    piece.truncate(len(header) + file.readinto(piece.getbuffer()[len(header) :]))
    return piece.getvalue()


def _as_utf8(data: bytes) -> bytes:
    return data if data.isascii() else decode_text(data).encode()


def _is_utf16(head: bytes) -> bool:
    return head.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE))


def _ahead(items: Iterator[_Item]) -> Iterator[_Item]:
    """Makes the next item while this one is used, so that reading, parsing and adding up overlap."""
    with ThreadPoolExecutor(1) as pool:
        coming = pool.submit(next, items, None)
        while (item := coming.result()) is not None:
            coming = pool.submit(next, items, None)
            yield item
