"""The library's element-wise functions against torch: in float64, or in the vendor's steps."""

import pytest
import torch
from emulated import ARCHS
from snippets import F16, F32, I16, I32, Statements, assert_same, noise

STATEMENTS = Statements()
SAME_IN_TORCH = (
    "Acos Acosh Asin Asinh Atan Atanh Ceil Cos Cosh Erf Erfc Floor Frac Lgamma Log Round "
    "Sign Sin Sinh Tan Trunc"
)
CALLS = {
    **{
        f"{name}(d, a, p[0])": lambda a, b, s, name=name: getattr(a, name.lower())()
        for name in SAME_IN_TORCH.split()
    },
    "Exp<T, 12>(d, a, tmp, p[0])": lambda a, b, s: a.exp(),
    "Power(d, a, b, p[0])": lambda a, b, s: a**b,
    "Power(d, a, s, tmp, p[0])": lambda a, b, s: a**s,
    "Power(d, s, a, p[0])": lambda a, b, s: s**a,
    "Fmod(d, a, b, p[0])": lambda a, b, s: a.fmod(b),
    "ClampMax(d, a, s, p[0])": lambda a, b, s: a.clamp(max=s),
    "ClampMin(d, a, tmp, s, p[0])": lambda a, b, s: a.clamp(min=s),
}


@pytest.mark.parametrize(
    ("run", "dtype", "function"),
    [
        pytest.param(STATEMENTS.add(code, dtype), dtype, function, id=f"{code}-{dtype}")
        for code, function in CALLS.items()
        for dtype in (F16, F32)
    ],
)
def test_function(rng, run, dtype, function):
    d, a, b, count = noise(dtype), noise(dtype), noise(dtype), rng.randint(600, 4000)
    a[:4] = torch.tensor([0.0, 0.5, 2.5, -1.5])
    after = run(d, a, b, p=[count], s=1.5)
    assert after.kinds == []
    assert_same(after.d[:count], function(a[:count].double(), b[:count].double(), 1.5).to(dtype), steps=1)
    assert_same(after.d[count:], d[count:])


def exp(x):
    return x.double().exp().float().to(x.dtype)


def gelu_in_steps(x):
    inner = (x + x * x * x * x.new_tensor(0.044715)) * x.new_tensor(1.5957691216057308)
    return x / (exp(-inner.abs()) + 1) * exp(inner.clamp(max=0))


def tanh_in_steps(x):
    return (exp(2 * x) - 1) / (exp(2 * x) + 1)


def gelu(x):
    return torch.nn.functional.gelu(x, approximate="tanh")


# What a call means, its steps, and the archs on which it takes those in half.
CHAINS = {
    "Sigmoid(d, a, tmp, p[0])": (torch.sigmoid, lambda x: 1 / (exp(-x) + 1), ["dav-2201"]),
    "Silu(d, a, p[0])": (torch.nn.functional.silu, lambda x: x / (exp(-x) + 1), ARCHS),
    "Swish(d, a, p[0], s)": (lambda x: x * (1.5 * x).sigmoid(), lambda x: x / (exp(-1.5 * x) + 1), ARCHS),
    "SwiGLU(d, a, b, 1.0f, p[0])": (lambda x: x * x * x.sigmoid(), lambda x: x * (x / (exp(-x) + 1)), []),
    "Gelu(d, a, p[0])": (gelu, gelu_in_steps, ARCHS),
    "Gelu<T, true>(d, a, tmp, p[0])": (gelu, gelu_in_steps, []),
    "FasterGelu(d, a, p[0])": (
        lambda x: x * (1.702 * x).sigmoid(),
        lambda x: x / (exp(x * x.new_tensor(-1.702)) + 1),
        ARCHS,
    ),
    "Tanh(d, a, p[0])": (torch.tanh, tanh_in_steps, []),
    "Log2(d, a, p[0])": (torch.log2, lambda x: x.log() * 1.4426950408889634, []),
    "Log10(d, a, p[0])": (torch.log10, lambda x: x.log() * x.new_tensor(0.4342944819032518), ["dav-2201"]),
}


@pytest.mark.parametrize(
    ("in_half", "in_float", "meaning", "steps", "stays_in_half"),
    [
        pytest.param(STATEMENTS.add(code, F16), STATEMENTS.add(code, F32), *chain, id=code)
        for code, chain in CHAINS.items()
    ],
)
def test_chain_rounds_at_each_step(in_half, in_float, meaning, steps, stays_in_half):
    x = torch.arange(-512, 512) / 64
    exact = meaning(x.double()).float()
    after = in_float(x, x, x, p=[len(x)], s=1.5)
    torch.testing.assert_close(after.d[: len(x)], exact, rtol=1e-6, atol=1e-6, equal_nan=True)
    for arch in ARCHS:
        after = in_half(x.half(), x.half(), x.half(), p=[len(x)], s=1.5, arch=arch)
        assert after.kinds == []
        assert_same(after.d[: len(x)], steps(x.half() if arch in stays_in_half else x).half())


WHOLE_TENSOR = STATEMENTS.add("FasterGeluV2(d, a, d.GetSize()); Sinh(b, a)", F32)
INTEGERS = STATEMENTS.add("Power(d, a, 3, 8); Xor(b, c, c[16], 16)", I32, I32, I16)
ONLY_ON_3510 = STATEMENTS.add("Fma(d, a, b, c, p[0]); Rint(b, a, tmp, p[0])", F32, only_on="dav-3510")
CLAMP = STATEMENTS.add("Clamp(d, a, -1, b, p[0])", F32, only_on="dav-3510")


def test_piecewise_gelu_is_near_gelu_and_count_defaults_to_the_tensor(rng):
    a = noise(F32)
    after = WHOLE_TENSOR(a, a)
    assert 0.005 < (after.d - torch.nn.functional.gelu(a)).abs().max() < 0.02
    assert_same(after.b, a.double().sinh().float(), steps=1)


def test_integers(rng):
    a, c = torch.arange(-4, 4, dtype=I32), noise(I16)
    after = INTEGERS(a, a, c, c)
    assert_same(after.d[:8], a**3)
    assert_same(after.b[:16], c[:16] ^ c[16:32])


def test_clamp_takes_scalars_and_tensors(rng):
    a, b = noise(F32), noise(F32, 0, 2)
    assert_same(CLAMP(a, a, b, p=[len(a)]).d, a.clamp(min=-1).minimum(b))


def test_fma_rounds_once_and_rint_to_even(rng):
    a, b = noise(F32), noise(F32)
    a[:2] = torch.tensor([0.5, 1.5])
    after = ONLY_ON_3510(a, a, b, -a * b, p=[len(a)])
    assert_same(after.d, (a.double() * b - a * b).float())
    assert_same(after.b, a.round())
