"""The compiler's intrinsics on pointers into UB, against torch."""

import operator

import numpy as np
import pytest
import torch
from emulated import Fresh, run_kernel
from snippets import (
    BF16,
    F16,
    F32,
    I8,
    I16,
    I32,
    I64,
    U8,
    U16,
    U32,
    Statements,
    assert_same,
    noise,
    places,
    random_mask,
)

STATEMENTS = Statements()
POINTERS = "".join(
    f"[[maybe_unused]] auto {name.upper()} = (__ubuf__ decltype({name})::PrimType*){name}.GetPhyAddr(); "
    for name in "dabc"
)
MASKED = "set_vector_mask(bits[1], bits[0]); "
ALL = [-1, -1]
NOTHING = torch.zeros(1)


def statement(code, *dtypes):
    """D, A, B and C point to the buffers."""
    return STATEMENTS.add(POINTERS + MASKED + code, *dtypes, only_on="dav-2201")


def one_of(calls, *dtypes):
    """p[2] chooses among the calls."""
    return statement("".join(f"if (p[2] == {i}) {call}; " for i, call in enumerate(calls)), *dtypes)


def bits_of(tensor):
    return torch.from_numpy(np.unpackbits(tensor.view(U8).numpy(), bitorder="little")).bool()


OF_TWO = {
    "vadd": lambda d, a, b: a + b,
    "vsub": lambda d, a, b: a - b,
    "vmul": lambda d, a, b: a * b,
    "vdiv": lambda d, a, b: a / b,
    "vmax": lambda d, a, b: a.maximum(b),
    "vmin": lambda d, a, b: a.minimum(b),
    "vaddrelu": lambda d, a, b: (a + b).relu(),
    "vsubrelu": lambda d, a, b: (a - b).relu(),
    "vmadd": lambda d, a, b: a * d + b,
    "vmaddrelu": lambda d, a, b: (a * d + b).relu(),
    "vmla": lambda d, a, b: a * b + d,
}
OF_ONE = {
    "vabs(D, A": lambda d, a: a.abs(),
    "vexp(D, A": lambda d, a: a.exp(),
    "vln(D, A": lambda d, a: a.log(),
    "vrelu(D, A": lambda d, a: a.relu(),
    "vsqrt(D, A": lambda d, a: a.sqrt(),
    "vcopy(D, A": lambda d, a: a,
    "vadds(D, A, 3": lambda d, a: a + 3,
    "vmuls(D, A, 3": lambda d, a: a * 3,
    "vmaxs(D, A, 3": lambda d, a: a.clamp(min=3),
    "vmins(D, A, 3": lambda d, a: a.clamp(max=3),
    "vlrelu(D, A, 3": lambda d, a: a.where(a > 0, a * 3),
    "vaxpy(D, A, 3": lambda d, a: a * 3 + d,
    "vector_dup(D, 3": lambda d, a: torch.full_like(a, 3),
}
ON_BITS = {
    "vand(D, A, B, 2, 1, 1, 1, 8, 8, 8)": operator.and_,
    "vor(D, A, B, 2, 1, 1, 1, 8, 8, 8)": operator.or_,
    "vnot(D, A, 2, 1, 1, 8, 8)": lambda a, b: ~a,
    "vshr(D, A, 3, 2, 1, 1, 8, 8, false)": lambda a, b: a >> 3,
    "vshr(D, A, 3, 2, 1, 1, 8, 8, true)": lambda a, b: (a >> 3) + (a >> 2 & 1),
    "vshl(D, A, 0, 2, 1, 1, 8, 8)": lambda a, b: a,
}
with_two_sources = one_of([f"{name}(D, A, B, 3, 2, 1, 3, 16, 9, 0)" for name in OF_TWO], F32)
with_one_source = one_of([f"{start}, 2, 2, 3, 16, 300)" for start in OF_ONE], F32)
on_bits = one_of(ON_BITS, I16)


