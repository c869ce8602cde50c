"""What SIMT threads cost. The kernels are in threads.asc."""

from pathlib import Path

import pytest
import torch
from emulated import run_kernel

from orchestrator.emulator.estimates.costs import costs_of
from orchestrator.emulator.estimates.launches import ReplayedLaunch
from orchestrator.emulator.estimates.replay import Replay
from orchestrator.emulator.trace import read_trace
from orchestrator.model.chips import find_chip
from orchestrator.model.estimate import TRACE_DIR_VARIABLE

SOURCE = Path(__file__).with_name("threads.asc")


@pytest.fixture
def trace_of(tmp_path, monkeypatch):
    monkeypatch.setenv(TRACE_DIR_VARIABLE, str(tmp_path))

    def trace(name, slow):
        outcome = run_kernel(SOURCE, name, torch.zeros(32 * 1024), slow, arch="dav-3510")
        assert outcome.findings == []
        return tmp_path / outcome.launch["trace"]

    return trace


@pytest.fixture
def estimate_of(replayer):
    def estimate(trace):
        replay = Replay(costs_of(find_chip("dav-3510")), [trace])
        return ReplayedLaunch(replay, replayer.run(replay)[0], "kernel", 0, 0, is_first=True).estimate

    return estimate


def count(trace, tally):
    events = (event for call, event in read_trace(trace)[1] if call.api == tally.encode())
    if tally == "threads":
        return len(list(events))
    return sum(event.amount + sum(part.pieces for part in event.footprints) for event in events)


@pytest.mark.parametrize(
    ("name", "tally", "quick", "slow"),
    [
        ("sectors", "thread:stored_sector", 8 * 32, 8 * 1024),
        ("banks", "thread:bank_turn", 8 * 32, 8 * 32 * 16),
        ("dependent", "thread:far_wait", 32, 64),
        ("alignment", "thread:gm_instruction", 2 * 256, 8 * 256),
        ("divergence", "thread:maths", 100, 32 * 100),
        ("atomics", "thread:update", 32, 1024),
        ("angles", "thread:large_angle", 0, 32),
        ("barriers", "threads", 1, 17),
    ],
)
def test_warps_are_counted_as_on_the_chip_and_the_slow_way_takes_longer(
    trace_of, estimate_of, name, tally, quick, slow
):
    traces = [trace_of(name, way) for way in (0, 1)]
    assert [count(trace, tally) for trace in traces] == [quick, slow]
    quick_us, slow_us = (estimate_of(trace).estimate.pipe_us["aiv_vec"] for trace in traces)
    assert slow_us > 1.5 * quick_us


def test_the_range_is_wider_for_what_one_sample_alone_has_shown(trace_of, estimate_of):
    usual, *doubtful = (estimate_of(trace_of(name, 1)).estimate for name in ("sectors", "atomics", "angles"))
    assert usual.high_us <= 2 * usual.latency_us
    assert all(each.low_us < each.latency_us / 2 < each.high_us / 4 for each in doubtful)


def test_threads_that_poll_have_no_estimate(trace_of, estimate_of):
    assert (
        "its threads wait for each other by polling (threads.asc:"
        in estimate_of(trace_of("polling", 0)).no_estimate
    )
