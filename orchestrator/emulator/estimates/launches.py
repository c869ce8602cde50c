"""From the replay of a launch to its estimate and its timeline."""

from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Literal

from orchestrator.emulator.estimates.costs import Costs, model_version
from orchestrator.emulator.estimates.limits import least_us
from orchestrator.emulator.estimates.replay import NO_CALL, Answer, Lane, Replay
from orchestrator.model.estimate import (
    BETWEEN_CORES,
    LAUNCH,
    Bar,
    CriticalLine,
    Estimate,
    LaunchEstimate,
    Timeline,
)
from orchestrator.system.source_lines import source_line

PIPE_NAMES = {
    Lane.S: "aiv_scalar",
    Lane.V: "aiv_vec",
    Lane.MTE2: "aiv_mte2",
    Lane.MTE3: "aiv_mte3",
    Lane.M: "aic_mac",
    Lane.MTE1: "aic_mte1",
    Lane.FIX: "aic_fixpipe",
    Lane.CUBE_S: "aic_scalar",
    Lane.CUBE_MTE2: "aic_mte2",
    Lane.CUBE_MTE3: "aic_mte3",
    Lane.BETWEEN_CORES: BETWEEN_CORES,
    Lane.LAUNCH: LAUNCH,
}
"""As the vendor's profiler calls them."""
Sort = Literal["vector", "cube", "threads", "doubtful", "rough"]
"""Each has a range of its own."""
_DOUBTFUL = (b"thread:exchange", b"thread:update", b"thread:large_angle", b"thread:warp_call")
"""Each of these costs is fitted to one sample, or far off on its one sample."""


@dataclass(frozen=True)
class ReplayedLaunch:
    replay: Replay
    answer: Answer
    kernel: str
    distinct_read_bytes: int
    distinct_write_bytes: int
    is_first: bool
    """Of its call."""
    rough: bool = False

    @property
    def fixed_us(self) -> float:
        costs, starts_the_device = self.replay.costs, self.is_first and self.replay.start == "first_launch"
        return costs["launch_us"] + (costs["first_launch_us"] if starts_the_device else 0)

    @property
    def latency_us(self) -> float:
        return self.fixed_us + self.replay.costs.microseconds(self.answer.cycles)

    @cached_property
    def estimate(self) -> LaunchEstimate:
        answer, costs = self.answer, self.replay.costs
        if answer.refusal:
            _, file, line = self._place(answer.refused_call)
            reason = why_no_estimate(self.kernel, answer.refusal.decode(errors="replace"), file, line)
            return LaunchEstimate(kernel=self.kernel, no_estimate=reason)
        cube_cycles = answer.least_cube_cycles / costs.chip.cube_cores
        arithmetic = max(answer.least_vector_cycles / costs.chip.vector_cores, cube_cycles)
        least = least_us(
            costs, self.replay.start, self.distinct_read_bytes, self.distinct_write_bytes, arithmetic
        )
        busy = {name: answer.busy_cycles[pipe] for pipe, name in PIPE_NAMES.items()}
        pipe_us = {name: costs.microseconds(cycles) for name, cycles in busy.items() if cycles}
        # One source alone shows this cost. In the latency, it would count against every fused kernel.
        doubt_us = costs["mixed_doubt_us"] if answer.cube_cores and answer.vector_cores else 0
        if any(call.api.startswith(b"register:division") for call in answer.calls):
            doubt_us += costs["division_doubt"] * pipe_us.get(PIPE_NAMES[Lane.V], 0)
        estimate = estimate_of(
            costs, self._lines(), pipe_us, self.fixed_us + least, cube_cycles, self._sort(), doubt_us
        )
        estimate.start = self.replay.start
        return LaunchEstimate(kernel=self.kernel, estimate=estimate)

    def timeline(self) -> Timeline:
        fixed, to_us = self.fixed_us, self.replay.costs.microseconds
        places = [self._place(call) for call in range(len(self.answer.calls))]
        texts = [source_line(file, line) for _, file, line in places]
        bars = [
            Bar(
                pipe=PIPE_NAMES[bar.pipe],
                api=places[bar.call][0],
                file=places[bar.call][1],
                line=places[bar.call][2],
                text=texts[bar.call],
                is_stall=bool(bar.is_stall),
                start_us=fixed + to_us(bar.start),
                end_us=fixed + to_us(bar.end),
                busy_us=to_us(bar.busy),
                events=bar.events,
                vector_core=bar.vector_core,
            )
            for bar in self.answer.bars()
        ]
        return Timeline(
            kernel=self.kernel,
            core=self.answer.drawn_core,
            bars=bars,
            latency_us=self.latency_us,
        )

    def _sort(self) -> Sort:
        apis = {call.api for call in self.answer.calls}
        if self.rough:
            return "rough"
        if b"threads" in apis:
            return "threads" if apis.isdisjoint(_DOUBTFUL) else "doubtful"
        return "cube" if self.answer.cube_cores else "vector"

    def _lines(self) -> list[CriticalLine]:
        lines = [CriticalLine(api=LAUNCH, pipe=LAUNCH, us=self.fixed_us)]
        for call, pipe, cycles in self.answer.critical_path:
            api, file, line = self._place(call)
            us = self.replay.costs.microseconds(cycles)
            text = source_line(file, line)
            lines.append(CriticalLine(api=api, file=file, line=line, text=text, pipe=PIPE_NAMES[pipe], us=us))
        return lines

    def _place(self, number: int) -> tuple[str, str | None, int | None]:
        if number == NO_CALL:
            return LAUNCH, None, None
        call = self.answer.calls[number]
        return (
            call.api.decode(errors="replace"),
            call.file.decode(errors="replace") or None,
            call.line or None,
        )


def why_no_estimate(name: str, cause: str, file: str | None, line: int | None) -> str:
    where = f" ({Path(file).name}:{line})" if file else ""
    return f"{name} has no estimate, since {cause}{where}."


def estimate_of(
    costs: Costs,
    lines: list[CriticalLine],
    pipe_us: dict[str, float],
    limit_us: float,
    cube_cycles: float,
    sort: Sort,
    doubt_us: float = 0,
) -> Estimate:
    """Its latency is that of the lines together. `doubt_us` only raises the top of its range."""
    latency, prefix = sum(line.us for line in lines), "" if sort == "vector" else f"{sort}_"
    return Estimate.of_path(
        lines,
        low_us=latency * costs[f"{prefix}low_factor"],
        high_us=latency * costs[f"{prefix}high_factor"] + doubt_us,
        limit_us=min(limit_us, latency),
        pipe_us=pipe_us,
        cube_us=costs.microseconds(cube_cycles),
        rough=sort == "rough",
        model=model_version(),
    )
