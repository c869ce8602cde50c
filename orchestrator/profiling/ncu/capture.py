"""Runs a microbenchmark under ncu, and joins its rows with the counters."""

import os
import re
import shlex
import shutil
import warnings
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from typing import Any

from orchestrator.model.errors import ExitCode, InfraError, OrchestratorError, UsageError
from orchestrator.profiling.model import ProfileError
from orchestrator.profiling.ncu import program
from orchestrator.profiling.ncu.columns import METRICS, row_of
from orchestrator.profiling.ncu.microbenchmark import Row, pair, parse_printed
from orchestrator.profiling.ncu.output import DURATION, NcuLaunch, parse_launches, without_a_value
from orchestrator.system import process

_HEADLINES = {
    "time_ms": "time_ms",
    "dram_gbps": "dram_gbps",
    "l2_gbps": "l2_gbps",
    "sm_util_pct": "sm_pct_of_peak",
    "l2_miss_rate_pct": "l2_miss_rate_pct",
}
_APPLICATION_FAILED = re.compile(r"==ERROR== The application returned an error code \((\d+)\)")


class BenchmarkError(OrchestratorError):
    exit_code = ExitCode.KERNEL_FAIL


@dataclass(frozen=True)
class NcuCapture:
    gpu_line: str
    rows: list[Row]
    launches: list[NcuLaunch]


def run_ncu_profile(cmd: str | Sequence[str], metrics: Iterable[str] | None = None) -> dict[str, Any]:
    """Of the first row: the figures that `metrics` names, or all five; `gpu_name`; and `raw`, the row."""
    command = shlex.split(cmd) if isinstance(cmd, str) else [os.fspath(word) for word in cmd]
    row = capture_with_ncu(command, lambda text: warnings.warn(text, stacklevel=4)).rows[0]
    wanted = set([metrics] if isinstance(metrics, str) and metrics else metrics or ()) or _HEADLINES.keys()
    figures = {
        name: float(row[column]) if row[column] else None
        for name, column in _HEADLINES.items()
        if name in wanted
    }
    return {**figures, "gpu_name": row["gpu_name"], "raw": row}


def capture_with_ncu(
    command: Sequence[str], warn: Callable[[str], None], ncu: str | None = None, timeout: float | None = None
) -> NcuCapture:
    if not command:
        raise UsageError(
            "No benchmark was given.", "For example: orchestrate ncu-capture --out a.csv -- ./microbench"
        )
    profiler = [program.find_ncu(ncu), "--metrics", ",".join(METRICS), *program.OPTIONS, "--"]
    completed = process.run([*profiler, *command], env=os.environ | program.C_LOCALE, timeout=timeout)
    if completed.timed_out:
        raise BenchmarkError(
            f"The benchmark was stopped after {timeout:g} s.",
            "ncu replays every kernel many times: raise --timeout.",
        )
    program.require_counters(completed.output)
    printed = parse_printed(completed.output, warn)
    launches = parse_launches(completed.output, "ncu's output")
    if not completed.ok:
        failure = _failure(command, completed)
        if not (printed.rows and launches):
            raise failure
        warn(f"{failure.message.splitlines()[0]} What it printed before is used.")
    if not (printed.rows and launches):
        lack = (
            "ncu profiled no kernel"
            if printed.rows
            else "the benchmark printed no CSV whose header starts `test,mode,`"
        )
        raise ProfileError(
            f"Zero rows were parsed: {lack}.", "docs/ncu.md says what a benchmark must print and launch."
        )
    paired = pair(printed.rows, launches, warn)
    if unknown := without_a_value(each.launch for each in paired):
        warn(f"ncu has no value for {', '.join(unknown)}.")
    if any(each.launch.seconds is None for each in paired):
        warn(
            f"{DURATION} is absent, so time_ms and eff_GBs are the benchmark's own, "
            "which include ncu's replays."
        )
    rows = [row_of(each, printed) for each in paired]
    for number, row in enumerate(rows, 1):
        if not row["dram_gbps"]:
            warn(f"Row {number} ({row['test']}) has no rate from ncu or from the benchmark, and is dropped.")
    if not (kept := [row for row in rows if row["dram_gbps"]]):
        raise ProfileError("Zero rows were parsed: none has a rate.", "--debug shows what ncu measured.")
    return NcuCapture(printed.gpu_line, kept, launches)


def _failure(command: Sequence[str], completed: process.Completed) -> OrchestratorError:
    last_words = completed.output.strip().splitlines()[-5:]
    said = re.findall(r"==ERROR== (.*)", completed.output)
    if failed := _APPLICATION_FAILED.search(completed.output):
        return BenchmarkError(
            "\n".join([f"The benchmark failed with status {failed[1]}.", *last_words]),
            "Run it without ncu first.",
        )
    if shutil.which(command[0]) is None:
        return UsageError(
            f"The benchmark {command[0]} was not found, or is not executable.", "Check its path."
        )
    if not said:
        return BenchmarkError(
            "\n".join([f"The benchmark or ncu {process.describe_exit(completed.returncode)}.", *last_words]),
            "Run it without ncu first.",
        )
    return InfraError(f"ncu failed: {' '.join(said[:3])}", "Check `ncu --version` and `nvidia-smi`.")
