"""Divides a profile of repeated calls into those calls, and summarises one."""

import statistics
from collections import Counter

from orchestrator.model.call_summary import CachePolicy, CallSummary, KernelSummary, LatencySpread
from orchestrator.model.estimate import Estimate, in_sequence
from orchestrator.profiling.advice import advise
from orchestrator.profiling.counts import add_up_work
from orchestrator.profiling.model import Kernel, KernelTotal, Launch, Profile, ProfileError, microseconds
from orchestrator.profiling.overlap import overlap_among


def summarize_calls(profile: Profile, calls: int, cache_policy: CachePolicy | None = None) -> CallSummary:
    """`profile` must hold exactly `calls` calls, each finished before the next began."""
    if calls < 1:
        raise ValueError(f"calls must be at least 1, not {calls}")
    if profile.missing:
        raise ProfileError(
            f"The recording is incomplete, so it gives no cost of a call. {' '.join(profile.missing)}",
            "The profiler may have been stopped, or the disk full, while it wrote. Record again.",
        )
    if not profile.totals:
        summary = CallSummary(status="no_kernel", calls=calls)
        if profile.clock == "emulator" and (operators := list(profile.read_launches())):
            summary.estimate, summary.no_estimate = estimate_of_launches(operators)
        return summary

    by_kernel: dict[Kernel, list[KernelTotal]] = {}
    for total in profile.totals:
        by_kernel.setdefault(total.kernel, []).append(total)
    kernels = [_per_call(totals, calls) for totals in by_kernel.values()]
    launches_by_call = _divide(profile, calls)
    if work := [launch.work for launch in launches_by_call[0] if launch.work]:
        summary = CallSummary(
            status="counted",
            calls=calls,
            kernels=kernels,
            counts=add_up_work(work),
            advice=advise(launches_by_call[0]),
        )
        summary.estimate, summary.no_estimate = estimate_of_launches(launches_by_call[0])
        return summary

    times_ns = sorted(sum(launch.duration_ns or 0 for launch in call) for call in launches_by_call)
    if times_ns[0] == 0:
        raise ProfileError(
            f"{profile.source} gives a duration of 0 to every kernel of a call.",
            "The profiler did not measure them. Record again.",
        )
    quartiles = statistics.quantiles(times_ns, method="inclusive") if calls > 1 else times_ns * 3
    low, p25, median, p75, high = map(microseconds, (times_ns[0], *quartiles, times_ns[-1]))
    return CallSummary(
        status="timed",
        calls=calls,
        latency_us=median,
        latency_spread=LatencySpread(min_us=low, p25_us=p25, p75_us=p75, max_us=high),
        busy_us=_busy_us(profile, launches_by_call),
        cache_policy=cache_policy,
        kernels=kernels,
    )


def estimate_of_launches(launches: list[Launch]) -> tuple[Estimate | None, str | None]:
    """Or why there is none. One launch without it leaves the call without."""
    estimates = []
    for launch in launches:
        if launch.estimate is None:
            return None, f"The recording has no estimate of {launch.kernel.name}."
        if launch.estimate.estimate is None:
            return None, launch.estimate.no_estimate
        estimates.append(launch.estimate.estimate)
    return in_sequence(estimates), None


def _busy_us(profile: Profile, launches_by_call: list[list[Launch]]) -> float | None:
    if not all(total.spans for total in profile.totals):
        return None
    slack_ns = max(spans.clock.slack_ns for total in profile.totals for spans in total.spans or ())
    return microseconds(
        statistics.median(
            sum(launch.duration_ns or 0 for launch in call) - overlap_among(call, slack_ns)
            for call in launches_by_call
        )
    )


def _divide(profile: Profile, calls: int) -> list[list[Launch]]:
    launches = list(profile.read_launches())
    by_step: dict[int | None, list[Launch]] = {}
    for launch in launches:
        by_step.setdefault(launch.step, []).append(launch)
    if None not in by_step and len(by_step) == calls:
        return list(by_step.values())

    # torch_npu derives steps from its task queue, so a kernel launched beside the queue may have none.
    steps = len(by_step.keys() - {None})
    size, left_over = divmod(len(launches), calls)
    if None in by_step and steps <= calls and not left_over:
        in_order = [launches[start : start + size] for start in range(0, len(launches), size)]
        contents = [Counter(launch.kernel for launch in call) for call in in_order]
        if all(content == contents[0] for content in contents):
            return in_order

    raise ProfileError(
        f"The {len(launches)} launches in {profile.source}, marked with {steps} steps, "
        f"cannot be divided among the {calls} recorded calls.",
        "Either the profiler lost records, or the operator does not launch its kernels on every call.",
    )


def _per_call(totals: list[KernelTotal], calls: int) -> KernelSummary:
    total, time_ns = totals[0], sum(each.duration_ns or 0 for each in totals)
    return KernelSummary(
        name=total.kernel.name,
        op_type=total.kernel.op_type,
        core_type=total.kernel.core_type,
        launches_per_call=sum(each.launches for each in totals) / calls,
        mean_us_per_call=None if total.duration_ns is None else microseconds(time_ns / calls),
    )
