"""Sequences, broadcasts, transposes and sorting against torch."""

import pytest
import torch
from emulated import Fresh, run_kernel
from snippets import F16, F32, I8, I32, U32, Statements, assert_same, noise

STATEMENTS = Statements()
NOTHING = torch.zeros(1)


def broadcast(source, result, axis):
    return (
        f"uint32_t from[] = {{{source}}}, to[] = {{{result}}}; BroadCast<T, 2, {axis}>(d, a, to, from, tmp)"
    )


def listed(params, entry="{}", kind="LocalTensor<T>"):
    blocks = ", ".join(f"{entry.format(f'%s[{i} * 32 / sizeof(T)]')}" for i in range(16))
    lists = f"{kind} to[] = {{{blocks % (('d',) * 16)}}}, from[] = {{{blocks % (('a',) * 16)}}}"
    return f"{lists}; TransDataTo5HD<T>(to, from, {{{params}}})"


LAYOUTS = [
    ("CreateVecIndex(d, 5, 300)", I32, lambda a: torch.arange(5, 305)),
    ("CreateVecIndex(d, 0.5f, 64, 2, 1, 8)", F32, lambda a: torch.arange(128) + 0.5),
    ("ArithProgression(d, half(1), half(3), 200)", F16, lambda a: torch.arange(1, 600, 3)),
    ("Brcb(d, a, 3, {1, 8})", F32, lambda a: a[:24].repeat_interleave(8)),
    ("Brcb(d, a, 2, {2, 1})", F16, lambda a: a[:16].view(2, 8).T.repeat_interleave(16)),
    (broadcast("7, 1", "7, 13", 1), F32, lambda a: a[:7].repeat_interleave(13)),
    (broadcast("1, 32", "5, 32", 0), F16, lambda a: a[:32].repeat(5)),
    ("Transpose(d, a)", F16, lambda a: a[:256].view(16, 16).T),
    (
        "Transpose(d, a, tmp, {2, 3, 2, 8, TransposeType::TRANSPOSE_NCHW2NHWC})",
        F32,
        lambda a: a[:96].view(2, 3, 16).mT,
    ),
    (
        "Transpose(d, a, tmp, {2, 3, 2, 8, TransposeType::TRANSPOSE_NHWC2NCHW})",
        F32,
        lambda a: a[:96].view(2, 16, 3).mT,
    ),
    (listed("false, false, 3, 16, 16"), F16, lambda a: a[:768].view(3, 16, 16).mT),
    (listed("false, false, 1, 0, 16"), F16, lambda a: a[256:512].view(16, 16).T),
    (listed("false, false, 1, 0, 0", "{}.GetPhyAddr()", "uint64_t"), F32, lambda a: a[:128].view(16, 8).T),
    (
        listed("false, true, 1, 0, 0"),
        I8,
        lambda a: torch.nn.functional.pad(a[:512].view(16, 32)[:, 16:].T, (0, 16)),
    ),
]


@pytest.mark.parametrize(
    ("run", "dtype", "layout"),
    [
        pytest.param(STATEMENTS.add(code, dtype), dtype, layout, id=code[-60:])
        for code, dtype, layout in LAYOUTS
    ],
)
def test_layout(rng, run, dtype, layout):
    a = noise(dtype)
    expected, after = layout(a).flatten().to(dtype), run(NOTHING, a)
    assert after.kinds == []
    assert_same(after.d[: len(expected)], expected)
    assert not after.d[len(expected) :].any()


SORTS = {
    "groups": "Sort32(c, a, b, 8)",
    "all": "LocalTensor<T> scores; Concat(scores, a, c, 16); "
    "Sort<T, true>(c, scores, b, tmp.ReinterpretCast<T>(), 8)",
    "merged": "auto t = tmp.ReinterpretCast<T>(); Sort32(t, a, b, 8); const uint32_t n = GetSortLen<T>(32);"
    "uint16_t lengths[] = {32, 32, 32, 32}; "
    "MrgSort(c, {t, t[n], t[2 * n], t[3 * n]}, {lengths, false, 15, 2})",
}


