"""Estimates the launches of a whole program as they come, and keeps one record of those that are alike.

A program is not one call, so each launch is replayed alone. Warm, it is as if a loop repeated it.
"""

import hashlib
import math
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import msgspec

from orchestrator.emulator.estimates.launches import ReplayedLaunch
from orchestrator.emulator.estimates.recording import Estimator
from orchestrator.emulator.estimates.replay import Replay
from orchestrator.model.errors import InfraError
from orchestrator.model.estimate import ESTIMATES_NAME, LAUNCH_LOG_NAME, TRACES_NAME, Start, Timeline

MOST_EXACT_RECORDS = 1000
"""After these, a record stands for all further launches of its kernel that take about as long."""
_ABOUT_AS_LONG = 1.02
_MOST_TRACES_REMEMBERED = 10_000
_LARGEST_TRACE_REMEMBERED = 4 << 20
_MOST_LAUNCHES_DRAWN = 100
_MOST_BARS_DRAWN = 100_000


@dataclass
class _Record:
    logged: dict[str, Any]
    estimate: bytes
    """Its line of estimates.jsonl."""
    drawable: ReplayedLaunch | None
    repeats: int = 0
    is_approximate: bool = False


class ProgramEstimator:
    def __init__(self, estimator: Estimator, recording: Path) -> None:
        self._estimator = estimator
        self._traces, self._single = recording / TRACES_NAME, recording / "single"
        self._records: dict[tuple[object, ...], _Record] = {}
        self._replayed: dict[tuple[Start, bytes], tuple[bytes, int]] = {}
        self._first: list[_Record] = []
        self._costliest: ReplayedLaunch | None = None
        self.launches = 0
        self.failure: str | None = None
        """Why it has given up."""

    def take(self, line: bytes) -> None:
        """A line of the launch log. Its trace is removed even after a failure, since the program runs on."""
        trace = None
        try:
            logged = msgspec.json.decode(line.decode(errors="replace"), type=dict[str, Any])
            trace = self._traces / (Path(logged.pop("trace", "")).name or "none")
            if self.failure is None:
                self._count(logged, trace)
        except msgspec.DecodeError:
            self.failure = self.failure or "A line of the launch log was cut short. The disk may be full."
        except (InfraError, OSError) as error:
            self.failure = error.message if isinstance(error, InfraError) else f"{error}."
        finally:
            if trace:
                trace.unlink(missing_ok=True)

    def write(self, folder: Path) -> None:
        """In the order of their first launches."""
        records = self._records.values()
        lines = [
            each.logged | {"repeats": each.repeats} | ({"approximate": True} if each.is_approximate else {})
            for each in records
        ]
        (folder / LAUNCH_LOG_NAME).write_bytes(msgspec.json.Encoder().encode_lines(lines))
        (folder / ESTIMATES_NAME).write_bytes(b"".join(each.estimate for each in records))

    def timelines(self) -> list[Timeline]:
        """Of every launch that has an estimate if the program is small, and else of the costliest."""
        drawn, bars = [], 0
        for launch in (record.drawable for record in self._first if record.drawable):
            drawn.append(launch.timeline())
            if (bars := bars + len(drawn[-1].bars)) > _MOST_BARS_DRAWN:
                break
        else:
            if self.launches <= _MOST_LAUNCHES_DRAWN:
                return drawn
        return [self._costliest.timeline()] if self._costliest else []

    def _count(self, logged: dict[str, Any], trace: Path) -> None:
        estimator = self._estimator
        if estimator.start == "first_launch":
            self._estimator = replace(estimator, start="cleared")
        # Equal counts do not make equal times: alignment, strides and the order of events are not counted.
        refusal, cycles = self._replay(estimator, trace)
        key: tuple[object, ...] = (estimator.start, refusal, msgspec.json.encode(logged), cycles)
        if is_coarse := key not in self._records and len(self._records) >= MOST_EXACT_RECORDS:
            key = (refusal, logged.get("kernel"), round(math.log(cycles + 1, _ABOUT_AS_LONG)))
        if key not in self._records:
            self._records[key] = self._new_record(estimator, logged, trace)
        record = self._records[key]
        record.repeats += 1
        record.is_approximate |= is_coarse and logged != record.logged
        self.launches += 1
        if self.launches <= _MOST_LAUNCHES_DRAWN:
            self._first.append(record)

    def _replay(self, estimator: Estimator, trace: Path) -> tuple[bytes, int]:
        """Why it has no time, and its cycles. A loop over the same buffers repeats its trace exactly."""
        is_small = trace.exists() and trace.stat().st_size <= _LARGEST_TRACE_REMEMBERED
        key = (estimator.start, hashlib.sha256(trace.read_bytes()).digest()) if is_small else None
        if key and key in self._replayed:
            return self._replayed[key]
        (answer,) = estimator.replayer.run(Replay(estimator.costs, [trace], estimator.start))
        if key and len(self._replayed) < _MOST_TRACES_REMEMBERED:
            self._replayed[key] = answer.refusal, answer.cycles
        return answer.refusal, answer.cycles

    def _new_record(self, estimator: Estimator, logged: dict[str, Any], trace: Path) -> _Record:
        """As the recording of a call with only this launch."""
        (self._single / TRACES_NAME).mkdir(parents=True, exist_ok=True)
        if trace.exists():
            trace.rename(self._single / TRACES_NAME / trace.name)
        (self._single / LAUNCH_LOG_NAME).write_bytes(msgspec.json.encode(logged | {"trace": trace.name}))
        (launch,) = estimator.estimate(self._single)
        assert isinstance(launch, ReplayedLaunch)
        has_estimate = launch.estimate.estimate is not None
        if has_estimate and (self._costliest is None or launch.latency_us > self._costliest.latency_us):
            self._costliest = launch
        drawable = launch if has_estimate and self.launches < _MOST_LAUNCHES_DRAWN else None
        return _Record(logged, (self._single / ESTIMATES_NAME).read_bytes(), drawable)
