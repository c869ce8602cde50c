"""SIMT threads against torch. The kernels are in threads.asc."""

import math
from pathlib import Path

import pytest
import torch
from emulated import Fresh, run_kernel

SOURCE = Path(__file__).with_name("threads.asc")


def run(name, given, output, n=0):
    outcome = run_kernel(SOURCE, name, given, output, n, arch="dav-3510")
    assert (outcome.findings, outcome.notes) == ([], [])
    return outcome.tensors[1]


def integers(count, low=1, high=100):
    return torch.randint(
        low, high, (count,), dtype=torch.int32, generator=torch.Generator().manual_seed(count)
    )


def floats(scale):
    return (torch.rand(200, generator=torch.Generator().manual_seed(1)) * 2 - 1) * scale


def signed(bits):
    return (bits + 2**31) % 2**32 - 2**31


def test_blocks_and_threads_have_three_axes():
    found = run("indices", integers(1), Fresh((12, 60), torch.int32))
    assert torch.equal(found, (torch.arange(12)[:, None] * 1000 + torch.arange(60)).int())


@pytest.mark.parametrize("width", [4, 16, 32])
def test_shuffles_stay_within_their_group(width):
    values = integers(64)
    own = torch.arange(64)
    first = own // width * width
    sources = [
        first + 19 % width,
        torch.where(own - 3 >= first, own - 3, own),
        torch.where(own + 3 < first + width, own + 3, own),
        torch.where(own ^ 9 < first + width, own ^ 9, own),
    ]
    assert torch.equal(
        run("shuffles", values, Fresh((64, 4), torch.int32), width), values[torch.stack(sources, 1)]
    )


def test_warp_calls_act_on_the_threads_that_reach_them_together():
    values = integers(160)
    expected = []
    for warp in (warp.tolist() for block in values.split(80) for warp in block.split(32)):
        odd, even = [each for each in warp if each % 2], [each for each in warp if each % 2 == 0]
        ballot = signed(sum((each > 50) << lane for lane, each in enumerate(warp)))
        for own in warp:
            active = sum(each % 3 != round_ for each in warp for round_ in range(3) if round_ != own % 3)
            in_branch = sum(odd) if own % 2 else max(even)
            expected.append([in_branch, 3 * len(warp) + 100 * active, ballot, min(warp), 1, 7 in warp])
    assert run("divergent_sums", values, Fresh((160, 6), torch.int32)).tolist() == expected


def test_cooperative_groups_number_their_own_threads():
    values = integers(64)
    expected = []
    for number, tile in enumerate(values.view(8, 8).tolist()):
        for rank, own in enumerate(tile):
            side = [each for each in tile if each % 2 == own % 2]
            ballot = sum(each % 2 << lane for lane, each in enumerate(tile))
            expected.append([number, tile[rank + 2] if rank < 6 else own, ballot, len(side), side[0]])
    assert run("groups", values, Fresh((64, 5), torch.int32)).tolist() == expected


@pytest.mark.parametrize("name", ["tree_sum", "late_sum"])
def test_a_warp_stays_in_step_long_after_the_start(name):
    values = integers(70_001)
    assert run(name, values, torch.zeros(1, dtype=torch.int32), len(values)).item() == values.sum()


def test_a_block_shares_its_arrays():
    matrix = torch.arange(160 * 160.0).view(160, 160)
    assert torch.equal(run("transposed", matrix, Fresh((160, 160)), 160), matrix.T)


def test_atomics_lose_no_update_and_repeat_their_order():
    values = integers(150)
    found = run("atomics", values, torch.zeros(161, dtype=torch.int32))
    total, largest, xor = values.sum().item(), values.max().item(), 0
    for each in values.tolist():
        xor ^= each
    bits = sum({1 << each % 20 for each in values.tolist()})
    assert found[:9].tolist() == [total, -total, largest, -largest, bits, xor, 150 % 7, -150 % 7, total]
    assert found[9:10].view(torch.half).tolist() == [150, 300]
    assert sorted(found[10:160].tolist()) == sorted(values.tolist())
    assert torch.equal(found, run("atomics", values, torch.zeros(161, dtype=torch.int32)))


def test_maths():
    given = floats(3.9)
    x, special = given.double(), torch.special
    expected = [x.sin(), x.cos(), (x * math.pi).sin(), (x * math.pi).cos(), (x / 4).erfinv()]
    expected += [(1 - (1 + given / 4).double()).erfinv(), special.erfcx(x * 2), special.ndtr(x)]
    expected += [special.ndtri((0.5 + given / 8).double()), special.i0(x), special.i1(x), x.abs().rsqrt()]
    expected += [(x * x + 5).sqrt(), x.exp(), x.tanh(), x.abs() ** 1.5]
    expected += [x * x - given * given, torch.arange(200.0)]
    torch.testing.assert_close(
        run("maths", given, Fresh((200, 18))), torch.stack(expected, 1).float(), rtol=1e-6, atol=1e-9
    )


def test_conversions_and_short_vectors():
    x = floats(50)
    x[:4] = torch.tensor([0.5, 1.5, 2.5, -2.5])
    narrow = x.half()
    expected = [x.round(), x.floor(), x.ceil(), x.trunc().clamp(min=0), x.bfloat16(), narrow * 3]
    expected += [narrow.clamp(min=3), narrow > 3, 2 * x + 6, x.to(torch.float8_e5m2)]
    assert torch.equal(
        run("conversions", x, Fresh((200, 10))), torch.stack([each.float() for each in expected], 1)
    )


def test_bits():
    values = integers(200, -(2**31), 2**31 - 1)
    values[0] = 0
    expected = []
    for x in values.tolist():
        word = x % 2**32
        counts = [
            word.bit_count(),
            32 - word.bit_length(),
            (x & -x).bit_length(),
            int(f"{word:032b}"[::-1], 2),
        ]
        permuted = 0x11003300 | (word & 255) << 16 | word >> 8 & 255
        expected.append([*counts, x * -77777 >> 32, word * 77777 >> 32, permuted, x + 1])
    assert run("bits", values, Fresh((200, 8), torch.int64)).tolist() == expected


def test_loads_and_stores_with_the_compilers_cache_hints():
    x = integers(200)
    assert torch.equal(run("hinted", x, Fresh((200, 2), torch.int32)), torch.stack([x + 1, -x], 1))


def test_threads_that_wait_for_scalar_code_give_no_verdict():
    source, lock = SOURCE.with_name("scalar_queue.asc"), torch.zeros(1, dtype=torch.int32)
    (finding,) = run_kernel(source, "serve_threads", lock, arch="dav-3510").findings
    assert (finding.kind, "own core's scalar code" in finding.message) == ("unsupported_api", True)
