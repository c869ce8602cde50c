"""The C API's calls on UB and its copies, against torch."""

import operator
import re
import subprocess

import pytest
import torch
from emulated import run_kernel
from snippets import F16, F32, I16, I32, U8, U32, Statements, assert_same, noise, places, random_mask

from orchestrator.emulator.estimates.costs import costs_of
from orchestrator.emulator.toolchain import SOURCE_DIR
from orchestrator.model.chips import find_chip
from orchestrator.system import tools

STATEMENTS = Statements("c_api/asc_simd.h")
POINTERS = "".join(
    f"[[maybe_unused]] auto {name.upper()} = (__ubuf__ decltype({name})::PrimType*){name}.GetPhyAddr(); "
    for name in "dabc"
)


def one_of(calls, *dtypes):
    """D, A, B and C point to the buffers, p[2] chooses among the calls, and n is p[3]."""
    choices = "".join(f"if (p[2] == {i}) {{ {call}; }} " for i, call in enumerate(calls))
    start = "[[maybe_unused]] const uint32_t n = p[3]; asc_set_vector_mask(bits[1], bits[0]); "
    return STATEMENTS.add(POINTERS + start + choices, *dtypes, only_on="dav-2201")


COUNTED = {
    "asc_add(D, A, B, n)": lambda d, a, b, s: a + b,
    "asc_sub_sync(D, A, B, n)": lambda d, a, b, s: a - b,
    "asc_div(D, A, B, n)": lambda d, a, b, s: a / b,
    "asc_max(D, A, B, n)": lambda d, a, b, s: a.maximum(b),
    "asc_fma(D, A, B, n)": lambda d, a, b, s: a * b + d,
    "asc_mul_add(D, A, B, n)": lambda d, a, b, s: a * d + b,
    "asc_sub_relu(D, A, B, n)": lambda d, a, b, s: (a - b).relu(),
    "asc_abs(D, A, n)": lambda d, a, b, s: a.abs(),
    "asc_exp_sync(D, A, n)": lambda d, a, b, s: a.exp(),
    "asc_sub_scalar(D, A, s, n)": lambda d, a, b, s: a - s,
    "asc_mul_scalar(D, A, s, n)": lambda d, a, b, s: a * s,
    "asc_leakyrelu(D, A, s, n)": lambda d, a, b, s: torch.where(a < 0, a * s, a),
    "asc_axpy(D, A, s, n)": lambda d, a, b, s: a * s + d,
    "asc_duplicate(D, s, n)": lambda d, a, b, s: torch.full_like(a, s),
    "asc_float2float_rd(D, A, n)": lambda d, a, b, s: a.floor(),
    "asc_float2float_rn(D, A, n)": lambda d, a, b, s: a.round(),
}
counted = one_of(COUNTED, F32)


@pytest.mark.parametrize("call", COUNTED)
def test_count_forms(rng, call):
    d, a, b, count = noise(F32), noise(F32), noise(F32), rng.randint(65, 4000)
    after = counted(d, a, b, p=[0, 1, list(COUNTED).index(call), count], s=1.5)
    torch.testing.assert_close(after.d[:count], COUNTED[call](d, a, b, 1.5)[:count])
    assert_same(after.d[count:], d[count:])
    assert after.kinds == []


strided = one_of(
    [
        "asc_mul(D, A, B, 3, 2, 1, 3, 17, 9, 30)",
        "asc_add_scalar(D, A, s, 3, 2, 1, 17, 9)",
        "asc_duplicate(D, s, 3, 2, 17)",
        "asc_duplicate(B, s, 5); asc_copy(D, A, 1, 1, 1, 8, 8)",
    ],
    I16,
)


def test_repeat_forms_take_the_mask_and_their_strides(rng):
    d, a, b, (words, lanes) = noise(I16), noise(I16), noise(I16), random_mask(rng, 128)
    first, second = a[places(I16, lanes, 3, 1, 9)], b[places(I16, lanes, 3, 3, 30)]
    for choice, values in enumerate([first * second, first + 7, 7]):
        expected = d.clone()
        expected[places(I16, lanes, 3, 2, 17)] = values
        assert_same(strided(d, a, b, p=[*words, choice], s=7).d, expected)


def test_a_count_stays_in_the_masks_bits(rng):
    d, a = noise(I16), noise(I16)
    assert (strided(d, a, p=[-1, -1, 3]).d != d).nonzero().flatten().tolist() == [0, 2]


narrowing = one_of(["asc_float2half_rn(D, A, n)"], F16, F32)
widening = one_of(["asc_half2float(D, A, n)", "asc_fma(D, A, B, n)"], F32, F16)


