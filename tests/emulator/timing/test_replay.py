"""The timing model on made-up traces of vector cores."""

import itertools

import pytest
from made_up_traces import (
    COSTS,
    MIB,
    barrier,
    compute,
    gm,
    load,
    scalar_work,
    signal,
    step,
    store,
    ub,
    wait,
    write_steps,
)

from orchestrator.emulator.estimates.replay import Change, Replay
from orchestrator.emulator.trace import Kind, Pipe


def tiles(count, buffers):
    """Each takes 1,000 cycles to load and 1,000 to compute."""
    for tile in range(count):
        yield wait(Pipe.MTE2, 1000 + tile - buffers, api="AllocTensor")
        yield from (load(0, 900 * 128), signal(Pipe.MTE2, 1 + tile), wait(Pipe.V, 1 + tile))
        yield from (compute(980), signal(Pipe.V, 1000 + tile))


@pytest.fixture
def traced(tmp_path):
    numbers = itertools.count()
    return lambda *blocks, **launch: write_steps(tmp_path / f"{next(numbers)}.trace", blocks, **launch)


@pytest.fixture
def cycles(replayer, traced):
    def replay(*blocks, start="warm", cores=40, auto_sync=0, change=Change.NONE, **figures):
        trace = traced(*blocks, cores=cores, auto_sync=auto_sync)
        (answer,) = replayer.run(Replay(COSTS.changed(**figures), [trace], start, change=change))
        assert answer.refusal == b""
        return answer.cycles

    return replay


def test_pipes_overlap_unless_a_flag_or_a_barrier_orders_them(cycles):
    copy, work = load(0, 12800), compute(300)
    assert cycles([copy, work]) == 320
    assert cycles([copy, signal(Pipe.MTE2, 1), wait(Pipe.V, 1), work]) == 200 + 320
    assert cycles([copy, barrier(Pipe.ALL), work]) == 200 + 320
    assert cycles([copy, barrier(Pipe.V), work]) == 320
    assert cycles([copy, signal(Pipe.MTE2, 1), wait(Pipe.V, 1), work], flag_cycles=7) == 200 + 320 + 2 * 7


def test_a_second_buffer_hides_the_copies(cycles):
    assert cycles(tiles(10, buffers=1)) == 20_000
    assert cycles(tiles(10, buffers=2)) == cycles(tiles(10, buffers=1), change=Change.MORE_BUFFERS)
    assert cycles(tiles(10, buffers=2)) == pytest.approx(11_000, abs=20)


def test_latency_is_paid_only_by_what_waits(cycles):
    first, second = compute(10), compute(10)
    assert cycles([first, second]) == 40
    assert cycles([first, barrier(Pipe.V), second]) == 60
    assert cycles([first, compute(10, implied=1 << Pipe.V)]) == 60
    assert cycles([first, second], auto_sync=1) == 60


def test_scalar_pipe_issues_in_order_and_only_so_far_ahead(cycles):
    assert cycles([scalar_work(500), compute(100)], scalar_instruction_cycles=2) == 1120
    slow = step("scalar work", Pipe.S, amount=10, slow=(4, 1))
    assert cycles([slow], scalar_instruction_cycles=1, scalar_float_cycles=3, scalar_division_cycles=20) == 42
    busy = [*[compute(100)] * 10, scalar_work(1000)]
    assert cycles(busy, scalar_instruction_cycles=1) == 1020
    assert cycles(busy, scalar_instruction_cycles=1, pipe_queue_depth=2) == 700 + 1000


def test_scalar_accesses_are_charged_one_by_one(cycles):
    figures = {
        "local_read_cycles": 10,
        "local_write_cycles": 3,
        "scalar_hit_cycles": 2,
        "scalar_miss_cycles": 100,
    }

    def accesses(footprint):
        return cycles([step("raw pointer", Pipe.S, footprint, times=footprint.pieces)], **figures)

    assert accesses(ub(0, 4, pieces=1600)) == 16_000
    assert accesses(ub(0, 4, writes=1, pieces=1600)) == 4800
    assert accesses(gm(0, 4, pieces=1600, stride=4)) == 3200 + 100 * 100
    assert accesses(gm(0, 4, pieces=1600, stride=64)) == 3200 + 1600 * 100


def test_code_is_fetched_once_and_more_slowly_when_cold(cycles):
    figures = {"fetch_cycles": 30, "cold_fetch_factor": 2, "scalar_instruction_cycles": 1}
    assert cycles([scalar_work(1)] * 5, **figures) == 2 * 30 + 5
    assert cycles([scalar_work(1)] * 5, start="cleared", **figures) == 2 * 60 + 5


