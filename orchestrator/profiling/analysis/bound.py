"""What limits an operator, from how busy its pipes were. docs/profile-report.md gives the rule."""

import math
from collections.abc import Sequence

from orchestrator.profiling.analysis.operators import UNKNOWN_CORE, Target, time_of
from orchestrator.profiling.model import PipeUse
from orchestrator.profiling.report_model import Bound, Classification, TypeGuess

PIPE_NAMES = {
    "aic_mac": "the cube unit",
    "aic_scalar": "the cube core's scalar unit",
    "aic_mte1": "the move from L1 to L0 (MTE1)",
    "aic_mte2": "the cube core's load (MTE2)",
    "aic_mte3": "the cube core's store (MTE3)",
    "aic_fixpipe": "the drain of L0C (FixPipe)",
    "aiv_vec": "the vector unit",
    "aiv_scalar": "the vector core's scalar unit",
    "aiv_mte2": "the vector core's load (MTE2)",
    "aiv_mte3": "the vector core's store (MTE3)",
    "gpu_sm": "the GPU's arithmetic",
    "gpu_memory": "the GPU's memory system",
}
_FAMILIES: dict[str, Classification] = {
    "compute": "compute-bound",
    "memory": "memory-bound",
    "scalar": "scalar-overhead",
}
_NEXT_STEPS: dict[Classification, str] = {
    "memory-bound": (
        "Move fewer bytes: fuse neighbouring operators, reuse tiles on the chip, "
        "and make each copy large and aligned."
    ),
    "compute-bound": (
        "Do less arithmetic, or cheaper: use a narrower type, fill whole tiles, "
        "and check that every core has work."
    ),
    "scalar-overhead": (
        "Take work off the scalar unit: use larger tiles, compute indices on the host, "
        "and replace element loops with vector instructions."
    ),
    "launch-bound": "Launch less often: fuse it with its neighbours, batch the calls, or use fewer blocks.",
    "mixed": (
        "No pipe stands out. If none is busy, look for waits: double-buffer, and remove needless barriers."
    ),
    "unknown": (
        "Record pipe counters: `msprof --ai-core=on --aic-metrics=PipeUtilization`, "
        "or torch_npu.profiler at Level1."
    ),
}
_IMPOSSIBLE = (
    "Counters are impossible in {:,} of its launches, which are left out: a ratio is above 1, "
    "or a core outlasts its task."
)
_LEAD = 0.10
_BUSY = 0.20
_SATURATED = 0.80
_SHORT_NS = 10_000
_LAUNCH_SHARE = 0.30


def classify(target: Target, clock: str) -> Bound:
    uses = [total.pipes for total in target.totals if total.pipes]
    impossible = sum(total.impossible for total in target.totals)
    flags = [_IMPOSSIBLE.format(impossible)] if impossible else []
    if not uses:
        reason, next_step = _without_counters(target, clock)
        return Bound(
            classification="unknown",
            scores={},
            reasoning=[reason, *flags],
            next_step=next_step,
            impossible_rows=impossible,
        )

    pipes, counted_ns = _pipe_shares(uses), sum(use.duration_ns for use in uses)
    busiest = {
        family: max(members, key=pipes.__getitem__)
        for family in _FAMILIES
        if (members := [p for p in pipes if family_of(p) == family])
    }
    scores = {family: round(pipes[busiest[family]], 4) if family in busiest else 0.0 for family in _FAMILIES}
    reasoning = [
        f"{family.capitalize()}: {PIPE_NAMES[pipe]} is busy {pipes[pipe]:.0%} of the time."
        for family, pipe in sorted(busiest.items(), key=lambda item: -pipes[item[1]])
    ]
    # The counters cover the time on the cores, and the task also takes time to start and end.
    on_cores = min(1.0, sum(max(use.cube_ns, use.vector_ns) or use.duration_ns for use in uses) / counted_ns)
    mean_ns = time_of(target.totals) / sum(total.launches for total in target.totals) or math.inf
    classification, reason = _decide(scores, on_cores, mean_ns)
    if (covered := counted_ns / (time_of(target.totals) or counted_ns)) < 0.95:
        flags.append(f"Counters cover only {covered:.0%} of its time.")
    return Bound(
        classification=classification,
        scores=scores,
        reasoning=[reason, *reasoning, *flags],
        next_step=_NEXT_STEPS[classification],
        pipes={pipe: round(share, 4) for pipe, share in pipes.items() if share},
        impossible_rows=impossible,
    )


