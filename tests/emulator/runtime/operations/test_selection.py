"""Compare, Select and the gathers against torch."""

import operator

import numpy as np
import pytest
import torch
from emulated import ARCHS
from snippets import F16, F32, U8, U16, U32, Statements, assert_same, noise, places, random_mask

STATEMENTS = Statements()
MODES = [operator.lt, operator.gt, operator.eq, operator.le, operator.ge, operator.ne]
NOTHING = torch.zeros(1)


def for_floats(code, dtypes=lambda dtype: (dtype,)):
    cases = [pytest.param(STATEMENTS.add(code, *dtypes(dtype)), dtype, id=str(dtype)) for dtype in (F16, F32)]
    return pytest.mark.parametrize(("run", "dtype"), cases)


def bits_of(tensor):
    return torch.from_numpy(np.unpackbits(tensor.view(U8).numpy(), bitorder="little")).bool()


@pytest.mark.parametrize("arch", ARCHS)
@for_floats(
    "Compare(d, a, b, CMPMODE(p[1]), p[0]); Compares(c, a, s, CMPMODE(p[1]), p[0])", lambda t: (U8, t, t, U8)
)
def test_compare(rng, run, dtype, arch):
    a, b = noise(dtype).round(), noise(dtype).round()
    for mode, holds in enumerate(MODES):
        count = 128 * rng.randint(1, 30) - (rng.randint(1, 60) if arch == "dav-3510" else 0)
        after = run(NOTHING, a, b, p=[count, mode], s=1, arch=arch)
        assert after.kinds == []
        assert_same(bits_of(after.d)[:count], holds(a, b)[:count])
        assert_same(bits_of(after.c)[:count], holds(a, 1)[:count])