def test_blocks_beyond_the_cores_wait_for_one(cycles):
    assert [cycles(*[[compute(980)]] * blocks, cores=4) for blocks in (4, 5, 8, 9)] == [
        1000,
        2000,
        2000,
        3000,
    ]
    assert cycles(*[[compute(980)]] * 4, block_dispatch_cycles=10) == 1040


def test_cores_leave_a_meeting_when_the_last_has_come(cycles):
    def block(before, after):
        meeting = [barrier(Pipe.ALL), signal(Pipe.S, 7, cores=2), wait(Pipe.S, 7, cores=2)]
        return [compute(before), *meeting, compute(after)]

    assert cycles(block(80, 980), block(980, 80), meeting_cycles=50) == 2050


@pytest.mark.parametrize(
    ("start", "cores", "rate"),
    [("warm", 1, 128), ("warm", 32, 1024), ("cleared", 1, 32), ("cleared", 32, 256)],
)
def test_bandwidth_is_a_cores_or_the_chips(cycles, start, cores, rate):
    size, share = 2 * MIB, 2 * MIB // cores
    blocks = [[load(at, 8192) for at in range(first, first + share, 8192)] for first in range(0, size, share)]
    assert cycles(*blocks, start=start) == pytest.approx(size / rate + 100, rel=0.02)


def test_small_and_unaligned_bursts_cost_more(cycles):
    assert cycles([load(0, 32)] * 100, least_copy_cycles=20) == 2100
    assert cycles([load(0, 32, pieces=100, stride=1024)], burst_cycles=4) == 500
    assert cycles([load(0, 2048, pieces=8, stride=4096)]) == 128 + 100
    assert cycles([load(32, 2048, pieces=8, stride=4096)]) == 160 + 100


def test_cores_in_lockstep_queue_up(cycles):
    def reading(stagger):
        blocks = [
            [load((tile + core * stagger) % 96 * 32768, 32768) for tile in range(96)] for core in range(32)
        ]
        return cycles(*blocks)

    assert reading(0) / reading(3) == pytest.approx(2, rel=0.1)


def test_l2_keeps_what_fits_and_none_of_what_is_larger(replayer, traced):
    def from_hbm(*sizes, start="warm", other_bytes=0, bypass=0):
        traces = [traced([load(at, 65536, bypass=bypass) for at in range(0, size, 65536)]) for size in sizes]
        return [answer.hbm_bytes for answer in replayer.run(Replay(COSTS, traces, start, other_bytes))]

    assert from_hbm(3 * MIB) == [0]
    assert from_hbm(6 * MIB) == [6 * MIB]
    assert from_hbm(3 * MIB, 3 * MIB, start="cleared") == [3 * MIB, 0]
    assert from_hbm(3 * MIB, other_bytes=4 * MIB) == [3 * MIB]
    assert from_hbm(MIB, bypass=1) == [MIB]


def test_atomic_store_fetches_the_lines_that_a_plain_one_replaces(replayer, traced):
    atomic = step("store", Pipe.MTE3, gm(0, 16384), gm(0, 16384, writes=1))
    plain, added = replayer.run(Replay(COSTS, [traced([store(0, 16384)]), traced([atomic])], "cleared"))
    assert (plain.hbm_bytes, added.hbm_bytes) == (0, 16384)
    assert added.cycles == plain.cycles + 16384 / 32


def test_stores_reach_hbm_only_when_l2_drops_them(replayer, traced):
    def to_hbm(size):
        trace = traced([store(at, 16384) for at in range(0, size, 16384)])
        return replayer.run(Replay(COSTS, [trace], "cleared"))[0].hbm_bytes

    assert to_hbm(3 * MIB) == 0
    assert to_hbm(40 * MIB) == pytest.approx(36 * MIB, rel=0.01)


@pytest.mark.parametrize(
    ("operands", "per_repeat"),
    [
        ((ub(0, 16384), ub(0x10100, 16384), ub(0x20000, 16384, 1)), 1),
        ((ub(0, 16384), ub(0x4000, 16384), ub(0x10000, 16384, 1)), 2),
        ((ub(0, 16384), ub(0, 16384), ub(0, 16384, 1)), 1),
        ((ub(0, 16384), ub(0x10100, 16384), ub(0x4020, 16384, 1)), 1.5),
        ((ub(0, 16384), ub(0x10000, 32, 1, pieces=512, stride=16 * 32)), 8),
        ((ub(0, 16384), ub(0x10000, 32, 1, pieces=512, stride=17 * 32)), 1),
    ],
)
def test_operands_that_share_banks_take_turns(cycles, operands, per_repeat):
    assert cycles([step("Add", Pipe.V, *operands, amount=64)]) == 64 * per_repeat + 20


