"""The templates work with Copier's own command, without --trust."""

import shutil
import subprocess
import sys
from pathlib import Path

import pytest
import yaml

from orchestrator.scaffold import new_task

REPOSITORY = Path(__file__).resolve().parents[2]
KERNEL = "ascendc_op/op_kernel/my_op_kernel.asc"


def copier(*arguments):
    command = [sys.executable, "-m", "copier", *map(str, arguments), "--defaults"]
    return subprocess.run(command, stdin=subprocess.DEVNULL, capture_output=True, text=True, timeout=120)


def commit_all(directory, tag):
    git = ["git", "-C", directory, "-c", "user.name=Test", "-c", "user.email=test@example.invalid"]
    for arguments in (["init", "-q"], ["add", "-A"], ["commit", "-qm", tag], ["tag", tag]):
        subprocess.run([*git, *arguments], check=True)


def generated_files(task):
    files = (path for path in task.rglob("*") if path.is_file() and path.name != ".copier-answers.yml")
    return {path.relative_to(task): path.read_bytes() for path in files}


@pytest.fixture
def template_repository(tmp_path):
    repository = tmp_path / "repository"
    shutil.copytree(REPOSITORY / "templates", repository / "templates", symlinks=True)
    shutil.copy(REPOSITORY / "copier.yml", repository)
    commit_all(repository, "v1.0.0")
    return repository


def test_copy_of_the_subfolder_matches_orchestrate_new(tmp_path):
    answers = ["-d", "op_name=row_sum", "-d", "kind=reduction", "-d", "dtypes=float16,float32"]
    done = copier("copy", REPOSITORY / "templates/ascendc_direct_invoke", tmp_path / "stock", *answers)
    assert done.returncode == 0, done.stderr
    new_task(tmp_path / "ours", op_name="row_sum", kind="reduction", dtypes=["float16", "float32"])
    assert generated_files(tmp_path / "stock") == generated_files(tmp_path / "ours")


def test_stock_copier_refuses_a_keyword(tmp_path):
    template = REPOSITORY / "templates/ascendc_direct_invoke"
    done = copier("copy", template, tmp_path / "task", "-d", "op_name=class")
    assert done.returncode != 0
    assert "keyword" in done.stderr
    assert not (tmp_path / "task").exists()


def test_copy_from_a_git_url_then_update_keeps_the_users_edit(tmp_path, template_repository):
    task = tmp_path / "task"
    done = copier("copy", f"git+{template_repository.as_uri()}", task)
    assert done.returncode == 0, done.stderr
    assert generated_files(task) == generated_files(new_task(tmp_path / "ours").directory)

    kernel = task / KERNEL
    kernel.write_text(kernel.read_text().replace("AscendC::Add(", "AscendC::Sub("))
    commit_all(task, "edited")
    (source,) = template_repository.glob("templates/ascendc_direct_invoke/ascendc_op/op_kernel/*.asc.jinja")
    source.write_text(source.read_text() + "// New in the template.\n")
    commit_all(template_repository, "v1.1.0")

    done = copier("update", task)
    assert done.returncode == 0, done.stderr
    assert "AscendC::Sub(" in kernel.read_text()
    assert "AscendC::Add(" not in kernel.read_text()
    assert kernel.read_text().endswith("// New in the template.\n")
    assert yaml.safe_load((task / ".copier-answers.yml").read_text())["_commit"] == "v1.1.0"


def test_a_misspelt_variable_is_an_error(tmp_path, template_repository):
    template = template_repository / "templates/ascendc_direct_invoke"
    (template / "extra.txt.jinja").write_text("[[= op_nmae =]]\n")
    done = copier("copy", template, tmp_path / "task")
    assert done.returncode != 0
    assert "op_nmae" in done.stderr
