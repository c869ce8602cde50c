"""AscendC's matmul and attention: as generated, as edited, and with mistakes."""

import sys

import pytest
from support import DATA, add_settings, append, edit, line_of, orchestrate, use_cases

from orchestrator import Options, build_and_verify, new_task, profile_bench, verify_tasks
from orchestrator.model.chips import find_chip
from orchestrator.model.findings import errors_in

KERNELS = "ascendc_op/op_kernel"
KINDS = ["matmul", "attention"]
EDGES = {
    "matmul": [
        ((1, 1, 1), True, True),
        ((0, 7, 5), True, True),
        ((7, 5, 0), True, True),
        ((300, 0, 3), False, True),
        ((2, 65_537, 3), False, True),
        ((2, 65_537, 3), True, False),
    ],
    "attention": [
        ((1, 1, 1, 1, 1, 1), (True,), True),
        ((1, 2, 1, 0, 5, 8), (True,), True),
        ((1, 1, 1, 530, 257, 256), (True, -0.1), True),
        ((1, 7, 1, 23, 1030, 17), (True, 4.0), True),
    ],
}


def generate(folder, kind, **answers):
    return new_task(folder / "op", kind=kind, **answers).directory


def with_one_case(folder, kind, layout):
    task = generate(folder, kind, dtypes="float32")
    use_cases(task, f"[make_inputs(*{layout}, torch.float32)]")
    add_settings(task, "probe_seconds: 0")
    return task


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize(("arch", "cann"), [("dav-2201", "8.5"), ("dav-3510", None)])
def test_passes_as_generated_and_on_edges(tmp_path, kind, arch, cann):
    task = generate(tmp_path, kind)
    append(task / "reference.py", f"CASES += [(*edge, torch.float16) for edge in {EDGES[kind]}]")
    if arch == "dav-3510":
        add_settings(task, "probe_seconds: 0")  # Only the loads differ, and the cases cover those.
    (run,) = build_and_verify(task, Options(arch=arch, cann=cann, strict=True)).runs
    assert (run.findings, run.correctness) == ([], True)
    assert {case.description.partition("[")[0].split()[-1] for case in run.cases} == {
        "float32",
        "float16",
        "bfloat16",
    }


@pytest.mark.parametrize("kind", KINDS)
def test_the_standalone_check_and_a_program_of_ones_own(tmp_path, kind):
    task = generate(tmp_path, kind, dtypes="float32")
    done = orchestrate("exec", "--", "bash", task / "ascendc_op/scripts/run_standalone.sh")
    assert (done.returncode, done.stdout.split()[-1]) == (0, "PASSED"), done.stdout + done.stderr
    done = orchestrate("exec", "--", sys.executable, DATA / "cube_kind_calls.py", kind, cwd=task)
    assert done.returncode == 0, done.stderr


def test_an_activation_in_the_marked_place_of_other_tiles(tmp_path):
    task = with_one_case(tmp_path, "matmul", ((700, 40, 263), True, True))
    kernels = task / KERNELS
    edit(kernels / "epilogue.h", "AscendC::Muls(y, x, 1.0f, count);", "AscendC::Silu(y, x, count);")
    edit(kernels / "my_op_tiling.h", "TILE = 256;", "TILE = 48;")
    edit(kernels / "my_op_tiling.h", "BUFFERS = 2;", "BUFFERS = 1;")
    edit(task / "reference.py", "return torch.nn.f", "y = torch.nn.f")
    edit(task / "reference.py", "b.mT, bias)", "b.mT, bias)\n        return torch.nn.functional.silu(y)")
    (run,) = verify_tasks(task, Options(strict=True)).runs
    assert (run.findings, run.correctness) == ([], True)


def test_the_matmul_is_estimated_near_the_cubes_peak(tmp_path):
    task = generate(tmp_path, "matmul")
    bench = profile_bench(task / "bench_my_op.py", task / "kernel.py", case_id="float16-large")
    chip = find_chip("ascend910b3")
    peak_us = 2048**3 / 16**3 / chip.cube_cores / chip.mhz  # A product of two fractals in each cycle.
    assert 0.6 < peak_us / bench.call.estimate.latency_us < 1


LAYOUTS = {"matmul": ((9_473, 24, 19), False, True), "attention": ((1, 1, 1, 40, 600, 16), (), True)}
# Each is a kind, a change to one of its files, and the first error with the text at its line.
MISTAKES = {
    "the cube core does not wait for a free slot": (
        "matmul",
        ("my_op_kernel.asc", "if (round >= BUFFERS) AscendC::CrossCoreWaitFlag(kSlotFree + slot);", ""),
        ("core_race", "row_copies.h", "AscendC::DataCopyPad(rows"),
    ),
    "one vector core does not set its flag": (
        "matmul",
        ("my_op_kernel.asc", "if (is_reused)", "if (is_reused && AscendC::GetSubBlockIdx() == 0)"),
        ("core_deadlock", "my_op_kernel.asc", "CrossCoreWaitFlag(kSlotFree"),
    ),
    "a flag is set on the wrong pipe": (
        "attention",
        ("my_op_kernel.asc", "PIPE_MTE3>(kWeightsReady", "PIPE_V>(kWeightsReady"),
        ("core_race", "fractals.h", "AscendC::DataCopy("),
    ),
    "the copy overtakes the zeros": (
        "attention",
        ("fractals.h", "AscendC::PipeBarrier<PIPE_MTE2>();", ""),
        ("pipe_hazard", "fractals.h", "AscendC::DataCopy("),
    ),
}


@pytest.mark.parametrize("mistake", MISTAKES)
def test_a_mistake_is_reported_at_its_line(tmp_path, mistake):
    kind, (changed, old, new), (finding_kind, blamed, text) = MISTAKES[mistake]
    task = with_one_case(tmp_path, kind, LAYOUTS[kind])
    edit(task / KERNELS / changed, old, new)
    (run,) = verify_tasks(task).runs
    first = errors_in(run.findings)[0]
    line = line_of(task / KERNELS / blamed, text)
    assert (first.kind, first.file, first.line) == (finding_kind, f"{KERNELS}/{blamed}", line), first
