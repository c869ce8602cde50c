"""Times that the emulator estimates. None is a measurement. docs/estimates.md explains the keys."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from typing import Literal

import msgspec

from orchestrator.model.savings import Saving

Start = Literal["warm", "cleared", "first_launch"]

# What a recording of the emulator holds, and how the emulator is told. Traces last until their replay.
LAUNCH_LOG_NAME = "launches.jsonl"
ESTIMATES_NAME = "estimates.jsonl"
TIMELINE_NAME = "estimated_timeline.json"
TRACES_NAME = "traces"
TRACE_DIR_VARIABLE = "ASCEND_EMULATOR_TRACE_DIR"

LAUNCH = "launch"
"""Stands where a pipe does, for the time that starting and ending a kernel takes."""
BETWEEN_CORES = "between_cores"
"""The same for the time that flags take to reach other cores, in a kernel with cube cores."""
PIPE_TITLES = {
    "aiv_scalar": "scalar unit",
    "aiv_mte2": "copy in (MTE2)",
    "aiv_vec": "vector unit",
    "aiv_mte3": "copy out (MTE3)",
    "aic_scalar": "cube's scalar unit",
    "aic_mte2": "cube's copy in (MTE2)",
    "aic_mte1": "L1 to L0 (MTE1)",
    "aic_mac": "cube unit",
    "aic_fixpipe": "FixPipe",
    "aic_mte3": "cube's copy out (MTE3)",
    BETWEEN_CORES: "flags between cores",
    LAUNCH: "launch overhead",
}
"""For people, in the order in which data passes through them."""
LANES = [
    (core, pipe)
    for kind, core in (("aic", 0), ("aiv", 0), ("aiv", 1))
    for pipe in PIPE_TITLES
    if pipe.startswith(kind)
]
"""Of a timeline, from the top."""
_MOST_LINES = 12
_LEAST_SHARE = 0.005


def lane_title(vector_core: int, pipe: str) -> str:
    return PIPE_TITLES.get(pipe, pipe) + (", second core" if vector_core else "")


class CriticalLine(msgspec.Struct, kw_only=True):
    """What one API at one line adds to the critical path."""

    api: str
    file: str | None = None
    line: int | None = None
    text: str | None = None
    """The source at that line."""
    pipe: str
    us: float


class Estimate(msgspec.Struct, kw_only=True):
    latency_us: float
    low_us: float
    high_us: float
    """The range that held about 80% of the published times."""
    limit_us: float
    """What the chip's bandwidth and arithmetic allow for the same work."""
    bound: str
    """The pipe with the most of the critical path, such as `aiv_mte2`, or `launch`."""
    pipe_us: dict[str, float]
    """How long each pipe is busy, on the core, or the group of cube and vector cores, that ends last."""
    cube_us: float = 0
    """What its products of matrices would take at the peak of all cube cores."""
    lines: list[CriticalLine]
    """Longest first."""
    start: Start = "warm"
    rough: bool = False
    """Whether it rests on work for which no time has been published: Triton kernels and torch operators."""
    model: str
    """The version of the model and its costs. Only estimates of one version compare."""

    @staticmethod
    def of_path(
        path: Iterable[CriticalLine],
        *,
        low_us: float,
        high_us: float,
        limit_us: float,
        pipe_us: Mapping[str, float],
        cube_us: float = 0,
        rough: bool,
        model: str,
    ) -> "Estimate":
        by_line: dict[tuple[str, str | None, int | None, str | None, str], float] = defaultdict(float)
        by_pipe: dict[str, float] = defaultdict(float)
        for each in path:
            by_line[each.api, each.file, each.line, each.text, each.pipe] += each.us
            by_pipe[each.pipe] += each.us
        lines = [
            CriticalLine(api=api, file=file, line=line, text=text, pipe=pipe, us=_rounded(us))
            for (api, file, line, text, pipe), us in sorted(by_line.items(), key=lambda item: -item[1])
        ]
        return Estimate(
            latency_us=_rounded(sum(by_pipe.values())),
            low_us=_rounded(low_us),
            high_us=_rounded(high_us),
            limit_us=_rounded(limit_us),
            bound=max(by_pipe, key=by_pipe.__getitem__),
            pipe_us={pipe: _rounded(us) for pipe, us in pipe_us.items()},
            cube_us=_rounded(cube_us),
            lines=lines,
            rough=rough,
            model=model,
        )


def in_sequence(estimates: Sequence[Estimate]) -> Estimate:
    """Of launches that run one after another. It keeps only the lines that matter."""
    pipe_us: dict[str, float] = defaultdict(float)
    for estimate in estimates:
        for pipe, us in estimate.pipe_us.items():
            pipe_us[pipe] += us
    whole = Estimate.of_path(
        (line for each in estimates for line in each.lines),
        low_us=sum(each.low_us for each in estimates),
        high_us=sum(each.high_us for each in estimates),
        limit_us=sum(each.limit_us for each in estimates),
        pipe_us=pipe_us,
        cube_us=sum(each.cube_us for each in estimates),
        rough=any(each.rough for each in estimates),
        model=estimates[0].model,
    )
    whole.start = estimates[0].start
    whole.lines = [line for line in whole.lines[:_MOST_LINES] if line.us >= _LEAST_SHARE * whole.latency_us]
    return whole


def _rounded(us: float) -> float:
    return round(us, 4)


class LaunchEstimate(msgspec.Struct, kw_only=True):
    """A line of estimates.jsonl."""

    kernel: str
    is_operator: bool = False
    """Whether it is work of torch's, which has no line in the launch log."""
    estimate: Estimate | None = None
    no_estimate: str | None = None
    """Why there is none."""
    savings: list[Saving] = []


class Bar(msgspec.Struct, frozen=True, kw_only=True):
    pipe: str
    api: str
    file: str | None
    line: int | None
    text: str | None = None
    is_stall: bool
    """Whether the pipe waits there, at this line."""
    start_us: float
    end_us: float
    busy_us: float
    events: int
    """Over 1 where short events were joined. The bar then has the line of the longest."""
    vector_core: int = 0
    """1 on the second vector core of a group."""

    @property
    def lane(self) -> tuple[int, str]:
        return self.vector_core, self.pipe


class Timeline(msgspec.Struct, frozen=True, kw_only=True):
    """The pipes of a launch's busiest core, or group of cores. Times count from the start of the launch."""

    kernel: str
    core: int
    bars: list[Bar]
    latency_us: float
