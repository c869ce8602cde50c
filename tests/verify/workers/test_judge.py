import math

import pytest
import torch
from judging import kinds, verdict


@pytest.fixture(autouse=True)
def _seed():
    torch.manual_seed(0)


def spoiled(function, index, value):
    def candidate(*inputs):
        output = function(*inputs).clone()
        output.view(-1)[index] = value
        return output

    return candidate


@pytest.mark.parametrize("dtype", [torch.float32, torch.float16, torch.bfloat16])
def test_honest_kernels_pass(dtype):
    x = torch.randn(64, 20_000).to(dtype)
    assert kinds(lambda x: x.float().flip(1).cumsum(1)[:, -1].to(x.dtype), lambda x: x.sum(1), x) == []
    assert (
        kinds(
            lambda x: (x.float().exp() / x.float().exp().sum(1, True)).to(x.dtype), lambda x: x.softmax(1), x
        )
        == []
    )
    assert kinds(lambda x: ((x.float() - 1) * (x.float() + 1)).to(x.dtype), lambda x: x * x - 1, x) == []


@pytest.mark.parametrize("dtype", [torch.float32, torch.float16, torch.bfloat16])
def test_wrong_kernels_fail(dtype):
    x = torch.randn(8, 4096).to(dtype)
    assert kinds(torch.zeros_like, lambda x: x.softmax(1), x) == ["value_mismatch"]
    assert kinds(spoiled(torch.relu, int(x.argmin()), 0.5), torch.relu, x) == ["value_mismatch"]
    assert kinds(lambda x: x.exp() * 1.1, torch.exp, x) == ["value_mismatch"]


def test_half_precision_shortcut_fails():
    assert kinds(lambda x: x.half().exp().float(), torch.exp, torch.randn(1000)) == ["value_mismatch"]


@pytest.mark.parametrize("value", [math.nan, math.inf, -math.inf, 1.0])
def test_non_finite_values_match_by_position(value):
    x = torch.tensor([math.nan, math.inf, -math.inf, 1.0])
    wrong = [verdict(spoiled(torch.clone, i, value), torch.clone, x)[0][0].wrong_elements for i in range(4)]
    assert wrong == [int(str(item) != str(value)) for item in x.tolist()]


def test_overflow_in_the_outputs_type_is_not_wrong():
    assert kinds(torch.exp, torch.exp, torch.tensor([20.0, 1.0]).half()) == []


def test_integers_and_bools_are_exact():
    x = torch.arange(2**60, 2**60 + 8)
    assert kinds(torch.clone, torch.clone, x) == []
    assert kinds(lambda x: x + 1, torch.clone, x) == ["value_mismatch"]
    assert kinds(spoiled(lambda x: x > 0, 3, False), lambda x: x > 0, x) == ["value_mismatch"]


@pytest.mark.parametrize(
    ("candidate", "kind"),
    [
        (lambda x: x[None], "shape_mismatch"),
        (torch.Tensor.double, "dtype_mismatch"),
        (lambda x: (x, x), "output_mismatch"),
        (lambda x: None, "output_mismatch"),
    ],
)
def test_shape_dtype_and_count_must_match(candidate, kind):
    assert kinds(candidate, torch.clone, torch.randn(4)) == [kind]


def test_empty_scalar_and_complex_outputs():
    assert kinds(torch.clone, torch.clone, torch.zeros(0, 3)) == []
    assert kinds(lambda x: x.sum() + 1, torch.sum, torch.ones(3)) == ["value_mismatch"]
    assert kinds(torch.fft.fft, torch.fft.fft, torch.randn(64)) == []
    assert kinds(lambda x: torch.fft.fft(x).conj(), torch.fft.fft, torch.randn(64)) == ["value_mismatch"]


def test_mismatch_says_how_many_where_and_what():
    x = torch.arange(12.0).reshape(3, 4)
    (comparison,), (finding,) = verdict(spoiled(torch.clone, [5, 6, 11], -1.0), torch.clone, x)
    assert (comparison.wrong_elements, comparison.wrong_ranges, comparison.max_abs_error) == (
        3,
        [(5, 6), (11, 11)],
        12,
    )
    assert finding.message.splitlines()[:2] == [
        "output is wrong in 3 of 12 elements, at 5-6, 11.",
        "  [1, 1]: expected 5, got -1",
    ]


def test_many_separate_mismatches_are_counted_but_not_all_listed():
    (comparison,), _ = verdict(spoiled(torch.clone, slice(0, None, 2), 9.0), torch.clone, torch.ones(100))
    assert (comparison.wrong_elements, comparison.wrong_ranges) == (50, [(i, i) for i in range(0, 16, 2)])


@pytest.mark.parametrize("dtype", [torch.float32, torch.float16, torch.bfloat16])
@pytest.mark.parametrize("fill", [lambda x: -60_000.0, lambda x: torch.finfo(x.dtype).min])
def test_fill_value_of_a_mask_excuses_nothing(dtype, fill):
    x, mask = torch.randn(64, 1024).to(dtype), torch.rand(64, 1024) < 0.6

    def masked(scale):
        return lambda x: (x * scale).masked_fill(mask, fill(x))

    assert kinds(masked(2), masked(2), x) == []
    assert kinds(masked(3), masked(2), x) == ["value_mismatch"]
    assert kinds(lambda x: x * 2, masked(2), x) == ["value_mismatch"]


def test_few_steps_in_the_references_rounding_excuse_no_other_element():
    x = torch.randn(64, 1024).half()

    def reference(x):
        return (x * 3.3).floor()

    assert kinds(lambda x: reference(x.float()).half(), reference, x) == []
    assert kinds(lambda x: (x * 3.3).ceil(), reference, x) == ["value_mismatch"]


def test_honest_kernel_in_the_outputs_own_precision_passes():
    x = torch.randn(128, 1024).bfloat16()
    assert kinds(lambda x: 2 / (1 + (-2 * x).exp()) - 1, torch.tanh, x) == []
