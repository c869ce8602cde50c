"""Where a launch may lose time, by its critical path and its counts. savings.py tells whether it does."""

import math
from collections.abc import Iterable
from dataclasses import dataclass, field

import msgspec

from orchestrator.emulator.estimates.costs import Costs
from orchestrator.emulator.estimates.launches import PIPE_NAMES, ReplayedLaunch
from orchestrator.emulator.estimates.replay import Lane
from orchestrator.model.estimate import CriticalLine, Estimate
from orchestrator.model.launch_work import CoreWork, LineWork, has_excess_traffic
from orchestrator.model.savings import Place

_BARRIER_OF_ALL_PIPES = "PipeBarrier<PIPE_ALL>"
_SCALAR_WORK = "scalar work"
_QUEUE_CALLS = ("AllocTensor", "EnQue", "DeQue", "FreeTensor")
LOOP_CALLS_PER_CORE = 8
_SMALL_COPY_BYTES = 4 * 1024
_HEAVY_SHARE = 0.75
_ROW_WISE = ("Reduce", "Norm", "SoftMax", "Softmax", "Sum", "Mean", "Sort", "TopK")


class LoggedWork(msgspec.Struct):
    """Part of a line of the launch log."""

    vector_cores: int = 0
    cores: list[CoreWork] = []
    lines: list[LineWork] = []


@dataclass(frozen=True)
class Loss:
    most_us: float
    places: list[Place]
    at_most: bool = True
    """Whether the pretence is better than a kernel can be."""
    share: float = 1
    """Of what the pretence saves, the part that this launch can have."""
    kept_us: float = 0
    """What the pretence removes, but the kernel cannot."""
    also_changed: list[Place] = field(default_factory=list)
    units: int | None = None


@dataclass(frozen=True)
class Suspect:
    launch: ReplayedLaunch
    work: LoggedWork
    estimate: Estimate

    @property
    def costs(self) -> Costs:
        return self.launch.replay.costs

    @property
    def room_us(self) -> float:
        return self.estimate.latency_us - self.estimate.limit_us

    @property
    def is_triton(self) -> bool:
        return self.launch.rough

    @property
    def cube_cores(self) -> list[CoreWork]:
        return [core for core in self.work.cores if core.is_cube]

    @property
    def apis(self) -> set[str]:
        return {call.api.decode(errors="replace") for call in self.launch.answer.calls}

    def path_on(self, *pipes: Lane) -> list[CriticalLine]:
        names = [PIPE_NAMES[pipe] for pipe in pipes]
        return [line for line in self.estimate.lines if line.pipe in names and line.us > 0]

    def calls_per_core(self, line: LineWork) -> float:
        return line.instructions / len(self.work.cores)


def to_single_buffers(suspect: Suspect) -> Loss | None:
    queues = [line for line in suspect.work.lines if line.single_buffer_uses > 1]
    if not queues:
        return None
    fullest = max(core.ub_peak_bytes for core in suspect.work.cores)
    fits = not suspect.cube_cores and 2 * fullest <= suspect.costs.chip.ub_bytes
    return Loss(suspect.room_us, sorted(places_of(queues), key=lambda place: place[1] or 0), at_most=not fits)


def to_barriers(suspect: Suspect) -> Loss | None:
    barriers = [line for line in suspect.path_on(Lane.S, Lane.CUBE_S) if line.api == _BARRIER_OF_ALL_PIPES]
    if not barriers:
        return None
    # Without queues, the barriers are what orders the steps of a tile. Only different tiles can overlap.
    tiles = math.ceil(_times_run(_heavy_lines(suspect)) / len(suspect.work.cores))
    share = 1 if "DeQue" in suspect.apis else 1 - 1 / tiles
    return Loss(share * suspect.room_us, places_of(barriers), share=share)


def to_scalar_loops_on_gm(suspect: Suspect) -> Loss | None:
    return _to_scalar_loops(suspect, _scalar_accesses_of_gm(suspect))


