"""Estimates of Triton kernels, which must rank them as their lowering by Ascend's compiler would."""

import sys

import pytest
from support import DATA, line_of, orchestrate

from orchestrator import Options, build_and_verify
from orchestrator.emulator.estimates.costs import costs_of
from orchestrator.emulator.estimates.recording import Estimator
from orchestrator.model.chips import find_chip
from orchestrator.profiling.advice import advise
from orchestrator.profiling.readers import read_recording

KERNELS = DATA / "triton_timed.py"
CHIP = "ascend910b3"


@pytest.fixture(scope="module")
def launches(tmp_path_factory, replayer):
    folder = tmp_path_factory.mktemp("recordings")
    done = orchestrate("exec", "--arch", CHIP, "--", sys.executable, KERNELS, folder)
    assert done.returncode == 0, done.stderr
    for recording in folder.iterdir():
        Estimator(replayer, costs_of(find_chip(CHIP))).estimate(recording)
    return {each.name: next(iter(read_recording(each).read_launches())) for each in folder.iterdir()}


def test_kernels_rank_as_their_instructions_do(launches):
    """One test, so that the kernels run once however the tests are shared out."""
    estimates = {name: launch.estimate.estimate for name, launch in launches.items()}
    us = {name: estimate.latency_us for name, estimate in estimates.items() if estimate}
    for ranking in (
        "doubled one_buffer one_program",
        "doubled program_for_each_tile small_blocks",
        "doubled in_place",
        "doubled read_twice",
        "doubled strided gathered scattered",
        "doubled gathered_rows gathered",
        "doubled every_other_lane",
        "doubled added_atomically added_at_one_place",
        "doubled backwards",
        "unchanged narrow_sum wide_sum",
        "unchanged chosen wide_sum",
        "unchanged centred scanned",
        "unchanged transposed tangent",
        "centred ordered scanned",
        "unchanged one_by_one",
        "half_product float_product many_products",
    ):
        times = [us[name] for name in ranking.split()]
        assert times == sorted(set(times)), (ranking, times)
    assert us["again"] == us["doubled"]
    assert us["added_products"] == pytest.approx(us["float_product"], rel=0.02)

    # Offsets and masks that only steer copies are no work for the vector unit.
    assert us["wide_offsets"] == pytest.approx(us["doubled"], rel=0.05)
    assert estimates["wide_offsets"].pipe_us["aiv_vec"] == estimates["doubled"].pipe_us["aiv_vec"]

    assert estimates["doubled"].rough
    slowest = max(estimates["gathered"].lines, key=lambda line: line.us)
    place = (str(KERNELS), line_of(KERNELS, "tl.load(x + tl.load(indexes + i))"))
    assert (slowest.api, slowest.pipe, slowest.file, slowest.line) == (
        "tl.load by element",
        "aiv_scalar",
        *place,
    )
    assert {"aic_mte1", "aic_mac", "aic_fixpipe"} <= estimates["float_product"].pipe_us.keys()
    assert "aiv_vec" not in estimates["float_product"].pipe_us

    assert "float64" in launches["in_float64"].estimate.no_estimate
    assert "wait for each other" in launches["locked"].estimate.no_estimate
    assert "its trace is damaged" in launches["no_room"].estimate.no_estimate

    # The bursts of each line, from which advice is worked out.
    loads = {name: launch.work.lines[0] for name, launch in launches.items()}
    assert loads["doubled"].gm_pieces == loads["doubled"].calls == 160
    assert loads["strided"].gm_pieces * 4 == loads["strided"].gm_bytes == loads["doubled"].gm_bytes

    # Each of these becomes `doubled` when its advice is followed.
    assert advise([launches["doubled"]]) == []
    for name, kind, words in (
        ("gathered", "scalar_gm_loop", "tl.arange"),
        ("scattered", "tiny_copies", "constant steps"),
        ("small_blocks", "tiny_copies", "block size"),
        ("one_program", "idle_cores", "a program for each core"),
    ):
        (piece,) = advise([launches[name]])
        assert (piece.kind, words in piece.hint) == (kind, True)
        assert piece.saves_us == pytest.approx(us[name] - us["doubled"], rel=0.3)


def test_a_kernel_that_fits_only_without_multibuffering_is_estimated_so(compiler, make_task):
    # A load that pads its block would wait for the vector unit in any case.
    body = "for _ in range(n // 200): " + make_task.body.replace("i < n) ", "i < n, care_padding=False) ")
    body = body.replace("i < n), ", "i < n, care_padding=False), ")
    launch = """
        add[grid](x, y, out, n, BLOCK=16384)
        add[grid](x, y, out, n, BLOCK=16384, multibuffer=False)
    """
    (run,) = build_and_verify(task := make_task(body, launch), Options(arch=CHIP)).runs
    assert any(kernel.lost_multibuffering for kernel in run.kernels)
    (log,) = task.rglob("kernel/*/launches.jsonl")
    lost, asked = (each.estimate.estimate for each in read_recording(log.parent).read_launches())
    assert lost.latency_us == asked.latency_us
