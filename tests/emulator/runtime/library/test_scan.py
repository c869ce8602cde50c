"""CumSum against torch."""

import pytest
import torch
from emulated import ARCHS
from snippets import F16, F32, Statements, assert_same, noise

STATEMENTS = Statements()
CODE = (
    "static constexpr CumSumConfig down{false, false, true}; "
    "static constexpr CumSumConfig halves{true, false, false, CumSumAlgorithm::CUMSUM_ALGORITHM_SKLANSKY}; "
    "const CumSumInfo shape{uint32_t(p[0]), uint32_t(p[1])}; "
    "if (p[2] == 0) CumSum<T, down>(d, b, a, tmp, shape); "
    "if (p[2] == 1) CumSum(d, b, a, shape); "
    "if (p[2] == 2) CumSum<T, halves>(d, b, a, shape)"
)
RUNS = {dtype: STATEMENTS.add(CODE, dtype) for dtype in (F16, F32)}


@pytest.mark.parametrize("arch", ARCHS)
@pytest.mark.parametrize("dtype", RUNS)
@pytest.mark.parametrize("form", range(3))
def test_sums_are_made_in_float_and_rounded_once(rng, form, dtype, arch):
    rows, columns = rng.randint(1, 20), 16 * rng.randint(1, 12)
    d, a, b = noise(dtype), noise(dtype, 0, 200).round(), noise(dtype)
    expected = a[: rows * columns].view(rows, -1).double().cumsum(min(form, 1)).to(dtype)
    after = RUNS[dtype](d, a, b, p=[rows, columns, form], arch=arch)
    assert after.kinds == []
    assert_same(after.d, torch.cat([expected.flatten(), d[rows * columns :]]))
    assert_same(after.b, b if form == 2 else torch.cat([expected[-1], b[columns:]]))


@pytest.mark.parametrize(("arch", "fourth"), [("dav-2201", 0), ("dav-3510", 2)])
def test_only_dav_3510_adds_by_halves(arch, fourth):
    a = torch.tensor([2.0**24, 0, 1, 1])
    assert RUNS[F32](a, a, p=[1, 8, 2], arch=arch).d[3] - 2**24 == fourth


def test_rows_must_be_whole_blocks():
    assert RUNS[F32](p=[2, 12, 1]).kinds == ["parameter_invalid"]