@pytest.mark.parametrize(
    ("run", "dtype", "width"),
    [
        pytest.param(
            STATEMENTS.add(f"{SORTS[name]}; Extract(d, b, c, 8)", dtype, dtype, U32, dtype),
            dtype,
            width,
            id=f"{name}-{dtype}",
        )
        for name, width in (("groups", 32), ("all", 256), ("merged", 128))
        for dtype in (F16, F32)
    ],
)
def test_sorting_is_descending_and_stable(rng, run, dtype, width):
    a, labels = noise(dtype).round()[:256], torch.randperm(256).to(I32)
    values, order = a.view(-1, width).sort(descending=True, stable=True)
    after = run(NOTHING, a, labels)
    assert after.kinds == []
    assert_same(after.d[:256], values.flatten())
    assert_same(after.b[:256].view(I32), labels.view(-1, width).gather(1, order).flatten())


STOPPING_MERGE = STATEMENTS.add(
    "uint16_t lengths[] = {2, 3, 0, 0}; uint32_t taken[4]; "
    "MrgSort<T, true>(d, {a, b, {}, {}}, lengths, taken, 3, 1);"
    "result = 10 * taken[0] + taken[1]",
    F32,
)


def test_merge_can_stop_when_a_queue_is_empty():
    after = STOPPING_MERGE(NOTHING, torch.tensor([9.0, 0, 5, 0]), torch.tensor([7.0, 0, 4, 0, 3, 0]))
    assert (after.d[:8:2].tolist(), after.result) == ([9, 7, 5, 0], 21)


GLOBAL = """
#include "kernel_operator.h"
using namespace AscendC;
extern "C" __global__ __vector__ void fill(half* out) {
  GlobalTensor<half> all;
  all.SetGlobalBuffer(out);
  InitGlobalMemory(all, 70001, half(2));
  InitOutput<half>(all[3], 2);
  printf("core %d has %.1f\\n", GetBlockIdx(), all.GetValue(0));
  DumpAccChkPoint(all, 7, 2, 3);
  uint32_t sizes[] = {2, 2};
  DumpTensor(all, 8, 3, ShapeInfo(2, sizes));
  asc_dump((__gm__ fp8_e5m2_t*)out, 9, 2);
  const LocalTensor<int32_t> local(TPosition::VECCALC, 64, 8);
  local.SetValue(0, 5);
  asc_dump((__ubuf__ int32_t*)local.GetPhyAddr(), 10, 1);
}
extern "C" __global__ __cube__ void scales(uint64_t* in) {
  GlobalTensor<uint64_t> all;
  all.SetGlobalBuffer(in);
  const LocalTensor<uint64_t> l1(TPosition::C1, 0, 16), kept(TPosition::C2PIPE2GM, 0, 16);
  DataCopy(l1, all, 16);
  asc_dump_l1buf((__cbuf__ uint64_t*)l1.GetPhyAddr(), 1, 1);
  DataCopy(kept, l1, DataCopyParams(1, 1, 0, 0));
  DumpTensor(kept, 2, 1);
}
"""


def test_filling_and_printing_global_memory(capfd):
    outcome = run_kernel(GLOBAL, "fill", Fresh(70001, F16), arch="dav-3510")
    assert outcome.kinds == []
    assert (outcome.tensors[0] != 2).nonzero().flatten().tolist() == [3, 4]
    lines = capfd.readouterr().out.splitlines()
    assert lines[0] == "core 0 has 2.0"
    assert lines[1].startswith("DumpTensor: desc=7, addr=")
    assert lines[1].endswith("data_type=float16, position=GM, dump_size=3")
    assert [lines[2], *lines[4:6]] == [
        "[2.000000, 0.000000, 0.000000]",
        "[[2.000000, 2.000000],",
        "[2.000000, -]]",
    ]
    assert lines[7:] == [
        "[0.000000, 2.000000]",
        "DumpTensor: desc=10, addr=40, data_type=int32, position=UB, dump_size=1",
        "[5]",
    ]


def test_printing_the_memories_of_the_cube(capfd):
    assert run_kernel(GLOBAL, "scales", torch.full((16,), 0xFFFF), arch="dav-3510").kinds == []
    assert capfd.readouterr().out.splitlines() == [
        "DumpTensor: desc=1, addr=0, data_type=uint64, position=L1, dump_size=1",
        f"[{0xFFFF}]",
        "DumpTensor: desc=2, addr=0, data_type=uint64, position=FIXBUF, dump_size=1",
        f"[{0xE0FF}]",
    ]
