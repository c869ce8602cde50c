"""The calls of AscendC::Reg against torch.

All cases are the arms of one vector function. In a case, `a`, `b` and `d` are registers that hold the first
256 bytes of three buffers, at which `pa`, `pb` and `pd` point, and `m` is a random mask. Unless the case
stores through `pd`, `d` is stored afterwards.
"""

from functools import cache

import pytest
import torch
from emulated import run_kernel
from snippets import BF16, F16, F32, I8, I16, I32, I64, U8, U16, U32, assert_same

E4M3, E5M2 = torch.float8_e4m3fn, torch.float8_e5m2
BYTES = 1024
NAMES = {F16: "half", BF16: "bfloat16_t", F32: "float", E4M3: "fp8_e4m3fn_t", E5M2: "fp8_e5m2_t"}
NAMES |= {torch.complex64: "complex64"}
SOURCE = """
#include "kernel_operator.h"
using namespace AscendC::Reg;
using AscendC::CMPMODE, AscendC::RoundMode, AscendC::HardEvent;
constexpr auto kUpdate = PostLiteral::POST_MODE_UPDATE;
constexpr auto kBlocks = DataCopyMode::DATA_BLOCK_COPY;
constexpr auto kMerging = MaskMergeMode::MERGING;
constexpr auto kHigh = HighLowPart::HIGHEST;
constexpr ExpSpecificMode kExactExp = {MaskMergeMode::ZEROING, AscendC::ExpAlgo::PRECISION_1ULP_FTZ_FALSE};
template <int slot, RoundMode mode, SatMode sat = SatMode::NO_SAT>
constexpr CastTrait kCast = {RegLayout(slot), sat, MaskMergeMode::ZEROING, mode};
template <typename T> using Pair = RegTensor<T, RegTraitNumTwo>;
using Bytes = RegTensor<uint8_t>;
#define CASE(number, D, A, B, stores, ...) \\
  __simd_callee__ void Case##number(__ubuf__ uint8_t* ub, MaskReg& m, MaskReg& all) { \\
    using T [[maybe_unused]] = A; \\
    [[maybe_unused]] auto pd = (__ubuf__ D*)ub; \\
    [[maybe_unused]] auto pa = (__ubuf__ A*)(ub + 1024); \\
    [[maybe_unused]] auto pb = (__ubuf__ B*)(ub + 2048); \\
    RegTensor<D> d; RegTensor<A> a; RegTensor<B> b; \\
    Fetch((Bytes&)d, ub); Fetch((Bytes&)a, ub + 1024); Fetch((Bytes&)b, ub + 2048); \\
    LocalMemBar<MemType::VEC_LOAD, MemType::VEC_STORE>(); \\
    __VA_ARGS__; \\
    if (stores) StoreAlign(ub, (Bytes&)d, all); \\
  }
__simd_callee__ void Fetch(Bytes& r, __ubuf__ uint8_t* from) { LoadAlign(r, from); }
CASES
__simd_vf__ void Run(__ubuf__ uint8_t* ub, int64_t number) {
  MaskReg m, all = CreateMask<uint8_t>();
  Bytes flags;
  Fetch(flags, ub + 3072);
  Compares<uint8_t, CMPMODE::NE>(m, flags, 0, all);
  ARMS
}
extern "C" __global__ __vector__ void run(GM_ADDR memory, int64_t number, int64_t by_call) {
  AscendC::GlobalTensor<uint8_t> gm;
  gm.SetGlobalBuffer(memory);
  const AscendC::LocalTensor<uint8_t> ub(AscendC::TPosition::VECCALC, 0, 4096);
  AscendC::DataCopy(ub, gm, 4096);
  AscendC::SetFlag<HardEvent::MTE2_V>(0);
  AscendC::WaitFlag<HardEvent::MTE2_V>(0);
  AscendC::SetCtrlSpr<60, 60>(!by_call);
  AscendC::SetVectorMask<half>(0xf0, 0x0f);
  asc_vf_call<Run>((__ubuf__ uint8_t*)ub.GetPhyAddr(), number);
  AscendC::SetCtrlSpr<60, 60>(1);
  AscendC::ResetMask();
  AscendC::SetFlag<HardEvent::V_MTE3>(0);
  AscendC::WaitFlag<HardEvent::V_MTE3>(0);
  AscendC::DataCopy(gm, ub, 1024);
}
"""
LINES = []
CASES = []


