"""Element-wise instructions against torch, in the count form and with random masks and strides."""

import pytest
import torch
from snippets import (
    BF16,
    BYTES,
    F16,
    F32,
    I8,
    I16,
    I32,
    I64,
    U16,
    Statements,
    assert_same,
    noise,
    places,
    random_mask,
)

STATEMENTS = Statements()
FLOATS, COMMON = (F16, F32), (F16, F32, I16, I32)

# The name, its arguments, the dtypes of dav-2201, some that dav-3510 adds, and the result from d, a and b or
# s.
SIZES_WITH_A_MASK = (2, 4)
OPERATIONS = [
    ("Add", "a, b", COMMON, (BF16, I8, I64), lambda d, a, b: a + b),
    ("Sub", "a, b", COMMON, (BF16,), lambda d, a, b: a - b),
    ("Mul", "a, b", COMMON, (BF16, I64), lambda d, a, b: a * b),
    ("Div", "a, b", FLOATS, (), lambda d, a, b: a / b),
    ("Max", "a, b", COMMON, (BF16,), lambda d, a, b: a.maximum(b)),
    ("Min", "a, b", COMMON, (I8,), lambda d, a, b: a.minimum(b)),
    ("And", "a, b", (I16,), (I64,), lambda d, a, b: a & b),
    ("Or", "a, b", (I16,), (I8,), lambda d, a, b: a | b),
    ("AddRelu", "a, b", FLOATS, (), lambda d, a, b: (a + b).relu()),
    ("SubRelu", "a, b", FLOATS, (), lambda d, a, b: (a - b).relu()),
    ("MulAddDst", "a, b", FLOATS, (), lambda d, a, b: a * b + d),
    ("FusedMulAdd", "a, b", (F32,), (BF16,), lambda d, a, b: a * d + b),
    ("FusedMulAdd", "a, b", (F16,), (), lambda d, a, b: (a * d).half() + b),
    ("MulAddRelu", "a, b", (F32,), (), lambda d, a, b: (a * d + b).relu()),
    ("MulAddRelu", "a, b", (F16,), (), lambda d, a, b: ((a * d).half() + b).relu()),
    ("Adds", "a, s", COMMON, (BF16,), lambda d, a, s: a + s),
    ("Muls", "a, s", COMMON, (BF16,), lambda d, a, s: a * s),
    ("Maxs", "a, s", COMMON, (), lambda d, a, s: a.maximum(s)),
    ("Mins", "a, s", COMMON, (), lambda d, a, s: a.minimum(s)),
    ("Subs", "a, s", (), (F32, I32), lambda d, a, s: a - s),
    ("Subs", "s, a", (), (F32,), lambda d, a, s: s - a),
    ("Divs", "a, s", (), (F16,), lambda d, a, s: a / s.expand_as(a)),
    ("Divs", "s, a", (), (F16,), lambda d, a, s: s.expand_as(a) / a),
    ("Ands", "a, s", (), (I16,), lambda d, a, s: a & s),
    ("Ors", "a, s", (), (I16,), lambda d, a, s: a | s),
    ("LeakyRelu", "a, s", FLOATS, (), lambda d, a, s: a.where(a >= 0, a * s)),
    ("Axpy", "a, s", (F32,), (BF16,), lambda d, a, s: a * s + d),
    ("Axpy", "a, s", (F16,), (), lambda d, a, s: (a * s).half() + d),
    ("ShiftLeft", "a, s", (I16, I32), (I64,), lambda d, a, s: a << s),
    ("ShiftRight", "a, s", (I16, I32), (I64,), lambda d, a, s: a >> s),
    ("Abs", "a", FLOATS, (I32,), lambda d, a, _: a.abs()),
    ("Neg", "a", (), (F32, I16), lambda d, a, _: -a),
    ("Not", "a", (I16,), (I32,), lambda d, a, _: ~a),
    ("Relu", "a", (*FLOATS, I32), (), lambda d, a, _: a.relu()),
    ("Exp", "a", FLOATS, (), lambda d, a, _: a.exp()),
    ("Ln", "a", FLOATS, (), lambda d, a, _: a.log()),
    ("Sqrt", "a", FLOATS, (), lambda d, a, _: a.sqrt()),
    ("Rsqrt", "a", (), FLOATS, lambda d, a, _: a.rsqrt()),
    ("Reciprocal", "a", (), FLOATS, lambda d, a, _: 1 / a),
]


