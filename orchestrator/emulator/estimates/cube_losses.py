"""Where a launch with cube cores may lose time, in ways that a vector kernel cannot."""

from orchestrator.emulator.estimates.losses import LOOP_CALLS_PER_CORE, Loss, Suspect, places_of, total_us
from orchestrator.emulator.estimates.replay import Lane
from orchestrator.model.launch_work import has_excess_cube_traffic, load_of

_STAGES = (Lane.CUBE_MTE2, Lane.MTE1, Lane.M, Lane.FIX)
_OF_THE_CUBE = (Lane.CUBE_S, Lane.CUBE_MTE3, *_STAGES)
_OF_THE_VECTORS = (Lane.S, Lane.MTE2, Lane.V, Lane.MTE3)
_TAKING_TURNS = 0.1
"""Two parts overlap well unless each has this share of the critical path."""
_CROSSINGS_OF_ONE_TILE = 3
"""However well they overlap, the last tile passes between the cores alone: in attention, this often."""
_SMALL_PRODUCT_FRACTALS = 128


def to_l1_buffers(suspect: Suspect) -> Loss | None:
    return _to_buffers(suspect, Lane.CUBE_MTE2, named=Lane.CUBE_MTE2)


def to_l0_buffers(suspect: Suspect) -> Loss | None:
    return _to_buffers(suspect, Lane.MTE1, named=Lane.MTE1)


def to_l0c_buffers(suspect: Suspect) -> Loss | None:
    return _to_buffers(suspect, Lane.M, named=Lane.FIX)


def to_small_products(suspect: Suspect) -> Loss | None:
    lines = [
        line
        for line in suspect.work.lines
        if 0 < line.cube_fractals < _SMALL_PRODUCT_FRACTALS * line.cube_instructions
        and line.cube_instructions >= LOOP_CALLS_PER_CORE * len(suspect.cube_cores)
    ]
    if 2 * sum(line.cube_fractals for line in lines) <= sum(
        core.cube_fractals for core in suspect.cube_cores
    ):
        return None
    lines.sort(key=lambda line: -line.cube_instructions)
    return Loss(min(total_us(suspect.path_on(*_OF_THE_CUBE)), suspect.room_us), places_of(lines))


def to_reloading(suspect: Suspect) -> Loss | None:
    cores, distinct = suspect.cube_cores, suspect.launch.distinct_read_bytes
    if not has_excess_cube_traffic(cores, distinct):
        return None
    loads = suspect.path_on(Lane.CUBE_MTE2)
    excess = 1 - distinct / sum(core.gm_read_bytes for core in cores)
    return Loss(min(total_us(loads) * excess, suspect.room_us), places_of(loads)[:1]) if loads else None


def to_idle_cube_cores(suspect: Suspect) -> Loss | None:
    loads = [load_of(core) for core in suspect.cube_cores]
    if not any(loads):
        return None
    costs, available = suspect.costs, suspect.costs.chip.cube_cores
    # The first load and the last store take as long on any number of cores.
    kept_us = costs.microseconds(
        costs["load_latency_cycles"]
        + costs["store_latency_cycles"]
        + costs["fetch_cycles"] * len(suspect.launch.answer.calls)
    )
    working_us = total_us(suspect.path_on(*_OF_THE_CUBE)) - kept_us
    starting_us = costs.microseconds(costs["block_dispatch_cycles"] * (available - len(loads)))
    us = working_us * (1 - sum(loads) / available / max(loads)) - starting_us
    return Loss(min(us, suspect.room_us), []) if us > 0 else None


def to_the_other_half(suspect: Suspect) -> Loss | None:
    estimate, flags = suspect.estimate, suspect.path_on(Lane.BETWEEN_CORES)
    lesser_us = min(total_us(suspect.path_on(*lanes)) for lanes in (_OF_THE_CUBE, _OF_THE_VECTORS))
    us = lesser_us + total_us(flags)
    crossings = round(total_us(flags) / suspect.costs.microseconds(suspect.costs["cross_core_cycles"]))
    if not lesser_us or crossings <= _CROSSINGS_OF_ONE_TILE or us < _TAKING_TURNS * estimate.latency_us:
        return None
    idle_us = estimate.latency_us - suspect.launch.fixed_us - max(estimate.pipe_us.values())
    return Loss(min(us, idle_us, suspect.room_us), places_of(flags))


def _to_buffers(suspect: Suspect, writer: Lane, named: Lane) -> Loss | None:
    """The critical path holds both the pipe that fills a buffer and those that empty it."""
    # A queue of one buffer has advice of its own, at the line that sets it up.
    if not suspect.cube_cores or any(line.single_buffer_uses > 1 for line in suspect.work.lines):
        return None
    stage = _STAGES.index(writer) + 1
    earlier_us, later_us = (total_us(suspect.path_on(*lanes)) for lanes in (_STAGES[:stage], _STAGES[stage:]))
    lines = suspect.path_on(named)
    if min(earlier_us, later_us, total_us(lines)) < _TAKING_TURNS * suspect.estimate.latency_us:
        return None
    return Loss(suspect.room_us, places_of(lines)[:1])
