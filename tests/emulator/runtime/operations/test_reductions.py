"""Reductions against torch. Sums are of small whole numbers, which add exactly in any order."""

import pytest
import torch
from snippets import F16, F32, I16, I32, Statements, assert_same, noise, places

STATEMENTS = Statements()
FOLDS = {"Sum": torch.sum, "Max": torch.amax, "Min": torch.amin}


def whole_numbers(dtype):
    return noise(dtype).round()


def group_cases():
    for dtype in (F16, F32):
        for name, fold in FOLDS.items():
            order = "" if name == "Sum" else ", ReduceOrder::ORDER_ONLY_VALUE"
            kind = f"ReduceType::{name.upper()}"
            forms = {
                f"WholeReduce{name}(d, a, p[0], p[1], 1, p[2], p[3]{order})": 256,
                f"ReduceRepeat<{kind}>(d, a, p[0], p[1], 1, p[2], p[3]{order})": 256,
                f"BlockReduce{name}(d, a, p[1], p[0], 1, p[2], p[3])": 32,
                f"ReduceDataBlock<{kind}>(d, a, p[0], p[1], 1, p[2], p[3])": 32,
            }
            if name == "Sum":
                forms["RepeatReduceSum(d, a, p[1], p[0], 0, p[2], 1, p[3])"] = 256
                forms["PairReduceSum(d, a, p[1], p[0], 1, p[2], p[3])"] = 2 * dtype.itemsize
                forms[f"ReducePairElem<{kind}>(d, a, p[0], p[1], 1, p[2], p[3])"] = 2 * dtype.itemsize
            for code, size in forms.items():
                yield pytest.param(
                    STATEMENTS.add(code, dtype),
                    dtype,
                    size // dtype.itemsize,
                    fold,
                    id=f"{code[:32]}-{dtype}",
                )


@pytest.mark.parametrize(("run", "dtype", "width", "fold"), list(group_cases()))
def test_groups(rng, run, dtype, width, fold):
    for _ in range(4):
        lanes = 256 // dtype.itemsize
        mask = rng.randint(1, lanes) if width == lanes else lanes
        repeats, block, step = rng.randint(1, 20), rng.randint(1, 3), rng.randint(0, 20)
        a = whole_numbers(dtype)
        groups = a[places(dtype, torch.arange(mask), repeats, block, step)].view(-1, min(width, mask))
        after = run(torch.zeros(1), a, p=[mask, repeats, block, step])
        assert after.kinds == []
        assert_same(after.d[: len(groups)], fold(groups, 1))
        assert not after.d[len(groups) :].any()


WITH_INDEX = {
    dtype: STATEMENTS.add(
        "WholeReduceMax(d, a, p[0], 5, p[1], 1, 8, ReduceOrder(p[2])); "
        "ReduceRepeat<ReduceType::MIN>(d[64], a, p[0], 5, p[1], 1, 8, ReduceOrder(p[2]))",
        dtype,
    )
    for dtype in (F16, F32)
}


@pytest.mark.parametrize("dtype", [F16, F32], ids=str)
@pytest.mark.parametrize("order", ["value index", "index value", "value", "index"])
def test_each_order_of_value_and_index(rng, dtype, order):
    lanes, bits = 256 // dtype.itemsize, I16 if dtype == F16 else I32
    number = ["value index", "index value", "value", "index"].index(order)
    for stride in (1, 3):
        d, a, mask = noise(dtype), whole_numbers(dtype), rng.randint(2, lanes)
        after = WITH_INDEX[dtype](d, a, p=[mask, stride, number])
        assert after.kinds == []
        for start, fold in ((0, torch.max), (64, torch.min)):
            value, index = fold(a[: 5 * lanes].view(5, lanes)[:, :mask], 1)
            # An index on its own has 32 bits, whatever the type.
            parts = {"value": value, "index": index.to(I32 if order == "index" else bits)}
            results = torch.cat([parts[name][:, None].view(bits) for name in order.split()], 1)
            d.view(bits)[start : start + stride * results.numel()].view(5 * stride, -1)[::stride] = results
        assert torch.equal(after.d.view(bits), d.view(bits))


