"""Calls that combine or move elements, one line each, against torch."""

import pytest
import torch
from snippets import BF16, F16, F32, I8, I16, I32, I64, U8, U32, Statements, noise
from torch.nn import functional

STATEMENTS = Statements()
N = 384
CASES = []


def case(code, dtypes, function, *, only_on=None, tolerance=0.0):
    """`function` gets the first N elements of a, b and c, and gives the start of d."""
    run = STATEMENTS.add(code.replace("#", str(N)), *dtypes, only_on=only_on)
    CASES.append(pytest.param(run, (*dtypes, *[dtypes[-1]] * 3)[:4], function, tolerance, id=code))


def on_3510(*arguments, **options):
    case(*arguments, only_on="dav-3510", **options)


def saturated(x, dtype):
    return x.float().round().clamp(torch.iinfo(dtype).min, torch.iinfo(dtype).max).to(dtype)


def swapped(type_name, *lengths):
    return f"Transpose(d, a, TransposeType::TRANSPOSE_{type_name}, {{{', '.join(map(str, lengths))}}})"


case("GeGLU(d, a, b, #)", [F32], lambda a, b, c: a * functional.gelu(b, approximate="tanh"), tolerance=1e-5)
case("ReGlu(d, a, b, tmp, #)", [BF16], lambda a, b, c: a * b.relu())
case("Digamma(d, a, #)", [F32], lambda a, b, c: a.double().digamma().float(), tolerance=1e-6)
case("Adds(d, b, T(0), #); Axpy(d, a, T(3), tmp, #)", [F16], lambda a, b, c: (a.float() * 3 + b).half())
on_3510("Hypot(d, a, b, #)", [F32], lambda a, b, c: a.hypot(b), tolerance=1e-6)
on_3510("SinCos(d, d[#], a, #)", [F32], lambda a, b, c: torch.cat([a.sin(), a.cos()]), tolerance=1e-6)
on_3510(
    "static constexpr TanhConfig exact{TanhAlgo::SUBSECTION_COMPENSATION}; Tanh<T, false, exact>(d, a, #)",
    [F32],
    lambda a, b, c: a.double().tanh().float(),
)

TRUTHS = "d.ReinterpretCast<bool>()"
on_3510("BitwiseXor(d, a, b, #)", [I64], lambda a, b, c: a ^ b)
on_3510("BitwiseNot(d, a, #)", [I8], lambda a, b, c: ~a)
on_3510(
    f"Relu(a, a, #); Relu(b, b, #); LogicalXor({TRUTHS}, a, b, #)",
    [U8, F16],
    lambda a, b, c: (a > 0) ^ (b > 0),
)
on_3510(f"Relu(a, a, #); LogicalAnds({TRUTHS}, 2, a, #)", [U8, F32], lambda a, b, c: a > 0)
on_3510("Ln(a, a, #); IsNan(d, a, #)", [F16], lambda a, b, c: a < 0)
on_3510(f"Ln(a, a, #); IsFinite({TRUTHS}, a, #)", [U8, F32], lambda a, b, c: a > 0)
on_3510(
    "Relu(b, b, #); IsFinite(c, b, #); LogicalNot(c.ReinterpretCast<bool>(), b, #); "
    "Where(d, a, 7, c.ReinterpretCast<bool>(), #)",
    [F32],
    lambda a, b, c: torch.where(b <= 0, a, 7),
)

