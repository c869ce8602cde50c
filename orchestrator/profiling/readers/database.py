"""The SQLite exports of msprof and torch_npu. Their times are nanoseconds, and their texts ids."""

import contextlib
import sqlite3
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path

import polars as pl

from orchestrator.profiling.model import PIPES, HostTotal, Profile, ProfileError, Selection, Step
from orchestrator.profiling.readers.launches import profile_of, with_gaps

_ROWS_AT_ONCE = 50_000
_SCHEMA = {
    "task": pl.Int64,
    "name": pl.String,
    "op_type": pl.String,
    "core_type": pl.String,
    "device": pl.String,
    "start_ns": pl.Int64,
    "duration_ns": pl.Int64,
    "blocks": pl.Int64,
}
_COUNTERS = {"aic_total_time": "cube_us", "aiv_total_time": "vector_us"} | {
    f"{pipe}_ratio": pipe for pipe in PIPES
}


def _text(column: str) -> str:
    return f"(SELECT NULLIF(value, 'N/A') FROM STRING_IDS WHERE id = {column})"


def read_database(paths: Sequence[Path], selection: Selection) -> Profile:
    path = paths[0]

    def batches(with_times: bool, with_counters: bool) -> Iterator[pl.DataFrame]:
        with _opened(path) as database:
            yield from with_gaps(_kernels(database, with_counters))
            if _columns(database, "COMMUNICATION_OP"):
                yield from _frames(database.execute(_collectives(database)))

    profile = profile_of(path, batches, selection)
    with _opened(path) as database:
        if _columns(database, "NPU_INFO"):
            chips = database.execute("SELECT DISTINCT name FROM NPU_INFO")
            profile.chip = ", ".join(str(name) for (name,) in chips) or None
        if _columns(database, "CANN_API") and _columns(database, "ENUM_API_TYPE"):
            level = "(SELECT name FROM ENUM_API_TYPE WHERE id = api.type)"
            query = (
                f"SELECT {_text('api.name')}, {level}, COUNT(*), "
                "TOTAL(endNs - startNs) FROM CANN_API api GROUP BY api.name, api.type"
            )
            profile.apis = [
                HostTotal(name=str(name), level=level, calls=calls, host_ns=round(host_ns))
                for name, level, calls, host_ns in database.execute(query)
            ]
    return profile


def read_steps(paths: Sequence[Path]) -> list[Step]:
    """From torch_npu's analysis.db, whose times are microseconds."""
    with _opened(paths[0]) as database:
        query = "SELECT computing, communication_not_overlapped, free FROM StepTraceTime"
        rows = database.execute(query).fetchall() if _columns(database, "StepTraceTime") else []
    times = ([round((us or 0) * 1000) for us in row] for row in rows)
    return [
        Step(computing_ns=busy, exposed_communication_ns=exposed, idle_ns=idle)
        for busy, exposed, idle in times
    ]


@contextlib.contextmanager
def _opened(path: Path) -> Iterator[sqlite3.Connection]:
    """As immutable, which leaves no journal beside it and works in a folder that is read-only."""
    try:
        with contextlib.closing(
            sqlite3.connect(f"{path.resolve().as_uri()}?immutable=1", uri=True)
        ) as database:
            yield database
    except (sqlite3.Error, pl.exceptions.PolarsError, TypeError) as error:
        raise ProfileError(f"{path} is not a profiler's database: {error}.", "Export it again.") from error


def _columns(database: sqlite3.Connection, table: str) -> list[str]:
    return [name for (name,) in database.execute("SELECT name FROM pragma_table_info(?)", [table])]


def _kernels(database: sqlite3.Connection, with_counters: bool) -> Iterator[pl.DataFrame]:
    columns = _columns(database, "COMPUTE_TASK_INFO")
    if not columns:
        return
    blocks = next((name for name in ("blockDim", "blockNum") if name in columns), "NULL")
    query = f"""
        SELECT task.globalTaskId, {_text("info.name")}, {_text("info.opType")}, {_text("info.taskType")},
               CAST(task.deviceId AS TEXT), task.startNs, task.endNs - task.startNs, {blocks}
        FROM COMPUTE_TASK_INFO info JOIN TASK task USING (globalTaskId)
        WHERE task.endNs >= task.startNs ORDER BY task.startNs
        """
    counters = _counters(database) if with_counters and _columns(database, "TASK_PMU_INFO") else None
    for frame in _frames(database.execute(query)):
        yield frame if counters is None else frame.join(counters, on="task", how="left")


def _counters(database: sqlite3.Connection) -> pl.DataFrame:
    query = f"SELECT value, id FROM STRING_IDS WHERE value IN ({', '.join('?' for _ in _COUNTERS)})"
    ids = dict(database.execute(query, list(_COUNTERS)))
    present = {column: ids[counter] for counter, column in _COUNTERS.items() if counter in ids}
    averages = "".join(", AVG(CASE WHEN name = ? THEN value END)" for _ in present)
    cursor = database.execute(
        f"SELECT globalTaskId{averages} FROM TASK_PMU_INFO GROUP BY 1", list(present.values())
    )
    schema = {"task": pl.Int64, **dict.fromkeys(present, pl.Float64)}
    frame = pl.concat([pl.DataFrame(schema=schema), *_frames(cursor, schema)])
    return frame.with_columns(pl.col("^(cube|vector)_us$") / 1000)


def _collectives(database: sqlite3.Connection) -> str:
    columns = _columns(database, "COMMUNICATION_OP")
    only_device = "(SELECT CASE WHEN MIN(deviceId) = MAX(deviceId) THEN MIN(deviceId) END FROM TASK)"
    device = "deviceId" if "deviceId" in columns else only_device
    op_type = _text("op.opType") if "opType" in columns else "NULL"
    return f"""
        SELECT 0, {_text("op.opName")}, {op_type}, 'HCCL', CAST({device} AS TEXT),
               startNs, endNs - startNs, NULL
        FROM COMMUNICATION_OP op WHERE endNs >= startNs
        """


def _frames(
    cursor: sqlite3.Cursor, schema: Mapping[str, type[pl.DataType]] = _SCHEMA
) -> Iterator[pl.DataFrame]:
    while rows := cursor.fetchmany(_ROWS_AT_ONCE):
        yield pl.DataFrame(rows, schema=schema, orient="row")
