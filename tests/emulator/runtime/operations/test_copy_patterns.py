"""Copies along several axes against torch."""

import pytest
import torch
from emulated import run_kernel
from torch.nn import functional

SOURCE = """
#include "kernel_operator.h"
using namespace AscendC;
constexpr NdDmaConfig kNearest{true};
extern "C" __global__ __vector__ void run(GM_ADDR input, GM_ADDR output, int64_t form) {
  GlobalTensor<float> in, out;
  in.SetGlobalBuffer((__gm__ float*)input);
  out.SetGlobalBuffer((__gm__ float*)output);
  const LocalTensor<float> x(TPosition::VECCALC, 0, 64);
  const SliceInfo sparse[] = {{3, 23, 5, 1, 32}, {1, 7, 1, 1, 8}};
  const SliceInfo dense[] = {{0, 15, 0, 1, 16}, {0, 3, 0, 1, 4}};
  const NdDmaParams<float, 2> padded{{{1, 32}, {1, 8}, {5, 6}, {1, 2}, {2, 0}}, 9};
  if (form == 0) DataCopy(x, in, dense, sparse, 2);
  if (form == 1) DataCopy(x, in, padded);
  if (form == 2) DataCopy<float, 2, kNearest>(x, in, padded);
  if (form == 3) DataCopy(x, in, NdDmaParams<float, 2>{{{32, 1}, {1, 8}, {8, 8}}, 0});
  if (form == 4) {
    SetLoopModePara({2, 4, 64, 32, 256, 64}, DataCopyMVType::OUT_TO_UB);
    DataCopy(x, in, 8);
    ResetLoopModePara(DataCopyMVType::OUT_TO_UB);
  }
  if (form == 5) DataCopyPad(x, in, {8, 20, 108, 0, 0}, {true, 0, 0, 9.0f});
  PipeBarrier<PIPE_ALL>();
  DataCopy(out, x, 64);
}
"""
FORMS = [
    lambda x: torch.cat([x[1::2, 3:11], x[1::2, 16:24]], 1),
    lambda x: functional.pad(x[:6, :5], [1, 2, 2, 0], value=9),
    lambda x: functional.pad(x[None, :6, :5], [1, 2, 2, 0], mode="replicate"),
    lambda x: x[:, :8].T,
    lambda x: x[::2].view(4, 2, 16)[..., :8],
    lambda x: functional.pad(x[:, :5], [0, 3], value=9),
]


@pytest.mark.parametrize(("form", "function"), list(enumerate(FORMS)))
def test_copy_in(form, function):
    x = torch.rand(8, 32)
    outcome = run_kernel(SOURCE, "run", x, torch.zeros(64), form, arch="dav-3510")
    assert outcome.kinds == []
    assert outcome.tensors[1].equal(function(x).flatten())
