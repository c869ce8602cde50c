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

USE_THE_ORIGINAL = "Use the file as the profiler wrote it, or record again."

_SEPARATORS = ",;\t|"
_MISSING = ["", "N/A", "NA", "NULL", "n/a", "na", "null", "#N/A"]
_HEAD_BYTES = 1 << 16
_PIECE_BYTES = 24 << 20
_WORTH_HURRYING_BYTES = 2 << 20
_Item = TypeVar("_Item")


@dataclass(frozen=True)
class Column:
    headers: tuple[str, ...]
    """Its spellings. Times are microseconds in the file, and integer nanoseconds once read."""
    kind: Literal["text", "number", "count", "duration", "timestamp"]
    required: bool = False


Columns = Mapping[str, Column]


class Table:
    def __init__(self, path: Path, columns: Columns, *, multiline: bool = False) -> None:
        """`multiline` is for tables whose cells may span lines, which costs a search for quotes."""
        self.path = path
        self._multiline = multiline
        head = read_head(path)
        self._skipped, self._separator, self._headers = _find_header(path, head, columns)
        self._places = {
            name: place for name, column in columns.items() if (place := self._place_of(column)) is not None
        }
        self._columns = columns
        self._require_even_rows(head)
        if not multiline:
            self._require_whole_last_row()

    def has(self, name: str) -> bool:
        return name in self._places

    def read(self) -> pl.DataFrame:
        return pl.concat(self.batches())

    def batches(self, without: Sequence[str] = (), may_be_empty: bool = False) -> Iterator[pl.DataFrame]:
        """With the columns that the file has. An absent value is null, and a blank row is left out."""
        places = {name: place for name, place in self._places.items() if name not in without}
        rows_before, is_empty = self._skipped + 1, True
        pieces = _pieces(self.path, self._skipped + 1, self._multiline)
        for piece, parsed in _ahead((piece, self._quickly(piece, places)) for piece in _ahead(pieces)):
            batch, rows = parsed or self._carefully(piece, places, rows_before)
            rows_before += rows
            if len(batch):
                is_empty = False
                yield batch
        if is_empty and not may_be_empty:
            raise ProfileError(f"{self.path} has a header but no rows.", USE_THE_ORIGINAL)

    def _quickly(self, piece: bytes, places: Mapping[str, int]) -> tuple[pl.DataFrame, int] | None:
        """Has polars parse the numbers itself, which works for a file that nobody has touched."""
        if len(piece) < _WORTH_HURRYING_BYTES:
            return None
        numbers = [name for name in places if self._columns[name].kind not in ("text", "timestamp")]
        try:
            cells = self._parse(piece, places, numbers)
        except pl.exceptions.PolarsError:
            return None
        converted = (name for name in places if self._columns[name].kind not in ("text", "number"))
        batch = cells.with_columns(self._value(name, is_parsed=name in numbers) for name in converted)
        is_sound = all(
            batch[name].null_count() == (0 if self._columns[name].required else cells[name].null_count())
            for name in places
        )
        return (batch, len(batch)) if is_sound else None

    def _carefully(
        self, piece: bytes, places: Mapping[str, int], rows_before: int
    ) -> tuple[pl.DataFrame, int]:
        try:
            # polars takes the table's width from the first row, which may be blank or short.
            full_row = self._separator.join("x" * (width := len(self._headers) + 1)).encode() + b"\n"
            cells = self._parse(full_row + _as_utf8(piece), {**places, "surplus": width - 1}, ()).slice(1)
        except pl.exceptions.PolarsError as error:
            reason = str(error).strip().partition("\n")[0]
            raise ProfileError(f"{self.path} is not valid CSV: {reason}.", USE_THE_ORIGINAL) from error
        rows = len(cells)
        if len(too_long := (cells["surplus"].str.strip_chars() != "").arg_true()):
            raise self._uneven(rows_before + 1 + too_long[0])
        trimmed = {name: pl.col(name).str.strip_chars() for name in places}
        cells = (
            cells.select(
                **{name: pl.when(~text.is_in(_MISSING)).then(text) for name, text in trimmed.items()}
            )
            .with_row_index("row", offset=rows_before + 1)
            .filter(pl.any_horizontal(pl.col(list(places)).is_not_null()))
        )
        batch = cells.select(self._value(name, is_parsed=False) for name in places)
        for name, place in places.items():
            is_bad = batch[name].is_null() & (cells[name].is_not_null() | self._columns[name].required)
            if (
                self._separator == ";"
                and self._columns[name].kind != "text"
                and cells[name].str.contains(",").any()
            ):
                is_bad |= cells[name].str.contains(".", literal=True)  # It would group thousands.
            for row, cell in cells.filter(is_bad).select("row", name).head(1).iter_rows():
                problem = "has no value" if cell is None else f"has the unreadable value {cell!r}"
                message = f"Row {row} of {self.path} {problem} under {self._headers[place]!r}."
                raise ProfileError(message, USE_THE_ORIGINAL)
        return batch, rows

    def _parse(self, piece: bytes, places: Mapping[str, int], numbers: Sequence[str]) -> pl.DataFrame:
        as_numbers = {places[name] for name in numbers}
        width = max(len(self._headers), max(places.values()) + 1)
        schema = {f"column_{i + 1}": pl.Float64 if i in as_numbers else pl.String for i in range(width)}
        cells = pl.scan_csv(
            piece,
            has_header=False,
            separator=self._separator,
            schema=schema,
            null_values="N/A",
            truncate_ragged_lines=True,
        )
        return cells.select(**{name: pl.nth(place) for name, place in places.items()}).collect()

    def _value(self, name: str, is_parsed: bool) -> pl.Expr:
        """Null for a cell that is not of the column's kind."""
        kind, cell = self._columns[name].kind, pl.col(name)
        if kind == "text":
            return cell
        if not is_parsed:
            text = cell.str.strip_chars()
            text = text.str.replace(",", ".", literal=True) if self._separator == ";" else text
            # Through decimals, because float64 steps by 0.25 us at today's timestamps.
            cell = text.cast(pl.Decimal(30, 6) if kind == "timestamp" else pl.Float64, strict=False)
            if kind == "number":
                hundredths = text.str.strip_suffix("%").cast(pl.Float64, strict=False)
                cell = cell.fill_null(
                    hundredths if "%" in self._columns[name].headers[0] else hundredths / 100
                )
        if kind == "number":
            return cell.alias(name)
        whole = (
            (pl.when(cell % 1 == 0).then(cell) if kind == "count" else cell * 1000)
            .round(0)
            .cast(pl.Int64, strict=False)
        )
        return (pl.when(whole >= 0).then(whole) if self._columns[name].required else whole).alias(name)

    def _place_of(self, column: Column) -> int | None:
        present = [normalize(header) for header in self._headers]
        for header in column.headers:
            if present.count(normalize(header)) > 1:
                raise ProfileError(
                    f"{self.path} has more than one column named {header!r}.", USE_THE_ORIGINAL
                )
            if normalize(header) in present:
                return present.index(normalize(header))
        return None

    def _require_even_rows(self, head: str) -> None:
        """More cells than headers, as from a decimal comma among commas, would shift every later column."""
        lines = head.split("\n")[self._skipped + 1 : -1 if len(head) > _HEAD_BYTES // 4 else None]
        rows = csv.reader((f"{line}\n" for line in lines), delimiter=self._separator)
        for number, cells in enumerate(rows, self._skipped + 2):
            if any(cell.strip() for cell in cells[len(self._headers) :]):
                raise self._uneven(number)

    def _uneven(self, row: int) -> ProfileError:
        message = f"Row {row} of {self.path} has more cells than its {len(self._headers)} headers."
        return ProfileError(message, USE_THE_ORIGINAL)

    def _require_whole_last_row(self) -> None:
        """A copy that was interrupted may end in the middle of a number."""
        with self.path.open("rb") as file:
            file.seek(max(0, self.path.stat().st_size - _HEAD_BYTES))
            last = (
                file.read().replace(b"\0", b"").replace(b"\r", b"\n").rpartition(b"\n")[2].decode("latin-1")
            )
        missing = len(self._headers) - len(next(csv.reader([last], delimiter=self._separator), []))
        # Wide tables are known to lack a last counter now and then.
        if last.strip("\x1a \t") and missing > (len(self._headers) > 20):
            raise ProfileError(f"{self.path} is cut short in its last row.", "Copy or export it again.")


def trimmed(frame: pl.DataFrame) -> pl.DataFrame:
    """Text is left as it is in batches, which are large, and tidied in what is made of them."""
    text = pl.col(pl.String).str.strip_chars()
    return frame.with_columns(pl.when(~text.is_in(_MISSING)).then(text))


def read_head(path: Path) -> str:
    with path.open("rb") as file:
        head = file.read(_HEAD_BYTES)
    text = head.decode("utf-16" if _is_wide(head) else "utf-8-sig", errors="replace")
    return text.replace("\0", "").replace("\r\n", "\n").replace("\r", "\n")


def has_columns(head: str, columns: Columns) -> bool:
    return not min((missing for *_, missing in _header_candidates(head, columns)), key=len)


def normalize(header: str) -> str:
    # Old captures leave the unit out of some headers.
    return "".join(header.lower().replace("_", " ").replace("μ", "u").replace("µ", "u").split()).removesuffix(
        "(us)"
    )


def _find_header(path: Path, head: str, columns: Columns) -> tuple[int, str, list[str]]:
    """The number of lines above the header, the separator, and the headers."""
    if not head.strip():
        raise ProfileError(f"{path} is empty.", "The export was interrupted or the disk full. Record again.")
    fewest: list[str] = []
    for number, separator, headers, missing in _header_candidates(head, columns):
        if not missing:
            return number, separator, headers
        fewest = min(fewest or missing, missing, key=len)
    raise ProfileError(f"{path} has no column {', '.join(map(repr, fewest))}.", USE_THE_ORIGINAL)


def _header_candidates(head: str, columns: Columns) -> Iterator[tuple[int, str, list[str], list[str]]]:
    required = [column.headers for column in columns.values() if column.required]
    for number, line in enumerate(head.split("\n")[:50]):
        for separator in _SEPARATORS:
            headers = [cell.strip() for cell in next(csv.reader([line], delimiter=separator), [])]
            present = set(map(normalize, headers))
            missing = [names[0] for names in required if present.isdisjoint(map(normalize, names))]
            yield number, separator, headers, missing


def _ahead(items: Iterator[_Item]) -> Iterator[_Item]:
    """Makes the next item while this one is used, so that reading, parsing and adding up overlap."""
    with ThreadPoolExecutor(1) as pool:
        coming = pool.submit(next, items, None)
        while (item := coming.result()) is not None:
            coming = pool.submit(next, items, None)
            yield item


def _pieces(path: Path, skipped_lines: int, multiline: bool) -> Iterator[bytes]:
    """Whole rows. Giving polars the path would map the file, and so hold all of it in memory."""
    with path.open("rb") as file:
        head = file.read(_HEAD_BYTES)
        file.seek(0)
        needs_recoding = _is_wide(head) or (b"\r" in head and b"\n" not in head)
        source = (
            io.TextIOWrapper(file, "utf-16" if _is_wide(head) else "latin-1", "replace")
            if needs_recoding
            else None
        )

        def read_line() -> bytes:
            return (
                source.readline().encode("utf-8" if _is_wide(head) else "latin-1")
                if source
                else file.readline()
            )

        for _ in range(skipped_lines):
            read_line()
        while piece := _recoded(source, read_line()) if source else _whole_lines(file):
            while multiline and piece.count(b'"') % 2 and (more := b"".join(read_line() for _ in range(7))):
                piece += more
            yield piece


def _whole_lines(file: io.BufferedReader) -> bytes:
    start = file.tell()
    file.seek(_PIECE_BYTES, io.SEEK_CUR)
    size = _PIECE_BYTES + len(file.readline())
    file.seek(start)
    return file.read(size)


def _recoded(source: io.TextIOWrapper, first_line: bytes) -> bytes:
    lines = "".join(source.readlines(_PIECE_BYTES))
    return first_line + lines.encode("latin-1" if source.encoding == "latin-1" else "utf-8")


def _is_wide(head: bytes) -> bool:
    return head.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE))


def _as_utf8(piece: bytes) -> bytes:
    """A Chinese spreadsheet saves GBK, and a western one its own code page."""
    for encoding in ("utf-8", "gb18030"):
        try:
            return piece.decode(encoding).encode()
        except UnicodeDecodeError:
            continue
    return piece.decode("cp1252", errors="replace").encode()
