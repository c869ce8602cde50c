"""WA's tasks run as they are."""

import json
import shutil

import pytest
from support import ADD, KERNEL, append, edit, kinds_of, only_finding

from orchestrator import UsageError, lint_tasks, verify_tasks


def test_a_reference_reads_its_sidecars_and_data_and_imports_torch_npu(task):
    (task / "reference.json").write_text('{"length": 77}')
    append(
        task / "reference.py",
        """
        import json, pathlib, torch_npu
        def get_input_groups():
            here = pathlib.Path(__file__)
            length = json.loads(here.with_suffix(".json").read_text())["length"]
            length += int((here.parent / "tables/scale.txt").read_text())
            return [[torch.randn(length).npu(), torch.randn(length, device="npu")]]
        """,
    )
    (run,) = verify_tasks(task).runs
    assert (run.findings, run.metrics.per_shape_descs) == ([], ["float32[78], float32[78]"])


def test_constraints_are_checked_or_not_run(task):
    append(task / "task.yaml", 'constraints: {latency_us: {op: "<=", value: 5}, num_cases: [">=", 2]}')
    (run,) = verify_tasks(task).runs
    assert [(each.metric, each.status) for each in run.constraints] == [
        ("latency_us", "not_run"),
        ("num_cases", "passed"),
    ]
    assert (run.outcome, only_finding(run).kind) == ("ok", "constraint_not_run")
    edit(task / "task.yaml", '">=", 2', '">", 2')
    (run,) = verify_tasks(task).runs
    assert (run.outcome, kinds_of(run)) == ("kernel_fail", ["constraint_violated", "constraint_not_run"])


@pytest.fixture
def batch(task, tmp_path):
    folder = tmp_path / "batch"
    (folder / "refs").mkdir(parents=True)
    for name in ("good", "bad"):
        own = folder / "kernels" / name
        shutil.copytree(task / "ascendc_op", own / "ascendc_op")
        shutil.copy(task / "kernel.py", own)
        shutil.copy(task / "reference.py", folder / f"refs/{name}_ref.py")
    (folder / "manifest.yaml").write_text(
        "ops: [good, bad]\nref_dir: refs\nkernel_dir: kernels\nmode: other\n"
    )
    return folder


def test_a_batch_runs_each_op_of_its_manifest(batch):
    edit(batch / "kernels/bad" / KERNEL, ADD, ADD.replace("Add", "Sub"))
    (batch / "refs/good_ref.json").write_text("9")
    append(
        batch / "refs/good_ref.py",
        """
        def get_input_groups():
            with open(__file__.replace(".py", ".json")) as length:
                return [[torch.randn(int(length.read()))] * 2]
        """,
    )
    result = verify_tasks(batch)
    assert [(run.name, run.outcome) for run in result.runs] == [("good", "ok"), ("bad", "kernel_fail")]
    assert result.runs[0].cases[0].description.startswith("float32[9]")
    assert result.out_dir == str(batch / ".orchestrate")


def test_a_manifest_may_be_json_and_may_be_named(batch):
    manifest = {"ops": ["bad"], "ref_dir": "refs", "kernel_dir": "kernels"}
    (batch / "other.json").write_text(json.dumps(manifest, indent="\t"), encoding="utf-8-sig")
    assert [run.name for run in lint_tasks(batch / "other.json").runs] == ["bad"]


@pytest.mark.parametrize(
    ("old", "new", "expected"),
    [("bad]", "absent]", "absent_kernel.py"), ("good, bad", "", "ops"), ("ref_dir", "refs", "ref_dir")],
)
def test_a_faulty_manifest_is_explained(batch, old, new, expected):
    edit(batch / "manifest.yaml", old, new)
    with pytest.raises(UsageError, match=expected):
        lint_tasks(batch)