def cases():
    for name, arguments, on_2201, on_3510, function in OPERATIONS:
        strides = "{p[3], p[4], p[5], p[6], p[7], p[8]}" if "b" in arguments else "{p[3], p[4], p[6], p[7]}"
        for dtype in (*on_2201, *on_3510):
            arch = "dav-2201" if dtype in on_2201 else "dav-3510"
            code = f"if (p[2] == 0) {name}(d, {arguments}, p[0])"
            if dtype.itemsize in SIZES_WITH_A_MASK:
                code += f"; else {name}(d, {arguments}, bits, p[2], {strides})"
            steps = name in ("Exp", "Ln", "Rsqrt", "Sqrt")
            run = STATEMENTS.add(code, dtype, only_on=arch)
            yield pytest.param(
                run, dtype, "b" in arguments, function, steps, id=f"{name}({arguments})-{dtype}"
            )


@pytest.mark.parametrize(("run", "dtype", "is_binary", "function", "steps"), list(cases()))
def test_operation(rng, run, dtype, is_binary, function, steps):
    def check(p, at_d, at_a, at_b):
        d, a, b = noise(dtype), noise(dtype), noise(dtype)
        s = torch.tensor(rng.uniform(-3, 3) if dtype.is_floating_point else rng.randint(0, 15)).to(dtype)
        operands = d[at_d], a[at_a], b[at_b] if is_binary else s
        expected = d.clone()
        expected[at_d] = function(*(x.float() if x.is_floating_point() else x for x in operands)).to(dtype)
        after = run(d, a, b, p=p, s=s.item())
        assert after.kinds == []
        assert_same(after.d, expected, steps)

    for count in (0, 1, rng.randint(2, 700), BYTES // dtype.itemsize):
        check([count, 0, 0], *[torch.arange(count)] * 3)
    for _ in range(4 if dtype.itemsize in SIZES_WITH_A_MASK else 0):
        words, lanes = random_mask(rng, min(128, 256 // dtype.itemsize))
        repeats = rng.randint(1, 9)
        blocks = [rng.randint(1, 2), rng.randint(0, 3), rng.randint(0, 3)]
        steps_of = [8 * blocks[0] + rng.randint(0, 3), rng.randint(0, 20), rng.randint(0, 20)]
        where = [places(dtype, lanes, repeats, *strides) for strides in zip(blocks, steps_of, strict=True)]
        check([*words, repeats, *blocks, *steps_of], *where)


WIDENING = STATEMENTS.add("MulAddDst(d, a, b, p[0]); Axpy(d, a, s, p[0])", F32, F16)
COUNTING_MASK = STATEMENTS.add(
    "SetMaskCount(); SetVectorMask<T, MaskMode::COUNTER>(p[0]); "
    "Add<T, false>(d, a, b, MASK_PLACEHOLDER, 1, {})",
    F32,
)
LEADING_LANES = STATEMENTS.add("Duplicate(d, s, p[0], 2, 1, 8)", F32)
UTILITY_MASKS = STATEMENTS.add(
    "AscendCUtils::SetMask<T>(3); AscendCUtils::SetMask<T, false>(5); "
    "Duplicate<T, false>(d, s, MASK_PLACEHOLDER, 1, 1, 8); AscendCUtils::SetMask<T>(0, 6); "
    "Duplicate<T, false>(a, s, MASK_PLACEHOLDER, 1, 1, 8); AscendCUtils::ResetMask(); "
    "Duplicate<T, false>(b, s, MASK_PLACEHOLDER, 1, 1, 8)",
    F32,
)
SHIFTS = STATEMENTS.add(
    "ShiftRight(d, a, s, 128, 1, {}, true); ShiftRight(b, c, uint16_t(1), 1)", I16, I16, U16
)
NARROW_OR = STATEMENTS.add("Or(d, a, b, 32)", I8)
WIDE_AND = STATEMENTS.add("And(d, a, b, 16)", I32)
FROM_A_TENSOR = {
    dtype: STATEMENTS.add("Duplicate(d, a, 301); Duplicate(b, b, 301)", dtype, only_on="dav-3510")
    for dtype in (I8, F16, F32, I64)
}
OPERATORS = STATEMENTS.add("d = a * b; d = d - a; c = a < b", F32, F32, F32, I8)


def test_half_accumulates_into_float(rng):
    d, a, b = noise(F32), noise(F16), noise(F16)
    a32, b32 = a[:300].float(), b[:300].float()
    assert_same(WIDENING(d, a, b, p=[300], s=0.5).d[:300], a32 * 0.5 + (a32 * b32 + d[:300]))


@pytest.mark.parametrize("dtype", FROM_A_TENSOR, ids=str)
def test_duplicate_repeats_a_tensors_first_element(rng, dtype):
    d, a, b = noise(dtype), noise(dtype), noise(dtype)
    after = FROM_A_TENSOR[dtype](d, a, b)
    assert after.kinds == []
    assert_same(after.d, torch.cat([a[:1].expand(301), d[301:]]))
    assert_same(after.b, torch.cat([b[:1].expand(301), b[301:]]))


def test_counting_mask_ignores_the_repeat_count(rng):
    d, a, b = noise(F32), noise(F32), noise(F32)
    assert_same(COUNTING_MASK(d, a, b, p=[1001]).d, torch.cat([(a + b)[:1001], d[1001:]]))


def test_plain_mask_counts_leading_lanes():
    assert LEADING_LANES(p=[3], s=1).d.nonzero().flatten().tolist() == [0, 1, 2, 64, 65, 66]


def test_utilities_set_the_mask():
    after = UTILITY_MASKS(s=1)
    filled = [buffer.nonzero().flatten().tolist() for buffer in (after.d, after.a, after.b)]
    assert filled == [[0, 1, 2], [1, 2], list(range(64))]


def test_shift_rounds_on_request_and_is_logical_for_unsigned():
    values, high_bit = torch.tensor([17, 15, -17], dtype=I16), torch.tensor([0x8000]).to(U16)
    after = SHIFTS(values, values, high_bit, high_bit, s=5)
    assert (after.d[:3].tolist(), after.b[0].item()) == ([1, 0, -1], 0x4000)


@pytest.mark.parametrize(("arch", "covered"), [("dav-2201", 8), ("dav-3510", 16)])
def test_and_of_32_bit_integers_counts_16_bit_lanes_on_2201(arch, covered):
    ones = torch.ones(32, dtype=I32)
    assert WIDE_AND(0 * ones, ones, ones, arch=arch).d.sum() == covered


@pytest.mark.parametrize(("arch", "covered"), [("dav-2201", 64), ("dav-3510", 32)])
def test_or_of_bytes_counts_16_bit_lanes_on_2201(arch, covered):
    ones = torch.ones(128, dtype=I8)
    after = NARROW_OR(0 * ones, ones, 2 * ones, arch=arch)
    assert (after.kinds, after.d.sum()) == ([], 3 * covered)


def test_operators_cover_whole_tensors(rng):
    d, a, b = noise(F32), noise(F32), noise(F32)
    after = OPERATORS(d, a, b)
    assert_same(after.d, a * b - a)
    assert after.c[0].item() & 0xFF == sum(int(a[i] < b[i]) << i for i in range(8))
