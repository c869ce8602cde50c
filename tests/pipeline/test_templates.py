"""Every kind passes as generated."""

import pytest
from support import append, orchestrate

from orchestrator import Options, build_and_verify, new_task

BOTH = Options(arch="dav-2201,dav-3510", strict=True)


@pytest.mark.parametrize(
    "answers",
    [
        {"kind": "reduction"},
        {"kind": "reduction", "dtypes": "bfloat16"},
        {"inputs": 1, "dtypes": "float16"},
        {"inputs": 3, "dtypes": "float32,bfloat16"},
        {"inputs": 8},
    ],
    ids=str,
)
def test_passes_as_generated(tmp_path, answers):
    task = new_task(tmp_path / "op", op_name="my_op", **answers).directory
    result = build_and_verify(task, BOTH)
    assert [(run.findings, run.correctness) for run in result.runs] == [([], True)] * 2
    dtypes = {case.description.partition("[")[0] for case in result.runs[0].cases}
    assert dtypes == set(answers.get("dtypes", "float32,float16,bfloat16").split(","))


@pytest.mark.parametrize(("kind", "inputs"), [("elementwise", 2), ("reduction", 1)])
def test_empty_and_strided_inputs(tmp_path, kind, inputs):
    task = new_task(tmp_path / "op", op_name="my_op", kind=kind).directory
    append(
        task / "reference.py",
        f"""
        def get_input_groups():
            wide = torch.randn(40, 600)
            shapes = [torch.randn(0, 8), wide[3:, 1::2], wide[:1].expand(9, 600), wide[7]]
            return [[tensor] * {inputs} for tensor in shapes]
        """,
    )
    (run,) = build_and_verify(task).runs
    assert (run.findings, run.correctness) == ([], True)
    assert [case.profile.status for case in run.cases] == ["no_kernel", "counted", "counted", "counted"]
    assert "strided" in run.cases[1].description


def test_scripts_build_the_library_and_the_standalone_check(task):
    done = orchestrate("exec", "--", "bash", task / "ascendc_op/scripts/run_standalone.sh")
    assert done.returncode == 0, done.stdout + done.stderr
    assert (task / "ascendc_op/build/libmy_op_ops.so").is_file()

    kernel = task / "ascendc_op/op_kernel/my_op_kernel.asc"
    kernel.write_text(kernel.read_text().replace("AscendC::Add(", "AscendC::Mul("))
    assert orchestrate("exec", "--", "bash", task / "ascendc_op/scripts/run_standalone.sh").returncode == 1
