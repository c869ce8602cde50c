"""The counts and the advice of a mixed kernel. Each piece of advice is followed."""

import json
from pathlib import Path

import pytest
import torch
from emulated import run_kernel

from orchestrator.emulator.estimates.costs import costs_of
from orchestrator.emulator.estimates.recording import Estimator
from orchestrator.model.chips import find_chip
from orchestrator.model.estimate import LAUNCH_LOG_NAME, TRACE_DIR_VARIABLE, TRACES_NAME
from orchestrator.profiling.recording import summarize_recording

SOURCE = Path(__file__).with_name("product.asc")
CHIP = find_chip("dav-2201")
PLAIN = {"tiles": 4 * CHIP.cube_cores, "side": 128, "steps": 8, "steps_of_a_load": 2}
PLAIN |= {"l1": 2, "l0": 2, "l0c": 2, "slots": 2, "exps": 0, "blocks": CHIP.cube_cores}


@pytest.fixture
def summarize(replayer, tmp_path_factory, monkeypatch):
    def of_launch(change):
        folder, shape = tmp_path_factory.mktemp("recording"), PLAIN | change
        (folder / TRACES_NAME).mkdir()
        monkeypatch.setenv(TRACE_DIR_VARIABLE, str(folder / TRACES_NAME))
        blocks, size = shape.pop("blocks"), shape["side"] ** 2
        factors, sums = torch.zeros(2 * size).half(), torch.zeros(blocks * shape["slots"] * size)
        outcome = run_kernel(SOURCE, "work", factors, sums, *shape.values(), blocks=blocks)
        assert outcome.findings == []
        (folder / LAUNCH_LOG_NAME).write_text(json.dumps(outcome.launch) + "\n")
        Estimator(replayer, costs_of(CHIP)).estimate(folder)
        return summarize_recording(folder, calls=1)

    return of_launch


def lines_with(text):
    return [number for number, line in enumerate(SOURCE.read_text().splitlines(), 1) if text in line]


def test_a_well_made_kernel_is_near_the_cubes_peak_and_draws_no_advice(summarize):
    summary = summarize({"steps": 32})
    counts, estimate, products = summary.counts, summary.estimate, PLAIN["tiles"] * 32
    assert summary.kernels[0].core_type == "MIX_AIC"
    assert (counts.cube_instructions, counts.cube_fractals) == (products, products * 8**3)
    assert (counts.cube_cores_used, counts.cores_used) == (CHIP.cube_cores, CHIP.vector_cores)
    assert (counts.l1_peak_bytes, counts.core_balance) == (8 * 128**2, 1)
    assert estimate.bound == "aic_mac"
    assert estimate.cube_us == pytest.approx(4 * 32 * 8**3 / CHIP.mhz, abs=0.001)
    assert 0.8 * estimate.latency_us < estimate.cube_us < estimate.limit_us < estimate.latency_us
    assert summary.advice == []


FOLLOWED = [
    ("l1_buffers", {"l1": 1}, {"l1": 2}),
    ("l0_buffers", {"l0": 1}, {"l0": 2}),
    ("l0c_buffers", {"l0c": 1, "steps": 2}, {"l0c": 2}),
    ("small_products", {"side": 32, "steps": 512, "steps_of_a_load": 64}, PLAIN),
    ("reloaded_tiles", {"side": 96, "steps": 32, "steps_of_a_load": 1}, {"steps_of_a_load": 2}),
    ("idle_cube_cores", {"blocks": 4}, PLAIN),
    ("halves_take_turns", {"slots": 1, "exps": 8}, {"slots": 2}),
]


@pytest.mark.parametrize(("kind", "fault", "remedy"), FOLLOWED, ids=[row[0] for row in FOLLOWED])
def test_following_advice_saves_much_of_what_it_promises(summarize, kind, fault, remedy):
    before, after = summarize(fault), summarize(fault | remedy)
    (piece,) = (piece for piece in before.advice if piece.kind == kind)
    saved_us = before.estimate.latency_us - after.estimate.latency_us
    assert piece.line in (lines_with(kind) or lines_with("int64_t exps) {"))
    assert 0.5 * piece.saves_us < saved_us < 1.25 * piece.saves_us
    assert kind not in [piece.kind for piece in after.advice]
    assert not {"idle_cores", "excess_traffic"} & {piece.kind for piece in before.advice}
