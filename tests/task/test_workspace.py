import os

import pytest

from orchestrator.task.model import load_task
from orchestrator.task.sources import list_sources
from orchestrator.task.workspace import Workspace


@pytest.fixture
def source(tmp_path):
    for name in ("kernel.py", "ascendc_op/a.asc", "ascendc_op/deep/b.h"):
        write(tmp_path / "task" / name, "one")
    return tmp_path / "task"


@pytest.fixture
def workspace(tmp_path):
    return Workspace(tmp_path / "copy", "ascendc_op")


def write(path, text=""):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text)


def update(workspace, source, **replacements):
    return workspace.update(list_sources(load_task(source)).files, replacements)


def test_content_decides_what_is_copied(source, workspace):
    update(workspace, source)
    for path in workspace.root.rglob("*"):
        os.utime(path, ns=(1, 1))
    edited = source / "ascendc_op/a.asc"
    times = edited.stat()
    edited.write_text("two")
    os.utime(edited, ns=(times.st_atime_ns, times.st_mtime_ns))
    (source / "kernel.py").touch()

    assert update(workspace, source) == ["ascendc_op/a.asc"]
    assert (workspace.project / "a.asc").read_text() == "two"
    assert (workspace.project / "a.asc").stat().st_mtime_ns > 1
    assert (workspace.root / "kernel.py").stat().st_mtime_ns == 1


def test_deleted_files_go_and_the_build_stays(source, workspace):
    update(workspace, source)
    write(workspace.build / "a.o")
    write(workspace.root / "left by a run")
    (source / "ascendc_op/deep/b.h").unlink()
    (source / "ascendc_op/deep").rmdir()
    write(source / "ascendc_op/deep", "now a file")

    update(workspace, source)
    found = {
        path.relative_to(workspace.root).as_posix() for path in workspace.root.rglob("*") if path.is_file()
    }
    assert found == {"kernel.py", "ascendc_op/a.asc", "ascendc_op/deep", "ascendc_op/build/a.o"}


def test_replacement_changes_the_copy_only_and_only_once(source, workspace):
    assert "kernel.py" in update(workspace, source, **{"kernel.py": b"patched"})
    assert update(workspace, source, **{"kernel.py": b"patched"}) == []
    assert ((workspace.root / "kernel.py").read_text(), (source / "kernel.py").read_text()) == (
        "patched",
        "one",
    )


def test_products_are_left_out(source):
    expected = set(list_sources(load_task(source)).files)
    for name in (
        ".git/HEAD",
        "ascendc_op/build/x.h",
        "ascendc_op/old.so",
        "env/pyvenv.cfg",
        "out/CMakeCache.txt",
    ):
        write(source / name)
    assert set(list_sources(load_task(source)).files) == expected


def test_links_are_copied_and_those_that_leave_the_task_are_named(source, tmp_path):
    write(tmp_path / "common/util.h")
    (source / "ascendc_op/common").symlink_to(tmp_path / "common")
    (source / "ascendc_op/alias.asc").symlink_to("a.asc")
    (source / "ascendc_op/loop").symlink_to("..")
    (source / "ascendc_op/dangling").symlink_to("nowhere")

    sources = list_sources(load_task(source))
    assert {"ascendc_op/common/util.h", "ascendc_op/alias.asc"} < set(sources.files)
    assert not any("loop" in name or "dangling" in name for name in sources.files)
    assert [(f.kind, f.severity, f.file) for f in sources.findings] == [
        ("link_outside_task", "warning", "ascendc_op/common")
    ]
