"""What a run says of a kernel that depends on the split which the emulator's planner chose."""

from pathlib import Path

import pytest

from orchestrator import Options, execute_command

SOURCE = Path(__file__).with_name("chosen_splits.asc")
LINES = {
    line.rpartition("// ")[2]: number for number, line in enumerate(SOURCE.read_text().splitlines(), start=1)
}


@pytest.fixture(scope="module")
def run(tmp_path_factory):
    program = str(tmp_path_factory.mktemp("splits") / "program")
    assert execute_command(["bisheng", "--npu-arch=dav-2201", str(SOURCE), "-o", program]).exit_code == 0
    return lambda words, *before, **options: execute_command(
        [*before, program, *words.split()], Options(**options)
    )


@pytest.mark.parametrize(
    "words",
    [
        "tails 512 256 6",
        "tails 509 256 6",
        "whole 512 256 4 shares",
        "whole 512 256 2",
        "whole 512 256 1",
        "tiles 512 256 4 shares tile order",
    ],
)
def test_nothing_is_said_where_no_split_could_matter(run, words):
    done = run(words)
    assert (done.exit_code, done.findings, done.notes) == (0, [], [])


@pytest.mark.parametrize(
    ("words", "line", "ours", "vendors"),
    [
        ("whole 512 256 6", "STARTS", "shares of 128 x 256", "shares of 86 x 256"),
        ("tiles 1680 176 1", "TAKES", "tiles of 112 x 176", "probably gives 256 x 128"),
    ],
)
def test_a_kernel_that_the_vendors_split_would_break_is_warned(run, words, line, ours, vendors):
    done = run(words, strict=True)
    (finding,) = done.findings
    assert (done.exit_code, finding.kind, finding.line) == (0, "chosen_split", LINES[line])
    assert ours in finding.message
    assert vendors in finding.message
    assert f"GetTiling at {SOURCE.name}:{LINES['PLANS']}" in finding.message
    assert run(words, "env", "ASCEND_EMULATOR_UNEVEN_SPLITS=1").exit_code == 1


@pytest.mark.parametrize(
    ("words", "line", "said"),
    [
        ("whole 512 256 4", "STARTS", "relies on an even split"),
        ("whole 512 256 6 search", "STARTS", "relies on an even split"),
        ("tails 512 256 4 align", "STARTS", "to obey the host's requests"),
        ("tiles 1024 256 2 shares", "TAKES", "their size (SetFixSplit)"),
        ("tiles 512 256 4 shares tile", "TAKES", "their order (SetTraverse)"),
    ],
)
def test_a_kernel_that_some_other_split_would_break_gets_a_note(run, words, line, said):
    done = run(words)
    (note,) = done.notes
    assert (done.exit_code, done.findings) == (0, [])
    assert note.startswith(f"{SOURCE.name}:{LINES[line]}: ")
    assert said in note


def test_a_failure_names_the_split_only_if_the_emulator_chose_it(run):
    chosen, fixed = run("whole 509 257 4"), run("whole 509 257 4 shares tile")
    (note,) = chosen.notes
    assert (chosen.exit_code, fixed.exit_code, fixed.notes) == (1, 1, [])
    assert "shares of 128 x 257" in note
    assert "It leaves a tail, and the kernel has no SetTail." in note