@pytest.mark.parametrize(("index", "function"), list(enumerate(OF_TWO.values())), ids=list(OF_TWO))
def test_two_sources_with_a_mask_and_strides(rng, index, function):
    d, a, b = (noise(F32).round() for _ in range(3))
    words, lanes = random_mask(rng, 64)
    written, expected = places(F32, lanes, 3, 2, 16), d.clone()
    expected[written] = function(d[written], a[places(F32, lanes, 3, 1, 9)], b[places(F32, lanes, 3, 3, 0)])
    after = with_two_sources(d, a, b, p=[*words, index])
    assert after.kinds == []
    assert_same(after.d, expected)


@pytest.mark.parametrize(("index", "function"), list(enumerate(OF_ONE.values())), ids=list(OF_ONE))
def test_one_source_takes_a_repeat_stride_above_255(rng, index, function):
    d, a = noise(F32).round(), noise(F32).round()
    words, lanes = random_mask(rng, 64)
    written, expected = places(F32, lanes, 2, 2, 16), d.clone()
    expected[written] = function(d[written], a[places(F32, lanes, 2, 3, 300)])
    after = with_one_source(d, a, p=[*words, index])
    assert after.kinds == []
    assert_same(after.d, expected, steps=2)


@pytest.mark.parametrize(("index", "function"), list(enumerate(ON_BITS.values())), ids=list(ON_BITS))
def test_bits(rng, index, function):
    a, b = noise(I16), noise(I16)
    assert_same(on_bits(NOTHING, a, b, p=[*ALL, index]).d[:256], function(a, b)[:256])


counted = statement("set_mask_count(); set_vector_mask(0, p[2]); vadd(D, A, B, 1, 1, 1, 1, 8, 8, 8)", F16)


def test_a_counting_mask_gives_the_length(rng):
    d, a, b, count = noise(F16), noise(F16), noise(F16), rng.randint(200, 5000)
    assert_same(counted(d, a, b, p=[*ALL, count]).d, torch.cat([(a + b)[:count], d[count:]]))


ROUNDINGS = {
    "r": torch.round,
    "f": torch.floor,
    "c": torch.ceil,
    "a": lambda x: (x.abs() + 0.5).floor() * x.sign(),
    "z": torch.trunc,
}
rounded = one_of([f"vconv_f322s32{letter}(D, A, 4, 1, 1, 8, 8)" for letter in ROUNDINGS], I32, F32)


@pytest.mark.parametrize(("index", "function"), list(enumerate(ROUNDINGS.values())), ids=list(ROUNDINGS))
def test_the_last_letter_of_a_conversion_is_its_rounding(rng, index, function):
    a = (noise(F32) * 4).round() / 4
    assert_same(rounded(NOTHING, a, p=[*ALL, index]).d[:256], function(a)[:256].to(I32))


@pytest.mark.parametrize(
    ("run", "to", "source"),
    [
        pytest.param(statement(f"{name}(D, A, 2, 1, 1, {strides})", to, source), to, source, id=name)
        for name, to, source, strides in (
            ("vconv_f322f16", F16, F32, "4, 8"),
            ("vconv_f322bf16r", BF16, F32, "4, 8"),
            ("vconv_bf162f32", F32, BF16, "8, 4"),
            ("vconv_s82f16", F16, I8, "8, 4"),
            ("vconv_s322s64", I64, I32, "8, 4"),
            ("set_deqscale(half(1)); vconv_deq", F16, I32, "4, 8"),
        )
    ],
)
def test_conversions(rng, run, to, source):
    a, count = noise(F32, -100, 100).to(source), 512 // max(to.itemsize, source.itemsize)
    after = run(NOTHING, a, p=ALL)
    assert after.kinds == []
    assert_same(after.d[:count], a[:count].to(to))


