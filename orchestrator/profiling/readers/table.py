"""Scans a profiler's CSV by header name. Every cell is read as text: numbers turn to N/A without warning."""

import codecs
import csv
import io
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

import polars as pl

from orchestrator.profiling.model import ProfileError

ROW = "row"
"""The column with each row's number, counted as a spreadsheet does."""
USE_THE_ORIGINAL = "Use the file as the profiler wrote it, or record again."

_SEPARATORS = ",;\t"
_MISSING = ["", "N/A", "NA", "NULL"]
_HEAD_BYTES = 1 << 16


@dataclass(frozen=True)
class Table:
    path: Path
    rows: pl.LazyFrame
    """The requested columns as trimmed text, null where missing, and `ROW`."""
    decimal_comma: bool

    def collect(self, query: pl.LazyFrame) -> pl.DataFrame:
        try:
            return query.collect(engine="streaming")
        except pl.exceptions.PolarsError as error:
            reason = str(error).strip().partition("\n")[0]
            raise ProfileError(f"{self.path} is not valid CSV: {reason}.", USE_THE_ORIGINAL) from error

    def duration_ns(self, column: str) -> pl.Expr:
        return self._nanoseconds(column, pl.Float64())

    def timestamp_ns(self, column: str) -> pl.Expr:
        # Through decimals, because float64 steps by 0.25 us at today's timestamps.
        return self._nanoseconds(column, pl.Decimal(30, 6))

    def _nanoseconds(self, column: str, number: pl.DataType) -> pl.Expr:
        """From microseconds; null for a cell that is not a time."""
        text = pl.col(column)
        if self.decimal_comma:
            text = text.str.replace(",", ".", literal=True)
        value = (text.cast(number, strict=False) * 1000).round(0).cast(pl.Int64, strict=False)
        return pl.when(value >= 0).then(value)


def scan_table(path: Path, required: Mapping[str, str], optional: Mapping[str, str] | None = None) -> Table:
    """Both mappings go from our column name to the vendor's header. An absent optional column is null."""
    wanted = {**required, **(optional or {})}
    source, head = _open(path)
    skipped, separator, headers = _find_header(path, head, list(required.values()))
    for header in wanted.values():
        if headers.count(_normalize(header)) > 1:
            raise ProfileError(f"{path} has more than one column named {header!r}.", USE_THE_ORIGINAL)

    cells = pl.scan_csv(
        source,
        has_header=False,
        separator=separator,
        skip_lines=skipped,
        schema={f"column_{index + 1}": pl.String for index in range(len(headers))},
        encoding="utf8-lossy",
        glob=False,
    )

    def text(header: str) -> pl.Expr:
        if _normalize(header) not in headers:
            return pl.lit(None, pl.String)
        cell = pl.nth(headers.index(_normalize(header))).str.strip_chars()
        return pl.when(~cell.is_in(_MISSING)).then(cell)

    rows = (
        cells.select(**{name: text(header) for name, header in wanted.items()})
        .with_row_index(ROW, offset=skipped + 1)
        .filter(pl.col(ROW) > skipped + 1, pl.any_horizontal(pl.col(list(wanted)).is_not_null()))
    )
    return Table(path, rows, decimal_comma=separator == ";")


def _open(path: Path) -> tuple[Path | bytes, str]:
    """What polars is to scan, and the text at its start."""
    with path.open("rb") as file:
        head = file.read(_HEAD_BYTES)
    if head.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        text = path.read_text(encoding="utf-16", errors="replace")
    elif b"\r" in head and b"\n" not in head:
        text = path.read_text(encoding="utf-8-sig", errors="replace")
    else:
        return path, head.decode("utf-8-sig", errors="replace")
    return text.encode(), text[:_HEAD_BYTES]


def _find_header(path: Path, head: str, required: list[str]) -> tuple[int, str, list[str]]:
    """The number of lines above the header, the separator, and the normalised headers."""
    if not head.strip():
        raise ProfileError(f"{path} is empty.", "The export was interrupted or the disk full. Record again.")
    fewest_missing = required
    for number, line in enumerate(head.replace("\0", "").split("\n")):
        for separator in _SEPARATORS:
            cells = next(csv.reader(io.StringIO(line, newline=None), delimiter=separator), [])
            headers = [_normalize(cell) for cell in cells]
            missing = [header for header in required if _normalize(header) not in headers]
            if not missing:
                return number, separator, headers
            fewest_missing = min(fewest_missing, missing, key=len)
    raise ProfileError(f"{path} has no column {', '.join(map(repr, fewest_missing))}.", USE_THE_ORIGINAL)


def _normalize(header: str) -> str:
    # Old captures leave the unit out of some headers.
    return "".join(header.lower().replace("_", " ").split()).removesuffix("(us)")