def to_scalar_loops_on_ub(suspect: Suspect) -> Loss | None:
    lines, on_gm = suspect.work.lines, places_of(_scalar_accesses_of_gm(suspect))
    # An element for each row, such as its sum, is no loop over elements.
    most_others = max((line.calls for line in lines if not line.is_scalar_access), default=0)
    loops = [
        line
        for line in lines
        if line.is_scalar_access
        and not line.gm_bytes
        and (line.file, line.line) not in on_gm
        and line.calls > most_others
        and suspect.calls_per_core(line) >= LOOP_CALLS_PER_CORE
    ]
    return _to_scalar_loops(suspect, loops)


def to_streaming_through_l2(suspect: Suspect) -> Loss | None:
    launch = suspect.launch
    if (
        suspect.is_triton
        or launch.distinct_read_bytes + launch.distinct_write_bytes <= suspect.costs["l2_bytes"]
    ):
        return None
    loads = {(line.api, line.file, line.line) for line in suspect.path_on(Lane.MTE2, Lane.CUBE_MTE2)}
    streams = [line for line in _heavy_lines(suspect) if (line.api, line.file, line.line) in loads]
    return Loss(suspect.room_us, places_of(streams), at_most=False) if streams else None


def to_bank_conflicts(suspect: Suspect) -> Loss | None:
    costs, launch = suspect.costs, suspect.launch
    # Triton's compiler places the buffers. With the 8 groups of dav-3510, no place avoids a conflict.
    if suspect.is_triton or not costs["bank_bytes"]:
        return None
    lines = [
        line for line in suspect.path_on(Lane.V) if (cost := costs.of_instruction(line.api)) and cost.banks
    ]
    if not lines:
        return None
    vector_cores = len(suspect.work.cores) - len(suspect.cube_cores)
    least_us = costs.microseconds(launch.answer.least_vector_cycles / vector_cores)
    beyond_us = suspect.estimate.pipe_us.get(PIPE_NAMES[Lane.V], 0) - least_us
    return Loss(min(total_us(lines), beyond_us, suspect.room_us), places_of(lines))


def to_tiny_copies(suspect: Suspect) -> Loss | None:
    costs = suspect.costs
    copies = [
        line
        for line in _copies(suspect)
        if line.gm_bytes < _SMALL_COPY_BYTES * line.instructions
        and suspect.calls_per_core(line) >= LOOP_CALLS_PER_CORE
    ]
    if not copies:
        return None
    # Every core still starts, and waits for a first load and a last store.
    kept_us = costs.microseconds(
        costs["block_dispatch_cycles"] * len(suspect.work.cores)
        + costs["load_latency_cycles"]
        + costs["store_latency_cycles"]
    )
    # Larger tiles also take fewer of all other instructions. A small copy beside large tiles is only itself.
    places, most_us = places_of(copies), suspect.room_us
    if copies[0] not in _heavy_lines(suspect):
        own = (line for line in suspect.estimate.lines if (line.file, line.line) in places)
        most_us = min(most_us, total_us(own))
    return Loss(most_us, places, kept_us=kept_us)


def to_excess_traffic(suspect: Suspect) -> Loss | None:
    launch = suspect.launch
    least = launch.distinct_read_bytes + launch.distinct_write_bytes
    if suspect.cube_cores or not has_excess_traffic(suspect.work.cores, least):
        return None
    read = sum(core.gm_read_bytes for core in suspect.work.cores)
    written = sum(core.gm_write_bytes for core in suspect.work.cores)
    loads_us, stores_us = (
        total_us(line for line in suspect.path_on(pipe) if line.api not in _QUEUE_CALLS)
        for pipe in (Lane.MTE2, Lane.MTE3)
    )
    # Loads and stores wait for their own pipe, or else for the links that they share.
    apart_us = loads_us * (1 - launch.distinct_read_bytes / max(read, 1)) + stores_us * (
        1 - launch.distinct_write_bytes / max(written, 1)
    )
    queues_us = total_us(line for line in suspect.estimate.lines if line.api in _QUEUE_CALLS)
    together_us = (loads_us + stores_us + queues_us) * (1 - least / (read + written))
    # A product of large matrices must load some tiles again.
    return Loss(min(max(apart_us, together_us), suspect.room_us), [], at_most="Mmad" in suspect.apis)


