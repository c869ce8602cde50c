"""The C API's calls on registers, against torch. Those of Reg test the mechanisms beneath."""

import pytest
import torch
from emulated import run_kernel

# x and y start as the first two registers of the input, and z is stored under `mask`, which has 50 lanes.
LANES = {
    "asc_sub(z, x, y, mask)": lambda x, y: x - y,
    "asc_abs_sub(z, x, y, mask)": lambda x, y: (x - y).abs(),
    "asc_leakyrelu(z, x, 0.25f, mask)": lambda x, y: torch.where(x > 0, x, x / 4),
    "z = y; asc_axpy(z, x, 2, mask)": lambda x, y: 2 * x + y,
    "z = y; asc_madd(z, x, y, mask)": lambda x, y: y * x + y,
    "asc_exp_sub(z, x, y, mask)": lambda x, y: (x - y).exp(),
    "asc_ceil(z, x, mask)": lambda x, y: x.ceil(),
    "asc_arange_descend(z, 3)": lambda x, y: torch.arange(66.0, 2, -1),
    "asc_lt_scalar(other, x, 0, mask); asc_select(z, x, y, other)": lambda x, y: torch.where(x < 0, x, y),
    "z = y; asc_copy(z, x, asc_create_mask_b32(PAT_M4))": lambda x, y: x.where(torch.arange(64) % 4 == 0, y),
    "asc_reduce_sum(y, x, mask); asc_duplicate(z, y, mask)": lambda x, y: x[:50].sum().expand(64),
    "asc_deintlv(y, z, x, y)": lambda x, y: torch.cat([x, y])[1::2],
    "asc_loadalign(z, in, 8)": lambda x, y: torch.cat([x, y])[8:],
    "asc_loadalign_brc_elem(z, in + 3)": lambda x, y: x[3].expand(64),
    "asc_loadalign_postupdate(z, in, 64); asc_loadalign(z, in)": lambda x, y: y,
    "asc_loadalign(z, in, 2, 1, mask)": lambda x, y: torch.cat([x, y]).view(8, 2, 8)[:, 1].flatten(),
    "asc_load(z, in + 5)": lambda x, y: torch.cat([x, y])[5:],
    "vector_int32_t i; asc_arange(i, 7); asc_gather(z, in, (vector_uint32_t&)i, mask)": lambda x, y: x[7:],
    "vector_half h; asc_float2half_rn_v2(h, x, mask); "
    "asc_half2float_v2(z, h, asc_create_mask_b16(PAT_ALL))": (lambda x, y: x.half().float()),
    "vector_int32_t i; asc_float2int32_rd(i, x, mask); asc_shiftleft_scalar(i, i, 2, mask); "
    "asc_int322float_rn(z, i, mask)": lambda x, y: x.floor() * 4,
    "asc_storealign(out, y, mask); asc_mem_bar(VST_VLD); asc_loadalign(z, out); asc_mem_bar(VV_ALL)": (
        lambda x, y: y
    ),
}
CASES = "\n".join(f"  if (choice == {index}) {{ {code}; }}" for index, code in enumerate(LANES))
SOURCE = f"""
#include "c_api/asc_simd.h"
__simd_vf__ void Lanes(__ubuf__ float* out, __ubuf__ float* in, int choice) {{
  uint32_t count = 50;
  vector_bool mask = asc_update_mask_b32(count), other;
  vector_float x, y, z;
  asc_loadalign(x, in);
  asc_loadalign(y, in + 64);
{CASES}
  asc_storealign(out, z, mask);
}}
__simd_vf__ void Transpose(__ubuf__ float* out, __ubuf__ float* in) {{
  vector_float x;
  for (uint16_t i = 0; i < 2; ++i) {{
    for (uint16_t j = 0; j < 3; ++j) {{
      asc_loadalign(x, in, asc_update_addr_reg_b32(3 * 64, 64));
      asc_storealign(out, x, asc_update_addr_reg_b32(64, 2 * 64), asc_create_mask_b32(PAT_ALL));
    }}
  }}
}}
extern "C" __global__ __vector__ void run(__gm__ float* in, __gm__ float* out, int64_t choice) {{
  __ubuf__ float source[384], result[384];
  asc_copy_gm2ub(source, in, sizeof(source));
  asc_copy_gm2ub_sync(result, out, sizeof(result));
  if (choice >= 0) asc_vf_call<Lanes>(result, source, choice);
  if (choice < 0) Transpose(result, source);
  asc_sync();
  asc_copy_ub2gm(out, result, sizeof(result));
}}
"""


def run(choice):
    source = torch.randn(384) * 3
    outcome = run_kernel(SOURCE, "run", source, torch.zeros(384), choice, arch="dav-3510")
    assert outcome.findings == []
    return source, outcome.tensors[1]


@pytest.mark.parametrize("code", LANES)
def test_a_call(rng, code):
    source, result = run(list(LANES).index(code))
    torch.testing.assert_close(result[:50], LANES[code](source[:64], source[64:128])[:50])
    assert not result[50:].any()


def test_an_address_register_follows_the_loops_around_it(rng):
    source, result = run(-1)
    assert torch.equal(result.view(3, 2, 64), source.view(2, 3, 64).transpose(0, 1))
