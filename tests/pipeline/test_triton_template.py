import subprocess
import sys

import pytest
from support import REPOSITORY, only_finding, orchestrate

from orchestrator import accept_tasks, new_task, profile_bench

KINDS = ["elementwise", "reduction", "matmul", "attention"]


@pytest.mark.parametrize("kind", KINDS[:3])
def test_it_works_as_generated(tmp_path, compiler, kind):
    task = new_task(tmp_path / "op", backend="ttx", op_name="foo", kind=kind).directory
    (run,) = accept_tasks(task).runs
    assert [item.name for item in run.acceptance.items if item.status != "passed"] == ["performance"]
    assert (len(run.cases), {probe.status for probe in run.probes}) == (18, {"passed"})
    assert {(kernel.status, kernel.lost_multibuffering) for kernel in run.kernels} == {("fits", False)}
    done = orchestrate("exec", "--", sys.executable, "-m", "pytest", "-q", cwd=task)
    assert "24 passed, 3 skipped" in done.stdout, done.stdout
    bench = profile_bench(task / "bench_foo.py", task / "kernel.py", case_id="bfloat16-small")
    assert bench.report.target_operator == "_foo_fwd_kernel"


def test_attention_works_as_generated(tmp_path, compiler):
    task = new_task(tmp_path / "op", backend="ttx", kind="attention", dtypes="bfloat16").directory
    (run,) = accept_tasks(task).runs
    assert [item.name for item in run.acceptance.items if item.status != "passed"] == ["performance"]
    assert (len(run.cases), only_finding(run).kind) == (7, "acceptance_incomplete")
    assert all("at most 256" in probe.error for probe in run.probes if probe.status == "refused")
    assert {(kernel.status, kernel.lost_multibuffering) for kernel in run.kernels} == {("fits", False)}
    done = orchestrate("exec", "--", sys.executable, "-m", "pytest", "-q", cwd=task)
    assert "9 passed, 1 skipped" in done.stdout, done.stdout
    bench = profile_bench(task / "bench_my_op.py", task / "kernel.py", case_id="bfloat16-small")
    assert bench.report.target_operator == "_my_op_fwd_kernel"


def test_eight_inputs_fit_a_950(tmp_path, compiler):
    task = new_task(tmp_path, backend="ttx", inputs=8, dtypes="float32", arch="950pr_9599").directory
    assert orchestrate("verify", task).returncode == 0


@pytest.mark.parametrize("kind", KINDS)
def test_stock_copier_gives_the_same_clean_files(tmp_path, kind):
    ours = new_task(tmp_path / "ours", backend="ttx", kind=kind)
    template = REPOSITORY / "templates/triton_ttx"
    copy = [
        sys.executable,
        "-m",
        "copier",
        "copy",
        "--defaults",
        "-d",
        f"kind={kind}",
        template,
        tmp_path / "stock",
    ]
    subprocess.run(copy, check=True, capture_output=True)
    for file in (file for file in ours.files if file.name != ".copier-answers.yml"):
        assert (tmp_path / "stock" / file).read_text() == (ours.directory / file).read_text()
    lint = [
        sys.executable,
        "-m",
        "ruff",
        "check",
        "--isolated",
        "--select=E,F,W",
        "--line-length=120",
        ours.directory,
    ]
    assert subprocess.run(lint, capture_output=True, text=True).stdout == "All checks passed!\n"
    assert "num_stages" not in (ours.directory / "kernel.py").read_text()
