"""Estimates and timelines with figures that no refit changes."""

from orchestrator.model.estimate import LAUNCH, Bar, CriticalLine, Estimate, Timeline

FILE = "op_kernel/add.asc"
ADD_TEXT = "Add(z, x, y, count);"


def estimate(us, *, text=ADD_TEXT, file=FILE, rough=False, start="warm", model="1"):
    """A tenth is the launch, six tenths a copy, and the rest an Add. The chip's limit is half of it."""
    lines = [
        CriticalLine(api=LAUNCH, pipe=LAUNCH, us=us / 10),
        CriticalLine(
            api="DataCopy", file=file, line=10, text="DataCopy(x, in);", pipe="aiv_mte2", us=us * 0.6
        ),
        CriticalLine(api="Add", file=file, line=20, text=text, pipe="aiv_vec", us=us * 0.3),
    ]
    pipe_us = {"aiv_vec": us * 0.5, "aiv_mte2": us * 0.7}
    whole = Estimate.of_path(
        lines, low_us=us * 0.8, high_us=us * 1.25, limit_us=us / 2, pipe_us=pipe_us, rough=rough, model=model
    )
    whole.start = start
    return whole


def bar(pipe, api, line, start, end, *, is_stall=False, events=1, busy=None, text=None, file=FILE):
    busy = 0 if is_stall else busy or end - start
    times = {"start_us": start, "end_us": end, "busy_us": busy}
    return Bar(pipe=pipe, api=api, file=file, line=line, text=text, is_stall=is_stall, events=events, **times)


def launch_of(bars, kernel="add", latency_us=None):
    end = latency_us or max(each.end_us for each in bars)
    return Timeline(kernel=kernel, core=3, bars=bars, latency_us=end)


def tiles(count, text=ADD_TEXT, file=FILE):
    """After 1 us of launch, each tile is copied for 0.75 us, while its Add waits, and added for 0.25 us."""
    return [
        each
        for at in range(1, count + 1)
        for each in (
            bar("aiv_mte2", "DataCopy", 10, at, at + 0.75, file=file),
            bar("aiv_vec", "DeQue", 19, at, at + 0.75, is_stall=True, file=file),
            bar("aiv_vec", "Add", 20, at + 0.75, at + 1, text=text, file=file),
        )
    ]
