import pytest

from orchestrator import Options, UsageError, lint_tasks
from orchestrator.pipeline.output_folder import REPORTS, OutputFolder, make_output_folder
from orchestrator.task.model import load_task


def test_folder_of_a_run_is_reused_only_after_its_end(task):
    first = OutputFolder(task / "out")
    log = first.for_run("op") / "build.log"
    log.touch()
    assert OutputFolder(task / "out").for_run("op") != log.parent
    assert log.exists()
    del first
    assert OutputFolder(task / "out").for_run("op") == log.parent
    assert not log.exists()


@pytest.mark.parametrize("folder", ["ascendc_op", "ascendc_op/op_kernel"])
def test_folder_of_sources_is_refused(task, folder):
    with pytest.raises(UsageError, match="holds sources"):
        make_output_folder(task / folder, load_task(task))


@pytest.mark.parametrize("name", REPORTS)
def test_only_our_own_reports_are_replaced(task, tmp_path, name):
    options = Options(out=tmp_path / "out")
    assert lint_tasks(task, options).outcome == "ok"
    (task / "reference.py").unlink()
    assert lint_tasks(task, options).outcome == "infra_fail"
    (task / "kernel.py").write_text("")
    assert [lint_tasks(task, options).outcome for _ in range(2)] == ["kernel_fail"] * 2
    (tmp_path / "out" / name).write_text("precious")
    with pytest.raises(UsageError, match="not a report of ours"):
        lint_tasks(task, options)
    assert (tmp_path / "out" / name).read_text() == "precious"


@pytest.mark.parametrize(
    ("addition", "words"),
    [
        ("a: [", "not valid YAML"),
        ("a: !!bool maybe", "does not fit its"),
        ("\u3000\u3000strict: true", "indented with U.3000"),
        ("orchestrate: {strict: true}", "a second time"),
        ("tolerance: {rtol: 0.1}", "no effect at the top"),
    ],
)
def test_no_earlier_pass_outlives_settings_that_cannot_be_read(task, addition, words):
    assert lint_tasks(task).outcome == "ok"
    with (task / "task.yaml").open("a") as settings:
        print(addition, file=settings)
    with pytest.raises(UsageError, match=words):
        lint_tasks(task)
    assert not (task / ".orchestrate/result.json").exists()
