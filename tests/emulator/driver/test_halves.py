"""Which cores run a kernel, and how they are numbered."""

from pathlib import Path

import pytest
import torch
from emulated import ARCHS, run_kernel

SOURCE = Path(__file__).with_name("halves.asc")
BLOCKS = 3
CUBE, VECTOR = 100, 200


def cores_of(kernel, arch="dav-2201", source=SOURCE):
    outcome = run_kernel(source, kernel, torch.zeros(16, 8, dtype=torch.int64), arch=arch, blocks=BLOCKS)
    return [line[:6] for line in outcome.tensors[0].tolist() if line[0]], outcome.findings


def expected(cube_cores, vector_cores):
    return [
        [kind, block * count + sub, block, sub, count, BLOCKS]
        for kind, count in ((CUBE, cube_cores), (VECTOR, vector_cores))
        for block in range(BLOCKS)
        for sub in range(count)
    ]


@pytest.mark.parametrize("arch", ARCHS)
@pytest.mark.parametrize(
    ("kernel", "makeup"),
    {
        "cube": (1, 0),
        "vector": (0, 1),
        "mix_1_0": (1, 0),
        "mix_1_1": (1, 1),
        "mix_1_2": (1, 2),
        "not_stated": (0, 1),
        "by_macro": (1, 1),
        "by_attribute": (1, 0),
        "instance": (1, 2),
        "deduced_cube": (1, 0),
        "deduced_from_a_vector_call": (1, 2),
        "deduced_from_a_copy": (1, 2),
    }.items(),
)
def test_a_kernel_runs_on_the_cores_of_its_type(kernel, makeup, arch):
    assert cores_of(kernel, arch) == (expected(*makeup), [])


def test_the_cube_half_is_found_in_a_folder_of_any_name(tmp_path):
    (source := tmp_path / '矩阵 "乘"' / "halves.asc").parent.mkdir()
    source.write_text(SOURCE.read_text())
    assert cores_of("mix_1_2", source=source) == (expected(1, 2), [])


def test_a_graph_replays_both_halves():
    assert cores_of("replayed") == (expected(1, 2), [])


def test_a_marked_workspace_is_the_systems():
    lines = torch.zeros(16, 8, dtype=torch.int64)
    outcome = run_kernel(SOURCE, "marked_workspace", lines, torch.zeros(8), blocks=BLOCKS)
    assert [line[:6] for line in outcome.tensors[0].tolist() if line[0]] == expected(1, 2)


def test_vector_calls_do_nothing_on_the_cube_core():
    assert cores_of("unguarded") == (expected(0, 1), [])


def test_a_vector_call_that_no_core_performs_is_reported():
    cores, (finding,) = cores_of("vector_work_without_vector_cores")
    assert (cores, finding.kind, finding.severity) == ([], "kernel_type_unfit", "warning")
    assert "Duplicate(" in SOURCE.read_text().splitlines()[finding.line - 1]


def test_a_vector_half_that_was_left_out_still_makes_the_kernel_mixed():
    source = """#include "kernel_operator.h"
using namespace AscendC;
extern "C" __global__ __aicore__ void run() {
#ifdef __DAV_CUBE__
  const LocalTensor<half> a(TPosition::A2, 0, 256), b(TPosition::B2, 0, 256);
  Mmad(LocalTensor<float>(TPosition::CO1, 0, 256), a, b, MmadParams(16, 16, 16, 0, false, true));
  CrossCoreWaitFlag(1);
#else
  AscendC::Conv2D();
#endif
}
"""
    assert run_kernel(source, "run", arch="dav-3510").kinds == ["unsupported_api"]
