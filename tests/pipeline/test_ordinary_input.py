"""Tasks as people really keep them."""

import codecs
import json
import os
import shutil
import subprocess

import pytest
from support import (
    ADD,
    KERNEL,
    ORCHESTRATE,
    add_settings,
    append,
    edit,
    environment_with,
    orchestrate,
    use_cases,
)

from orchestrator.task.model import load_task
from orchestrator.task.sources import list_sources

C_LOCALE = {"LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"}
NOTE = "加法算子，表示性能"  # noqa: RUF001


@pytest.fixture
def task(task):
    use_cases(task, "[[torch.randn(n), torch.randn(n)] for n in (5, 600)]")
    add_settings(task, "probe_seconds: 0")
    return task


def rewrite(task, change, *patterns):
    for path in (path for pattern in patterns for path in task.rglob(pattern)):
        path.write_bytes(change(path.read_bytes()))


def from_windows(task):
    patterns = ("*.asc", "*.h", "*.cpp", "*.py", "task.yaml", "CMakeLists.txt", "*.cmake")
    rewrite(task, lambda text: codecs.BOM_UTF8 + text.replace(b"\n", b"\r\n"), *patterns)


def with_gbk_comments(task):
    rewrite(task, lambda text: f"/* {NOTE} */ ".encode("gbk") + text, "*.asc", "*.h", "*.cpp")
    rewrite(task, lambda text: f"# {NOTE}\n".encode("gbk") + text, "task.yaml", "CMakeLists.txt")
    rewrite(task, lambda text: f"# coding: gbk\n# {NOTE}\n".encode("gbk") + text, "*.py")


def with_links(task):
    (task / "ascendc_op/op_kernel").rename(task / "kernels")
    (task / "ascendc_op/op_kernel").symlink_to("../kernels")
    (task / "dangling").symlink_to("absent")
    (task / "loop").symlink_to(".")


def with_a_stale_build(task):
    (task / "ascendc_op/build").mkdir()
    (task / "ascendc_op/build/CMakeCache.txt").write_text("CMAKE_HOME_DIRECTORY:INTERNAL=/elsewhere")
    (task / "ascendc_op/build/libmy_op_ops.so").write_text("from another machine")


@pytest.mark.parametrize("change", [from_windows, with_gbk_comments, with_links, with_a_stale_build])
def test_it_passes_and_fails_as_the_clean_form_does(task, change):
    task = task.rename(task.with_name("我的 算子"))
    slip = ADD.replace("x1", "x1[1]")
    line = edit(task / KERNEL, ADD, slip)
    change(task)

    def verify():
        (run,) = json.loads(orchestrate("build-and-verify", task, "--json", **C_LOCALE).stdout)["runs"]
        return run["task"], run["outcome"], [(each["file"], each["line"]) for each in run["findings"]]

    assert verify() == (str(task), "kernel_fail", [(KERNEL, line)])
    (task / KERNEL).write_bytes((task / KERNEL).read_bytes().replace(slip.encode(), ADD.encode()))
    assert verify() == (str(task), "ok", [])


def test_python_in_gbk_without_a_coding_line_is_explained(task):
    rewrite(task, lambda text: f"# {NOTE}\n".encode("gbk") + text, "kernel.py")
    done = orchestrate("verify", task)
    assert done.returncode == 0 or "UTF-8" in done.stdout, done.stdout
    assert "Traceback" not in done.stderr


def test_a_read_only_task(task, tmp_path):
    subprocess.run(["chmod", "-R", "a-w", task], check=True)
    unprivileged = ["setpriv", "--bounding-set=-all", "--inh-caps=-all"] if os.geteuid() == 0 else []

    def verify(*arguments):
        return subprocess.run([*unprivileged, *ORCHESTRATE, "verify", task, *arguments], capture_output=True)

    refused = verify()
    assert (refused.returncode, b"--out" in refused.stderr) == (2, True)
    assert [verify("--out", tmp_path / "out").returncode for _ in range(2)] == [0, 0]


def test_a_missing_compiler_is_named(task, tmp_path):
    (tmp_path / "git").symlink_to(shutil.which("git"))
    variables = environment_with({"PATH": tmp_path, "CXX": None})
    done = subprocess.run([*ORCHESTRATE, "verify", task], env=variables, capture_output=True, text=True)
    assert (done.returncode, "apt install g++" in done.stdout) == (3, True), done.stderr


def test_a_folder_whose_name_is_not_utf8(task):
    """As a zip file from Windows leaves it."""
    task = task.rename(task.with_name(os.fsdecode("算子".encode("gbk"))))
    bench = ("--bench-file", "bench_my_op.py", "--operator-file", "kernel.py", "--case-id", "float32-small")
    for words in (("build-and-verify", ".", "."), ("profile-bench", *bench)):
        done = orchestrate(*words, "--json", cwd=task)
        assert json.loads(done.stdout).get("outcome") == "ok", done.stdout + done.stderr
    (task / ".orchestrate/result.json").unlink()
    assert orchestrate("verify", ".", cwd=task).returncode == 0
    assert (task / ".orchestrate/result.json").exists()


def test_declared_data_behind_a_link_is_named(task, tmp_path):
    (tmp_path / "table.txt").touch()
    (task / ".data").symlink_to(tmp_path)
    append(task / "task.yaml", "data_files: [.data/table.txt]")
    (finding,) = list_sources(load_task(task)).findings
    assert (finding.kind, finding.file) == ("link_outside_task", ".data/table.txt")