MODES = ["lt", "gt", "eq", "le", "ge", "ne"]
compared = one_of(
    [
        f"{{ vcmpv_{mode}(D, A, B, 3, 1, 1, 1, 8, 8, 8); vcmpvs_{mode}(C, A, 1, 3, 1, 1, 8, 8); "
        f"vcmp_{mode}(A, B, 1, 1, 1, 1, 8, 8, 8); get_cmpmask(D + 64); }}"
        for mode in MODES
    ],
    *(U8, F16, F16, U8),
)


@pytest.mark.parametrize(("index", "mode"), list(enumerate(MODES)))
def test_comparisons(rng, index, mode):
    a, b, holds = noise(F16).round(), noise(F16).round(), getattr(operator, mode)
    after = compared(NOTHING, a, b, p=[*ALL, index])
    assert after.kinds == []
    assert_same(bits_of(after.d)[:384], holds(a, b)[:384])
    assert_same(bits_of(after.c)[:384], holds(a, 1)[:384])
    assert_same(bits_of(after.d)[512:640], holds(a, b)[:128])


selected = one_of(
    [
        "{ set_cmpmask(C); vsel(D, A, B, 2, 1, 1, 1, 8, 8, 8); }",
        "{ set_cmpmask(B); vsel(D, A, C, 2, 1, 1, 1, 8, 8, 8, 1); }",
        "{ vector_dup((__ubuf__ uint32_t*)D, (uint64_t)C, 1, 1, 1, 8, 0); set_cmpmask(D); "
        "vsel(D, A, B, 2, 1, 1, 1, 8, 8, 8, 2); }",
    ],
    *(F32, F32, F32, U8),
)


@pytest.mark.parametrize("mode", range(3))
def test_each_mode_of_selection_has_its_use_of_the_compare_register(rng, mode):
    a, b, c = noise(F32), noise(F32), noise(U8)
    chosen = bits_of(c)[torch.arange(128) % (64 if mode == 0 else 128)]
    after = selected(NOTHING, a, b, c, p=[*ALL, mode])
    assert after.kinds == []
    assert_same(after.d[:128], a[:128].where(chosen, b[0] if mode == 1 else b[:128]))


REDUCTIONS = {
    "vcadd(D, A, 4, 1, 1, 8, false)": lambda a: a.view(4, 64).sum(1),
    "vcmax(D, A, 4, 1, 1, 8, ONLY_VALUE)": lambda a: a.view(4, 64).amax(1),
    "vcmin(D, A, 4, 1, 1, 8, Order_t::ONLY_INDEX)": lambda a: a.view(4, 64).argmin(1).to(I32).view(F32),
    "vcgadd(D, A, 4, 1, 1, 8)": lambda a: a.view(32, 8).sum(1),
    "vcgmax(D, A, 4, 1, 1, 8)": lambda a: a.view(32, 8).amax(1),
    "vcgmin(D, A, 4, 1, 1, 8)": lambda a: a.view(32, 8).amin(1),
    "vcpadd(D, A, 4, 1, 1, 8)": lambda a: a.view(128, 2).sum(1),
    "vbrcb(D, A, 1, 8, 2)": lambda a: a[:16].repeat_interleave(8),
    "copy_ubuf_to_ubuf(D, A, 0, 2, 1, 3, 0)": lambda a: torch.cat([a[:8], a[32:40]]),
    "vreducev2(D, A, nullptr, 4, 1, 2, 8, 0)": lambda a: a[1::2],
}
reduced = one_of(REDUCTIONS, F32)


@pytest.mark.parametrize(("index", "function"), list(enumerate(REDUCTIONS.values())), ids=list(REDUCTIONS))
def test_reductions_and_moves(rng, index, function):
    d, a = noise(F32), (noise(F32) * 100).round()
    expected = function(a[:256])
    after = reduced(d, a, p=[*ALL, index])
    assert after.kinds == []
    assert_same(after.d, torch.cat([expected, d[len(expected) :]]))