def to_idle_cores(suspect: Suspect) -> Loss | None:
    """Rows and tiles are not divided, so some core must do their number over the cores', rounded up."""
    launch, costs = suspect.launch, suspect.costs
    moved, available = [core.gm_bytes for core in suspect.work.cores], suspect.work.vector_cores
    if suspect.cube_cores or not (heavy := _heavy_lines(suspect)) or not any(moved):
        return None
    units = _times_run([*heavy, *_lines_of_a_row(suspect)])
    most, fewest = round(units * max(moved) / sum(moved)), math.ceil(units / available)
    if most <= fewest:
        return None
    ends, dispatch = launch.answer.core_ends, costs["block_dispatch_cycles"]
    # Each core pays for its start, and for fetching the code.
    working = max(ends) - dispatch * len(ends) - costs["fetch_cycles"] * len(launch.answer.calls)
    further_blocks = max(0, min(units, available) - len(ends))
    cycles = min(working * (1 - fewest / most), max(ends) - sum(ends) / available) - dispatch * further_blocks
    return Loss(min(costs.microseconds(cycles), suspect.room_us), [], units=units) if cycles > 0 else None


def _scalar_accesses_of_gm(suspect: Suspect) -> list[LineWork]:
    return [
        line
        for line in _by_bytes(suspect)
        if line.is_scalar_access and suspect.calls_per_core(line) >= LOOP_CALLS_PER_CORE
    ]


def _to_scalar_loops(suspect: Suspect, loops: list[LineWork]) -> Loss | None:
    places, path = places_of(loops), suspect.path_on(Lane.S, Lane.CUBE_S)
    accesses = [line for line in path if (line.file, line.line) in places]
    if not accesses:
        return None
    # The rest of the loop: arithmetic that has an instruction or more for each turn.
    turns = max(map(suspect.calls_per_core, loops))
    is_innermost = all(suspect.calls_per_core(line) < turns for line in _copies(suspect))
    least_us = suspect.costs.microseconds(turns * suspect.costs["scalar_instruction_cycles"])
    rest = [
        line
        for line in path
        if is_innermost and line.api == _SCALAR_WORK and line.us >= least_us and line not in accesses
    ]
    most_us = min(total_us([*accesses, *rest]), suspect.room_us)
    return Loss(most_us, places_of(accesses), also_changed=places_of(rest))


def _copies(suspect: Suspect) -> list[LineWork]:
    return [line for line in _by_bytes(suspect) if not line.is_scalar_access]


def _by_bytes(suspect: Suspect) -> list[LineWork]:
    moving = (line for line in suspect.work.lines if line.gm_bytes)
    return sorted(moving, key=lambda line: (-line.gm_bytes, line.line))


def _heavy_lines(suspect: Suspect) -> list[LineWork]:
    """The fewest that move most of the bytes. Weights and tiling data are not among them."""
    lines, heavy = _by_bytes(suspect), []
    left = _HEAVY_SHARE * sum(line.gm_bytes for line in lines)
    for line in lines:
        if left > 0:
            heavy.append(line)
            left -= line.gm_bytes
    return heavy


def _lines_of_a_row(suspect: Suspect) -> list[LineWork]:
    """A row that is reduced may take many tiles. Then some line runs once a row: more often than set-up."""
    lines = suspect.work.lines
    if "Mmad" in suspect.apis:
        return lines  # The tiles of a product's depth belong to one result.
    if not any(word in api for api in suspect.apis for word in _ROW_WISE):
        return []
    return [line for line in lines if suspect.calls_per_core(line) > 1]


def _times_run(lines: list[LineWork]) -> int:
    return min((line.calls for line in lines), default=1)


def places_of(lines: Iterable[CriticalLine | LineWork]) -> list[Place]:
    return list(dict.fromkeys((line.file, line.line) for line in lines))


def total_us(lines: Iterable[CriticalLine]) -> float:
    return sum(line.us for line in lines)
