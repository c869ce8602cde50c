"""Replaces the traces in a recording of the emulator by their estimates, and costs its torch operators."""

import contextlib
import itertools
import shutil
from dataclasses import dataclass
from pathlib import Path

import msgspec

from orchestrator.emulator.estimates import working_set
from orchestrator.emulator.estimates.costs import Costs
from orchestrator.emulator.estimates.launches import ReplayedLaunch
from orchestrator.emulator.estimates.losses import LoggedWork
from orchestrator.emulator.estimates.operators import CostedOperator, OperatorCosts
from orchestrator.emulator.estimates.replay import NO_CALL, Answer, Replay, Replayer
from orchestrator.emulator.estimates.savings import add_savings
from orchestrator.model.errors import InfraError
from orchestrator.model.estimate import ESTIMATES_NAME, LAUNCH_LOG_NAME, TRACES_NAME, Start
from orchestrator.model.operator_calls import OPERATORS_NAME, OperatorCall

_MOST_BARS = 10_000
_LEAST_BARS_OF_A_LAUNCH = 200


class _Logged(LoggedWork):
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

    def estimate(self, folder: Path, least_launches: int = 0) -> list[ReplayedLaunch | CostedOperator]:
        """The folder holds one call. estimates.jsonl gets a line for each launch and operator, in order.

        With fewer launches in its log than it is known to make, the call has no estimate.
        """
        try:
            recorded = _work_in(folder, least_launches)
            work = self._costed(recorded, folder / TRACES_NAME)
            estimates = [each.estimate for each in work]
            launches = [
                (launch, logged, estimate)
                for launch, logged, estimate in zip(work, recorded, estimates, strict=True)
                if isinstance(launch, ReplayedLaunch) and isinstance(logged, _Logged)
            ]
            call_us = sum(each.estimate.latency_us for each in estimates if each.estimate)
            with contextlib.suppress(InfraError):  # The estimates stand without their advice.
                add_savings(self.replayer, launches, call_us)
        finally:
            shutil.rmtree(folder / TRACES_NAME, ignore_errors=True)
        (folder / ESTIMATES_NAME).write_bytes(msgspec.json.Encoder().encode_lines(estimates))
        return work

    def _costed(
        self, work: list[_Logged | OperatorCall], folder: Path
    ) -> list[ReplayedLaunch | CostedOperator]:
        traces = [folder / (Path(each.trace).name or "none") for each in work if isinstance(each, _Logged)]
        operators = [each for each in work if isinstance(each, OperatorCall)]
        replay = Replay(
            self.costs,
            traces,
            self.start,
            other_bytes=round(working_set.distinct_bytes(self.costs, operators)),
            most_bars=max(_MOST_BARS // max(len(traces), 1), _LEAST_BARS_OF_A_LAUNCH),
        )
        answers = iter(self._answers(replay) if traces else ())
        steps = [
            each.distinct_read_bytes + each.distinct_write_bytes if isinstance(each, _Logged) else each
            for each in work
        ]
        traffic = working_set.hbm_bytes(self.costs, self.start, steps)
        operator_costs = OperatorCosts(self.costs, self.start)
        return [
            operator_costs.costed(each, missed, written_back, is_first=index == 0)
            if isinstance(each, OperatorCall)
            else ReplayedLaunch(
                replay,
                next(answers),
                each.kernel,
                each.distinct_read_bytes,
                each.distinct_write_bytes,
                is_first=index == 0,
                rough=each.programs is not None,
            )
            for index, (each, (missed, written_back)) in enumerate(zip(work, traffic, strict=True))
        ]

    def _answers(self, replay: Replay) -> list[Answer]:
        """A failure of the model costs the estimate, and never the verdict."""
        try:
            return self.replayer.run(replay)
        except InfraError as error:
            reason = f"it could not be replayed. {error.message.strip().removesuffix('.')}"
            return [Answer(b"", [], reason.encode(), NO_CALL)] * len(replay.traces)


def _work_in(folder: Path, least_launches: int) -> list[_Logged | OperatorCall]:
    lines = (folder / LAUNCH_LOG_NAME).read_bytes().splitlines(keepends=True)
    offsets = itertools.accumulate(map(len, lines), initial=0)
    launches = [(offset, _logged(line)) for offset, line in zip(offsets, lines, strict=False) if line.strip()]
    operators = _operators_in(folder / OPERATORS_NAME)
    if len(launches) < least_launches:
        reason = f"its recording holds {len(launches)} of the {least_launches} launches that were verified"
        operators.append(OperatorCall(name="The call", uncosted=reason))
    placed: list[tuple[int, _Logged | OperatorCall]] = [(each.log_bytes, each) for each in operators]
    return [each for _, each in sorted([*placed, *launches], key=lambda pair: pair[0])]


def _logged(line: bytes) -> _Logged:
    """The profile's reader reports a line that is damaged."""
    try:
        return msgspec.json.decode(line, type=_Logged)
    except (msgspec.DecodeError, UnicodeDecodeError):
        return _Logged()


def _operators_in(path: Path) -> list[OperatorCall]:
    try:
        return msgspec.json.decode(path.read_bytes(), type=list[OperatorCall]) if path.exists() else []
    except (msgspec.DecodeError, UnicodeDecodeError):
        reason = "the list of its torch operators is incomplete, as on a full disk"
        return [OperatorCall(name="The call", uncosted=reason)]
