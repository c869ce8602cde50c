"""Kernels with a fault, each of which is right if FAULTY is false. pytest runs this under `orchestrate exec`.

A comment such as `# core_race: some words` marks the line that a finding must name, and what it says.
"""

import contextlib
import inspect
import json
import re
import threading

import pytest
import torch
import triton
import triton.language as tl

from orchestrator.emulator.device_log import DEVICE_LOG_VARIABLE

RULES = []
WIDE = 1 << 16


def rule(programs=1, x=(64,), out=(4096,), dtype=torch.float32, n=5):
    def register(function):
        RULES.append(pytest.param(function, programs, x, out, dtype, n, id=function.__name__))

    return register


@pytest.fixture
def logged(tmp_path, monkeypatch):
    log = tmp_path / "log"
    log.touch()
    monkeypatch.setenv(DEVICE_LOG_VARIABLE, str(log))
    return lambda: list(map(json.loads, log.read_text().splitlines()))


# Undefined lanes.


@rule()
def summed(x, out, ints, n, FAULTY: tl.constexpr):
    i = tl.arange(0, 8)
    lanes = tl.load(x + i, mask=i < n, other=None if FAULTY else 0)  # undefined_lanes: reach out
    tl.store(out, tl.sum(tl.exp(lanes) * 2))


@rule(dtype=torch.bfloat16)
def multiplied_by_the_mask(x, out, ints, n, FAULTY: tl.constexpr):
    i = tl.arange(0, 8)
    lanes = tl.tanh(tl.load(x + i, mask=i < n))  # undefined_lanes: reach out
    tl.store(out, tl.max(lanes * (i < n) if FAULTY else tl.where(i < n, lanes, 0), 0, propagate_nan=True))


@rule()
def integers_times_zero(x, out, ints, n, FAULTY: tl.constexpr):
    i = tl.arange(0, 8)
    lanes = tl.load(ints + i, mask=i < n)  # undefined_lanes: reach out
    tl.store(out, tl.sum(lanes.to(tl.float32) * (i < n + FAULTY)))


@rule(x=(256,))
def dot_along_the_masked_axis(x, out, ints, n, FAULTY: tl.constexpr):
    rows, columns = tl.arange(0, 16)[:, None], tl.arange(0, 16)[None, :]
    a = tl.load(x + rows * 16 + columns, mask=rows < n)  # undefined_lanes: reach out
    product = tl.dot(a.T if FAULTY else a, tl.load(x + rows * 16 + columns))
    tl.store(out + rows * 16 + columns, product, mask=rows < n)


@rule()
def dot_of_integers_with_padded_zeros(x, out, ints, n, FAULTY: tl.constexpr):
    rows, columns = tl.arange(0, 16)[:, None], tl.arange(0, 16)[None, :]
    b = tl.load(ints + rows + columns, mask=rows < n).to(tl.float32)  # undefined_lanes: reach out
    a = tl.load(x + rows + columns, mask=columns < n + FAULTY, other=0)
    tl.store(out + rows * 16 + columns, tl.dot(a, b))


@rule()
def scanned_from_the_end(x, out, ints, n, FAULTY: tl.constexpr):
    i = tl.arange(0, 8)
    lanes = tl.load(x + i, mask=i < n)  # undefined_lanes: reach out
    tl.store(out + i, tl.cumsum(lanes, 0, reverse=FAULTY), mask=i < n)


@rule()
def rearranged(x, out, ints, n, FAULTY: tl.constexpr):
    i = tl.arange(0, 8)
    lanes = tl.load(x + i, mask=i < n)  # undefined_lanes: reach out
    even, odd = tl.split(tl.reshape(tl.flip(lanes), (4, 2)))
    tl.store(out, tl.get_element(tl.extract_slice(even if FAULTY else odd, [1], [2], [1]), [0]))


@rule()
def used_as_addresses(x, out, ints, n, FAULTY: tl.constexpr):
    i = tl.arange(0, 8)
    index = tl.load(ints + i, mask=i < n)  # undefined_lanes: the address of tl.load
    is_valid = index >= 0 if FAULTY else (index >= 0) & (i < n)
    tl.store(out + i, tl.load(x + index, mask=is_valid, other=0), mask=i < n)


