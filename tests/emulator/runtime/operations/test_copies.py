"""DataCopy and DataCopyPad with random lengths and gaps."""

import torch
from emulated import run_kernel

SOURCE = """
#include "kernel_operator.h"
using namespace AscendC;
extern "C" __global__ __vector__ void copy(int16_t* in, int16_t* staged, int16_t* out, int64_t rows,
                                           int64_t length, int64_t gm_gap, int64_t ub_gap, int64_t left) {
  GlobalTensor<int16_t> source, view, target;
  source.SetGlobalBuffer(in), view.SetGlobalBuffer(staged), target.SetGlobalBuffer(out);
  LocalTensor<int16_t> ub(TPosition::VECCALC, 0, 4096);
  Duplicate<int16_t>(ub, 0, 4096);
  PipeBarrier<PIPE_ALL>();
  if (left < 0) {
    DataCopy(ub, source, {rows, length / 16, gm_gap / 16, ub_gap});
  } else {
    DataCopyPad(ub, source, {rows, 2 * length, 2 * gm_gap, ub_gap, 0}, {true, left, 0, -1});
  }
  PipeBarrier<PIPE_ALL>();
  DataCopy(view, ub, 4096);
  if (left <= 0) DataCopyPad(target, ub, {rows, 2 * length, ub_gap, 2 * gm_gap, 0});
}
"""


def test_rows_go_in_padded_and_come_out_exact(rng):
    for left in (-1, -1, 0, 0, 0, 3, 16):
        unit = 16 if left < 0 else 1
        rows, ub_gap = rng.randint(1, 9), rng.randint(0, 2)
        length, gm_gap = unit * rng.randint(1, 90 // unit), unit * rng.randint(0, 5)
        source = torch.randint(1, 999, (rows, length + gm_gap), dtype=torch.int16)
        staged = torch.zeros(4096, dtype=torch.int16)
        outcome = run_kernel(SOURCE, "copy", source, staged, 0 * source, rows, length, gm_gap, ub_gap, left)
        assert outcome.kinds == []

        start = max(left, 0)
        padded = -(-(start + length) // 16) * 16
        expected = staged[: rows * (padded + 16 * ub_gap)].view(rows, -1)
        # Without any padding asked for, the filler is the row's first element.
        expected[:, :padded] = -1 if left > 0 else source[:, :1]
        expected[:, start : start + length] = source[:, :length]
        assert torch.equal(outcome.tensors[1], staged)
        if left <= 0:
            source[:, length:] = 0
            assert torch.equal(outcome.tensors[2], source)