def guess_type(target: Target, bound: Bound) -> TypeGuess:
    """Counters come before the label: a vector kernel on the 950 or the 310P is labelled AI_CORE."""
    cube, vector = bound.pipes.get("aic_mac", 0), bound.pipes.get("aiv_vec", 0)
    signals = [
        f"{PIPE_NAMES[pipe]} is busy {share:.1%}"
        for pipe, share in (("aic_mac", cube), ("aiv_vec", vector))
        if share
    ]
    if cube or vector:
        lesser = min(cube, vector) / max(cube, vector)
        kind = "mix" if lesser >= 0.1 else "cube" if cube > vector else "vector"
        return TypeGuess(kind=kind, signals=signals, source="op_summary")
    core = target.row.core_type
    kind = "mix" if "MIX" in core else core_bucket(core)
    signal = "no core type was recorded" if core == UNKNOWN_CORE else f"it ran on {core}"
    if core == "AI_CORE":
        signal += ", a label that some captures give to vector kernels too"
    return TypeGuess(kind=kind, signals=[signal], source="op_statistic")


def core_bucket(core_type: str) -> str:
    text = core_type.upper().replace("_", "").replace(" ", "")
    if "SCALAR" in text:
        return "scalar"
    return "vector" if "VECTOR" in text else "cube" if text == "AICORE" or "CUBE" in text else "other"


def family_of(pipe: str) -> str:
    return "compute" if pipe.endswith(("mac", "vec", "sm")) else "scalar" if "scalar" in pipe else "memory"


def _pipe_shares(uses: Sequence[PipeUse]) -> dict[str, float]:
    """A ratio is of its own kind of core, which counts for less if the other kind runs longer."""
    busy: dict[str, float] = {}
    for use in uses:
        longer = max(use.cube_ns, use.vector_ns)
        for pipe, busy_ns in use.busy_ns.items():
            own = use.cube_ns if pipe.startswith("aic") else use.vector_ns
            busy[pipe] = busy.get(pipe, 0) + busy_ns * (own / longer if own else 1)
    whole = sum(use.duration_ns for use in uses)
    return {pipe: busy_ns / whole for pipe, busy_ns in busy.items()}


def _decide(scores: dict[str, float], on_cores: float, mean_ns: float) -> tuple[Classification, str]:
    if mean_ns < _SHORT_NS and (share := max(scores.values()) * on_cores) < _LAUNCH_SHARE:
        return (
            "launch-bound",
            f"A launch takes {mean_ns / 1000:.1f} us, and its busiest pipe works for {share:.0%} of that.",
        )
    # A scalar unit that waits for a full queue counts as busy.
    is_waiting = max(scores["compute"], scores["memory"]) >= _SATURATED
    first, second, *_ = sorted(
        (family for family in scores if not (is_waiting and family == "scalar")),
        key=scores.__getitem__,
        reverse=True,
    )
    if scores[first] < _BUSY:
        return "mixed", f"No pipe is busy even {_BUSY:.0%} of the time."
    if (lead := scores[first] - scores[second]) < _LEAD - 1e-9:
        return (
            "mixed",
            f"{first.capitalize()} and {second} are within {100 * _LEAD:.0f} points of each other.",
        )
    return _FAMILIES[first], f"{first.capitalize()} leads {second} by {100 * lead:.0f} points."


def _without_counters(target: Target, clock: str) -> tuple[str, str]:
    if clock == "emulator":
        return "The emulator gives counts, not times.", "Profile it on an NPU."
    if clock == "gpu":
        return (
            "The profile lacks the throughput of the multiprocessors or of memory.",
            "Record it with ncu's section SpeedOfLight.",
        )
    if any(total.kernel.is_communication or total.kernel.core_type == "AI_CPU" for total in target.totals):
        return (
            "It does not run on the AI cores, which have the counters.",
            "Name another operator with --target-op.",
        )
    return "The profile has no usable pipe counters for it.", _NEXT_STEPS["unknown"]