case("AddReluCast(d, a, b, #)", [I8, I16], lambda a, b, c: saturated((a.int() + b).relu(), I8))
case("SubReluCast(d, a, b, 64, 6, {1, 1, 1, 4, 8, 8})", [F16, F32], lambda a, b, c: (a - b).relu().half())
case("MulCast(d, a, b, #)", [U8, F16], lambda a, b, c: saturated(a * b, U8))
case(
    "SetDeqScale(half(0x1p-20f)); AddDeqRelu(d, a, b, #)",
    [F16, I32],
    lambda a, b, c: ((a.long() + b) / 2**20).relu().half(),
)
case(
    "SetDeqScale(0x1p-8f, -3, true); CastDequant<int8_t, T, false, false>(d, a, #); "
    "CastDequant<int8_t, T, false, true>(d, b, #)",
    [I8, I16],
    lambda a, b, c: saturated((torch.cat([a.view(-1, 16), b.view(-1, 16)], 1) / 256).round() - 3, I8),
)
on_3510("Prelu(d, a, b, #)", [F16], lambda a, b, c: torch.where(a > 0, a, a * b))
on_3510("AbsSub(d, a, b, #)", [F32], lambda a, b, c: (a - b).abs())
on_3510("ExpSub(d, a, b, #)", [F32, F16], lambda a, b, c: (a.float() - b.float()).exp(), tolerance=1e-6)
on_3510("MulsCast(d, 0.3f, a, #)", [F16, F32], lambda a, b, c: (a * 0.3).half(), tolerance=1e-3)
on_3510("Truncate<T, RoundMode::CAST_CEIL>(d, a, #)", [BF16], lambda a, b, c: a.ceil())
on_3510("Mull(d, d[#], a, b, #)", [I32], lambda a, b, c: (a.long() * b).view(I32).view(-1, 2).T)
on_3510("Ands(b, b, T(7), #); ShiftRight(d, a, b, #)", [I16], lambda a, b, c: a >> (b & 7))
on_3510("Subs(d, a, b[3], #)", [F32], lambda a, b, c: a - b[3])
on_3510(
    "static constexpr BinaryConfig first{0}; Subs<BinaryDefaultType, true, first>(d, a[1], b, #)",
    [F32],
    lambda a, b, c: a[1] - b,
)
on_3510(
    "Compares(tmp, T(1), a, CMPMODE::LT, #); Select(d, tmp, T(9), b, SELMODE::VSEL_TENSOR_SCALAR_MODE, #)",
    [F32],
    lambda a, b, c: torch.where(a > 1, 9, b),
)
on_3510(
    "Compares(tmp, a, T(1), CMPMODE::GT, 64); "
    "Select(d, tmp, T(9), b, SELMODE::VSEL_TENSOR_SCALAR_MODE, 16, 1, {1, 1, 0, 8, 8, 8})",
    [F32],
    lambda a, b, c: torch.where(a[:16] > 1, 9, b[:8].repeat(2)),
)
on_3510(
    "static constexpr BinaryConfig last{1}; Compares(tmp, a, T(1), CMPMODE::GT, 64); "
    "Select<T, uint8_t, true, last>(d, tmp, a, b[3], SELMODE::VSEL_TENSOR_SCALAR_MODE, 16, 1, {})",
    [F32],
    lambda a, b, c: torch.where(a[:16] > 1, a[:16], b[3]),
)
case(
    "SetCtrlSpr<48, 48>(0); Muls(d, a, T(6e4), #); SetCtrlSpr<48, 48>(1)",
    [F16],
    lambda a, b, c: (a.float() * 6e4).clamp(-65504, 65504),
)
on_3510(
    "SetCtrlSpr<53, 53>(1); Muls(d, a, T(9000), #); SetCtrlSpr<53, 53>(0)",
    [I16],
    lambda a, b, c: saturated(a.int() * 9000, I16),
)
case(
    "WholeReduceMax(tmp.ReinterpretCast<T>(), a, 64, 6, 1, 1, 8); T value, index; "
    "GetReduceRepeatMaxMinSpr(value, index); d.SetValue(0, value); "
    "d.SetValue(1, __builtin_bit_cast(int, index))",
    [F32],
    lambda a, b, c: torch.stack([a.max(), a.argmax()]),
)
on_3510("WholeReduceSum(d, a, 128, 3, 1, 1, 8)", [I32, I16], lambda a, b, c: a.view(3, 128).sum(1))
case(
    "auto from = a.ReinterpretCast<int4b_t>(), to = d.ReinterpretCast<int4b_t>(); "
    "for (int i = 0; i < 8; ++i) to.SetValue(i ^ 1, from.GetValue(i))",
    [U8],
    lambda a, b, c: a[:4] << 4 | a[:4] >> 4,
)
case(
    "auto offsets = c.ReinterpretCast<uint32_t>(); for (int i = 0; i < 16; "
    "++i) offsets.SetValue(i, 32 * (i ^ 1)); "
    "BilinearInterpolation(d, a, offsets, b, 128, 2, true, 1, 128, 1, tmp)",
    [F16],
    lambda a, b, c: (a[:256].view(8, 2, 16).flip(1).view(16, 16) * b[:16, None]).view(2, 128).sum(0),
)
on_3510(
    "Cast(d.ReinterpretCast<fp8_e5m2_t>(), a, RoundMode::CAST_RINT, #)",
    [U8, F32],
    lambda a, b, c: a.to(torch.float8_e5m2).view(U8),
)
on_3510(
    "auto x = tmp.ReinterpretCast<fp4x2_e1m2_t>(); Cast(x, a, RoundMode::CAST_FLOOR, #); "
    "Cast(d, x, RoundMode::CAST_NONE, #)",
    [BF16],
    lambda a, b, c: ((a * 4).floor() / 4).clamp(-1.75, 1.75),
)
case(
    "Muls(a, a, 3e4f, #); SetSaturationFlag<SaturationMode::FLOAT>(true); "
    "Cast(d, a, RoundMode::CAST_RINT, #); "
    "SetSaturationFlag<SaturationMode::FLOAT>(false)",
    [F16, F32],
    lambda a, b, c: (a * 3e4).clamp(-65504, 65504),
)
on_3510(
    "static constexpr DivConfig exact{DivAlgo::PRECISION_0ULP_FTZ_FALSE}; Div<T, exact>(d, a, b, #)",
    [F32],
    lambda a, b, c: a / b,
)
case("NumericLimits<T>::Lowest(d, #)", [F16], lambda a, b, c: torch.full([N], torch.finfo(F16).min))