@rule()
def index_clamped_on_one_side(x, out, ints, n, FAULTY: tl.constexpr):
    i = tl.arange(0, 8)
    index = tl.minimum(tl.load(ints + i, mask=i < n), 63)  # undefined_lanes: the address of tl.load
    tl.store(out + i, tl.load(x + (index if FAULTY else tl.maximum(index, 0))), mask=i < n)


@rule()
def gathered_by_a_bounded_index(x, out, ints, n, FAULTY: tl.constexpr):
    i = tl.arange(0, 8)
    index = tl.load(ints + i, mask=i < n) & 15  # undefined_lanes: reach out
    tl.store(out + i, tl.load(x + index), mask=i < n + FAULTY)


@rule()
def used_in_a_branch(x, out, ints, n, FAULTY: tl.constexpr):
    length = tl.load(ints, mask=n < 0)  # undefined_lanes: a condition
    if (FAULTY or n < 0) and length == 0:
        tl.store(out, 1)


@rule()
def block_without_padding(x, out, ints, n, FAULTY: tl.constexpr):
    block = tl.make_block_ptr(x, (n,), (1,), (0,), (8,), (0,))
    padding: tl.constexpr = "" if FAULTY else "zero"
    lanes = tl.load(block, boundary_check=(0,), padding_option=padding)  # undefined_lanes: reach out
    tl.atomic_add(out, tl.sum(lanes))


# Races.


@rule(programs=3)
def summed_without_atomics(x, out, ints, n, FAULTY: tl.constexpr):
    if FAULTY:
        total = tl.load(out)  # core_race: program 1 reads element 0 of out, and program 0 writes it
        tl.store(out, total + 1)  # core_race: another value
    else:
        tl.atomic_add(out, 1.0)


@rule(programs=3)
def tiles_that_overlap(x, out, ints, n, FAULTY: tl.constexpr):
    i = tl.program_id(0) * 6 + tl.arange(0, 8)
    tl.store(out + i, i + FAULTY * tl.program_id(0))  # core_race: program 1 writes element 6 of out


@rule(programs=2)
def zeros_written_over_zeros(x, out, ints, n, FAULTY: tl.constexpr):
    tl.store(out + tl.arange(0, 4) * 3, FAULTY * tl.program_id(0))  # core_race: another value


@rule(programs=3)
def cleared_by_the_first(x, out, ints, n, FAULTY: tl.constexpr):
    if FAULTY and tl.program_id(0) == 0:
        tl.store(out, 0)
    tl.atomic_add(out, 1.0)  # core_race: program 0 writes it


@rule(programs=2)
def result_of_an_atomic_never_read(x, out, ints, n, FAULTY: tl.constexpr):
    if FAULTY and tl.program_id(0) == 0:
        tl.store(ints, 3)
    _ = tl.atomic_max(ints, 5 + tl.program_id(0))  # core_race: program 0 writes it


@rule(programs=2)
def volatile_without_waiting(x, out, ints, n, FAULTY: tl.constexpr):
    tl.store(out + tl.program_id(0), 1)
    first = tl.load(out if FAULTY else x, volatile=True)  # core_race: program 0 writes it
    tl.store(out + 2 + tl.program_id(0), first)


@rule(programs=3)
def shifted_in_place(x, out, ints, n, FAULTY: tl.constexpr):
    i = tl.arange(0, 16)
    lanes = tl.load(x + tl.program_id(0) * 8 + i + FAULTY)  # core_race: program 0 reads element 8 of x
    tl.store(x + tl.program_id(0) * 8 + i, lanes + 1, mask=i < 8)


@rule(programs=3)
def read_before_all_have_added(x, out, ints, n, FAULTY: tl.constexpr):
    tl.atomic_add(out, 1.0)
    if FAULTY or tl.atomic_add(ints, 1) == tl.num_programs(0) - 1:
        tl.store(out + 1 + tl.program_id(0), tl.load(out))  # core_race: atomically updates it


@rule(programs=50)
def lock_released_too_early(x, out, ints, n, FAULTY: tl.constexpr):
    while tl.atomic_cas(ints, 0, 1) == 1:
        pass
    total = tl.load(out)  # core_race: program 0 writes it
    if FAULTY:
        tl.atomic_xchg(ints, 0)
    tl.store(out, total + 1)  # core_race: another value
    if not FAULTY:
        tl.store(ints, 0)


