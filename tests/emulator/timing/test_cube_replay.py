"""The timing model on made-up traces of cube cores, alone and beside vector cores."""

from dataclasses import replace

import pytest
from made_up_traces import COSTS, FLOAT, barrier, compute, gm, load, signal, step, store, wait, write_steps

from orchestrator.emulator.estimates.costs import costs_of
from orchestrator.emulator.estimates.launches import ReplayedLaunch
from orchestrator.emulator.estimates.replay import Change, Lane, Replay
from orchestrator.emulator.trace import Footprint, Kind, Pipe, Space
from orchestrator.model.chips import find_chip
from orchestrator.profiling.estimated_timeline import write_timeline
from orchestrator.report.timeline_views import drawings_of

HALF, HF32, INT4, FP8 = 9, 12, 13, 14


def local(space, size, writes=1, element_type=HALF):
    return Footprint(space, writes, element_type, 0, 0, size, 1, 0)


def product(fractals, element_type=HALF, api="Mmad"):
    return step(api, Pipe.M, local(Space.L0A, 512, 0, element_type), local(Space.L0C, 1024), amount=fractals)


def fixpipe(cycles):
    return step("Fixpipe", Pipe.FIX, local(Space.L0C, 256 * cycles, 0), local(Space.L1, 128 * cycles))


def handing_on(source, destination, link, api="flag"):
    return [step(api, source, kind=Kind.SIGNAL, link=link), wait(destination, link, api=api)]


@pytest.fixture
def replayed(replayer, tmp_path):
    def replay(*cubes, vectors=(), cores=20, change=Change.NONE, **figures):
        trace = write_steps(tmp_path / "k.trace", vectors, cubes, cores)
        asked = Replay(COSTS.changed(**figures), [trace], most_bars=300, change=change)
        return ReplayedLaunch(asked, replayer.run(asked)[0], "k", 0, 0, is_first=True)

    return replay


@pytest.fixture
def cycles(replayed):
    def replay(*cubes, **more):
        answer = replayed(*cubes, **more).answer
        assert answer.refusal == b""
        return answer.cycles

    return replay


@pytest.mark.parametrize(("arch", "of_float"), [("dav-2201", 2), ("dav-3510", 8)])
def test_only_float32_takes_longer_for_a_pair_of_fractals(cycles, arch, of_float):
    depth = costs_of(find_chip(arch))["cube_depth_fp32"]
    taken = [cycles([product(100, each)], cube_depth_fp32=depth) for each in (HALF, HF32, INT4, FP8, FLOAT)]
    assert taken == [100, 100, 100, 100, 100 * of_float]


def test_products_pay_their_latency_only_if_they_wait_for_each_other(cycles):
    figures = {"cube_gap_cycles": 10, "cube_latency_cycles": 50}
    assert cycles([product(100), product(100)], **figures) == 270
    assert cycles([product(100), barrier(Pipe.M), product(100)], **figures) == 320


def test_the_matmul_api_adds_its_scalar_work_to_each_product(cycles):
    assert cycles([product(10)] * 5, matmul_step_cycles=200) == 50
    assert cycles([product(10, api="IterateAll")] * 5, matmul_step_cycles=200) == 1010


@pytest.mark.parametrize(
    ("pipe", "source", "destination", "rate"),
    [
        (Pipe.MTE1, Space.L1, Space.L0A, 256),
        (Pipe.MTE1, Space.L1, Space.L0B, 128),
        (Pipe.MTE1, Space.L1, Space.BIAS, 32),
        (Pipe.FIX, Space.L1, Space.FIXPIPE, 32),
        (Pipe.FIX, Space.L0C, Space.UB, 128),
        (Pipe.MTE1, Space.L1, Space.UB, 128),
        (Pipe.MTE3, Space.UB, Space.L1, 128),
    ],
)
def test_a_move_goes_by_its_destination_whatever_its_name(cycles, pipe, source, destination, rate):
    move = step("Novel", pipe, local(source, 8192, 0), local(destination, 8192))
    assert cycles([move], move_latency_cycles=7) == 8192 / rate + 7


def test_fixpipe_is_limited_by_what_it_reads_if_it_narrows(cycles):
    assert cycles([step("Fixpipe", Pipe.FIX, local(Space.L0C, 25600, 0), local(Space.L1, 6400))]) == 100


def test_fixpipe_writes_to_both_vector_cores_at_once(cycles):
    sums, half = local(Space.L0C, 25600, 0), local(Space.UB, 12800)
    assert cycles([step("Fixpipe", Pipe.FIX, sums, local(Space.UB, 25600))]) == 200
    assert cycles([step("Fixpipe", Pipe.FIX, sums, half, half)]) == 100


def test_the_cubes_copies_have_rates_of_their_own_and_short_rows_are_slow(cycles):
    figures = {"cube_load_rate": 256, "cube_burst_cycles": 2, "fixpipe_rate": 64}
    assert cycles([load(0, 1024, pieces=64, stride=8192)], **figures) == 256 + 128 + 100
    assert cycles([load(0, 64, pieces=1024, stride=8192)], **figures) == 256 + 2048 + 100
    assert cycles([step("Fixpipe", Pipe.FIX, gm(0, 6400, writes=1))], **figures) == 100 + 200


