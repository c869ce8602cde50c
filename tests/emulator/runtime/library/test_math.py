"""The library's element-wise functions against torch in float64."""

import pytest
import torch
from snippets import F16, F32, I16, I32, Statements, assert_same, noise

STATEMENTS = Statements()
SAME_IN_TORCH = (
    "Acos Acosh Asin Asinh Atan Atanh Ceil Cos Cosh Erf Erfc Floor Frac Lgamma Log Log10 Log2 Round "
    "Sigmoid Sign Sin Sinh Tan Tanh Trunc"
)
CALLS = {
    **{
        f"{name}(d, a, p[0])": lambda a, b, s, name=name: getattr(a, name.lower())()
        for name in SAME_IN_TORCH.split()
    },
    "Sigmoid(d, a, tmp, p[0])": lambda a, b, s: a.sigmoid(),
    "Exp<T, 12>(d, a, tmp, p[0])": lambda a, b, s: a.exp(),
    "Silu(d, a, p[0])": lambda a, b, s: torch.nn.functional.silu(a),
    "Swish(d, a, p[0], s)": lambda a, b, s: a * (s * a).sigmoid(),
    "SwiGLU(d, a, b, 1.0f, p[0])": lambda a, b, s: a * torch.nn.functional.silu(b),
    "Gelu<T, true>(d, a, tmp, p[0])": lambda a, b, s: torch.nn.functional.gelu(a, approximate="tanh"),
    "FasterGelu(d, a, p[0])": lambda a, b, s: a * (1.702 * a).sigmoid(),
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


WHOLE_TENSOR = STATEMENTS.add("FasterGeluV2(d, a, d.GetSize()); Tanh(b, a)", F32)
INTEGERS = STATEMENTS.add("Power(d, a, 3, 8); Xor(b, c, c[16], 16)", I32, I32, I16)
ONLY_ON_3510 = STATEMENTS.add("Fma(d, a, b, c, p[0]); Rint(b, a, tmp, p[0])", F32, only_on="dav-3510")
CLAMP = STATEMENTS.add("Clamp(d, a, -1, b, p[0])", F32, only_on="dav-3510")


def test_piecewise_gelu_is_near_gelu_and_count_defaults_to_the_tensor(rng):
    a = noise(F32)
    after = WHOLE_TENSOR(a, a)
    assert 0.005 < (after.d - torch.nn.functional.gelu(a)).abs().max() < 0.02
    assert_same(after.b, a.double().tanh().float(), steps=1)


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