@rule(programs=50)
def flag_set_before_the_data(x, out, ints, n, FAULTY: tl.constexpr):
    me = tl.program_id(0)
    ready = tl.load(ints + me)
    while me > 0 and ready == 0:
        ready = tl.load(ints + me)
    if FAULTY:
        tl.store(ints + me + 1, 1)
    tl.store(out + me + 1, tl.load(out + me) + 1)  # core_race: program 0 writes it
    if not FAULTY:
        tl.store(ints + me + 1, 1)


# Waiting.


@rule(programs=41)
def barrier_for_more_than_the_cores(x, out, ints, n, FAULTY: tl.constexpr):
    tl.atomic_add(ints, 1)
    tries = 0
    while tl.atomic_add(ints, 0) < (41 if FAULTY else 1):  # core_deadlock: all 40 cores
        tries += 1


@rule(programs=21)
def barrier_for_more_than_the_cube_cores(x, out, ints, n, FAULTY: tl.constexpr):
    tl.atomic_add(ints, 1)
    while tl.load(ints) < (21 if FAULTY else 1):  # core_deadlock: all 20 cores
        pass
    tl.dot(tl.zeros((16, 16), tl.float32), tl.zeros((16, 16), tl.float32))


@rule(programs=2)
def lock_never_released(x, out, ints, n, FAULTY: tl.constexpr):
    while tl.atomic_xchg(ints, 1) == 1:  # core_deadlock: program 1 would stay
        pass
    tl.atomic_xchg(ints + FAULTY, 0)


@rule()
def loop_that_stands_still(x, out, ints, n, FAULTY: tl.constexpr):
    i = 0
    while i < n:  # core_deadlock: nothing in it changes
        tl.store(out + i, 1)
        i += 1 - FAULTY


@rule(programs=3)
def tries_counted(x, out, ints, n, FAULTY: tl.constexpr):
    if tl.program_id(0) == 2 * FAULTY:
        tl.atomic_xchg(ints, 1)
    tries = 0
    while tl.load(ints) == 0 and tries < 1 << 30:  # waits_for_later_program: program 0 of 3
        tries += 1


# Offsets.


@rule(x=(2, 64), n=64)
def slot_widened_too_late(x, out, ints, n, FAULTY: tl.constexpr):
    slots = tl.load(ints + tl.arange(0, 4))[:, None]
    starts = (slots if FAULTY else slots.to(tl.int64)) * n  # int32_overflow: at an index of 33,554,432
    tl.store(out, tl.sum(tl.load(x + (starts + tl.arange(0, 8)[None, :]).to(tl.int64))))


@rule(programs=2, x=(2, 64), out=(2, 64), n=64)
def row_widened_too_late(x, out, ints, n, FAULTY: tl.constexpr):
    start = tl.cast(tl.program_id(0) * (n if FAULTY else 64), tl.int64)  # int32_overflow: too late
    tl.store(out + start, 1)


@rule(programs=2, x=(4, 64), out=(4, 64), n=4)
def looped_row_widened_too_late(x, out, ints, n, FAULTY: tl.constexpr):
    for row in range(tl.program_id(0), n, tl.num_programs(0)):
        start = (row * 64).to(tl.int64) if FAULTY else row.to(tl.int64) * 64  # int32_overflow: too late
        tl.store(out + start, 1)


@rule(programs=2, x=(64, 2), out=(64,), n=2)
def row_counted_in_32_bits(x, out, ints, n, FAULTY: tl.constexpr):
    row = tl.program_id(0) * n
    start = (row * n).to(tl.int64) if FAULTY else row.to(tl.int64) * n  # int32_overflow: too late
    tl.store(out + (row if FAULTY else row.to(tl.int64)), tl.load(x + start))


@rule(programs=2, out=(2, 64), n=2)
def widened_before_the_large_factor(x, out, ints, n, FAULTY: tl.constexpr):
    head = (tl.load(ints) * n).to(tl.int64)  # int32_overflow: 4,294,967,296 elements (16 GiB)
    tl.store(out + head * (2 if FAULTY else 64), 1)


@rule(x=(2, 4096), n=4096)
def slot_never_widened(x, out, ints, n, FAULTY: tl.constexpr):
    slot = tl.load(ints)
    tl.store(out, tl.load(x + slot * (n if FAULTY else n.to(tl.int64))))  # int32_limit: index of 524,288