def test_count_forms_keep_operands_of_two_widths_dense(rng):
    wide, narrow, other = noise(F32), noise(F16), noise(F16)
    assert_same(narrowing(narrow, wide, p=[0, 0, 0, 333]).d[:333], wide[:333].half())
    assert_same(widening(wide, narrow, p=[0, 0, 0, 333]).d[:333], narrow[:333].float())
    expected = wide[:333] + narrow[:333].float() * other[:333].float()
    torch.testing.assert_close(widening(wide, narrow, other, p=[0, 0, 1, 333]).d[:333], expected)


to_bytes = one_of(["asc_mul_cast_half2uint8(D, A, B, n)"], U8, F16)
relu_to_half = one_of(["asc_sub_relu(D, A, B, n)"], F16, F32)
quantised = one_of(["asc_set_deq_scale(0.5f, 3, false); asc_deq_int162b8_h(D, A, n)"], U8, I16)


def test_calls_that_compute_and_narrow(rng):
    a, b, p = noise(F32), noise(F32), [0, 0, 0, 320]
    assert_same(relu_to_half(noise(F16), a, b, p=p).d[:320], (a - b).relu().half()[:320])
    small = torch.arange(len(noise(F16))) % 16
    assert_same(to_bytes(noise(U8), small.half(), small.half(), p=p).d[:320], (small * small).to(U8)[:320])
    expected = noise(U8)
    after = quantised(expected.clone(), (2 * small).to(I16), p=p)
    expected[:640].view(-1, 32)[:, 16:] = small[:16] + 3
    assert_same(after.d, expected)


REDUCTIONS = {
    "asc_repeat_reduce_sum(D, A, n)": lambda a: a.view(-1, 64).sum(1),
    "asc_repeat_reduce_max_only_value(D, A, n)": lambda a: a.view(-1, 64).amax(1),
    "asc_repeat_reduce_min_only_value(D, A, 8, 1, 1, 8)": lambda a: a.view(-1, 64).amin(1),
    "asc_datablock_reduce_max(D, A, n)": lambda a: a.view(-1, 8).amax(1),
    "asc_pair_reduce_sum_sync(D, A, n)": lambda a: a.view(-1, 2).sum(1),
}
reducing = one_of(REDUCTIONS, F32)


@pytest.mark.parametrize("call", REDUCTIONS)
def test_reductions(rng, call):
    a = noise(F32)
    expected = REDUCTIONS[call](a[:512])
    after = reducing(a, a, p=[-1, -1, list(REDUCTIONS).index(call), 512])
    torch.testing.assert_close(after.d[: len(expected)], expected)


COMPARISONS = {name: getattr(operator, name) for name in ("lt", "gt", "eq", "le", "ge", "ne")}
selecting = one_of(
    [f"asc_{name}_sync(A, B, 1, 1, 1, 1, 8, 8, 8); asc_select(D, A, C, 64)" for name in COMPARISONS]
    + [
        "asc_gt_scalar_sync((__ubuf__ uint8_t*)B, A, s, 1, 1, 1, 8, 8); asc_set_cmp_mask(B); asc_sync(); "
        "asc_select(D, A, C, 64)"
    ],
    F32,
)


def test_comparing_and_selecting(rng):
    a, b, c = noise(F32).round(), noise(F32).round(), noise(F32)
    for choice, holds in enumerate([*(compare(a, b) for compare in COMPARISONS.values()), a > 1]):
        assert_same(selecting(a, a, b, c, p=[-1, -1, choice], s=1).d[:64], torch.where(holds, a, c)[:64])


reordering = one_of(
    ["asc_gather(D, A + 3, B, n)", "asc_reduce_sync(D, A, B, n); result = asc_get_rsvd_count()"], U32
)


def test_gathering_and_keeping(rng):
    a, indices = noise(I32), torch.randint(4000, (300,), dtype=I32)
    assert_same(reordering(a, a, indices * 4, p=[0, 0, 0, 300]).d[:300].view(I32), a[3:][indices])
    after = reordering(a, a, torch.full((64,), 0b0110, dtype=U8), p=[0, 0, 1, 64])
    assert after.result == 16
    assert_same(after.d[:16].view(I32), a[:64].view(8, 8)[:, 1:3].flatten())