def test_unit_flags_let_fixpipe_overlap_the_products_on_both_sides(cycles):
    def two_tiles(api):
        there, back = handing_on(Pipe.M, Pipe.FIX, 1, api), handing_on(Pipe.FIX, Pipe.M, 2, api)
        return cycles([product(500), *there, fixpipe(800), *back, product(500), product(500)])

    assert two_tiles("flag") == 500 + 800 + 1000
    assert two_tiles("unitFlag") == 1500
    there, back = handing_on(Pipe.M, Pipe.FIX, 1, "unitFlag"), handing_on(Pipe.FIX, Pipe.M, 2, "unitFlag")
    assert cycles([product(100), *there, fixpipe(800), *back, product(100), product(100)]) == 900


def test_several_pipes_may_wait_for_one_signal(cycles):
    waits = [wait(Pipe.FIX, 1), wait(Pipe.MTE2, 1)]
    assert cycles([product(500), signal(Pipe.M, 1), *waits, load(0, 12800)], cube_load_rate=128) == 700


@pytest.mark.parametrize(
    ("change", "taken"), [(Change.NONE, 3000), (Change.ENDLESS_L0, 2100), (Change.ENDLESS_L0C, 3000)]
)
def test_endless_buffers_lift_only_the_waits_for_their_own_memory(cycles, change, taken):
    def tile(n):
        there, back = handing_on(Pipe.MTE1, Pipe.M, 2 * n), handing_on(Pipe.M, Pipe.MTE1, 2 * n + 1)
        return [step("LoadData", Pipe.MTE1, local(Space.L0A, 25600)), *there, product(200), *back]

    assert cycles([each for n in range(10) for each in tile(n)], change=change) == taken


def test_both_vector_cores_wait_for_the_cube_and_it_waits_for_the_later(cycles):
    def vector(repeats):
        return [wait(Pipe.S, 1, cores=1), compute(repeats), signal(Pipe.V, 2, cores=2)]

    cube = [product(1000), signal(Pipe.M, 1, cores=1), wait(Pipe.S, 2, cores=2), product(100)]
    for first, second in ((80, 480), (480, 80)):
        assert cycles(cube, vectors=[vector(first), vector(second)], cross_core_cycles=30) == 1660


def test_a_block_starts_when_all_cores_of_a_group_are_free(cycles):
    cubes, vectors = [[product(100)], [product(1000)]], [[], [compute(480)], [], []]
    assert cycles(*cubes, vectors=vectors, cores=1) == 1500
    assert cycles(*cubes, vectors=vectors, cores=2) == 1000
    assert cycles(*cubes, vectors=[[compute(480)], []], cores=1) == 1500


def test_a_flag_that_one_vector_core_never_sets_is_refused(replayed):
    launch = replayed([wait(Pipe.S, 1, cores=2)], vectors=[[signal(Pipe.V, 1, cores=2)], []])
    assert launch.answer.refusal == b"its cores wait for each other for ever"


@pytest.fixture
def mixed(replayed):
    cube = [load(0, 12800), *handing_on(Pipe.MTE2, Pipe.M, 9), product(1800), signal(Pipe.M, 1, cores=1)]
    vectors = [[wait(Pipe.S, 1, cores=1), compute(repeats), store(0, 128)] for repeats in (340, 880)]
    return replayed(cube, vectors=vectors, cross_core_cycles=90, cube_load_rate=160, launch_us=0.25)


def test_estimate_tells_the_two_kinds_of_core_apart(mixed):
    estimate = mixed.estimate.estimate
    path = {line.pipe: line.us for line in estimate.lines if line.us}
    assert path == {"launch": 0.25, "aic_mte2": 0.1, "aic_mac": 1, "between_cores": 0.05, "aiv_vec": 0.5}
    assert estimate.pipe_us.keys() == {"aic_mte2", "aic_mac", "aiv_vec", "aiv_mte3"}
    assert (estimate.bound, estimate.pipe_us["aiv_vec"], estimate.cube_us) == ("aic_mac", 0.5, 1 / 20)
    assert mixed.answer.busy_cycles[Lane.CUBE_MTE2] == 180


def test_a_mixed_launch_has_a_wider_range_and_no_longer_start(mixed, replayed):
    def doubt_us(launch):
        estimate = launch.estimate.estimate
        return estimate.high_us - estimate.latency_us * COSTS["cube_high_factor"]

    assert doubt_us(mixed) == pytest.approx(COSTS["mixed_doubt_us"], abs=1e-3)
    assert doubt_us(mixed) > 1
    assert doubt_us(replayed([product(1)])) == pytest.approx(0, abs=1e-3)
    assert replace(mixed, replay=replace(mixed.replay, start="cleared")).fixed_us == mixed.fixed_us


def test_timeline_has_lanes_for_each_core_of_the_group(mixed, tmp_path):
    path = write_timeline(tmp_path, [mixed.timeline()])
    of_a_vector_core = ["scalar unit", "vector unit", "copy out (MTE3)"]
    assert [lane.title for lane in drawings_of(str(path))[0].lanes] == [
        *("cube's scalar unit", "cube's copy in (MTE2)", "cube unit"),
        *of_a_vector_core,
        *(f"{title}, second core" for title in of_a_vector_core),
    ]
    assert '"vector unit, second core"' in path.read_text()
