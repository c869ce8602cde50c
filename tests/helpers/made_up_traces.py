"""Traces for the timing model, and round costs, so that each time can be worked out by hand."""

from orchestrator.emulator.estimates.costs import costs_of
from orchestrator.emulator.trace import (
    Call,
    CoreKind,
    Event,
    Footprint,
    Kind,
    Launch,
    Pipe,
    Space,
    write_trace,
)
from orchestrator.model.chips import find_chip

FLOAT = 11
MIB = 1 << 20
_REAL = costs_of(find_chip("910b3"))
COSTS = _REAL.changed(**{name: 0 for name in _REAL.figures if name.endswith("_cycles")}).changed(
    vector_latency_cycles=20,
    read_write_conflict_cycles=1.5,
    load_latency_cycles=100,
    store_latency_cycles=200,
    load_rate=128,
    store_rate=128,
    miss_rate=32,
    l2_rate=1024,
    hbm_rate=256,
    write_back_factor=1,
    l2_bytes=4 * MIB,
    lockstep_factor=2,
)


def ub(offset, size, writes=0, pieces=1, stride=0):
    return Footprint(Space.UB, writes, FLOAT, 0, offset, size, pieces, stride)


def gm(offset, size, writes=0, pieces=1, stride=0, allocation=1, bypass=0):
    return Footprint(Space.GM, writes, FLOAT, allocation, offset, size, pieces, stride, bypass)


def step(api, pipe, *footprints, kind=Kind.WORK, link=0, amount=0, implied=0, times=1, slow=(0, 0)):
    return api, (kind, pipe, link, amount, implied, 0, list(footprints), times, *slow)


def load(offset, size, **details):
    return step("load", Pipe.MTE2, gm(offset, size, **details))


def store(offset, size):
    return step("store", Pipe.MTE3, gm(offset, size, writes=1, allocation=2))


def compute(repeats, api="Abs", **details):
    return step(api, Pipe.V, amount=repeats, **details)


def signal(pipe, link, cores=0):
    return step("signal", pipe, kind=Kind.SIGNAL, link=link, amount=cores)


def wait(pipe, link, cores=0, api="wait"):
    return step(api, pipe, kind=Kind.WAIT, link=link, amount=cores)


def barrier(pipe):
    return step("barrier", pipe, kind=Kind.BARRIER)


def scalar_work(instructions):
    return step("scalar work", Pipe.S, amount=instructions)


def write_steps(path, vectors=(), cubes=(), cores=40, auto_sync=0, ends=True):
    """Each of `vectors` and `cubes` holds the steps of one core in one block."""
    end = [step("end", Pipe.ALL, kind=Kind.BARRIER)] if ends else []
    runs = [
        (core_kind, index, [*steps, *end])
        for core_kind, of_kind in ((CoreKind.VECTOR, vectors), (CoreKind.CUBE, cubes))
        for index, steps in enumerate(of_kind)
    ]
    apis = list(dict.fromkeys(api for *_, steps in runs for api, _ in steps))
    events = [
        [Event(kind, index, core_kind, pipe, apis.index(api), *rest) for api, (kind, pipe, *rest) in steps]
        for core_kind, index, steps in runs
    ]
    calls = [Call(api.encode(), b"k.asc", line) for line, api in enumerate(apis, start=1)]
    blocks = len(cubes or vectors)
    group = len(cubes) // blocks, len(vectors) // blocks
    write_trace(path, Launch(b"k", b"", blocks, cores, auto_sync, *group), calls, events)
    return path