def noise(dtype):
    if isinstance(dtype, str) or not (dtype.is_floating_point or dtype.is_complex):
        raw = torch.randint(256, (BYTES,), dtype=U8)
        return raw if isinstance(dtype, str) else raw.view(dtype)
    if dtype.is_complex:
        return noise(F32).view(dtype)
    return torch.empty(BYTES // dtype.itemsize).uniform_(-4, 4).to(dtype)


class Given:
    """The buffers before the case. `a`, `b` and `d` are the registers, and `A`, `B` and `D` all of them."""

    def __init__(self, dtypes, prepare):
        self.D, self.A, self.B = map(noise, dtypes)
        self.flags = torch.randint(2, (BYTES,), dtype=U8)
        if prepare:
            prepare(self)
        self.d, self.a, self.b = (each[: 256 // each.itemsize] for each in (self.D, self.A, self.B))

    def on(self, lane_bytes=None, offset=0):
        return self.flags[offset : 256 : lane_bytes or self.a.itemsize].bool()

    def masked(self, result, others=0):
        return torch.where(self.on(result.itemsize), result, others)


def case(code, dtypes, expected, steps=0, prepare=None, by_call=False):
    """`dtypes` are those of d, a and b; the last holds for the rest. `expected` starts the buffer of d."""
    dtypes = (*dtypes, dtypes[-1], dtypes[-1])[:3] if isinstance(dtypes, tuple) else (dtypes,) * 3
    names = [each if isinstance(each, str) else NAMES.get(each, f"{str(each)[6:]}_t") for each in dtypes]
    values = (len(LINES), dtypes, expected, steps, prepare, by_call)
    CASES.append(pytest.param(*values, id=f"{code[:60]}-{'-'.join(names[:2])}"))
    LINES.append(f"CASE({len(LINES)}, {', '.join(names)}, {int('(pd' not in code)}, {code})")


def setting(name, *values):
    """Starts a buffer with these."""

    def prepare(given):
        buffer = getattr(given, name)
        buffer[: len(values)] = torch.tensor(values).to(buffer.dtype)

    return prepare


def weave(*tensors):
    return torch.stack(tensors, 1).flatten()


def padded(values, lanes):
    return torch.cat([values, values.new_zeros(lanes - len(values))])


def bits(flags):
    return (flags.view(-1, 8).long() << torch.arange(8)).sum(1).to(U8)


def tree(values, groups=1):
    while len(values) > groups:
        values = values[0::2] + values[1::2]
    return values


def positive(given):
    given.A.abs_().add_(0.01)


def indices_below(limit):
    return lambda given: given.B.copy_(torch.randperm(limit).repeat(8)[: len(given.B)])


# Arithmetic.
for name, function, dtypes in [
    ("Add", torch.add, [F32, BF16, I8, I64]),
    ("Sub", torch.sub, [F16, I32]),
    ("Mul", torch.mul, [F32, I16, I64]),
    ("Div", torch.div, [F32]),
    ("Div", lambda a, b: torch.div(a, b, rounding_mode="trunc"), [I32, I64]),
    ("Max", torch.maximum, [F16, U8]),
    ("Min", torch.minimum, [F32, I64]),
    ("And", torch.bitwise_and, [I16]),
    ("Or", torch.bitwise_or, [I32]),
    ("Xor", torch.bitwise_xor, [U8]),
    ("Prelu", lambda a, b: torch.where(a > 0, a, a * b), [F32]),
    ("FusedAbsSub", lambda a, b: (a - b).abs(), [F16]),
]:
    for dtype in dtypes:
        case(f"{name}(d, a, b, m)", dtype, lambda g, f=function: g.masked(f(g.a, g.b)))
for call, function, dtype in [
    ("Abs(d, a, m)", torch.abs, I8),
    ("Neg(d, a, m)", torch.neg, F16),
    ("Not(d, a, m)", torch.bitwise_not, I32),
    ("Relu(d, a, m)", torch.relu, F32),
    ("Adds(d, a, 3, m)", lambda a: a + 3, BF16),
    ("Muls(d, a, 0.5f, m)", lambda a: a / 2, F16),
    ("Maxs(d, a, -7, m)", lambda a: a.clamp(min=-7), I64),
    ("Mins(d, a, 1.0f, m)", lambda a: a.clamp(max=1), F32),
    ("LeakyRelu(d, a, 0.25f, m)", lambda a: torch.where(a > 0, a, a / 4), F32),
    ("ShiftLefts(d, a, int16_t(3), m)", lambda a: a << 3, I32),
    ("ShiftRights(d, a, int16_t(300), m)", lambda a: a >> 7, I8),
    ("Duplicate(d, 7, m)", lambda a: torch.full_like(a, 7), F16),
    ("Duplicate(d, a, m)", lambda a: a[:1].expand_as(a), I64),
    ("Truncate<T, RoundMode::CAST_FLOOR>(d, a, m)", torch.floor, F32),
    ("Truncate(d, a, m)", torch.round, BF16),
]:
    case(call, dtype, lambda g, f=function: g.masked(f(g.a)))
for name in ("Exp", "Log", "Log2", "Log10", "Sqrt"):
    function = getattr(torch, name.lower())
    case(f"{name}(d, a, m)", F32, lambda g, f=function: g.masked(f(g.a.double()).float()), 2, positive)
case("Exp(d, a, all)", F32, lambda g: torch.zeros(1), prepare=setting("A", -100))
case("Exp<T, &kExactExp>(d, a, all)", F32, lambda g: g.a[:1].exp(), 1, setting("A", -100))
case("Div(d, a, b, all)", I32, lambda g: torch.tensor([-1], dtype=I32), prepare=setting("B", 0))
case("Add<T, kMerging>(d, a, b, m)", F32, lambda g: g.masked(g.a + g.b, g.d))
case("Move(d, a, m)", I16, lambda g: g.masked(g.a, g.d))
case("Select(d, a, b, m)", F16, lambda g: g.masked(g.a, g.b))
case("MulAddDst(d, a, b, m)", F32, lambda g: g.masked((g.a.double() * g.b + g.d).float()))
case("MulDstAdd(d, a, b, m)", F16, lambda g: g.masked((g.d.double() * g.a + g.b).half()), 1)
case("Axpy(d, a, 3, m)", I64, lambda g: g.masked(3 * g.a + g.d))
case("ShiftRight(d, a, b, m)", I16, lambda g: g.masked(g.a >> g.b), prepare=lambda g: g.B.remainder_(16))
case("Mull(a, d, a, b, m)", I32, lambda g: g.masked((g.a.long() * g.b >> 32).int()))
case("Mul(d, a, b, all)", torch.complex64, lambda g: g.a * g.b, 8)
case("Abs(d, a, all)", (F32, torch.complex64), lambda g: padded(g.a.abs(), 64), 2)
case(
    "ExpSub<float, half, RegLayout::ONE>(d, a, b, m)",
    (F32, F16),
    lambda g: torch.where(g.on(4, 2), (g.a.float() - g.b.float())[1::2].exp(), 0),
    2,
)
case("MulsCast(d, a, 2.0f, all)", (F16, F32), lambda g: weave((2 * g.a).half(), torch.zeros(64).half()), 1)
for low, high, function in [("Add", "AddC", torch.add), ("Sub", "SubC", torch.sub)]:
    case(
        "RegTensor<T> a1, b1, d1; DeInterleave(a, a1, a, a); DeInterleave(b, b1, b, b); "
        f"{low}(m, d, a, b, all); {high}(m, d1, a1, b1, m, all); Interleave(d, d1, d, d1)",
        I32,
        lambda g, f=function: f(g.a.view(I64), g.b.view(I64)).view(I32),
    )
for function in (torch.lt, torch.gt, torch.eq, torch.le, torch.ge, torch.ne):
    case(
        f"Compare<T, CMPMODE::{function.__name__.upper()}>(m, a, b, m); Select(d, a, d, m)",
        F32,
        lambda g, f=function: torch.where(f(g.a, g.b) & g.on(), g.a, g.d),
        prepare=lambda g: (g.A.round_(), g.B.round_(), g.B[::5].fill_(torch.nan)),
    )

# Pairs of registers.
PAIRS = "Pair<T> x, y; LoadAlign(x, pa); LoadAlign(y, pb); "
for code, function in [
    ("Mul(x, x, y, m)", lambda g, a, b: torch.where(g.on(4), a * b, 0)),
    ("Compare<T, CMPMODE::LT>(m, x, y, all); Select(x, x, y, m)", lambda g, a, b: a.minimum(b)),
    ("ReduceSum(x, x, m)", lambda g, a, b: padded(a[g.on(4)].sum(0, True), 64)),
    ("Arange(x, 5)", lambda g, a, b: torch.arange(5, 69)),
    ("Interleave(y, x, x, y)", lambda g, a, b: weave(a, b)[64:]),
    (
        "Pack((RegTensor<uint32_t>&)y.reg[0], x); UnPack(x, (RegTensor<int32_t>&)y.reg[0])",
        lambda g, a, b: a.int().long(),
    ),
    (
        "Cast<T, int32_t, kCast<0, RoundMode::UNKNOWN>>(x, (RegTensor<int32_t>&)y.reg[1], all)",
        lambda g, a, b: b >> 32,
    ),
]:
    case(f"{PAIRS}{code}; StoreAlign(pd, x, all)", I64, lambda g, f=function: f(g, g.A[:64], g.B[:64]))
case(
    f"{PAIRS}Cast<float, T, kCast<0, RoundMode::CAST_RINT>>(d, x, all)",
    (F32, I64),
    lambda g: g.A[:64].float(),
)
case(f"{PAIRS}StoreAlign(pd, x, m)", I64, lambda g: torch.where(g.on(4), g.A[:64], g.D[:64]))
case(f"{PAIRS}Store(pd, x, 40)", I64, lambda g: torch.cat([g.A[:40], g.D[40:]]))
case(
    "Pair<T> x; Gather(x, pa, b, all); StoreAlign(pd, x, all)",
    (I64, I64, U32),
    lambda g: g.A[g.b.long()],
    prepare=indices_below(128),
)

# Casts.
ROUNDINGS = {"RINT": torch.round, "FLOOR": torch.floor, "CEIL": torch.ceil, "TRUNC": torch.trunc}


def cast(to, source, slot, mode, function, sat="NO_SAT", **options):
    def expected(g):
        wide = max(g.d.itemsize, g.a.itemsize)
        result = torch.zeros(256 // wide, wide // g.d.itemsize, g.d.itemsize, dtype=U8)
        taken = slot if g.a.itemsize < wide else 0
        values = function(g.a[taken :: wide // g.a.itemsize]).to(g.d.dtype).contiguous()
        result[:, slot - taken] = (
            values.view(U8).view(-1, g.d.itemsize) * g.on(wide, taken * g.a.itemsize)[:, None]
        )
        return result.flatten().view(g.d.dtype)

    trait = f"kCast<{slot}, RoundMode::CAST_{mode}, SatMode::{sat}>"
    case(f"Cast<DefaultType, T, {trait}>(d, a, m)", (to, source), expected, **options)


def large(given):
    given.A.mul_(200)


for to, source, slot in [(F32, F16, 1), (F32, BF16, 0), (F16, F32, 1), (BF16, F32, 0), (BF16, F16, 0)]:
    cast(to, source, slot, "RINT", lambda a: a)
for to, source, slot in [
    (F32, I32, 0),
    (F16, I8, 1),
    (I32, I8, 3),
    (I64, I32, 1),
    (F32, I64, 0),
    (F32, E4M3, 2),
]:
    cast(to, source, slot, "RINT", lambda a: a)
for mode, function in ROUNDINGS.items():
    cast(I32, F32, 0, mode, function)
cast(BF16, F32, 1, "TRUNC", lambda a: (a.view(I32) & -65536).view(F32))
cast(E5M2, F32, 3, "RINT", lambda a: a)
cast(U32, I16, 0, "NONE", lambda a: a.clamp(min=0))
case("Cast<float, T, AscendC::layoutZMrgZ>(d, a, all)", (F32, F16), lambda g: g.a[::2].float())
# The trait's saturation counts only while CTRL[60] is 0.
cast(I8, F16, 0, "RINT", lambda a: a.round().clamp(-128, 127), prepare=large)
cast(I8, F16, 1, "RINT", lambda a: a.round().int(), prepare=large, by_call=True)
cast(U8, I32, 2, "NONE", lambda a: a.clamp(0, 255), "SAT", by_call=True)
cast(E4M3, F32, 0, "RINT", lambda a: a.clamp(-448, 448), "SAT", prepare=large, by_call=True)
E2M1 = torch.tensor([0, 0.5, 1, 1.5, 2, 3, 4, 6])
E2M1 = torch.cat([E2M1, -E2M1])


def nibbles(packed):
    return weave(packed & 15, packed >> 4).long()


def in_slot(codes, slot):
    result = torch.zeros(64, 4, dtype=U8)
    result[:, slot] = codes[0::2] & 15 | (codes[1::2] & 15) << 4
    return result.flatten()


for types, slot, mode, function in [
    ((BF16, "fp4x2_e2m1_t"), 1, "NONE", lambda g: E2M1[nibbles(g.a[1::4])].bfloat16()),
    ((F16, "int4x2_t"), 3, "NONE", lambda g: ((nibbles(g.a[3::4]) ^ 8) - 8).half()),
    (("int4x2_t", F16), 2, "FLOOR", lambda g: in_slot(g.a.floor().long(), 2)),
    (
        ("fp4x2_e2m1_t", BF16),
        0,
        "TRUNC",
        lambda g: in_slot((g.a.abs()[:, None] >= E2M1[1:8]).sum(1) + 8 * (g.a < 0), 0),
    ),
    (("fp8_e8m0_t", BF16), 0, "NONE", lambda g: (g.a.view(I16) >> 7 & 255).view(U8)),
]:
    case(f"Cast<DefaultType, T, kCast<{slot}, RoundMode::CAST_{mode}>>(d, a, all)", types, function)
case(
    "Cast<DefaultType, T, kCast<0, RoundMode::CAST_HYBRID>>(b, a, all); "
    "Cast<T, DefaultType, kCast<0, RoundMode::UNKNOWN>>(d, b, all)",
    (F32, F32, "hifloat8_t"),
    lambda g: torch.tensor([1.125, 20, 16]),
    # With a threshold of 1 in its last bits the first goes up, and with the largest the second stays.
    prepare=setting("A", 1.0625, 16.25 + 2**-19, 19.5 + 0x3FFF * 2**-19),
)

# Loads and stores.
for dist, dtype, function in [
    ("BRC_B16", I16, lambda a: a[:1].repeat(128)),
    ("US_B8", U8, lambda a: a[:128].repeat_interleave(2)),
    ("DS_B16", I16, lambda a: a[:256:2]),
    ("UNPACK_B16", I16, lambda a: weave(a[:64], 0 * a[:64])),
    ("UNPACK4_B8", U8, lambda a: a[:64].int().view(U8)),
    ("BLK", I32, lambda a: a[:8].repeat(8)),
    ("E2B_B32", I32, lambda a: a[:8].repeat_interleave(8)),
]:
    case(f"LoadAlign<T, LoadDist::DIST_{dist}>(d, pa)", dtype, lambda g, f=function: f(g.A))
case("DataCopy<T, LoadDist::DIST_DINTLV_B32>(a, d, pa)", F32, lambda g: g.A[1:128:2])
case("for (int i = 0; i < 2; ++i) LoadAlign<T, kUpdate>(d, pa, 16)", F32, lambda g: g.A[16:80])
case("LoadAlign(d, pa, CreateAddrReg<T>(2, 16, 3, 32))", F16, lambda g: g.A[128:256])
case("Load(d, pa + 3)", F16, lambda g: g.A[3:131])
case(
    "LoadAlign<T, kBlocks>(d, pa, 3, CreateMask<T, MaskPattern::VL3>())",
    I16,
    lambda g: padded(g.A[:16], 128),
)
case("LoadAlign<T, kBlocks>(d, pa, 3, all)", I16, lambda g: g.A.view(-1, 16)[:24:3].flatten())
case("Gather(d, pa, b, m)", (F16, F16, U16), lambda g: g.masked(g.A[g.b.long()]), prepare=indices_below(512))
case(
    "Gather(d, pa, b, all)",
    (I16, I8, U16),
    lambda g: g.A[g.b.long()].short() & 255,
    prepare=indices_below(999),
)
case("Gather(d, a, b)", (F32, F32, U32), lambda g: g.a[g.b.long() % 64])
case(
    "GatherB(d, pa, b, CreateMask<T, MaskPattern::VL2>())",
    (F32, F32, U32),
    lambda g: padded(torch.cat([g.A[24:32], g.A[:8]]), 64),
    prepare=setting("B", 96, 0),
)
case("StoreAlign(pd, a, m)", F16, lambda g: g.masked(g.a, g.d))
case(
    "StoreAlign<T, StoreDist::DIST_FIRST_ELEMENT_B32>(pd + 1, a, m)",
    F32,
    lambda g: torch.cat([g.d[:1], g.a[:1], g.d[2:]]),
)
case(
    "StoreAlign<T, StoreDist::DIST_PACK_B32>(pd, a, m)",
    I16,
    lambda g: torch.cat([torch.where(g.on(4), g.a[::2], g.d[:64]), g.d[64:]]),
)
case("DataCopy<T, StoreDist::DIST_PACK4_B32>(pd, a, all)", U8, lambda g: torch.cat([g.a[::4], g.d[64:]]))
case("StoreAlign<T, StoreDist::DIST_INTLV_B16>(pd, a, b, m)", F16, lambda g: weave(g.a, g.b))
case(
    "StoreAlign<T, kBlocks>(pd, a, 2, all)",
    I32,
    lambda g: torch.cat([g.a.view(8, 8), g.D.view(-1, 8)[1:16:2]], 1).flatten(),
)
case(
    "Scatter(pd, a, b, m)",
    (F32, F32, U32),
    lambda g: g.D.index_put((g.b.long()[g.on()],), g.a[g.on()]),
    prepare=indices_below(256),
)
case(
    "UnalignReg in, out; ++pa; LoadUnAlignPre(in, pa); "
    "for (int i = 0; i < 3; ++i) { LoadUnAlign(a, in, pa, 50); StoreUnAlign(pd, a, out, 50); } "
    "StoreUnAlignPost(pd, out, 0)",
    F32,
    lambda g: torch.cat([g.A[1:151], g.D[150:]]),
)
case(
    "UnalignReg out; ClearSpr<AscendC::SpecialPurposeReg::AR>(); for (int i = 0; i < 2; ++i) { "
    "Squeeze<T, GatherMaskMode::STORE_REG>(d, i ? b : a, m); StoreUnAlign(pd, d, out); } "
    "StoreUnAlignPost(pd, out)",
    F16,
    lambda g: torch.cat([g.a[g.on()], g.b[g.on()], g.D[2 * g.on().sum() :]]),
)

# Masks, each stored as its 32 bytes.
BIT = torch.arange(256)
for code, function in [
    ("m = CreateMask<half, MaskPattern::M3>()", lambda g, m: BIT % 6 == 0),
    ("m = CreateMask<float, MaskPattern::Q>()", lambda g, m: (BIT % 4 == 0) & (BIT < 64)),
    (
        "uint32_t n = 40; UpdateMask<int64_t>(n); m = UpdateMask<half>(n)",
        lambda g, m: (BIT % 2 == 0) & (BIT < 16),
    ),
    ("m = MoveMask<half>()", lambda g, m: (BIT < 8) | (BIT // 8 == 17)),
    ("Not(m, m, CreateMask<half>())", lambda g, m: ~m & (BIT % 2 == 0)),
    ("MaskXor(m, m, CreateMask<float>(), all)", lambda g, m: m ^ (BIT % 4 == 0)),
    ("Select(m, CreateMask<half>(), all, m)", lambda g, m: ~m | (BIT % 2 == 0)),
    ("Pack<kHigh>(m, m)", lambda g, m: torch.cat([m[:128] & False, m[::2]])),
    ("UnPack<kHigh>(m, m)", lambda g, m: weave(m[128:], m[128:] & False)),
    (
        "Interleave<half>(all, m, m, all)",
        lambda g, m: torch.cat([m[128:].view(-1, 2), (BIT >= 0)[128:].view(-1, 2)], 1),
    ),
    ("DeInterleave<uint8_t>(all, m, m, m)", lambda g, m: m[1::2].repeat(2)),
    ("LoadAlign<T, MaskDist::DIST_US>(m, pa)", lambda g, m: (g.a[BIT // 16] >> BIT // 2 % 8) & 1),
    ("LoadAlign<T, MaskDist::DIST_DS>(m, pa)", lambda g, m: (g.a[BIT // 4] >> BIT * 2 % 8) & 1),
    (
        "MaskGenWithRegTensor<float, 3>(m, (RegTensor<float>&)a)",
        lambda g, m: (g.a[24 + BIT // 32] >> BIT // 4 % 8) & 1,
    ),
]:
    case(f"{code}; StoreAlign(pd, m)", U8, lambda g, f=function: bits(f(g, g.on(1)).flatten()))
case(
    "UnalignReg out; StoreUnAlign(pd, m, out); vstas(out, pd, 0, POST_UPDATE)",
    I32,
    lambda g: bits(g.on()).view(I32),
)

# Across lanes.
case("ReduceSum(d, a, m)", F16, lambda g: padded(tree(g.masked(g.a)), 128))
case("Reduce(d, a, m)", (I32, I16), lambda g: padded(g.masked(g.a).sum(0, True).int(), 64))
case("ReduceDataBlock(d, a, m)", F32, lambda g: padded(tree(g.masked(g.a), 8), 64))
case(
    "ReduceMinWithDataBlock(d, a, m)", I32, lambda g: padded(g.masked(g.a, 2**31 - 1).view(8, 8).amin(1), 64)
)
case("PairReduceElem(d, a, m)", F32, lambda g: padded(tree(g.masked(g.a), 32), 64))
case(
    "Reduce<ReduceType::MAX>(d, a, m)",
    F32,
    lambda g: torch.cat([(top := g.masked(g.a, -9).max(0, True))[0], top[1].int().view(F32)]),
    prepare=lambda g: g.A.round_().add_(0.0),
)
for kind, function in [("FREQUENCY", lambda counts: counts), ("ACCUMULATE", lambda counts: counts.cumsum(0))]:
    case(
        f"Histograms<T, uint16_t, HistogramsBinType::BIN1, HistogramsType::{kind}>("
        "(RegTensor<uint16_t>&)d, a, m)",
        (I16, U8),
        lambda g, f=function: g.d + f(g.a[g.on()].bincount(minlength=256))[128:].short(),
    )
case("Arange<T, IndexOrder::DECREASE_ORDER>(d, 10)", F16, lambda g: torch.arange(137, 9, -1).half())
case("DeInterleave(a, d, a, b)", I16, lambda g: torch.cat([g.a, g.b])[1::2])
case("Pack<uint8_t, T, kHigh>(d, a)", (U8, I16), lambda g: torch.cat([0 * g.d[:128], g.a.to(U8)]))
case("UnPack<int32_t, T, kHigh>(d, a)", (I32, I16), lambda g: g.a[64:].int())
case("GatherMask(d, a, m)", I32, lambda g: padded(g.a[g.on()], 64))
case(
    "constexpr auto add = Add<T, kMerging, RegTensor<T>>; "
    "constexpr auto least = ReduceMin<T, MaskMergeMode::ZEROING, RegTensor<T>>; "
    "add(d, a, b, m); least(d, d, m)",
    F32,
    lambda g: (g.a + g.b)[g.on()].amin(0, True),
)
case("Unsqueeze(d, m)", I16, lambda g: (g.on().cumsum(0) - g.on().long()).short())


@cache
def source():
    arms = "\n".join(f"if (number == {number}) Case{number}(ub, m, all);" for number in range(len(LINES)))
    return SOURCE.replace("CASES", "\n".join(LINES)).replace("ARMS", arms)


@pytest.mark.parametrize(("number", "dtypes", "expected", "steps", "prepare", "by_call"), CASES)
def test_call_on_registers(number, dtypes, expected, steps, prepare, by_call):
    torch.manual_seed(number)
    given = Given(dtypes, prepare)
    memory = torch.cat([each.view(U8) for each in (given.D, given.A, given.B, given.flags)])
    outcome = run_kernel(source(), "run", memory, number, int(by_call), arch="dav-3510")
    assert outcome.findings == []
    wanted = expected(given)
    result = outcome.tensors[0].view(given.D.dtype)[: len(wanted)]
    if wanted.itemsize == 1 or wanted.dtype == U32:
        result, wanted = result.view(U8), wanted.contiguous().view(U8)
    assert_same(result, wanted, steps)
