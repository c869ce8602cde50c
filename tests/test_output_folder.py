import pytest

from orchestrator import UsageError
from orchestrator.output_folder import OutputFolder, make_output_folder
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
