"""The thresholds of WA's two rules, from either side."""

import math

import pytest
import torch

from orchestrator.verify.workers.wa_rules import wrong_for_ascendc, wrong_for_triton

F32, F16, BF16 = torch.float32, torch.float16, torch.bfloat16
E4M3, E5M2 = torch.float8_e4m3fn, torch.float8_e5m2
NAN, INF = math.nan, math.inf


def places(wrong):
    return wrong.nonzero().flatten().tolist()


def ascendc(actual, golden, dtype=F32, native=None):
    actual, native = (torch.tensor(side).double().to(dtype) for side in (actual, native or golden))
    return places(wrong_for_ascendc(actual, native, torch.tensor(golden).double()))


def triton(actual, native, dtype=F32):
    return places(wrong_for_triton(*(torch.tensor(side).to(dtype) for side in (actual, native))))


@pytest.mark.parametrize(("dtype", "threshold"), [(F32, 2**-13), (F16, 2**-10), (BF16, 2**-7)])
def test_ascendc_allows_an_ordinary_value_ten_thresholds(dtype, threshold):
    assert ascendc([1 + 9 * threshold] * 2, [1, 1], dtype) == []
    assert ascendc([1 + 11 * threshold, *[1] * 99], [1] * 100, dtype) == [0]


@pytest.mark.parametrize(
    ("dtype", "error"), [(F32, 2**-30), (F16, 2**-16), (BF16, 2**-16), (E4M3, 2**-6), (E5M2, 2**-5)]
)
def test_ascendc_allows_a_small_value_an_absolute_error(dtype, error):
    assert ascendc([error] * 3, [0] * 3, dtype) == []
    assert ascendc([1.25 * error] * 3, [0] * 3, dtype) == [0, 1, 2]


@pytest.mark.parametrize(("dtype", "small"), [(F32, 2**-14), (F16, 2**-11), (BF16, 2**-8)])
def test_ascendc_counts_small_and_cancelled_values_apart(dtype, small):
    # Two of each kind may be wrong, but not three of one.
    assert ascendc([0] * 4, [0.75 * small] * 2 + [small] * 2, dtype) == []
    assert ascendc([0] * 4, [0.75 * small] + [small] * 3, dtype) == [1, 2, 3]


@pytest.mark.parametrize(("dtype", "bound"), [(F32, 2**-8), (F16, 2**-5), (BF16, 2**-3)])
def test_ascendc_takes_for_cancelled_only_what_is_below_a_bound_on_both_sides(dtype, bound):
    assert ascendc([0.5 * bound], [0.75 * bound], dtype) == []
    assert ascendc([0.5 * bound], [bound], dtype) == [0]
    assert ascendc([bound], [0.75 * bound], dtype) == [0]


@pytest.mark.parametrize("value", [2**-20, 2**-10])
def test_ascendc_allows_twice_as_many_such_errors_as_the_reference_makes(value):
    golden, native = [value] * 6, [0, 0, *[value] * 4]
    assert ascendc([0] * 4 + [value] * 2, golden, native=native) == []
    assert ascendc([0] * 5 + [value], golden, native=native) == [0, 1, 2, 3, 4]


@pytest.mark.parametrize(
    ("value", "within", "beyond"),
    [(0, 2**-30, 2**-29), (2**-10, 2**-10 * (1 + 9.5 * 2**-13), 2**-10 * (1 + 10.5 * 2**-13))],
)
def test_ascendc_counts_the_references_errors_by_the_same_bounds(value, within, beyond):
    assert ascendc([2**-9] * 4, [value] * 4, native=[beyond] * 4) == []
    assert ascendc([2**-9] * 4, [value] * 4, native=[within] * 4) == [0, 1, 2, 3]


def test_ascendc_looks_at_small_values_once_any_error_reaches_ten_thresholds():
    golden = [2**-15] * 3 + [2.0**40] * 97
    for thresholds, wrong in ((9, []), (10, [0, 1, 2])):
        actual = [2**-15 + 2**-29] * 3 + [2**40 * (1 + thresholds * 2**-13), *golden[4:]]
        assert ascendc(actual, golden) == wrong


def test_ascendc_looks_at_small_values_once_the_mean_error_is_over_the_threshold():
    # 2^-29 is too much for a small value. Relative to 2^-15 it is half the threshold, and to 2^-17 twice it.
    assert ascendc([2**-15 + 2**-29] * 3, [2**-15] * 3) == []
    assert ascendc([2**-17 + 2**-29] * 3, [2**-17] * 3) == [0, 1, 2]


def test_ascendc_wants_nan_and_the_sign_of_infinity_in_place():
    assert ascendc([NAN, INF, -INF, 1], [NAN, INF, -INF, 1]) == []
    assert ascendc([NAN, INF], [NAN, INF]) == []
    assert ascendc([NAN, INF, 2], [NAN, INF, 1]) == [2]
    assert ascendc([1, NAN, -INF, 1], [NAN, 1, INF, 1]) == [0, 1, 2]
    assert ascendc([INF, 1, INF], [1, INF, 65504], F16) == [0, 1]


def test_ascendc_compares_integers_and_bools_exactly():
    assert ascendc([100_001, 5], [100_000, 5], torch.int32) == [0]
    assert ascendc([0, 1, 1], [1, 1, 1], torch.bool) == [0]
    # WA takes a stray True for an error in a small value, and allows two.
    assert ascendc([1, 1, 0], [0, 0, 0], torch.bool) == []


@pytest.mark.parametrize(
    ("dtype", "rtol", "atol"), [(F32, 1.22e-4, 1e-5), (F16, 9.77e-4, 1e-3), (BF16, 7.81e-3, 1e-2)]
)
def test_tritons_band(dtype, rtol, atol):
    assert triton([0.98 * atol, -1.02 * atol], [0, 0], dtype) == [1]
    # Below a power of 2 the dtype's steps are fine enough.
    assert triton([1024 * (0.5 * rtol - 1), 1024 * (1.5 * rtol - 1)], [-1024, -1024], dtype) == [1]


@pytest.mark.parametrize(("dtype", "atol", "allowed"), [(F32, 1e-5, 2), (F16, 1e-3, 10), (BF16, 1e-2, 20)])
def test_triton_lets_a_share_lie_up_to_ten_bands_out(dtype, atol, allowed):
    def wrong(count, bands):
        return triton([bands * atol] * count + [0] * (2000 - count), [0] * 2000, dtype)

    assert wrong(allowed, 9.8) == []
    assert wrong(allowed + 1, 1.1) == list(range(allowed + 1))
    assert wrong(1, 10.2) == [0]


def test_triton_wants_nan_infinity_and_bools_in_place():
    assert triton([NAN, INF, -INF], [NAN, INF, -INF]) == []
    assert triton([NAN, 1, INF, 1, -INF], [1, NAN, 1, INF, INF]) == [0, 1, 2, 3, 4]
    assert triton([NAN, 2, 1], [1, 1, 1]) == [0, 1]
    assert triton([1, 0, 1], [1, 1, 0], torch.bool) == [1, 2]
