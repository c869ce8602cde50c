"""Graph capture, queued handlers and the lifetime of tensors. One process plays data/host_scenes.py."""

import shlex
import sys

import pytest
from support import DATA, orchestrate

from orchestrator.emulator.device_log import read_device_log
from orchestrator.system import tools

BRIDGE = DATA / "queued_handlers.cpp"


@pytest.fixture(scope="module")
def findings_of(tmp_path_factory):
    folder = tmp_path_factory.mktemp("scenes")
    commands = [
        [
            "g++",
            "-std=c++20",
            "-O1",
            "-fPIC",
            "-c",
            f"-I{tools.torch_dir()}/include",
            BRIDGE,
            "-o",
            "bridge.o",
        ],
        [
            "bisheng",
            "--npu-arch=dav-2201",
            "-shared",
            "-fPIC",
            DATA / "scale.asc",
            "bridge.o",
            "-o",
            "bridge.so",
        ],
        [sys.executable, DATA / "host_scenes.py"],
    ]
    script = " && ".join(shlex.join(map(str, command)) for command in commands)
    done = orchestrate("exec", "--", "sh", "-c", f'CPATH="$ASCEND_HOME_PATH/include" {script}', cwd=folder)
    assert done.returncode == 0, done.stderr

    def findings(scene):
        outcome = (folder / f"{scene}.outcome").read_text()
        assert outcome == "passed", outcome
        return read_device_log(folder / f"{scene}.log").findings

    return findings


@pytest.mark.parametrize(
    ("scene", "kinds"),
    [
        ("sound_handlers", []),
        ("scratch_that_nothing_can_replace", []),
        ("scratch_that_may_be_replaced", ["gm_out_of_bounds"] * 2),
        ("autocast", ["unsupported_api"]),
        ("record_stream_and_pinning", []),
        ("memory_figures", []),
        ("setup_py_extension", []),
        ("replay_of_operators", []),
        ("replay_of_kernels", []),
        ("replay_of_triton", []),
        ("replay_after_free", ["gm_out_of_bounds"] * 2),
        ("launch_that_escapes_the_capture", ["graph_capture"]),
        ("waiting_in_a_capture", ["graph_capture"] * 5),
        ("graphed_module", []),
        ("compiled", []),
        ("unwritten_output", ["output_unwritten"]),
        ("unwritten_output_compared_on_the_device", ["output_unwritten"]),
        ("unused_workspace", []),
        ("tensor_over_a_blob", []),
        ("fractals_written_but_for_their_padding", []),
        ("fractals_with_an_unwritten_row", ["output_unwritten"]),
        ("operator_on_fractals_in_a_capture", ["unsupported_api"]),
    ],
)
def test_scene(findings_of, scene, kinds):
    assert [finding.kind for finding in findings_of(scene)] == kinds


def test_dangling_handlers_are_named_at_their_lines(findings_of):
    lines = enumerate(BRIDGE.read_text().splitlines(), 1)
    expected = [
        ("dangling_capture", str(BRIDGE), number) for number, line in lines if line.endswith("_capture")
    ]
    assert sorted((each.kind, each.file, each.line) for each in findings_of("dangling_handlers")) == expected