on_3510("Interleave(d, d[#], a, b, #)", [F16], lambda a, b, c: torch.stack([a, b], 1))
on_3510("DeInterleave(d, d[#], a, b, #)", [I8], lambda a, b, c: torch.cat([a, b]).view(-1, 2).T)
on_3510("DeInterleave(d, d[# / 2], a, #)", [F32], lambda a, b, c: a.view(-1, 2).T)
case(
    "Pad(d, a, {1, 3, 5}, PadTiling{32, 12, 12})",
    [F16],
    lambda a, b, c: functional.pad(a.view(32, 12), [1, 3], value=5),
)
case(
    "Pad(d, a, {0, 3, 5}, tmp, PadTiling{24, 16, 13})",
    [I32],
    lambda a, b, c: functional.pad(a.view(24, 16)[:, :13], [0, 3], value=5),
)
case(
    "Pad(d, a, {0, 1, 5}, PadTiling{24, 16, 13})",
    [F32],
    lambda a, b, c: a.view(24, 16).index_fill(1, torch.tensor([13]), 5),
)
case("UnPad(d, a, {0, 3}, UnPadTiling{24, 16})", [F32], lambda a, b, c: a.view(24, 16)[:, :13])
case(swapped("ND2ND_ONLY", 16, 16, 24), [F32], lambda a, b, c: a.view(16, 24).T)
on_3510(swapped("ND2ND_102", 2, 6, 32), [I8], lambda a, b, c: a.view(2, 6, 32).transpose(0, 1))
on_3510(swapped("ND2ND_210", 2, 6, 32), [F16], lambda a, b, c: a.view(2, 6, 32).transpose(0, 2))
on_3510(
    "const uint32_t to[] = {4, 3, 96}, from[] = {4, 1, 96}; BroadcastTiling plan; "
    "GetBroadcastTilingInfo<T>(3, to, from, false, plan); Broadcast(d, a, to, from, &plan)",
    [F32],
    lambda a, b, c: a.view(4, 1, 96).expand(4, 3, 96),
)

case(
    "ReduceXorSum(d, a, b, 2)",
    [I16],
    lambda a, b, c: saturated((a[:2] ^ b[:2]).sum(0, keepdim=True), I16),
)
case(
    "const uint32_t shape[] = {2, # / 2}; Sign(b, a, #); Relu(a, b, #); "
    "ReduceAll<T, Pattern::Reduce::RA>(d, a, shape, true)",
    [F32],
    lambda a, b, c: (a.view(2, -1) > 0).all(0),
)
on_3510("Sort(d, a, #)", [I64], lambda a, b, c: a.sort().values)
on_3510(
    "static constexpr SortConfig down{SortType::RADIX_SORT, true}; Sort<T, false, down>(b, d, a, tmp, #)",
    [U32, I8],
    lambda a, b, c: a.sort(descending=True, stable=True).indices,
)
on_3510(
    "static constexpr TopKConfig least{TopKAlgo::RADIX_SELECT, TopKOrder::SMALLEST, true}; "
    "TopK<T, false, false, false, TopKMode::TOPK_NORMAL, least>(d, b, a, c, {}, tmp, 9, {}, {1, #, #})",
    [I32],
    lambda a, b, c: a.topk(9, largest=False).values,
)


@pytest.mark.parametrize(("run", "dtypes", "function", "tolerance"), CASES)
def test_call(run, dtypes, function, tolerance):
    d, *sources = map(noise, dtypes)
    after = run(d, *sources)
    expected = function(*(source[:N] for source in sources)).flatten().to(d.dtype)
    assert after.kinds == []
    torch.testing.assert_close(after.d[: len(expected)], expected, rtol=tolerance, atol=tolerance)
    assert after.d[len(expected) :].view(U8).equal(d[len(expected) :].view(U8))


SWAP_HEADS = STATEMENTS.add("Transpose(d, a, tmp, TransposeType(p[0]), {16, 2, 3, 32, 16, 0, 1, 1})", F16)


@pytest.mark.parametrize("scene", range(1, 7))
def test_transpositions_of_heads(scene):
    def in_strips(x):
        return x.unflatten(-1, (-1, 16)).transpose(-2, -3)

    apart = noise(F16)[: 2 * 3 * 16 * 32].view(2, 3, 16, 32)
    by_token = apart.transpose(1, 2)
    joined = by_token.flatten(2)
    source = joined if scene in (3, 4) else apart
    results = [by_token, in_strips(by_token), in_strips(apart), apart, joined, in_strips(joined)]
    after = SWAP_HEADS(noise(F16), in_strips(source), p=[scene])
    assert after.d[: apart.numel()].equal(results[scene - 1].flatten())
