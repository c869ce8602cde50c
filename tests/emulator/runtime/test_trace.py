"""The trace of a small kernel, read back."""

import pytest
import torch
from emulated import Fresh, run_kernel

from orchestrator.emulator.trace import CoreKind, Kind, Pipe, Space, read_trace
from orchestrator.model.estimate import TRACE_DIR_VARIABLE

SOURCE = """#include "kernel_operator.h"
using namespace AscendC;
extern "C" __global__ __mix__(0, 1) void traced(GM_ADDR input, GM_ADDR output, int64_t barriers) {
  GlobalTensor<float> in, out;
  in.SetGlobalBuffer(reinterpret_cast<__gm__ float*>(input) + 128 * GetBlockIdx());
  out.SetGlobalBuffer(reinterpret_cast<__gm__ float*>(output) + 64 * GetBlockIdx());
  TPipe pipe;
  TQue<TPosition::VECIN, 1> queue;
  pipe.InitBuffer(queue, 1, 1024);
  auto x = queue.AllocTensor<float>();
  DataCopy(x, in, {4, 2, 2, 0});
  queue.EnQue(x);
  x = queue.DeQue<float>();
  Abs(x[64], x, 64);
  Add(x[128], x[64], x, 64);
  x.GetValue(129);
  DataCopy(out, x[128], 64);
  queue.FreeTensor(x);
  for (int64_t i = 0; i < barriers; ++i) PipeBarrier<PIPE_V>();
  SyncAll();
}
"""


def run(barriers=1):
    return run_kernel(SOURCE, "traced", torch.arange(256.0), Fresh(128), barriers, blocks=2)


def record(folder, monkeypatch, barriers=1, scalar_work=False):
    monkeypatch.setenv(TRACE_DIR_VARIABLE, str(folder))
    assert run(barriers).findings == []
    (path,) = folder.iterdir()
    launch, events = read_trace(path)
    return launch, [(call, event) for call, event in events if (call.api == b"scalar work") == scalar_work]


@pytest.fixture
def events(tmp_path, monkeypatch):
    launch, events = record(tmp_path, monkeypatch)
    assert (launch.kernel, launch.chip, launch.blocks) == (b"traced", b"Ascend910B3", 2)
    return events


def at_line(events, line, block=1):
    return [event for call, event in events if (call.line, event.block) == (line, block)]


def ranges(event):
    return [(f.space, f.writes, f.offset, f.bytes, f.pieces, f.stride) for f in event.footprints]


def test_every_operation_is_there_with_its_pipe_and_line(events):
    assert {event.core_kind for _, event in events} == {CoreKind.VECTOR}
    assert [
        (c.line, c.api.decode(), e.kind, e.pipe) for c, e in events if e.block == 0 and 9 <= c.line < 20
    ] == [
        (9, "InitBuffer", Kind.WORK, Pipe.S),
        (10, "AllocTensor", Kind.WORK, Pipe.S),
        (11, "DataCopy", Kind.WORK, Pipe.MTE2),
        (12, "EnQue", Kind.SIGNAL, Pipe.MTE2),
        (13, "DeQue", Kind.WAIT, Pipe.V),
        (14, "Abs", Kind.WORK, Pipe.V),
        (15, "Add", Kind.WORK, Pipe.V),
        (16, "GetValue", Kind.WORK, Pipe.S),
        (17, "DataCopy", Kind.WORK, Pipe.MTE3),
        (18, "FreeTensor", Kind.SIGNAL, Pipe.V),
        (19, "PipeBarrier", Kind.BARRIER, Pipe.V),
    ]


def test_ranges_keep_their_space_and_their_bursts(events):
    (load,), (add,), (store,) = (at_line(events, line) for line in (11, 15, 17))
    assert ranges(load) == [(Space.GM, 0, 512, 64, 4, 128), (Space.UB, 1, 0, 64, 4, 64)]
    assert ranges(add) == [
        (Space.UB, 0, 256, 256, 1, 0),
        (Space.UB, 0, 0, 256, 1, 0),
        (Space.UB, 1, 512, 256, 1, 0),
    ]
    assert ranges(store) == [(Space.UB, 0, 512, 256, 1, 0), (Space.GM, 1, 256, 256, 1, 0)]
    assert store.footprints[1].allocation == load.footprints[0].allocation + 1
    assert (load.amount, add.amount) == (0, 1)


def test_each_wait_names_its_signals(events):
    def signals_of(wait):
        return [(c.line, e.block) for c, e in events if e.kind == Kind.SIGNAL and e.link == wait.link]

    assert signals_of(*at_line(events, 13)) == [(12, 1)]
    assert signals_of(at_line(events, 20)[-1]) == [(20, 0), (20, 1)]


def test_barrier_inside_another_call_keeps_that_calls_name(events):
    barriers = [c.api for c, e in events if (e.block, e.kind, e.pipe) == (0, Kind.BARRIER, Pipe.ALL)]
    assert barriers == [b"SyncAll", b"~TPipe", b"end of block"]


def test_waits_that_the_compiler_adds_are_there(events):
    waits = [at_line(events, line)[0].implied_waits for line in (14, 15, 16, 17)]
    assert waits == [0, 1 << Pipe.V, 1 << Pipe.V, 0]


def test_long_trace_is_whole_and_compact(tmp_path, monkeypatch):
    barriers = 60_000
    _, events = record(tmp_path, monkeypatch, barriers)
    assert len(at_line(events, 19)) == barriers
    assert next(tmp_path.iterdir()).stat().st_size < 32 * len(events)


