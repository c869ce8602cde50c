"""Keeps the times in a task's history comparable. Each round's metrics say where its times came from."""

import json
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any, Literal

import msgspec

from orchestrator.model.errors import InfraError
from orchestrator.system.files import is_file

STATE = ".ar_state"

TimeSource = Literal["device", "estimate"]

_TIMES = ("latency_us", "ref_latency_us")
_STOP = "No edit of the kernel changes this: an agent should stop and tell its user."
_START_ANEW = (
    "start a new history: give WA's scaffold.py, or /autoresearch, this task's reference and kernel."
)


class Basis(msgspec.Struct, frozen=True, kw_only=True):
    """What two estimates must share to be compared. A round that failed may not know all of it."""

    chip: str | None = None
    start: str | None = None
    model: str | None = None


class _Mark(msgspec.Struct, frozen=True):
    time_source: TimeSource
    estimate_basis: Basis = Basis()


def mark(source: TimeSource, basis: Basis | None = None) -> dict[str, Any]:
    """For `metrics`, which is all of our answer that WA keeps."""
    return {"time_source": source} | ({"estimate_basis": msgspec.structs.asdict(basis)} if basis else {})


def require_comparable(task: Path, source: TimeSource, basis: Basis | None = None) -> None:
    marks = set(_marks(task / STATE / "history.jsonl"))
    sources = {each.time_source for each in marks}
    if len(sources) > 1:
        raise InfraError(
            "This task's history holds both estimates and measurements, so its best time means nothing.",
            f"An agent without `orchestrate wa` can cause that. To go on, {_START_ANEW} {_STOP}",
        )
    if sources == {"estimate"} and source == "device":
        raise InfraError(
            "This task's history holds estimates, and a measured round cannot be compared with them.",
            f"Go on with `orchestrate wa --estimate`. To measure, {_START_ANEW} {_STOP}",
        )
    if sources == {"device"} and source == "estimate":
        raise InfraError(
            "This task's history holds measurements, and an estimated round cannot be compared with them.",
            f"Go on without --estimate, on a card or with --remote. To estimate, {_START_ANEW} {_STOP}",
        )
    for each in marks:
        _require_the_same(each.estimate_basis, basis or Basis())


def _require_the_same(earlier: Basis, now: Basis) -> None:
    for what, old, new, way_back in (
        ("for the chip", earlier.chip, now.chip, "ORCHESTRATE_ARCH={}"),
        ("from the starting state", earlier.start, now.start, "`orchestrate wa --estimate --start {}`"),
        ("by the model", earlier.model, now.model, "the release of the orchestrator whose model is {}"),
    ):
        if old and new and old != new:
            raise InfraError(
                f"This task's history holds estimates {what} {old}, and this round's is {what} {new}.",
                f"Go on with {way_back.format(old.replace('_launch', '-launch'))}, or {_START_ANEW} {_STOP}",
            )


def _marks(history: Path) -> Iterator[_Mark]:
    for number, metrics in _metrics_in(history):
        if metrics.get("time_source") is not None:
            try:
                yield msgspec.convert(metrics, _Mark)
            except msgspec.ValidationError as error:
                raise InfraError(
                    f"Line {number} of {history} does not say where its times came from: {error}.",
                    f"Restore the line, or {_START_ANEW} {_STOP}",
                ) from error
        elif any(metrics.get(name) is not None for name in _TIMES):
            yield _Mark("device")  # WA's own verifier and our earlier releases only measure.


def _metrics_in(history: Path) -> Iterator[tuple[int, Mapping[str, Any]]]:
    """As WA does, it passes over a line that a crash cut short."""
    for number, line in enumerate(history.read_bytes().splitlines() if is_file(history) else (), 1):
        try:
            row = json.loads(line)
        except ValueError:
            continue
        if isinstance(row, dict) and isinstance(row.get("metrics"), dict):
            yield number, row["metrics"]