COUNT = "set_mask_count(); set_vector_mask(0, p[2]); "
accumulated = statement(COUNT + "vcadd(D, A, 1, 1, 1, 8, true); result = get_acc_val()", F32)
kept = statement(
    COUNT + "vreducev2(D, A, B, 1, 1, 0, 0, 0); result = get_rsvd_cnt(); vcopy(C, A, 1, 1, 1, 8, 8)", I32
)


def test_a_sum_of_all_repeats_goes_to_the_accumulator(rng):
    a, count = noise(F32).round(), rng.randint(100, 4000)
    after = accumulated(NOTHING, a, p=[*ALL, count])
    assert torch.tensor([after.result]).view(F32)[0] == a[:count].sum()


def test_keeping_by_bits_counts_and_leaves_the_mask_as_it_was(rng):
    a, b, count = noise(I32), noise(I32), rng.randint(100, 1000)
    after, expected = kept(NOTHING, a, b, p=[*ALL, count]), a[:count][bits_of(b)[:count]]
    assert after.result == len(expected)
    assert_same(after.d[: len(expected)], expected)
    assert_same(after.c[:count], a[:count])


gathered = statement(
    "vgather(D, B, (uint64_t)(A + 1), 8, 2); vgatherb((__ubuf__ uint32_t*)D + 128, C, (uint64_t)A, 8, 1, 1)",
    *(F32, F32, U32),
)


def test_gathers(rng):
    a, elements, blocks = noise(F32), torch.randint(4000, (128,)), torch.randint(500, (8,))
    after = gathered(NOTHING, a, (4 * elements).to(I32), (32 * blocks).to(I32), p=ALL)
    assert after.kinds == []
    assert_same(after.d[:192], torch.cat([a[elements + 1], a.view(-1, 8)[blocks].flatten()]))


transposed = statement(
    "vtranspose(D, A); uint64_t at[32]; "
    "for (int i = 0; i < 32; ++i) at[i] = (uint64_t)((i < 16 ? C : A - 256) + 16 * i); "
    "for (int i = 0; i < p[2]; ++i) set_va_reg_sb(ub_addr8_t(i), at + 8 * i); "
    "scatter_vnchwconv_b16(VA0, VA2, 1, 0, 0)",
    U16,
)


def test_transposes(rng):
    a = noise(I16)
    after = transposed(NOTHING, a, p=[*ALL, 4])
    assert after.kinds == []
    for result in (after.d, after.c):
        assert_same(result.view(I16)[:256].view(16, 16), a[:256].view(16, 16).T)
    assert transposed(NOTHING, a, p=[*ALL, 3]).kinds == ["parameter_invalid"]


merged = statement(
    "vbitsort(C, A, B, 2); __ubuf__ float* queues[4] = {C, C + 64}; "
    "vmrgsort4(D, queues, 32 | 32 << 16, 1 | 3 << 8); result = get_vms4_sr()",
    *(F32, F32, U32, F32),
)


def test_sorting(rng):
    a = noise(F32)
    after, expected = merged(NOTHING, a, torch.arange(64, dtype=I32), p=ALL), a[:64].sort(descending=True)
    assert (after.kinds, after.result) == ([], 32 | 32 << 16)
    assert_same(after.d[:128:2], expected.values)
    assert_same(after.d.view(I32)[1:128:2], expected.indices.to(I32))


SCALARS = {
    "clz(p[3])": lambda word: 64 - word.bit_length(),
    "sflbits(p[3])": lambda word: 63 - word.bit_length(),
    "bcnt1(p[3])": int.bit_count,
    "bcnt0(p[3])": lambda word: 64 - word.bit_count(),
    "sff1(p[3])": lambda word: (word & -word).bit_length() - 1,
    "sff0(p[3])": lambda word: (~word & word + 1).bit_length() - 1,
    "sbitset1(p[3], 60)": lambda word: word | 1 << 60,
    "sbitset0(p[3], 4)": lambda word: word & ~16,
    "(set_ctrl(sbitset1(get_ctrl(), 3)), set_ctrl(sbitset0(get_ctrl(), 3)), get_ctrl() & 8)": lambda word: 0,
}
scalars = one_of([f"result = {call}" for call in SCALARS], F32)


