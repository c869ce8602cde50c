"""Quantising and its reverse against torch, in the vendor's steps."""

import pytest
import torch
from emulated import ARCHS
from snippets import BF16, F16, F32, I8, I32, U8, Statements, assert_same, noise

STATEMENTS = Statements()
ROWS, COLUMNS, GROUP = 64, 64, 32
SIZE = ROWS * COLUMNS
ON_3510 = {"only_on": "dav-3510"}


def to_int8(x):
    return x.float().round().clamp(-128, 127).to(I8)


def spread(values, part_rows, part_columns):
    """One of `values` for each element of the matrix."""
    grid = values[: SIZE // part_rows // part_columns].view(ROWS // part_rows, -1)
    return grid.repeat_interleave(part_rows, 0).repeat_interleave(part_columns, 1).flatten()


QUANT = (
    f"if (p[0] == 0) AscendQuant(d, a, tmp, 3.3f, 0.9f, {SIZE}); "
    f"if (p[0] == 1) AscendQuant<T>(d, a, b, T(0.9f), {COLUMNS}, {SIZE}); "
    f"if (p[0] == 2) AscendQuant(d, a, b, c, {COLUMNS}, {COLUMNS}, {SIZE})"
)


@pytest.mark.parametrize("arch", ARCHS)
@pytest.mark.parametrize("form", range(3))
@pytest.mark.parametrize(("dtype", "run"), [(each, STATEMENTS.add(QUANT, I8, each)) for each in (F16, F32)])
def test_ascend_quant_computes_in_half_and_saturates(dtype, run, form, arch):
    a, b, c = noise(dtype, -60, 60), noise(dtype), noise(dtype)
    scale = spread(b, ROWS, 1) if form else torch.tensor(3.3)
    offset = spread(c, ROWS, 1) if form == 2 else torch.tensor(0.9)
    after = run(noise(I8), a, b, c, p=[form], arch=arch)
    assert after.kinds == []
    assert_same(after.d[:SIZE], to_int8(a[:SIZE].half() * scale.half() + offset.half()))


ANTI_QUANT = (
    f"if (p[0] == 0) AscendAntiQuant<int8_t, D, false>(d, a, c, b, tmp, "
    f"{ROWS}, {{2, {COLUMNS}, 2, {COLUMNS}}}); "
    f"if (p[0] == 1) AscendAntiQuant<int8_t, D, true>(d, a, c, b, {COLUMNS}, {{{ROWS}, 2, {ROWS}, 2}})"
)


@pytest.mark.parametrize("arch", ARCHS)
@pytest.mark.parametrize(("form", "part"), list(enumerate([(GROUP, 1), (1, GROUP)])))
@pytest.mark.parametrize(
    ("dtype", "steps", "run"),
    [
        (dtype, steps, STATEMENTS.add(ANTI_QUANT.replace(" D,", f" {name},"), dtype, I8, dtype))
        for dtype, steps, name in ((F16, F16, "half"), (BF16, F32, "bfloat16_t"))
    ],
)
def test_anti_quant_adds_the_offset_first(dtype, steps, run, form, part, arch):
    a, b, c = noise(I8), noise(dtype), noise(dtype)
    after = run(noise(dtype), a, b, c, p=[form], arch=arch)
    assert after.kinds == []
    expected = (a[:SIZE].to(steps) + spread(c, *part).to(steps)) * spread(b, *part).to(steps)
    assert_same(after.d[:SIZE], expected.to(dtype))


OF_INT4 = STATEMENTS.add(
    "auto x = a.ReinterpretCast<int4b_t>(); x.SetSize(256); "
    "AscendAntiQuant<int4b_t, half, false>(d, x, half(1), half(2), 4)",
    F16,
    I8,
    only_on="dav-2201",
)


def test_anti_quant_unpacks_int4():
    a = noise(I8)
    nibbles = torch.stack([a[:128] << 4 >> 4, a[:128] >> 4], 1).flatten()
    assert_same(OF_INT4(noise(F16), a).d[:256], (nibbles.half() + 1) * 2)


POLICIES = {
    "PER_CHANNEL": (1, (ROWS, 1)),
    "PER_TOKEN": (1, (1, COLUMNS)),
    "PER_GROUP /* down */": (0, (GROUP, 1)),
    "PER_GROUP": (1, (1, GROUP)),
}


def by_policy(name, fields, *dtypes):
    calls = (
        f"static constexpr {name}Config how{i}{{{name}Policy::{policy}, {fields}, {axis}}}; "
        f"if (p[0] == {i}) {name}<how{i}>(d, a, b, c, {{{ROWS}, {COLUMNS}, {GROUP}}});"
        for i, (policy, (axis, _)) in enumerate(POLICIES.items())
    )
    return STATEMENTS.add(" ".join(calls), *dtypes, **ON_3510)


@pytest.mark.parametrize(("form", "part"), list(enumerate(part for _, part in POLICIES.values())))
@pytest.mark.parametrize(
    ("run", "source", "function"),
    [
        (
            by_policy("Quantize", "true, RoundMode::CAST_FLOOR", I8, F32),
            F32,
            lambda x, scale, offset: to_int8((x * scale + offset).floor()),
        ),
        (by_policy("AntiQuantize", "true", F32, I8, F32), I8, lambda x, scale, offset: (x + offset) * scale),
        (by_policy("Dequantize", "false", BF16, I32, F32), I32, lambda x, scale, _: (x * scale).to(BF16)),
    ],
)
def test_policies(run, source, function, form, part):
    a, b, c = noise(source, -60, 60), noise(F32), noise(F32)
    after = run(noise(U8), a, b, c, p=[form])
    assert after.kinds == []
    assert_same(after.d[:SIZE], function(a[:SIZE].float(), spread(b, *part), spread(c, *part)))


TO_FP8 = STATEMENTS.add(
    "AscendQuant(d.ReinterpretCast<fp8_e4m3fn_t>(), a, 9.1f, 0.3f, 512)", U8, F32, **ON_3510
)


def test_quant_to_fp8_computes_in_float_and_saturates():
    a = noise(F32, -60, 60)
    expected = (a[:512] * 9.1 + 0.3).clamp(-448, 448).to(torch.float8_e4m3fn)
    assert_same(TO_FP8(noise(U8), a).d[:512], expected.view(U8))


PER_TENSOR = STATEMENTS.add(
    "static constexpr AntiQuantizeConfig how{AntiQuantizePolicy::PER_TENSOR, true}; "
    "AntiQuantize<how>(d, a, half(3.3f), half(0.1f), {1, 256})",
    F16,
    I8,
    **ON_3510,
)


def test_anti_quantize_computes_in_float():
    a = noise(I8)
    scale, offset = torch.tensor([3.3, 0.1]).half().float()
    assert_same(PER_TENSOR(noise(F16), a).d[:256], ((a[:256] + offset) * scale).half())


ONE_TOKEN = STATEMENTS.add(
    "static constexpr QuantizeConfig newer{QuantizePolicy::PER_TOKEN, true}; "
    "static constexpr AscendQuantConfig older{true}; "
    "static constexpr auto policy = AscendQuantPolicy::PER_TOKEN; "
    "if (p[0] == 0) Quantize<newer>(d, a, b, c, {1, 256}); "
    "else AscendQuant<int8_t, T, T, false, older, policy>(d, a, b, c, {1, 256, 256})",
    I8,
    BF16,
    **ON_3510,
)


@pytest.mark.parametrize(("form", "steps"), [(0, F32), (1, BF16)])
def test_quantize_computes_in_float_and_ascend_quant_in_the_type_of_its_scales(form, steps):
    a, b, c = noise(BF16, -30, 30), noise(BF16, 2, 4), noise(BF16)
    expected = to_int8(a[:256].to(steps) * b[:1].to(steps) + c[:1].to(steps))
    assert_same(ONE_TOKEN(noise(I8), a, b, c, p=[form]).d[:256], expected)


WITHOUT_OFFSET = STATEMENTS.add(
    "static constexpr AscendDeQuantConfig wide{true}; "
    "static constexpr auto policy = AscendDeQuantPolicy::PER_TOKEN; "
    "static constexpr QuantizeConfig narrow{QuantizePolicy::PER_GROUP, true}; "
    "AscendDequant<T, T, T, wide, policy>(d, a, b, c, {1, 64, 64}); "
    "Quantize<narrow>(d[64].ReinterpretCast<fp4x2_e2m1_t>(), a, b, c, {1, 64, 64})",
    F32,
    **ON_3510,
)


def test_dequantising_and_4_bit_floats_ignore_their_offset():
    after = WITHOUT_OFFSET(noise(F32), torch.full([64], 0.5), torch.tensor([2.0]), torch.tensor([3.0]))
    assert after.d[:64].tolist() == [1.0] * 64
    assert after.d[64:72].view(U8).tolist() == [0x22] * 32


ROWS_OF_16 = STATEMENTS.add(
    "if (p[0]) AscendQuant(a, d, b, c, 16, 16, 64); "
    "else AscendAntiQuant<int8_t, half, false>(d, a, c, b, 4, {1, 16, 1, 16})",
    F16,
    I8,
    F16,
)


@pytest.mark.parametrize("arch", ARCHS)
def test_only_anti_quant_takes_16_channels(arch):
    d, a, b, c = noise(F16), noise(I8), noise(F16), noise(F16)
    after = ROWS_OF_16(d, a, b, c, arch=arch)
    assert after.kinds == []
    assert_same(after.d[:64].view(4, 16), (a[:64].view(4, 16) + c[:16]) * b[:16])
    assert ROWS_OF_16(d, a, b, c, p=[1], arch=arch).kinds == ["parameter_invalid"]
