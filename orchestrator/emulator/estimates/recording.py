"""Replaces the traces in a recording of the emulator by their estimates."""

import shutil
from dataclasses import dataclass
from pathlib import Path

import msgspec

from orchestrator.emulator.estimates.costs import Costs
from orchestrator.emulator.estimates.launches import ReplayedLaunch
from orchestrator.emulator.estimates.replay import Replay, Replayer
from orchestrator.model.estimate import ESTIMATES_NAME, LAUNCH_LOG_NAME, TRACES_NAME, Start

_MOST_BARS = 40_000
_LEAST_BARS_OF_A_LAUNCH = 200


class _Logged(msgspec.Struct):
    kernel: str = ""
    trace: str = ""
    programs: int | None = None
    distinct_read_bytes: int = 0
    distinct_write_bytes: int = 0


@dataclass(frozen=True)
class Estimator:
    replayer: Replayer
    costs: Costs
    start: Start = "warm"

    def estimate(self, folder: Path) -> list[ReplayedLaunch]:
        """The folder holds one call. estimates.jsonl gets a line for each line of its launch log."""
        try:
            lines = (folder / LAUNCH_LOG_NAME).read_bytes().splitlines()
            launches = self._replayed([_logged(line) for line in lines if line.strip()], folder / TRACES_NAME)
        finally:
            shutil.rmtree(folder / TRACES_NAME, ignore_errors=True)
        estimates = [launch.estimate() for launch in launches]
        (folder / ESTIMATES_NAME).write_bytes(msgspec.json.Encoder().encode_lines(estimates))
        return launches

    def _replayed(self, logged: list[_Logged], folder: Path) -> list[ReplayedLaunch]:
        traces = [folder / (Path(launch.trace).name or "none") for launch in logged]
        most_bars = max(_MOST_BARS // max(len(logged), 1), _LEAST_BARS_OF_A_LAUNCH)
        replay = Replay(self.costs, traces, self.start, most_bars=most_bars)
        return [
            ReplayedLaunch(
                replay,
                answer,
                launch.kernel,
                launch.distinct_read_bytes,
                launch.distinct_write_bytes,
                is_first=index == 0,
                rough=launch.programs is not None,
            )
            for index, (launch, answer) in enumerate(zip(logged, self.replayer.run(replay), strict=True))
        ]


def _logged(line: bytes) -> _Logged:
    """The profile's reader reports a line that is damaged."""
    try:
        return msgspec.json.decode(line, type=_Logged)
    except (msgspec.DecodeError, UnicodeDecodeError):
        return _Logged()
