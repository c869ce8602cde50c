"""From a path that a profiler wrote to a report on it."""

import contextlib
import os
from collections.abc import Iterator
from pathlib import Path

from orchestrator.model.errors import UsageError, os_error_as
from orchestrator.profiling.analysis.assemble import analyse
from orchestrator.profiling.analysis.comparison import compare
from orchestrator.profiling.model import ProfileError, Selection
from orchestrator.profiling.readers.blocks import block_text
from orchestrator.profiling.readers.discovery import find_captures
from orchestrator.profiling.readers.runs import read_runs
from orchestrator.profiling.report_model import ProfileReport
from orchestrator.system.files import printable


def report_profile(
    profile_dir: str | os.PathLike[str],
    *,
    target_op: str | None = None,
    top: int = 5,
    run: str | None = None,
    device: int | None = None,
    baseline: str | os.PathLike[str] | None = None,
    baseline_run: str | None = None,
    timeline: bool = False,
) -> ProfileReport:
    """`timeline` adds the data of the timeline chart, which takes two more passes over the launches."""
    if top < 1:
        raise UsageError(f"--top cannot be {top}.", "It must be 1 or more.")
    selection = Selection(device=None if device is None else str(device), name=target_op)
    with _reading():
        profile, runs = read_runs(_absolute(profile_dir), run, selection)
        report = analyse(profile, runs, target_op, top)
        report.timeline = profile.read_activity() if timeline else None
        if baseline is not None:
            earlier, its_runs = read_runs(_absolute(baseline), baseline_run, Selection(name=target_op))
            if (
                selection.device
                and len({total.device for total in (*earlier.totals, *earlier.statistics)}) > 1
            ):
                earlier, its_runs = read_runs(_absolute(baseline), baseline_run, selection)
            report.notes += [f"Baseline: {note.replace('--run', '--baseline-run')}" for note in earlier.notes]
            compare(report, profile, earlier, ", ".join(each.name for each in its_runs if each.selected), top)
    return report


def read_block(profile_dir: str | os.PathLike[str], index: int) -> str:
    """One block of a visualize_data.bin, or of the only one in a folder."""
    path = _absolute(profile_dir)
    with _reading():
        found = (
            [path]
            if path.is_file()
            else [file for each in find_captures(path) for file in each.files.get("binary", [])]
        )
        if len(found) != 1:
            listed = "".join(f"\n  {printable(file)}" for file in found)
            raise ProfileError(
                f"{path} holds {len(found)} files with blocks.", f"Name one visualize_data.bin.{listed}"
            )
        return block_text(found[0], index)


def _absolute(path: str | os.PathLike[str]) -> Path:
    """Links stay, because their names are the ones that the user knows."""
    return Path(os.path.abspath(os.path.expanduser(path)))  # noqa: PTH100, PTH111


@contextlib.contextmanager
def _reading() -> Iterator[None]:
    with os_error_as(ProfileError, "Cannot read", hint="Check its permissions."):
        yield