@for_floats("Compare(d, a, b, CMPMODE::LT, 1, p[0], {1, p[1], 1, 8, p[2], 0})", lambda t: (U8, t))
def test_compare_with_strides_ignores_its_mask_on_2201(rng, run, dtype):
    a, b, lanes = noise(dtype), noise(dtype), torch.arange(256 // dtype.itemsize)
    expected = a[places(dtype, lanes, 5, 2, 3)] < b[places(dtype, lanes, 5, 1, 0)]
    assert_same(bits_of(run(NOTHING, a, b, p=[5, 2, 3]).d)[: len(expected)], expected)


@for_floats(
    "Select(d, c, a, b, SELMODE(p[1]), p[0]); Select(a, c, a, s, SELMODE::VSEL_TENSOR_SCALAR_MODE, p[0])",
    lambda t: (t, t, t, U8),
)
@pytest.mark.parametrize("mode", [0, 2])
def test_select(rng, run, dtype, mode):
    d, a, b, c, count = noise(dtype), noise(dtype), noise(dtype), noise(U8), rng.randint(300, 4000)
    lanes = torch.arange(count)
    after = run(d, a, b, c, p=[count, mode], s=7)
    assert after.kinds == []
    chosen = bits_of(c)[lanes if mode == 2 else lanes % (256 // dtype.itemsize)]
    assert_same(after.d, torch.cat([a[:count].where(chosen, b[:count]), d[count:]]))
    assert_same(after.a[:count], a[:count].where(bits_of(c)[:count], 7))


@for_floats(
    "Select(d, c, a, b, SELMODE::VSEL_TENSOR_TENSOR_MODE, bits, 3, {2, 1, 1, 16, 8, 0})",
    lambda t: (t, t, t, U8),
)
def test_select_with_mask_and_strides(rng, run, dtype):
    d, a, b, c = noise(dtype), noise(dtype), noise(dtype), noise(U8)
    words, lanes = random_mask(rng, 256 // dtype.itemsize)
    dense, expected = places(dtype, lanes, 3), d.clone()
    expected[places(dtype, lanes, 3, 2, 16)] = a[dense].where(
        bits_of(c)[dense], b[places(dtype, lanes, 3, 1, 0)]
    )
    assert_same(run(d, a, b, c, p=words).d, expected)


THROUGH_REGISTER = STATEMENTS.add(
    "Compare(a, b, CMPMODE::GT, 64, {}); GetCmpMask(c); Select<T, SELMODE::VSEL_CMPMASK_SPR>(d, a, b, 1, {});"
    "SetCmpMask(b); Select(d[64], c, a, 1, {});"
    "auto address = tmp.ReinterpretCast<uint32_t>(); "
    "Duplicate(address, uint32_t(c.GetPhyAddr()), 8); SetCmpMask(address);"
    "Select<T, SELMODE::VSEL_TENSOR_TENSOR_MODE>(d[128], b, a, 1, {})",
    F32,
)


def test_select_through_the_compare_register(rng):
    a, b = noise(F32)[:64], noise(F32)[:64]
    expected = torch.cat([a.maximum(b), a.where(a > b, b[0]), a.minimum(b)])
    assert_same(THROUGH_REGISTER(NOTHING, a, b).d[:192], expected)


@for_floats("Gather(d, a, b, 32, p[0])", lambda t: (t, t, U32))
def test_gather(rng, run, dtype):
    a, indices = noise(dtype), torch.randint(4000, (777,))
    after = run(NOTHING, a, (indices * dtype.itemsize).to(U32), p=[777])
    assert_same(after.d[:777], a[indices + 32 // dtype.itemsize])


SCATTER = STATEMENTS.add("Scatter(d, a, b, 0, 500)", F32, F32, U32, only_on="dav-3510")
GATHER_BLOCKS = STATEMENTS.add("Gatherb(d, a, b, 2, {1, 8})", U32)


def test_scatter_and_gathering_blocks(rng):
    a, order = noise(F32), torch.randperm(500)
    assert_same(SCATTER(NOTHING, a, (4 * order).to(U32)).d[order], a[:500])
    gathered = GATHER_BLOCKS(NOTHING, a, (32 * order).to(U32)).d.view(F32)
    assert_same(gathered[:128], a.view(-1, 8)[order[:16]].flatten())


@for_floats("GatherMask(a, a, p[0], false, 0, {1, 3, 8, 0}, result)")
def test_gather_mask_with_built_in_patterns_in_place(rng, run, dtype):
    a = noise(dtype)[: 3 * 256 // dtype.itemsize]
    for pattern, kept in enumerate([a[::2], a[1::2], a[::4], a[1::4], a[2::4], a[3::4], a], 1):
        after = run(NOTHING, a, p=[pattern])
        assert_same(after.a[: after.result], kept)


@for_floats(
    "GatherMask(d, a, b, true, p[0], {p[1], 2, 30, p[2]}, result)", lambda t: (t, t, U16 if t == F16 else U32)
)
def test_gather_mask_with_a_pattern_tensor_and_a_count(rng, run, dtype):
    for block_stride, pattern_stride in ((1, 0), (2, 1)):
        a, b, lanes = noise(dtype), noise(U8), torch.arange(rng.randint(1, 200))
        chosen = torch.cat([bits_of(b)[lanes], bits_of(b)[256 * pattern_stride + lanes]])
        after = run(NOTHING, a, b, p=[len(lanes), block_stride, pattern_stride])
        assert_same(after.d[: after.result], a[places(dtype, lanes, 2, block_stride, 30)][chosen])


@for_floats("if (p[2]) SetMaskCount(); Copy(d, a, p[0], 3, {2, 1, 60, p[1]})")
@pytest.mark.parametrize(("mask", "counts"), [(50, False), (200, True)])
def test_copy_whose_counting_mask_is_that_of_one_repeat(rng, run, dtype, mask, counts):
    d, a, lanes = noise(dtype), noise(dtype), torch.arange(mask)
    expected = d.clone()
    expected[places(dtype, lanes, 3, 2, 60)] = a[places(dtype, lanes, 3, 1, 5)]
    assert_same(run(d, a, p=[mask, 5, counts]).d, expected)
