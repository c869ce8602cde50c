"""torch_npu's kernel_details.csv: one row per launch."""

from collections.abc import Iterator
from pathlib import Path

import polars as pl

from orchestrator.profiling.model import Kernel, KernelTotal, Launch, Profile, ProfileError
from orchestrator.profiling.readers.table import ROW, USE_THE_ORIGINAL, Table, scan_table

_REQUIRED = {"name": "Name", "start": "Start Time(us)", "duration": "Duration(us)"}
_OPTIONAL = {"op_type": "Type", "core_type": "Accelerator Core", "step": "Step Id"}
_KERNEL = ("name", "op_type", "core_type")

_UNREADABLE = {
    "name": pl.col("name").is_null(),
    "start": pl.col("start_ns").is_null(),
    "duration": pl.col("duration_ns").is_null(),
    "step": pl.col("step").is_not_null() & pl.col("step_number").is_null(),
}


def read_kernel_details(path: Path) -> Profile:
    table = scan_table(path, _REQUIRED, _OPTIONAL)
    rows = table.rows.with_columns(
        start_ns=table.timestamp_ns("start"),
        duration_ns=table.duration_ns("duration"),
        step_number=pl.col("step").str.strip_suffix(".0").cast(pl.Int64, strict=False),
    )

    def read_launches() -> Iterator[Launch]:
        query = rows.sort("start_ns", ROW).select(*_KERNEL, "step_number", "start_ns", "duration_ns")
        for *kernel, step, start_ns, duration_ns in table.collect(query).iter_rows():
            yield Launch(kernel=Kernel(*kernel), step=step, start_ns=start_ns, duration_ns=duration_ns)

    return Profile(source=path, totals=_read_totals(table, rows), read_launches=read_launches)


def _read_totals(table: Table, rows: pl.LazyFrame) -> list[KernelTotal]:
    groups = table.collect(
        rows.group_by(_KERNEL).agg(
            launches=pl.len(),
            duration_ns=pl.col("duration_ns").sum(),
            first_start_ns=pl.col("start_ns").min(),
            unreadable=pl.any_horizontal(_UNREADABLE.values()).any(),
        )
    )
    if groups.is_empty():
        # torch_npu writes no file at all when nothing was launched.
        raise ProfileError(f"{table.path} has a header but no rows.", USE_THE_ORIGINAL)
    if groups["unreadable"].any():
        raise _first_unreadable_cell(table, rows)
    ordered = groups.sort("first_start_ns", *_KERNEL).select(*_KERNEL, "launches", "duration_ns")
    return [
        KernelTotal(kernel=Kernel(*kernel), launches=launches, duration_ns=duration_ns)
        for *kernel, launches, duration_ns in ordered.iter_rows()
    ]


def _first_unreadable_cell(table: Table, rows: pl.LazyFrame) -> ProfileError:
    column = pl.coalesce(pl.when(is_bad).then(pl.lit(name)) for name, is_bad in _UNREADABLE.items())
    row = table.collect(rows.with_columns(bad=column).drop_nulls("bad").head(1)).row(0, named=True)
    header, cell = (_REQUIRED | _OPTIONAL)[row["bad"]], row[row["bad"]]
    problem = "has no value" if cell is None else f"has the unreadable value {cell!r}"
    return ProfileError(f"Row {row[ROW]} of {table.path} {problem} under {header!r}.", USE_THE_ORIGINAL)