@rule(programs=2, x=(2, WIDE), n=WIDE)
def long_rows(x, out, ints, n, FAULTY: tl.constexpr):
    row = tl.program_id(0)
    tl.store(out + row, tl.load(x + row * (n if FAULTY else 1024)))  # int32_limit: index of 32,768


@rule(n=1 << 30)
def wrapped_on_the_way(x, out, ints, n, FAULTY: tl.constexpr):
    product = tl.arange(0, 8) * n  # int32_overflow: wraps
    tl.store(out + 2 + (product // n if FAULTY else product % 2), 1)


@pytest.mark.parametrize(("function", "programs", "x", "out", "dtype", "n"), RULES)
def test_a_fault_is_found_at_its_line_and_its_twin_draws_nothing(
    function, programs, x, out, dtype, n, logged
):
    def launch(is_faulty):
        tensors = torch.randn(x).to(dtype), torch.zeros(out), torch.zeros(64, dtype=torch.int32)
        triton.jit(function)[(programs,)](*(each.npu() for each in tensors), n, is_faulty)

    launch(False)
    assert logged() == []
    lines, first = inspect.getsourcelines(function)
    marks = {number: re.search(r"# (\w+): (.*)", line) for number, line in enumerate(lines, first)}
    expected = {(mark[1], number): mark[2] for number, mark in marks.items() if mark}
    is_fatal = "core_deadlock" in dict(expected.keys())
    with pytest.raises(RuntimeError, match="for ever") if is_fatal else contextlib.nullcontext():
        launch(True)
    found = {(each["kind"], each["line"]): each["message"] for each in logged()}
    if is_fatal:
        found = {key: message for key, message in found.items() if key[0] != "waits_for_later_program"}
    assert found.keys() == expected.keys(), found
    for key, words in expected.items():
        assert words in found[key]
        assert function.__name__ in found[key]
    assert threading.active_count() == 1


def test_a_barrier_among_as_many_programs_as_cores_works(logged):
    @triton.jit
    def kernel(parts, totals, arrived):
        tl.store(parts + tl.program_id(0), tl.program_id(0))
        tl.atomic_add(arrived, 1)
        while tl.atomic_add(arrived, 0) < tl.num_programs(0):
            pass
        tl.store(totals + tl.program_id(0), tl.sum(tl.load(parts + tl.arange(0, 40))))

    parts, totals, arrived = (torch.zeros(40, dtype=torch.int32).npu() for _ in range(3))
    kernel[(40,)](parts, totals, arrived)
    assert totals.cpu().tolist() == [sum(range(40))] * 40
    assert [(each["kind"], each["severity"]) for each in logged()] == [("waits_for_later_program", "warning")]


def test_two_arguments_may_be_one_tensor(logged):
    @triton.jit
    def reverse(source, target):
        tl.store(target + tl.program_id(0), tl.load(source + 2 - tl.program_id(0)))

    x = torch.arange(4.0).npu()
    reverse[(3,)](x[:3], x.clone())
    assert logged() == []
    reverse[(3,)](x[:3], x)
    assert [each["kind"] for each in logged()] == ["core_race"]


def test_a_finding_in_a_helper_names_the_callers(logged):
    @triton.jit
    def kernel(x, F: tl.constexpr, G: tl.constexpr):
        tl.store(x, x is not None and F(x, G) > 0)

    @triton.jit
    def outer(x, G):
        return G(x + 1)

    @triton.jit
    def read(x):
        return tl.load(x)

    with pytest.raises(RuntimeError, match="reaches elements 1 to 1"):
        kernel[(1,)](torch.zeros(1).npu(), outer, read)
    (finding,) = logged()
    lines = [each["line"] for each in (finding, *finding["callers"])]
    assert lines == [each.fn.__code__.co_firstlineno + 2 for each in (read, outer, kernel)]


def test_what_goes_unchecked_is_said(logged):
    @triton.jit
    def kernel(table):
        tl.store(tl.load(table).to(tl.pointer_type(tl.float32)), 7.0)

    x = torch.zeros(4).npu()
    kernel[(2,)](torch.tensor([x.data_ptr()]).npu())
    assert "pointers that come from no argument" in str(logged())
