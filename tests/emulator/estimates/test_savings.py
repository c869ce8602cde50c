"""Each piece of advice is followed, and what it promised is compared with the new estimate."""

import json
from dataclasses import dataclass

import pytest
import torch
from emulated import run_kernel

from orchestrator.emulator.estimates import savings
from orchestrator.emulator.estimates.costs import costs_of
from orchestrator.emulator.estimates.recording import Estimator
from orchestrator.emulator.estimates.replay import Replayer
from orchestrator.model.chips import find_chip
from orchestrator.model.estimate import LAUNCH_LOG_NAME, TRACE_DIR_VARIABLE, TRACES_NAME
from orchestrator.model.savings import NOISE
from orchestrator.profiling.recording import summarize_recording

SOURCE = """#include "kernel_operator.h"
using namespace AscendC;
extern "C" __global__ __vector__ void work(GM_ADDR from, GM_ADDR to, int64_t rows, int64_t tiles,
    int64_t tile, int64_t buffers, int64_t exps, int64_t adds, int64_t gap, int64_t all_pipes, int64_t passes,
    int64_t sums, int64_t peeks, int64_t reduces, int64_t bypass) {
  const int64_t share = (rows + GetBlockNum() - 1) / GetBlockNum(), first = GetBlockIdx() * share;
  GlobalTensor<float> in, out;
  in.SetGlobalBuffer((__gm__ float*)from + first * tiles * tile);
  out.SetGlobalBuffer((__gm__ float*)to + first * tiles * tile);
  if (bypass) in.SetL2CacheHint(CacheMode::CACHE_MODE_DISABLE);
  TPipe pipe;
  TQue<TPosition::VECIN, 1> inputs;
  TQue<TPosition::VECOUT, 1> outputs;
  TBuf<> spare;
  pipe.InitBuffer(inputs, buffers, tile * 4);  // single_buffer
  pipe.InitBuffer(outputs, buffers, tile * 4);
  pipe.InitBuffer(spare, 96 * 1024);
  const auto near = spare.Get<float>(), far = near[16 * 1024];
  if (adds) Duplicate(near, 1.0f, 2 * tile + gap);
  [[maybe_unused]] float sum = 0;
  for (int64_t row = 0; row < share && first + row < rows; ++row) {
    for (int64_t at = row * tiles * tile; at < (row + 1) * tiles * tile; at += tile) {
      LocalTensor<float> x;
      for (int64_t pass = 1; pass <= passes; ++pass) {
        x = inputs.AllocTensor<float>();
        DataCopy(x, in[at], tile);  // tiny_copies l2_thrashing
        inputs.EnQue(x);
        x = inputs.DeQue<float>();
        if (pass < passes) inputs.FreeTensor(x);
      }
      auto y = outputs.AllocTensor<float>();
      Adds(y, x, 1.0f, tile);
      for (int64_t i = 0; i < exps; ++i) Exp(y, x, tile);
      for (int64_t i = 0; i < adds; ++i) Add(far, near, near[tile + gap], tile);  // bank_conflicts
      if (all_pipes) PipeBarrier<PIPE_ALL>();  // barrier_of_all_pipes
      for (int64_t i = 0; i < sums; ++i) {
        sum += y.GetValue(i);  // scalar_ub_loop
      }
      for (int64_t i = 0; i < peeks; ++i) sum += in.GetValue(at + i);  // scalar_gm_loop
      if (reduces) ReduceSum(near, y, far, tile);
      inputs.FreeTensor(x);
      outputs.EnQue(y);
      y = outputs.DeQue<float>();
      DataCopy(out[at], y, tile);
      outputs.FreeTensor(y);
    }
    if (reduces) Sqrt(near, near, 1);
  }
}
"""
KERNEL_LINE = 5
PLAIN = {"rows": 16, "tiles": 1, "tile": 4096, "buffers": 2, "exps": 0, "adds": 0, "gap": 0, "all_pipes": 0}
PLAIN |= {"passes": 1, "sums": 0, "peeks": 0, "reduces": 0, "bypass": 0, "blocks": 1}


@dataclass
class CountingReplayer:
    replayer: Replayer
    replays: int = 0

    def run(self, replay):
        self.replays += 1
        return self.replayer.run(replay)


@pytest.fixture
def replayer(replayer):
    return CountingReplayer(replayer)


@pytest.fixture
def summarize(replayer, tmp_path_factory, monkeypatch):
    def of_launches(*changes, **figures):
        folder, records = tmp_path_factory.mktemp("recording"), []
        (folder / TRACES_NAME).mkdir()
        monkeypatch.setenv(TRACE_DIR_VARIABLE, str(folder / TRACES_NAME))
        for change in changes:
            shape = PLAIN | change
            blocks, data = shape.pop("blocks"), torch.ones(shape["rows"] * shape["tiles"] * shape["tile"])
            outcome = run_kernel(SOURCE, "work", data, data, *shape.values(), blocks=blocks)
            assert outcome.findings == []
            records.append(json.dumps(outcome.launch) + "\n")
        (folder / LAUNCH_LOG_NAME).write_text("".join(records))
        Estimator(replayer, costs_of(find_chip("dav-2201")).changed(**figures)).estimate(folder)
        return summarize_recording(folder, calls=1)

    return of_launches


