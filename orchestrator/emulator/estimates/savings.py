"""What following a piece of advice would save, from replays that pretend it was followed."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

from orchestrator.emulator.estimates import cube_losses, losses
from orchestrator.emulator.estimates.launches import PIPE_NAMES, ReplayedLaunch
from orchestrator.emulator.estimates.losses import LoggedWork, Loss, Suspect
from orchestrator.emulator.estimates.replay import Change, Lane, Replay, Replayer
from orchestrator.model.estimate import Estimate, LaunchEstimate
from orchestrator.model.savings import NOISE, Place, Saving

_COPY_LATENCIES = ("load_latency_cycles", "store_latency_cycles", "miss_latency_cycles")
_OVERHEADS = (
    *_COPY_LATENCIES,
    *("least_copy_cycles", "least_vector_cycles", "vector_latency_cycles", "flag_cycles"),
    *("issue_cycles", "flag_issue_cycles", "queue_call_cycles", "scalar_instruction_cycles"),
    *("scalar_float_cycles", "scalar_division_cycles", "burst_cycles", "block_dispatch_cycles"),
    *("cube_gap_cycles", "cube_latency_cycles", "least_move_cycles", "move_latency_cycles"),
)
_RATES = ("load_rate", "store_rate", "miss_rate", "l2_rate", "hbm_rate", "cube_load_rate", "fixpipe_rate")
_UNLIMITED = 1e9
_FREE_COPIES = dict.fromkeys((*_COPY_LATENCIES, "queue_call_cycles"), 0.0) | dict.fromkeys(_RATES, _UNLIMITED)
_LEAST_PART = 0.2
# A replay's time goes with its traces' size, and the emulator's also with the bytes that the kernels move.
_LEAST_REPLAYED_BYTES = 16 << 20
_MOVED_FOR_A_REPLAYED_BYTE = 16


@dataclass(frozen=True)
class _Remedy:
    find: Callable[[Suspect], Loss | None]
    change: Change = Change.NONE
    figures: dict[str, float] | None = None
    is_bounded: bool = True
    """Whether the critical path alone tells that there is a gain, and its most."""

    @property
    def needs_replay(self) -> bool:
        return self.change is not Change.NONE or self.figures is not None


_REMEDIES = {
    "single_buffer": _Remedy(losses.to_single_buffers, Change.MORE_BUFFERS, is_bounded=False),
    "barrier_of_all_pipes": _Remedy(losses.to_barriers, Change.NARROW_BARRIERS, is_bounded=False),
    "scalar_gm_loop": _Remedy(losses.to_scalar_loops_on_gm, Change.FREE_SCALAR_WORK),
    "scalar_ub_loop": _Remedy(losses.to_scalar_loops_on_ub, Change.FREE_SCALAR_WORK),
    "l2_thrashing": _Remedy(losses.to_streaming_through_l2, Change.LOADS_BYPASS_L2, is_bounded=False),
    "bank_conflicts": _Remedy(losses.to_bank_conflicts, figures={"bank_groups": 0}),
    "tiny_copies": _Remedy(losses.to_tiny_copies, Change.FREE_SCALAR_WORK, dict.fromkeys(_OVERHEADS, 0)),
    "excess_traffic": _Remedy(losses.to_excess_traffic, figures=_FREE_COPIES),
    "idle_cores": _Remedy(losses.to_idle_cores),
    "l1_buffers": _Remedy(cube_losses.to_l1_buffers, Change.ENDLESS_L1, is_bounded=False),
    "l0_buffers": _Remedy(cube_losses.to_l0_buffers, Change.ENDLESS_L0, is_bounded=False),
    "l0c_buffers": _Remedy(cube_losses.to_l0c_buffers, Change.ENDLESS_L0C, is_bounded=False),
    "small_products": _Remedy(cube_losses.to_small_products, figures=dict.fromkeys(_OVERHEADS, 0)),
    "reloaded_tiles": _Remedy(cube_losses.to_reloading, figures=_FREE_COPIES | {"cube_burst_cycles": 0}),
    "idle_cube_cores": _Remedy(cube_losses.to_idle_cube_cores),
    "halves_take_turns": _Remedy(cube_losses.to_the_other_half),
}


def add_savings(
    replayer: Replayer, launches: Sequence[tuple[ReplayedLaunch, LoggedWork, LaunchEstimate]], call_us: float
) -> None:
    """The launches are those of one replay, whose traces must still exist. A kind takes one more at most."""
    suspects = {
        index: Suspect(launch, work, estimated.estimate)
        for index, (launch, work, estimated) in enumerate(launches)
        if work.cores and estimated.estimate
    }
    replays = _affordable_replays(list(suspects.values()))
    for kind, remedy in sorted(_REMEDIES.items(), key=lambda item: item[1].is_bounded):
        found = {index: loss for index, suspect in suspects.items() if (loss := remedy.find(suspect))}
        if not found or sum(loss.most_us for loss in found.values()) < NOISE * call_us:
            continue
        answers = None
        if not replays and not remedy.is_bounded:
            continue
        if replays and remedy.needs_replay:
            replays -= 1
            answers = replayer.run(_pretending(remedy, [(suspects[index], found[index]) for index in found]))
        for index, loss in found.items():
            launch, _, estimated = launches[index]
            before, us, places = suspects[index].estimate, loss.most_us, loss.places
            if answers:
                after = replace(launch, answer=answers[index]).estimate.estimate or before
                us = min(us, loss.share * (before.latency_us - after.latency_us - loss.kept_us))
                if remedy.find is losses.to_bank_conflicts:
                    places = _sped_up(places, before, after)
            if us > 0:
                at_most = loss.at_most or not answers
                estimated.savings.append(Saving(kind, round(us, 4), at_most, places, loss.units))


def _affordable_replays(suspects: list[Suspect]) -> int:
    traces = suspects[0].launch.replay.traces if suspects else ()
    traced = sum(trace.stat().st_size for trace in traces if trace.exists())
    moved = sum(core.gm_bytes for suspect in suspects for core in suspect.work.cores)
    return max(_LEAST_REPLAYED_BYTES, moved // _MOVED_FOR_A_REPLAYED_BYTE) // max(traced, 1)


def _pretending(remedy: _Remedy, found: list[tuple[Suspect, Loss]]) -> Replay:
    lines = {
        (call.file, call.line)
        for suspect, loss in found
        for call in suspect.launch.answer.calls
        if (call.file.decode(errors="replace"), call.line) in (*loss.places, *loss.also_changed)
    }
    replay = found[0][0].launch.replay
    costs = replay.costs.changed(**remedy.figures or {})
    return replace(replay, costs=costs, most_bars=0, change=remedy.change, changed_lines=sorted(lines))


def _sped_up(places: list[Place], before: Estimate, after: Estimate) -> list[Place]:
    """The lines that gained, most first. What every vector line lost of the path is no gain of one."""
    old, new = _vector_us(before), _vector_us(after)
    longest = max(old.values())
    kept = max(new[place] / us for place, us in old.items() if us >= _LEAST_PART * longest) or 1
    gains = {place: old[place] - new[place] / kept for place in places}
    gained = [place for place in places if gains[place] > _LEAST_PART * old[place]]
    return sorted(gained, key=lambda place: -gains[place]) or places[:1]


def _vector_us(estimate: Estimate) -> dict[Place, float]:
    us: dict[Place, float] = defaultdict(float)
    for line in estimate.lines:
        if line.pipe == PIPE_NAMES[Lane.V]:
            us[line.file, line.line] += line.us
    return us
