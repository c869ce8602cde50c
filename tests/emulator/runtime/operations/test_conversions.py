"""Cast, and the rounding of half and bfloat16_t, against exact arithmetic."""

import pytest
import torch
from emulated import ARCHS
from snippets import BF16, BYTES, F16, F32, I8, I16, I32, I64, U8, Statements, assert_same, noise

STATEMENTS = Statements()
MODES = {
    1: torch.round,
    2: torch.floor,
    3: torch.ceil,
    4: lambda x: (x.abs() + 0.5).floor().copysign(x),
    5: torch.trunc,
}
PAIRS = [
    (F32, F16),
    (F32, BF16),
    (F32, F32),
    (F32, I16),
    (F32, I32),
    (F16, I8),
    (F16, U8),
    (F16, I32),
    (BF16, I32),
    (I16, F16),
    (I32, F32),
]
CASTS = {
    pair: STATEMENTS.add("Cast(d, a, RoundMode(p[1]), p[0])", pair[1], pair[0])
    for pair in [*PAIRS, (F16, F32), (BF16, F32), (I32, I64)]
}
SCALAR_LOOPS = {
    dtype: STATEMENTS.add(
        "for (int i = 0; i < p[0]; ++i) { d(i) = a(i); c(i) = d(i); }", dtype, F32, only_on="dav-3510"
    )
    for dtype in (F16, BF16)
}
DEQUANTISE = STATEMENTS.add("SetDeqScale(half(0.25f)); Cast(d, a, RoundMode::CAST_NONE, 3)", F16, I32)
NIBBLES = "auto nibbles = d.ReinterpretCast<int4b_t>(); "
INT4_AND_BACK = STATEMENTS.add(
    NIBBLES + "Cast(nibbles[64], a, RoundMode(p[1]), p[0]); "
    "Cast(b, nibbles[64], RoundMode::CAST_NONE, p[0]); result = nibbles[64].GetSize()",
    U8,
    F16,
)
INT4_REPEATS = STATEMENTS.add(
    NIBBLES + "Cast(nibbles, a, RoundMode::CAST_NONE, bits, 2, {1, 1, 3, 8})", U8, F16
)
INT4_OF_INTEGERS = STATEMENTS.add(
    NIBBLES + "Cast(nibbles, a, RoundMode::CAST_NONE, 4); Cast(b, nibbles, RoundMode::CAST_NONE, 4)",
    U8,
    I16,
    BF16,
    only_on="dav-3510",
)
COUNT = BYTES // 4