def test_scalar_work_is_traced_and_counted(tmp_path, monkeypatch):
    _, work = record(tmp_path, monkeypatch, barriers=100, scalar_work=True)
    turns = [event.amount for event in at_line(work, 19)]
    # Each turn increments, compares, branches and calls, at the least.
    assert len(turns) >= 100
    assert min(turns[1:-1]) >= 4
    counts = [core["scalar_instructions"] for core in run(barriers=100).launch["cores"]]
    assert counts == [sum(event.amount for _, event in work if event.block == block) for block in (0, 1)]


def test_folder_that_is_missing_is_reported(tmp_path, monkeypatch):
    monkeypatch.setenv(TRACE_DIR_VARIABLE, str(tmp_path / "missing"))
    (finding,) = run().findings
    assert (finding.kind, finding.source) == ("environment", "infra")


OTHERS = """#include "kernel_operator.h"
using namespace AscendC;
extern "C" __global__ __mix__(0, 1) void others(GM_ADDR input, GM_ADDR flag, int64_t polls) {
  GlobalTensor<float> in;
  in.SetL2CacheHint(CacheMode::CACHE_MODE_DISABLE);
  in.SetGlobalBuffer(reinterpret_cast<__gm__ float*>(input));
  LocalTensor<float> x(TPosition::VECCALC, 0, 1024), y(TPosition::VECCALC, 8192, 8192);
  DataCopy(x, in, 1024);
  in.SetL2CacheHint(CacheMode::CACHE_MODE_NORMAL);
  float sum = 0;
  for (int i = 0; i < 500; ++i) sum += in.GetValue(2 * i) + x.GetValue(i);
  Adds(y, x, sqrt(sum) / float(1000 / (polls + 1) / 8), 64, 64, {1, 0, 8, 2});
  auto* word = reinterpret_cast<__gm__ int32_t*>(flag);
  if (polls && GetBlockIdx() == 1) WriteGmByPassDCache(word, 1);
  while (polls && GetBlockIdx() == 0 && ReadGmByPassDCache(word) == 0) {}
}
"""


@pytest.fixture
def others(tmp_path, monkeypatch):
    def events(polls=0):
        monkeypatch.setenv(TRACE_DIR_VARIABLE, str(tmp_path))
        flag = torch.zeros(8, dtype=torch.int32)
        done = run_kernel(OTHERS, "others", torch.ones(1024), flag, polls, blocks=2)
        assert done.findings == []
        return list(read_trace(tmp_path / done.launch["trace"])[1])

    return events


def test_scalar_loop_becomes_one_event_for_each_call(others):
    (reads,) = [event for event in at_line(others(), 11) if event.footprints and event.times > 1]
    assert reads.times >= 999
    assert sorted((f.space, f.stride) for f in reads.footprints) == [(Space.GM, 8), (Space.UB, 0)]


MOVES = """#include "kernel_operator.h"
using namespace AscendC;
extern "C" __global__ __vector__ void moves(GM_ADDR input, GM_ADDR output) {
  auto* in = reinterpret_cast<__gm__ float*>(input);
  __builtin_memcpy(output, input, 4000);
  float sum = 0;
  for (int i = 0; i < 16384; i += 2) {
    sum += in[i];
    sum += in[i + 1];
  }
  GlobalTensor<float> out;
  out.SetGlobalBuffer(reinterpret_cast<__gm__ float*>(output) + 1024);
  LocalTensor<float> x(TPosition::VECCALC, 0, 64);
  Duplicate(x, sum, 64);
  PipeBarrier<PIPE_ALL>();
  SetAtomicAdd<float>();
  DataCopy(out, x, 64);
  SetAtomicNone();
}
"""


def test_no_way_of_moving_data_is_free_or_charged_twice(tmp_path, monkeypatch):
    monkeypatch.setenv(TRACE_DIR_VARIABLE, str(tmp_path))
    done = run_kernel(MOVES, "moves", torch.ones(16384), torch.zeros(2048))
    assert done.findings == []
    events = list(read_trace(tmp_path / done.launch["trace"])[1])
    in_gm = [(call.line, f) for call, event in events for f in event.footprints if f.space == Space.GM]
    assert [(f.writes, f.bytes, f.pieces) for line, f in in_gm if line == 5] == [(0, 8, 500), (1, 8, 500)]
    assert [(f.writes, f.bytes) for line, f in in_gm if line == 17] == [(0, 256), (1, 256)]
    # The loop's two lines take turns, so the second finds what the first has brought into the cache.
    sweeps = [f for line, f in in_gm if line in (8, 9)]
    assert sum(f.pieces for f in sweeps) == 16384
    assert max(f.pieces * f.stride for f in sweeps) <= 8192


def test_floats_and_divisions_are_counted_among_scalar_work(others):
    work = [event for _, event in others() if event.block == 1]
    assert sum(event.float_instructions for event in work) == 2 * 500 + 1
    assert sum(event.divisions for event in work) == 3


def test_hint_to_bypass_l2_lasts_until_it_is_taken_back(others):
    events = others()
    in_gm = [
        [f.bypasses_l2 for e in at_line(events, line) for f in e.footprints if f.space == Space.GM]
        for line in (8, 11)
    ]
    assert (set(in_gm[0]), set(in_gm[1])) == ({1}, {0})


def test_footprints_of_one_operand_are_linked(others):
    (adds,) = [event for event in at_line(others(), 12) if event.pipe == Pipe.V]
    assert [(f.writes, f.bytes * f.pieces) for f in adds.footprints if not f.continues] == [
        (0, 256),
        (1, 16384),
    ]


def test_waiting_by_polling_cannot_be_costed(others):
    assert [event for _, event in others() if event.kind == Kind.UNCOSTED] == []
    (call,) = [call for call, event in others(polls=1) if event.kind == Kind.UNCOSTED]
    assert (call.api, call.line) == (b"a core waits for another by polling GM", 15)