def test_critical_path_leaves_out_what_is_hidden(replayer, traced):
    (answer,) = replayer.run(Replay(COSTS, [traced([*tiles(10, buffers=2), store(0, 128)])]))
    path = {answer.calls[call].api: cycles for call, _, cycles in answer.critical_path}
    assert path.keys() == {b"load", b"Abs"}
    assert sum(path.values()) == answer.cycles
    assert answer.busy_cycles[Pipe.V] == pytest.approx(10_000, abs=200)
    assert answer.busy_cycles[Pipe.MTE3] > 0


def test_long_launch_keeps_its_shares_in_few_bars(replayer, traced):
    turn = [compute(280), barrier(Pipe.V), compute(40, "Exp"), barrier(Pipe.V)]
    costs = COSTS.changed(bank_groups=0)
    trace = traced(turn * 50_000)
    (answer,) = replayer.run(Replay(costs, [trace], most_bars=1000))
    shares = {answer.calls[call].api: cycles / answer.cycles for call, _, cycles in answer.critical_path}
    assert shares[b"Abs"] == pytest.approx(300 * 50_000 / answer.cycles, abs=0.01)
    bars = [bar for bar in answer.bars() if bar.pipe == Pipe.V]
    assert len(answer.bars()) <= 1000
    assert (bars[0].start, bars[0].end, bars[-1].end) == (0, 300, answer.cycles)
    assert sum(bar.busy for bar in bars) == pytest.approx(answer.busy_cycles[Pipe.V], rel=0.001)
    assert replayer.run(Replay(costs, [trace], most_bars=1000)) == [answer]


def test_timeline_shows_where_a_pipe_waits(replayer, traced):
    (answer,) = replayer.run(Replay(COSTS, [traced(tiles(1, buffers=1))], most_bars=100))
    bars = [
        (bar.is_stall, answer.calls[bar.call].api, bar.start, bar.end)
        for bar in answer.bars()
        if bar.pipe == Pipe.V
    ]
    assert bars == [(1, b"wait", 0, 1000), (0, b"Abs", 1000, 2000)]


def test_what_cannot_be_costed_is_refused_by_name(replayer, traced, tmp_path):
    whole = traced(tiles(3, buffers=1))
    (cut := tmp_path / "cut.trace").write_bytes(whole.read_bytes()[:-9])
    traces = {
        "the model has no cost for Novel": traced([compute(1, "Novel")]),
        "it polls": traced([step("it polls", Pipe.S, kind=Kind.UNCOSTED)]),
        "it did not run to its end": traced([compute(1)], ends=False),
        "its cores wait for each other for ever": traced([wait(Pipe.S, 1, cores=2)]),
        "its trace is damaged": cut,
        "its trace is missing": tmp_path / "none.trace",
        "": whole,
    }
    answers = replayer.run(Replay(COSTS, list(traces.values())))
    assert [answer.refusal.decode() for answer in answers] == list(traces)


def test_threads_take_the_root_of_the_squares_of_one_warps_time_and_what_all_share(cycles):
    def phase(**spent):
        tallies = [
            compute(round(share / COSTS.instructions[f"thread:{sort}"].wide_cycles), f"thread:{sort}")
            for sort, share in spent.items()
        ]
        return [*tallies, compute(0, "threads")]

    def beyond_the_barrier(**spent):
        return pytest.approx(cycles(phase(**spent)) - cycles(phase()), rel=0.01)

    assert beyond_the_barrier(simple=40_000) == 10_000
    assert beyond_the_barrier(simple=40_000, bank_turn=8_000, stored_sector=4_000) == 12_000
    assert beyond_the_barrier(near_wait=30_000, bank_turn=40_000) == 50_000
    assert cycles(phase(simple=40_000) + phase(bank_turn=8_000)) > 18_000


def test_a_core_rests_between_blocks(cycles):
    assert cycles(*[[compute(80)]] * 3, cores=1, block_gap_cycles=500) == 3 * 100 + 2 * 500


def test_vector_function_takes_as_long_as_its_busiest_unit_or_its_longest_chain(cycles):
    def function(chain=1, **counts):
        tallies = [compute(count, f"register:{sort}") for sort, count in counts.items()]
        return [*tallies, compute(chain, "vector_function")]

    assert cycles(function(load=200, simple=100, store=100)) == 150 + 20
    assert cycles(function(load=100, store=300)) == 300 + 20
    assert cycles(function(load=100, simple=600, special=200, store=100)) == 700 + 20
    assert cycles(function(chain=100, load=100, simple=100)) == 400 + 20
    assert cycles(function(store=100) + function(store=100)) == 200 + 20
    waiting = [load(0, 12800), compute(100, "register:store", implied=1 << Pipe.MTE2), *function()]
    assert cycles(waiting) == 200 + 100 + 20
