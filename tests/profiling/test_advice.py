"""Each piece of advice, from a real launch that deserves it and from its nearest twin that does not."""

import json

import pytest
import torch
from emulated import run_kernel

from orchestrator.profiling.recording import summarize_recording

SOURCE = """#include "kernel_operator.h"
using namespace AscendC;
extern "C" __global__ __vector__ void move(GM_ADDR from, GM_ADDR to, int64_t tiles, int64_t tile,
    int64_t buffers, int64_t passes, int64_t peeks, int64_t extra_tiles) {
  GlobalTensor<float> in, out;
  in.SetGlobalBuffer((__gm__ float*)from + GetBlockIdx() * tiles * tile);
  out.SetGlobalBuffer((__gm__ float*)to + GetBlockIdx() * tiles * tile);
  TPipe pipe;
  TQueBind<TPosition::VECIN, TPosition::VECOUT, 1> queue;
  pipe.InitBuffer(queue, buffers, tile * 4);
  for (int64_t i = 0; i < peeks; ++i) in.GetValue(i);
  if (GetBlockIdx() == GetBlockNum() - 1) tiles += extra_tiles;
  for (int64_t i = 0; i < tiles * passes; ++i) {
    auto local = queue.AllocTensor<float>();
    DataCopy(local, in[i % tiles * tile], tile);
    queue.EnQue(local);
    local = queue.DeQue<float>();
    if (i < tiles) DataCopy(out[i * tile], local, tile);
    queue.FreeTensor(local);
  }
}
"""
KERNEL, QUEUE, PEEK, COPY_IN, COPY_OUT = 4, 10, 11, 15, 18


@pytest.mark.parametrize(
    ("change", "expected", "words"),
    [
        ({}, [], ""),
        (
            {"tiles": 32, "tile": 120},
            [("tiny_copies", COPY_IN), ("tiny_copies", COPY_OUT)],
            "1,280 times, for 480",
        ),
        ({"tiles": 32, "tile": 128}, [], ""),
        ({"tiles": 31, "tile": 8}, [], ""),
        ({"peeks": 32}, [("scalar_gm_loop", PEEK)], "GetValue accesses global memory 1,280 times"),
        ({"peeks": 31}, [], ""),
        ({"buffers": 1}, [("single_buffer", QUEUE)], "4 tiles"),
        ({"buffers": 1, "tiles": 3}, [], ""),
        ({"blocks": 29}, [("idle_cores", KERNEL)], "29 of 40"),
        ({"blocks": 30}, [], ""),
        ({"blocks": 1, "tiles": 3}, [], ""),
        ({"extra_tiles": 4}, [("idle_cores", KERNEL)], "2.0 times an even share"),
        ({"extra_tiles": 1}, [], ""),
        ({"blocks": 41}, [("idle_cores", KERNEL)], "2.0 times an even share"),
        ({"passes": 2}, [("excess_traffic", KERNEL)], "7,864,320 bytes, 1.5 times the 5,242,880"),
        ({"passes": 2, "tiles": 1}, [], ""),
    ],
)
def test_advice(tmp_path, change, expected, words):
    shape = {
        "tiles": 4,
        "tile": 4096,
        "buffers": 2,
        "passes": 1,
        "peeks": 0,
        "extra_tiles": 0,
        "blocks": 40,
    } | change
    blocks = shape.pop("blocks")
    data = torch.ones((blocks * shape["tiles"] + shape["extra_tiles"]) * shape["tile"])
    outcome = run_kernel(SOURCE, "move", data, data, *shape.values(), blocks=blocks)
    assert outcome.findings == []
    (tmp_path / "launches.jsonl").write_text(2 * (json.dumps(outcome.launch) + "\n"))
    advice = summarize_recording(tmp_path, calls=1).advice
    assert sorted((piece.kind, piece.line) for piece in advice) == expected
    assert all(words in piece.message for piece in advice)