COPIES = """
#include "c_api/asc_simd.h"
extern "C" __global__ __vector__ void copy(__gm__ float* in, __gm__ float* out, int64_t form) {
  __ubuf__ float ub[256];
  asc_copy_gm2ub_sync(ub, out, sizeof(ub));
  asc_set_copy_pad_val(-1.0f);
#if __NPU_ARCH__ == 2201
  if (form == 0) asc_copy_gm2ub(ub, in, 3, 1, 2, 1);
  if (form == 1) asc_copy_gm2ub_align(ub, in, 3, 20, 1, 2, 76, 1);
  if (form == 2) return asc_copy_ub2gm_align(out + 1, ub, 3, 20, 0, 0, 1, 76);
#else
  if (form == 0) asc_copy_gm2ub(ub, in, 3, 32, 96, 64);
  if (form == 1) asc_copy_gm2ub_align(ub, in, 3, 20, 1, 2, true, 0, 96, 64);
  constexpr auto kHint = asc_store_l2_cache_mode::NOTALLOC_CLEAN;
  if (form == 2) return asc_copy_ub2gm_align(out + 1, ub, 3, 20, kHint, 96, 64);
  if (form == 3) copy_gm_to_ubuf_align_v2(ub, in, 0, 3, 20, 0, 0, true, 0, 96, 20);
  if (form == 4) {
    asc_set_gm2ub_loop_size(2, 3);
    asc_set_gm2ub_loop1_stride(400, 32);
    asc_set_gm2ub_loop2_stride(4, 64);
    asc_copy_gm2ub_align(ub, in, 32);
  }
  if (form == 5) {
    asc_ndim_pad_count_config margins;
    margins.loop1_rp_count = 1;
    asc_set_ndim_pad_count(margins);
    asc_set_ndim_pad_value(-2.0f);
    asc_set_ndim_loop0_stride(1, 10);
    asc_set_ndim_loop1_stride(8, 1);
    asc_ndim_copy_gm2ub(ub, in, 5, 3, 1, 1, 1, 1, 2, true, 0);
  }
#endif
  asc_sync();
  asc_copy_ub2gm(out, ub, sizeof(ub));
}
"""


def copied(form, arch):
    source, before = torch.rand(256), torch.arange(256.0)
    outcome = run_kernel(COPIES, "copy", source, before, form, arch=arch)
    assert outcome.kinds == []
    return source, before, outcome.tensors[1]


@pytest.mark.parametrize("arch", ["dav-2201", "dav-3510"])
def test_the_same_rows_in_each_chips_units(rng, arch):
    source, expected, actual = copied(0, arch)
    expected[:48].view(3, 16)[:, :8] = source[:72].view(3, 24)[:, :8]
    assert_same(actual, expected)
    source, expected, actual = copied(1, arch)
    expected[:48].view(3, 16)[:, :8] = torch.nn.functional.pad(
        source[:72].view(3, 24)[:, :5], (1, 2), value=-1
    )
    assert_same(actual, expected)
    _, expected, actual = copied(2, arch)
    expected[1:73].view(3, 24)[:, :5] = torch.arange(48.0).view(3, 16)[:, :5]
    assert_same(actual, expected)


def test_bursts_that_follow_each_other_are_padded_once(rng):
    source, expected, actual = copied(3, "dav-3510")
    expected[:16] = torch.cat([source[:72].view(3, 24)[:, :5].flatten(), torch.tensor([-1.0])])
    assert_same(actual, expected)


def test_loops_repeat_a_copy(rng):
    source, expected, actual = copied(4, "dav-3510")
    expected[:48] = source.as_strided((3, 2, 8), (1, 100, 1)).flatten()
    assert_same(actual, expected)


def test_a_copy_along_axes_transposes_and_pads(rng):
    source, expected, actual = copied(5, "dav-3510")
    rows = source.as_strided((3, 5), (1, 10))
    expected[:32] = torch.nn.functional.pad(rows, (1, 2, 0, 1), value=-2).flatten()
    assert_same(actual, expected)


def test_every_vector_call_has_a_cost():
    headers = "".join(f'#include "ascendc/c_api/vector_{part}.h"\n' for part in ("arithmetic", "lanes"))
    command = [
        tools.host_compiler(),
        "-E",
        "-D__NPU_ARCH__=2201",
        "-I",
        SOURCE_DIR / "include",
        "-x",
        "c++",
        "-",
    ]
    text = subprocess.run(command, input=headers, capture_output=True, text=True, check=True).stdout
    names = set(re.findall(r'\{"(asc_\w+)", site\}', text)) - {"asc_set_deq_scale", "asc_set_va_reg"}
    costs = costs_of(find_chip("dav-2201"))
    assert len(names) > 300
    assert {name for name in names if costs.of_instruction(name) is None} == set()
    for ours, older in [
        ("asc_exp_sync", "Exp"),
        ("asc_add_scalar", "Adds"),
        ("asc_gather_datablock", "Gatherb"),
    ]:
        assert costs.of_instruction(ours).narrow_cycles == costs.instructions[older].narrow_cycles