@pytest.mark.parametrize(("index", "function"), list(enumerate(SCALARS.values())), ids=list(SCALARS))
def test_scalars(rng, index, function):
    for word in (0b110000, 0b10111, rng.getrandbits(50)):
        assert scalars(p=[*ALL, index, word]).result == function(word)


PADDED = """
#include "kernel_operator.h"
using namespace AscendC;
extern "C" __global__ __aicore__ void padded(__gm__ float* x, __gm__ float* y) {
  GlobalTensor<float> in, out;
  in.SetGlobalBuffer(x);
  out.SetGlobalBuffer(y);
  const LocalTensor<float> rows(TPosition::VECIN, 0, 24);
  SetPadValue(7.0f);
  for (int row = 0; row < 3; ++row) DataCopyPad(rows[8 * row], in, {1, 4, 0, 0, 0}, {row == 1, 0, 7, 9});
  PipeBarrier<PIPE_ALL>();
  DataCopy(out, rows, 24);
}
"""


def test_the_pad_value_lasts_until_a_copy_gives_its_own():
    outcome = run_kernel(PADDED, "padded", torch.ones(8), Fresh((3, 8)))
    assert outcome.kinds == []
    assert outcome.tensors[1].tolist() == [[1, *[value] * 7] for value in (7, 9, 9)]


COPIES = """
extern "C" __global__ __aicore__ void copies(__gm__ float* x, __gm__ float* y, __gm__ float* sums,
                                             int64_t mistake) {
  auto* ub = (__ubuf__ float*)get_imm(0);
  if (mistake != 1) set_mov_pad_val(0x40e00000);
  copy_gm_to_ubuf_align_b32(ub, x, 0, 2, 20, 1, 2, 4, 0);
  copy_gm_to_ubuf(ub + 16, x, 0, 2, 1, 1, 0);
  if (mistake != 2) pipe_barrier(PIPE_ALL);
  set_atomic_add();  // Only a type turns the mode on.
  copy_ubuf_to_gm(y, ub, 0, 1, 4, 0, 0);
  set_atomic_f32();
  copy_ubuf_to_gm_align_b32(sums, ub + 16, 0, 2, 12, 0, 0, 0, 4);
  set_atomic_none();
  if (mistake == 3) trap();
  if (mistake == 4) copy_gm_to_ubuf((__ubuf__ float*)(192 * 1024 - 32), x, 0, 1, 2, 0, 0);
  sums[63] = 1;
  dcci(sums + 63, SINGLE_CACHE_LINE);
}
"""


def copies(mistake):
    source = "// flags: --cce-auto-sync=off --cce-no-dcache-flush\n" + COPIES
    return run_kernel(source, "copies", torch.arange(24.0), Fresh(32), torch.ones(64) * 100, mistake)


def test_copies_need_no_header():
    outcome = copies(0)
    assert outcome.kinds == []
    padded = [7, 0, 1, 2, 3, 4, 7, 7, 7, 6, 7, 8, 9, 10, 7, 7]
    assert outcome.tensors[1].tolist() == [*padded, *range(8), *range(16, 24)]
    assert outcome.tensors[2].tolist() == [100, 101, 102, 100, 116, 117, 118, *[100] * 56, 1]


@pytest.mark.parametrize(
    ("mistake", "kind"),
    [(1, "output_uninitialised"), (2, "pipe_hazard"), (3, "trap"), (4, "ub_out_of_bounds")],
)
def test_the_rules_hold_for_intrinsics(mistake, kind):
    assert kind in copies(mistake).kinds
