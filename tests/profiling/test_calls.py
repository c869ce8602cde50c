from pathlib import Path

import msgspec
import pytest

from orchestrator.profiling.calls import summarize_calls
from orchestrator.profiling.model import Kernel, KernelTotal, Launch, Profile, ProfileError


def profile(*launches):
    """From (step, kernel, nanoseconds). Each launch has a total of its own, as on several devices."""
    return Profile(
        source=Path("capture"),
        totals=[KernelTotal(kernel=Kernel(name), launches=1, duration_ns=ns) for _, name, ns in launches],
        read_launches=lambda: [
            Launch(kernel=Kernel(name), step=step, duration_ns=ns) for step, name, ns in launches
        ],
    )


def test_quartiles_lie_between_the_calls_times():
    times = [9000, 1000, 5000, 2000]
    summary = summarize_calls(profile(*((step, "a", ns) for step, ns in enumerate(times))), 4, "flushed")
    assert (summary.status, summary.latency_us, summary.cache_policy) == ("timed", 3.5, "flushed")
    assert msgspec.structs.astuple(summary.latency_spread) == (1, 1.75, 6, 9)
    assert [(each.launches_per_call, each.mean_us_per_call) for each in summary.kernels] == [(1, 4.25)]


def test_one_call_is_its_own_median_and_a_launch_without_a_time_adds_none():
    summary = summarize_calls(profile((0, "a", 1), (0, "b", None)), 1)
    assert (summary.latency_us, *msgspec.structs.astuple(summary.latency_spread)) == (0.001,) * 5
    assert [each.mean_us_per_call for each in summary.kernels] == [0.001, None]


def test_one_call_of_no_time_spoils_the_recording():
    with pytest.raises(ProfileError, match="duration of 0"):
        summarize_calls(profile((0, "a", 1000), (1, "a", 0), (2, "a", 1000)), 3)


def test_launches_without_a_step_are_not_a_call_of_their_own():
    launches = (None, "a", 1000), (1, "b", 2000), (None, "a", 10_000), (None, "b", 20_000)
    spread = summarize_calls(profile(*launches), 2).latency_spread
    assert (spread.min_us, spread.max_us) == (3, 30)


def test_more_steps_than_calls_are_refused_even_beside_launches_without_one():
    with pytest.raises(ProfileError, match="marked with 3 steps"):
        summarize_calls(profile((None, "a", 1), (1, "a", 1), (2, "a", 1), (3, "a", 1)), 2)


def test_no_calls_cannot_be_summarised():
    with pytest.raises(ValueError, match="at least 1"):
        summarize_calls(profile(), 0)