def near_ties(dtype):
    """Floats that are representable in `dtype`, halfway between two that are, or one step off halfway."""
    dropped = 13 if dtype == F16 else 16
    patterns = (torch.randn(COUNT) * 2.0 ** torch.randint(-26, 13, (COUNT,))).view(I32) >> dropped << dropped
    half = 1 << (dropped - 1)
    return (patterns + torch.tensor([0, half - 1, half, half + 1]).repeat(COUNT // 4).to(I32)).view(F32)


def rounded(values, source, target, whole):
    values = values.double()
    if not target.is_floating_point:
        return whole(values).clamp(torch.iinfo(target).min, torch.iinfo(target).max).to(target)
    if source == target:
        return whole(values).to(target)
    info = torch.finfo(target)
    step = 2.0 ** (values.abs().clamp(min=info.tiny).frexp().exponent - 1).double() * info.eps
    return (whole(values / step) * step).to(target)


@pytest.mark.parametrize(("source", "target"), PAIRS, ids=str)
def test_cast_in_every_rounding_mode(rng, source, target):
    values = noise(source)[:COUNT]
    if source.is_floating_point:
        values = (
            near_ties(target) if target in (F16, BF16) else (noise(F32, -600, 600).round() / 2).to(source)
        )
    for mode, whole in MODES.items():
        after = CASTS[source, target](torch.zeros(1), values, p=[COUNT, mode])
        assert after.kinds == []
        assert_same(after.d[:COUNT], rounded(values, source, target, whole))


@pytest.mark.parametrize(("source", "target"), [(F16, F32), (BF16, F32), (I32, I64)], ids=str)
def test_widening_is_exact_for_any_bits(rng, source, target):
    values = noise(I16).view(source)[:2048]
    assert_same(CASTS[source, target](torch.zeros(1), values, p=[2048, 0]).d[:2048], values.to(target))


@pytest.mark.parametrize("dtype", [F16, BF16], ids=str)
def test_scalars_round_as_torch_does(rng, dtype):
    values = near_ties(dtype)
    values[:8] = torch.tensor([65519.9, 65520, 3.4e38, torch.inf, -torch.inf, torch.nan, -0.0, 2.0**-25])
    after = SCALAR_LOOPS[dtype](torch.zeros(1), values, p=[COUNT])
    assert_same(after.d[:COUNT], values.to(dtype))
    assert_same(after.c, values.to(dtype).float())


SCALAR_CALLS = {
    "(ScalarCast<float, int32_t, RoundMode::CAST_ROUND>(-2.5f))": -3,
    "(Cast<float, int32_t, RoundMode::CAST_FLOOR>(2.9f))": 2,
    "int64_t(ToFloat(ToBfloat16(257.0f)))": 256,
    "int8_t(int4b_t(13))": -3,
    "sizeof(float16_t) * 10 + sizeof(float32_t)": 24,
    "ScalarCountLeadingZero(0x0fff)": 52,
    "GetSFFValue<1>(28)": 2,
    "GetSFFValue<0>(~0ull)": -1,
    "GetBitCount<0>(0xff)": 56,
    "CountBitsCntSameAsSignBit(0x0100000000000020)": 6,
    "AlignUp(33, 32) + Ceil(7, 2)": 68,
}


@pytest.mark.parametrize(
    ("run", "expected"),
    [
        pytest.param(STATEMENTS.add(f"result = {code}", F32), value, id=code)
        for code, value in SCALAR_CALLS.items()
    ],
)
def test_scalar_call(run, expected):
    assert run().result == expected


@pytest.mark.parametrize(("source", "target"), [(F16, I8), (F16, U8), (I16, F16), (I32, F32)], ids=str)
def test_no_mode_rounds_to_even_on_both_archs(rng, source, target):
    values = (noise(F32, -600, 600).round() / 2).to(source) if source == F16 else noise(source)[:COUNT]
    for arch in ARCHS:
        after = CASTS[source, target](torch.zeros(1), values, p=[COUNT, 0], arch=arch)
        assert after.kinds == []
        assert_same(after.d[:COUNT], rounded(values, source, target, torch.round))


@pytest.mark.parametrize("mode", MODES)
def test_int4_rounds_saturates_and_shares_bytes(rng, mode):
    values = (noise(F32, -40, 40).round() / 4).half()[:3002]
    whole = MODES[mode](values.float()).clamp(-8, 7).to(I8)
    after = INT4_AND_BACK(torch.zeros(1), values, p=[len(values), mode])
    assert (after.kinds, after.result) == ([], 2 * BYTES - 64)
    assert_same(
        after.d[32:1534], torch.cat([whole[::2] & 15 | whole[1::2] << 4, torch.zeros(1, dtype=I8)]).view(U8)
    )
    assert_same(after.b[: len(values)], whole.half())


def test_int4_follows_masks_and_strides():
    after = INT4_REPEATS(torch.zeros(1), torch.arange(256).remainder(7).half(), p=[0b1100, 0b11])
    written = {place: byte for place, byte in enumerate(after.d.tolist()) if byte}
    assert written == {1: 0x32, 32: 0x21, 97: 0x54, 128: 0x43}


def test_half_a_byte_of_int4_is_refused():
    assert INT4_AND_BACK(p=[63, 1]).kinds == INT4_REPEATS(p=[0b0110, 0]).kinds == ["parameter_invalid"]


def test_int4_has_more_conversions_on_3510():
    assert INT4_OF_INTEGERS(torch.zeros(1), torch.tensor([-300, -3, 5, 8], dtype=I16)).b[:4].tolist() == [
        -8,
        -3,
        5,
        7,
    ]


def test_cast_of_int32_to_half_applies_the_scale():
    after = DEQUANTISE(torch.zeros(1), torch.tensor([1, -6, 100_000], dtype=I32))
    assert after.d[:3].tolist() == [0.25, -1.5, 24992]
