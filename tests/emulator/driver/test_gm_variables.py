"""Variables that are declared `__gm__` are GM, and a kernel may copy from them."""

import pytest
import torch
from emulated import Fresh, run_kernel

SOURCE = """
#include "kernel_operator.h"
using namespace AscendC;
const static __gm__ float kDense[16] = {1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15, 16};
const static __gm__ float kMostlyZero[4][64] = {{}, {7}};
inline __gm__ struct OpSystemRunCfg g_opSystemRunCfg{0};
const static float kPlain[std::max(8, 16)] = {1};
__aicore__ inline __gm__ float* Table(int64_t which) {
  return (__gm__ float*)(which == 0 ? kDense : which == 1 ? kMostlyZero[1] : (__gm__ float*)kPlain);
}
extern "C" __global__ __aicore__ void copy_table(__gm__ float* y, int64_t which, int64_t count) {
  GlobalTensor<float> table, out;
  table.SetGlobalBuffer(Table(which));
  out.SetGlobalBuffer(y);
  const LocalTensor<float> values(TPosition::VECIN, 0, 256);
  DataCopy(values, table, count);
  PipeBarrier<PIPE_ALL>();
  values.SetValue(1, kDense[count / 64 + 5]);
  PipeBarrier<PIPE_ALL>();
  DataCopy(out, values, 8);
}
"""


@pytest.mark.parametrize(
    ("which", "count", "expected"), [(0, 16, [1, 6, 3, 4, 5, 6, 7, 8]), (1, 192, [7, 9, 0, 0, 0, 0, 0, 0])]
)
def test_copy_up_to_its_end(which, count, expected):
    outcome = run_kernel(SOURCE, "copy_table", Fresh(8), which, count)
    assert (outcome.kinds, outcome.tensors[0].tolist()) == ([], expected)


@pytest.mark.parametrize(
    ("which", "count", "kind"),
    [(0, 24, "gm_out_of_bounds"), (1, 200, "gm_out_of_bounds"), (2, 8, "unsupported_api")],
)
def test_copy_past_its_end_or_of_another_variable(which, count, kind):
    assert run_kernel(SOURCE, "copy_table", torch.zeros(8), which, count).kinds == [kind]
