"""`build` loads what it has built."""

import json
import os
import platform
import shutil
import subprocess
import uuid

import pytest
from support import KERNEL, append, edit, kinds_of, line_of, only_finding, orchestrate

from orchestrator import Options, build_tasks, verify_tasks
from orchestrator.task.declarations import declared_operators
from orchestrator.task.model import load_task
from orchestrator.verify.runner import Runner

CMAKE, REGISTER = "ascendc_op/CMakeLists.txt", "ascendc_op/op_extension/register.cpp"


def on_loading(task, statement):
    append(task / KERNEL, f"#include <cstdlib>\nstatic int on_loading = ({statement}, 0);")


@pytest.mark.parametrize("target", ["emulator", "npu"])
def test_a_missing_source_fails_the_build_and_makes_no_wheel(task, server, target):
    edit(task / CMAKE, "  op_extension/my_op_torch.cpp\n", "")
    done = orchestrate(
        "build", task, "--wheel", "--target", target, "--json", **server if target == "npu" else {}
    )
    (finding,) = json.loads(done.stdout)["runs"][0]["findings"]
    assert (done.returncode, finding["kind"], list(task.rglob("*.whl"))) == (1, "load_error", [])
    assert "undefined symbol: my_op_ops::" in finding["message"]
    assert build_tasks(task).outcome == "kernel_fail"


def test_an_operator_that_is_left_out_is_named_at_its_line(task):
    edit(task / CMAKE, "  op_extension/register.cpp\n", "")
    finding = only_finding(build_tasks(task).runs[0])
    assert (finding.kind, finding.severity) == ("operator_unregistered", "error")
    assert (finding.file, finding.line) == (REGISTER, line_of(task / REGISTER, "m.def("))
    assert "CMakeLists.txt lists" in only_finding(verify_tasks(task).runs[0]).hint


def test_one_that_the_task_never_calls_is_only_a_warning(task):
    (task / "ascendc_op/spare.cpp").write_text('TORCH_LIBRARY(spare, m) { m.def("f(Tensor x) -> Tensor"); }')
    for _ in range(2):
        (run,) = build_tasks(task, Options(strict=True)).runs
        assert (run.outcome, kinds_of(run)) == ("ok", ["operator_unregistered"])


def test_so_is_one_that_kernel_py_can_do_without(task):
    (task / "ascendc_op/spare.cpp").write_text('TORCH_LIBRARY(newer, m) { m.def("f(Tensor x) -> Tensor"); }')
    append(task / "kernel.py", "def on_a_newer_chip(x):\n    return torch.ops.newer.f(x)")
    (run,) = build_tasks(task).runs
    assert (run.outcome, kinds_of(run)) == ("ok", ["operator_unregistered"])
    edit(task / CMAKE, "  op_extension/register.cpp\n", "")
    assert build_tasks(task).outcome == "kernel_fail"
    append(task / "kernel.py", 'torch.library.define("npu::my_op", "(Tensor x0, Tensor x1) -> Tensor")')
    assert build_tasks(task).outcome == "ok"


def untried(task):
    (run,) = build_tasks(task).runs
    assert (run.outcome, run.findings) == ("ok", [])
    return next(note for note in run.notes if "could not be tried" in note)


def test_what_kernel_py_may_load_first_is_not_held_against_the_library(task, tmp_path):
    edit(task / CMAKE, "  op_extension/my_op_torch.cpp\n", "")
    append(task / "kernel.py", "import ctypes\nctypes.CDLL('libbridge.so', ctypes.RTLD_GLOBAL)")
    assert "undefined symbol" in untried(task)
    subprocess.run(["g++", "-shared", "-xc++", os.devnull, "-o", tmp_path / "libhelper.so"], check=True)
    append(task / CMAKE, f"target_link_options(my_op_ops PRIVATE -Wl,--no-as-needed -L{tmp_path} -lhelper)")
    assert "libhelper.so: cannot open" in untried(task)


def test_nor_is_a_second_library(task):
    (task / "ascendc_op/spare.cpp").write_text('TORCH_LIBRARY(spare, m) { m.def("f(Tensor x) -> Tensor"); }')
    (task / "ascendc_op/variant.cpp").write_text("#include <cstdlib>\nstatic int fails = (std::abort(), 0);")
    append(task / CMAKE, "add_library(variant SHARED variant.cpp)")
    assert "while loading libvariant.so" in untried(task)


