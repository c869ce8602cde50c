"""Calls a generated matmul or attention as a program would. Run in its folder, with the kind as argument."""

import runpy
import sys

import pytest
import torch
import torch_npu  # noqa: F401

kind = sys.argv[1]
model, reference = runpy.run_path("kernel.py")["ModelNew"](), runpy.run_path("reference.py")["Model"]()
GOOD = {"matmul": [(2, 5, 24), (24, 7), (7,)], "attention": [(1, 4, 5, 24), (1, 2, 9, 24), (1, 2, 9, 24)]}[
    kind
]
BAD = {
    "matmul": {
        r"b \[K, N\], but got \[5, 24\] and \[23, 7\]": [(5, 24), (23, 7)],
        r"but got \[\] and": [(), (1, 7)],
        r"bias must be \[7\], but got \[1, 7\]": [(5, 24), (24, 7), (1, 7)],
    },
    "attention": {
        "k like v": [(1, 4, 5, 24), (1, 2, 9, 24), (1, 2, 8, 24)],
        "q's batch and head size": [(2, 4, 5, 24), (1, 2, 9, 24), (1, 2, 9, 24)],
        "k's 3 heads must divide q's 4": [(1, 4, 5, 24), (1, 3, 9, 24), (1, 3, 9, 24)],
        "k's 0 heads": [(1, 4, 5, 24), (1, 0, 9, 24), (1, 0, 9, 24)],
        "at most 256, but got 257": [(1, 1, 1, 257)] * 3,
    },
}[kind]


def on_npu(shapes, dtype=torch.float32):
    return [torch.randn(shape).to("npu", dtype) for shape in shapes]


for message, shapes in BAD.items():
    with pytest.raises(RuntimeError, match=message):
        model(*on_npu(shapes))
with pytest.raises(RuntimeError, match="supports float32, but got Int"):
    model(*on_npu(GOOD, torch.int32))
with pytest.raises(RuntimeError, match="dtypes differ"):
    model(*on_npu(GOOD[:2]), *on_npu(GOOD[2:], torch.float16))

EMPTY_SUM = {"matmul": [(5, 0), (0, 7)], "attention": [(1, 2, 5, 8), (1, 1, 0, 8), (1, 1, 0, 8)]}[kind]
assert model(*on_npu(EMPTY_SUM)).cpu().unique().tolist() == [0]

inputs = on_npu(GOOD)
assert set(torch.library.opcheck(torch.ops.npu.my_op.default, inputs).values()) == {"SUCCESS"}

graph = torch.npu.NPUGraph()
with torch.npu.graph(graph):
    output = model(*inputs)
for _ in range(2):
    values = [torch.randn(shape) for shape in GOOD]
    for tensor, value in zip(inputs, values, strict=True):
        tensor.copy_(value)
    graph.replay()
    torch.testing.assert_close(output.cpu(), reference(*values))