TENSOR = {
    dtype: STATEMENTS.add(
        "auto work = tmp.ReinterpretCast<T>(); ReduceMax(d, a, work, p[0], true); "
        "ReduceMin(d[2], a, work, p[0], true);"
        "ReduceSum(d[4], a, work, p[0]); d(5) = GetAccVal<T>()",
        dtype,
    )
    for dtype in (F16, F32)
}


@pytest.mark.parametrize("dtype", [F16, F32], ids=str)
def test_whole_tensor_with_first_index(rng, dtype):
    for count in (1, 65, rng.randint(200, 4000)):
        a = whole_numbers(dtype)[:count]
        d = TENSOR[dtype](torch.zeros(1), a, p=[count]).d
        assert d[[0, 2, 4, 5]].tolist() == [a.max(), a.min(), a.sum(), a.sum()]
        assert d.view(I16 if dtype == F16 else I32)[[1, 3]].tolist() == [a.argmax(), a.argmin()]


def test_half_sum_rounds_at_each_step_of_the_tree():
    a = torch.tensor([2048, 1, 1, 0], dtype=F16)
    assert TENSOR[F16](torch.zeros(1), a, p=[4]).d[4] == 2048
    assert TENSOR[F16](torch.zeros(1), a[[1, 2, 0, 3]], p=[4]).d[4] == 2050


def matrix_cases():
    rows = "{uint32_t(p[0]), uint32_t(p[2]), uint32_t(p[1])}"
    yield pytest.param(STATEMENTS.add(f"Sum(d, a, tmp, {rows})", F16), F16, torch.sum, 1, id="Sum")
    yield pytest.param(STATEMENTS.add(f"Mean<half, float>(d, a, {rows})", F16), F16, torch.mean, 1, id="Mean")
    for name, fold in {**FOLDS, "Mean": torch.mean, "Prod": torch.prod}.items():
        for pattern, axis in (("AR", 1), ("RA", 0)):
            code = (
                f"uint32_t shape[] = {{uint32_t(p[0]), uint32_t(p[1])}}; "
                f"Reduce{name}<T, Pattern::Reduce::{pattern}>(d, a, shape, true)"
            )
            yield pytest.param(STATEMENTS.add(code, F32), F32, fold, axis, id=f"Reduce{name}-{pattern}")


@pytest.mark.parametrize(("run", "dtype", "fold", "axis"), list(matrix_cases()))
def test_matrix_with_padded_rows(rng, run, dtype, fold, axis):
    for _ in range(4):
        rows, columns, per_block = rng.randint(1, 30), rng.randint(1, 40), 32 // dtype.itemsize
        pitch = -(-columns // per_block) * per_block
        a = whole_numbers(dtype)
        expected = fold(a[: rows * pitch].view(rows, pitch)[:, :columns].double(), axis).to(dtype)
        after = run(torch.zeros(1), a, p=[rows, columns, pitch])
        assert after.kinds == []
        assert_same(after.d[: len(expected)], expected, steps=4 if fold is torch.prod else 0)


ROWS_OF_THREE = STATEMENTS.add(
    "uint32_t shape[] = {2, 3}; if (p[0]) ReduceProd<T, Pattern::Reduce::AR>(d, a, shape, true); "
    "else ReduceSum<T, Pattern::Reduce::AR>(d, a, shape, true)",
    F32,
)


def test_dav_3510_ignores_that_rows_are_padded():
    sums, products = (
        ROWS_OF_THREE(torch.zeros(1), torch.arange(16.0), p=[i], arch="dav-3510") for i in (0, 1)
    )
    assert (sums.d[:2].tolist(), sums.kinds) == ([3, 12], [])
    assert products.kinds == ["parameter_invalid"]