@pytest.mark.parametrize("command", [build_tasks, verify_tasks])
def test_a_schema_that_the_function_does_not_match(task, command):
    line = edit(task / REGISTER, "Tensor x1) ->", "Tensor x1, float alpha) ->")
    finding = only_finding(command(task).runs[0])
    assert (finding.kind, finding.file, finding.line) == ("load_error", REGISTER, line)
    assert "expected schema: npu::my_op(Tensor x0, Tensor x1, float alpha)" in finding.message


@pytest.mark.parametrize("command", [build_tasks, verify_tasks])
def test_a_library_that_was_seen_starts_no_process(task, tmp_path, monkeypatch, command):
    on_loading(task, f'std::getenv("{uuid.uuid4()}")')
    assert command(task).outcome == "ok"
    monkeypatch.setattr(Runner, "__init__", lambda *_: pytest.fail("a process was started"))
    assert build_tasks(task).outcome == "ok"
    assert build_tasks(shutil.copytree(task, tmp_path / "copy")).outcome == "ok"


def test_a_crash_on_loading_counts_only_where_no_driver_is_to_blame(task, server):
    on_loading(task, "std::abort()")
    finding = only_finding(build_tasks(task).runs[0])
    assert (finding.kind, "while loading libmy_op_ops.so" in finding.message) == ("crash", True)
    (run,) = json.loads(orchestrate("build", task, "--json", **server).stdout)["runs"]
    assert (run["target"], run["outcome"], "could not be tried" in run["notes"][0]) == ("npu", "ok", True)


def test_without_a_driver_the_toolkits_stub_is_used(task, server, tmp_path):
    (tmp_path / "site").mkdir()
    (tmp_path / "site/sitecustomize.py").write_text(
        "import ctypes, sys\n"
        "sys.addaudithook(lambda event, what: event == 'exec' and"
        " what[0].co_filename.endswith('torch_npu/__init__.py') and ctypes.CDLL('libascend_hal.so'))"
    )
    variables = server | {"PYTHONPATH": f"{server['PYTHONPATH']}{os.pathsep}{tmp_path / 'site'}"}
    edit(task / CMAKE, "  op_extension/register.cpp\n", "")

    stubs = server["ASCEND_HOME_PATH"] / f"{platform.machine()}-linux/devlib"
    shutil.rmtree(stubs, ignore_errors=True)
    stubs.mkdir()

    def build():
        return json.loads(orchestrate("build", task, "--json", **variables).stdout)["runs"][0]

    run = build()
    assert (run["outcome"], "libascend_hal.so" in run["notes"][0]) == ("ok", True)
    subprocess.run(["g++", "-shared", "-xc++", os.devnull, "-o", stubs / "libascend_hal.so"], check=True)
    assert [finding["kind"] for finding in build()["findings"]] == ["operator_unregistered"]
    shutil.rmtree(stubs)


def test_only_certain_declarations_count(task):
    (task / REGISTER).write_text("""
        /* TORCH_LIBRARY(gone, m) {
           m.def("commented(Tensor x) -> Tensor"); } */
        TORCH_LIBRARY_FRAGMENT(npu, lib) {
          lib.def("my_op(Tensor x, str s='}') -> Tensor");
          if (true) { lib.def(TORCH_SELECTIVE_SCHEMA("npu::second.out(Tensor x) -> ()")); }
        #if HAS_THIRD
          lib.def("third(Tensor x) -> Tensor");
        #endif
          lib.def("inferred", &Inferred);
          lib.def("pasted" SUFFIX "(Tensor x) -> Tensor");
          lib.def(kSchema);
        }
        TORCH_LIBRARY(NAMESPACE, m) { m.def("in_a_macro(Tensor x) -> Tensor"); }
        PYBIND11_MODULE(ops, m) { m.def("python_only", &F); }
    """)
    assert [(each.name, each.line, each.is_called) for each in declared_operators(load_task(task))] == [
        ("npu::my_op", 5, True),
        ("npu::second", 6, False),
        ("npu::inferred", 10, False),
    ]