def piece_of(summary, kind):
    return next((piece for piece in summary.advice if piece.kind == kind), None)


FOLLOWED = [
    ("single_buffer", {"buffers": 1, "exps": 1}, {"buffers": 2}, {}),
    ("barrier_of_all_pipes", {"all_pipes": 1, "exps": 2}, {"all_pipes": 0}, {}),
    ("scalar_ub_loop", {"sums": 4096, "rows": 4}, {"sums": 0, "reduces": 1}, {}),
    ("scalar_gm_loop", {"peeks": 4096, "rows": 4}, {"peeks": 0, "reduces": 1}, {}),
    ("bank_conflicts", {"adds": 8, "exps": 1}, {"gap": 64}, {}),
    ("tiny_copies", {"tile": 64, "tiles": 64}, {"tile": 4096, "tiles": 1}, {}),
    ("excess_traffic", {"passes": 3}, {"passes": 1}, {}),
    ("idle_cores", {"rows": 80, "blocks": 4, "exps": 8}, {"blocks": 40}, {}),
    ("l2_thrashing", {"rows": 320, "blocks": 40}, {"bypass": 1}, {"l2_bytes": 8 << 20}),
]


@pytest.mark.parametrize(("kind", "fault", "remedy", "figures"), FOLLOWED, ids=[row[0] for row in FOLLOWED])
def test_following_advice_saves_what_it_promises(summarize, kind, fault, remedy, figures):
    before, after = summarize(fault, **figures), summarize(fault | remedy, **figures)
    piece, saved_us = piece_of(before, kind), before.estimate.latency_us - after.estimate.latency_us
    marked = [number for number, text in enumerate(SOURCE.splitlines(), 1) if kind in text.partition("//")[2]]
    assert [piece.line] == (marked or [KERNEL_LINE])
    if piece.saves_at_most:
        assert 0.5 * piece.saves_us < saved_us < 1.05 * piece.saves_us
    else:
        assert saved_us == pytest.approx(piece.saves_us, rel=0.25)
    assert piece_of(after, kind) is None


@pytest.mark.parametrize(
    ("rows", "blocks", "tiles", "is_given"),
    [(41, 21, 1, False), (41, 21, 4, False), (3, 3, 1, False), (97, 33, 1, False), (40, 20, 1, True)],
)
def test_cores_are_idle_only_if_rows_could_be_spread_better(summarize, rows, blocks, tiles, is_given):
    summary = summarize({"rows": rows, "blocks": blocks, "tiles": tiles, "exps": 16, "reduces": 1})
    assert (piece_of(summary, "idle_cores") is not None) == is_given


def test_a_second_buffer_is_not_advised_where_memory_is_the_limit(summarize):
    change = {"rows": 320, "blocks": 40, "buffers": 1, "exps": 1}
    assert piece_of(summarize(change, l2_rate=1e6), "single_buffer")
    assert piece_of(summarize(change, l2_rate=200), "single_buffer") is None


def test_savings_add_up_over_launches_and_are_judged_against_the_whole_call(summarize):
    small, large = {"buffers": 1, "rows": 4}, {"sums": 4096, "rows": 16}
    alone, twice = (piece_of(summarize(*[small] * times), "single_buffer") for times in (1, 2))
    assert twice.saves_us == pytest.approx(2 * alone.saves_us, rel=0.01)
    assert piece_of(summarize(small, large), "single_buffer") is None


def test_advice_is_in_order_of_saving(summarize):
    summary = summarize({"buffers": 1, "exps": 1, "passes": 2})
    saved = [piece.saves_us for piece in summary.advice]
    assert len(saved) >= 3
    assert saved == sorted(saved, reverse=True)
    assert saved[-1] >= NOISE * summary.estimate.latency_us
    assert saved[0] <= summary.estimate.latency_us - summary.estimate.limit_us + 0.001


def test_a_kernel_with_nothing_to_gain_is_replayed_once(summarize, replayer):
    assert summarize({"rows": 320, "blocks": 40}, l2_rate=200).advice == []
    assert replayer.replays == 1


def test_long_traces_get_upper_bounds_without_further_replays(summarize, replayer, monkeypatch):
    change = {"tile": 64, "tiles": 64, "buffers": 1}
    replayed, replays = summarize(change), replayer.replays
    monkeypatch.setattr(savings, "_LEAST_REPLAYED_BYTES", 0)
    bounded = summarize(change)
    assert replayer.replays == replays + 1
    assert piece_of(bounded, "single_buffer") is None
    assert piece_of(bounded, "tiny_copies").saves_us >= piece_of(replayed, "tiny_copies").saves_us
