"""The CSV tables of msprof and torch_npu."""

from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

import polars as pl

from orchestrator.profiling.model import PIPES, HostTotal, Kernel, KernelTotal, Profile, Selection, Step
from orchestrator.profiling.readers.launches import (
    device_name,
    is_kernel,
    profile_of,
    refuse_a_total_row,
    with_gaps,
)
from orchestrator.profiling.readers.table import Column, Columns, Table, trimmed


def _pipe_headers(pipe: str) -> tuple[str, ...]:
    """Chips with one kind of core, such as the 310P and 310B, use no prefix."""
    side, _, unit = pipe.partition("_")
    plain = (f"{unit}_ratio", f"{unit}_exe_ratio") if side == "aic" or unit == "vec" else ()
    return (f"{pipe}_ratio", *plain)


_DEVICE = Column(("Device_id",), "text")
LAUNCHES: Columns = {
    "name": Column(("Name", "Op Name"), "text", required=True),
    "op_type": Column(("OP Type", "Type"), "text"),
    "core_type": Column(("Accelerator Core", "Task Type"), "text"),
    "device": _DEVICE,
    "step": Column(("Step Id",), "count"),
    "start_ns": Column(("Start Time(us)", "Task Start Time(us)"), "timestamp"),
    "duration_ns": Column(("Duration(us)", "Task Duration(us)"), "duration", required=True),
    "gap_ns": Column(("Wait Time(us)", "Task Wait Time(us)"), "duration"),
    "blocks": Column(("Block Dim", "Block Num"), "count"),
    "cube_us": Column(("aicore_time(us)",), "number"),
    "vector_us": Column(("aiv_time(us)",), "number"),
    "cube_occupancy": Column(("cube_utilization(%)",), "number"),
    **{pipe: Column(_pipe_headers(pipe), "number") for pipe in PIPES},
}
STATISTICS: Columns = {
    "op_type": Column(("OP Type",), "text", required=True),
    "core_type": Column(("Core Type",), "text"),
    "device": _DEVICE,
    "launches": Column(("Count",), "count", required=True),
    "duration_ns": Column(("Total Time(us)",), "duration", required=True),
    "min_ns": Column(("Min Time(us)",), "duration"),
    "max_ns": Column(("Max Time(us)",), "duration"),
}
TASKS: Columns = {
    "name": Column(("kernel_name",), "text"),
    "core_type": Column(("kernel_type",), "text", required=True),
    "device": _DEVICE,
    "start_ns": Column(("task_start(us)",), "timestamp", required=True),
    "duration_ns": Column(("task_time(us)",), "duration", required=True),
}
APIS: Columns = {
    "name": Column(("API Name",), "text", required=True),
    "level": Column(("Level",), "text"),
    "calls": Column(("Count",), "count", required=True),
    "host_ns": Column(("Time(us)",), "duration", required=True),
}
HOST_OPERATORS: Columns = {
    "name": Column(("Name",), "text", required=True),
    "host_ns": Column(("Host Self Duration(us)",), "duration", required=True),
    "device_ns": Column(("Device Self Duration(us)",), "duration"),
}
STEPS: Columns = {
    "computing_ns": Column(("Computing",), "duration", required=True),
    "exposed_communication_ns": Column(("Communication(Not Overlapped)",), "duration", required=True),
    "idle_ns": Column(("Free",), "duration", required=True),
}
_TIMES = ("step", "start_ns")
_COUNTERS = ("gap_ns", "blocks", "cube_us", "vector_us", "cube_occupancy", *PIPES)


def read_launches(paths: Sequence[Path], selection: Selection) -> Profile:
    """op_summary or kernel_details, perhaps in slices."""
    tables = [Table(path, LAUNCHES) for path in paths]

    def batches(with_times: bool, with_counters: bool) -> Iterator[pl.DataFrame]:
        without = (*(() if with_times else _TIMES), *(() if with_counters else _COUNTERS))
        return (batch for table in tables for batch in table.batches(without, may_be_empty=len(tables) > 1))

    return profile_of(paths[0], batches, selection)


def read_tasks(paths: Sequence[Path], selection: Selection) -> Profile:
    """task_time, without its bookkeeping."""
    tables = [Table(path, TASKS) for path in paths]

    def batches(with_times: bool, with_counters: bool) -> Iterator[pl.DataFrame]:
        core_type = pl.col("core_type").str.strip_prefix("KERNEL_")
        spelt = core_type.replace({"AICORE": "AI_CORE", "AIVEC": "AI_VECTOR_CORE", "AICPU": "AI_CPU"})
        for table in (table for table in tables if table.has("name")):
            yield from with_gaps(batch.filter(is_kernel()).with_columns(spelt) for batch in table.batches())

    return profile_of(paths[0], batches, selection)


def read_statistics(paths: Sequence[Path]) -> list[KernelTotal]:
    totals = []
    for row in _rows(paths, STATISTICS):
        op_type, core_type = row.pop("op_type"), row.pop("core_type", None)
        device = device_name(row.pop("device", None))
        totals.append(KernelTotal(kernel=Kernel(op_type, op_type, core_type), device=device, **row))
    refuse_a_total_row(paths[0], totals)
    return totals


def read_apis(paths: Sequence[Path]) -> list[HostTotal]:
    return [HostTotal(**row) for row in _rows(paths, APIS)]


def read_steps(paths: Sequence[Path]) -> list[Step]:
    return [Step(**row) for row in _rows(paths, STEPS)]


def read_host_operators(paths: Sequence[Path]) -> list[HostTotal]:
    parts = [
        batch.group_by("name").agg(pl.exclude("name").sum(), calls=pl.len())
        for path in paths
        for batch in Table(path, HOST_OPERATORS, multiline=True).batches()
    ]
    totals = pl.concat(parts, how="diagonal").group_by("name").sum().sort("name")
    return [HostTotal(**row) for row in totals.iter_rows(named=True)]


def _rows(paths: Sequence[Path], columns: Columns) -> Iterator[dict[str, Any]]:
    for path in paths:
        yield from trimmed(Table(path, columns).read()).iter_rows(named=True)
