"""The contract, from syntax trees."""

import json
import shutil
import subprocess
import sys
import textwrap

import pytest
from support import append, edit, kinds_of, line_of, only_finding, orchestrate

from orchestrator import lint_tasks, verify_tasks

CALL = "torch.ops.npu.my_op(x0, x1)"
CPP = '#include "kernel_operator.h"\\nvoid f() { g(); }'
TRITON = """\
import torch, triton as tr
@tr.autotune(configs=[], key=[])
@tr.jit(do_not_specialize=[])
def add(x): ...
class ModelNew(torch.nn.Module):
    def forward(self, x):
        add[(1,)](x)
"""


def lint(task):
    (run,) = lint_tasks(task).runs
    return run


@pytest.mark.parametrize(
    ("kind", "code"),
    [
        ("contract", "class Helper: ...  # here"),
        ("load_at_import", "_load_library()  # here"),
        ("load_at_import", "from ctypes import CDLL as open_it\nLIBRARY = open_it('x.so')  # here"),
        ("load_at_import", "def _f(library=torch.ops.load_library('x.so')): ...  # here"),
        (
            "load_at_import",
            "class _Op:\n  def __init__(self): self.load()\n"
            "  def load(self): _load_library()\nOP = _Op()  # here",
        ),
        (
            "build_in_python",
            "import subprocess as sp\ndef _f():\n  words = ['cmake', '..']\n  sp.run(words)  # here",
        ),
        ("build_in_python", "import os\ndef _f(d): os.system(f'cd {d} && bash ./build.sh')  # here"),
        ("build_in_python", "from torch.utils.cpp_extension import load\ndef _f(): load('x', [])  # here"),
        ("build_in_python", "import os\ndef _run(c): os.system(c)  # here\ndef _f(): _run('make -j')"),
        ("heavy_op", "import torch_npu\ndef _f(x): return torch_npu.npu_gelu(x)  # here"),
        ("heavy_op", "def _f(x): return torch.ops.npu.npu_gelu(x)  # here"),
        ("device_id", "N = 0\ndef _f(x): return x.to(f'npu:{N}')  # here"),
        ("device_id", "def _f(x, where='npu:0'): return x.to(where)  # here"),
        ("device_id", "def _f(): return torch.empty(1, device=0)  # here"),
        ("device_id", "import os\nos.environ.setdefault('ASCEND_RT_VISIBLE_DEVICES', '2')  # here"),
        ("source_in_string", "kernel_src = ''  # here"),
        ("source_in_string", "def _f(self): self.host_tiling_src = ''  # here"),
        ("source_in_string", f"CODE = '{CPP}'  # here"),
        ("device_move", "def _f(x): return x.npu()  # here"),
        ("device_id", "def _f(x): return x.to('npu:1')  # here"),
        ("device_id", "WHERE = 'npu:0'\ndef _f(): return torch.empty(1, device=WHERE)  # here"),
        ("device_id", "def _f(): return torch.device('npu', 3)  # here"),
        ("device_id", "import torch_npu\ntorch_npu.npu.set_device(0)  # here"),
        ("device_id", "import os\nos.environ['ASCEND_RT_VISIBLE_DEVICES'] = '2'  # here"),
    ],
)
def test_breach_is_named_at_its_line(task, kind, code):
    append(task / "kernel.py", code)
    run = lint(task)
    finding = only_finding(run)
    assert (run.outcome, finding.kind, finding.file) == ("kernel_fail", kind, "kernel.py")
    assert finding.line == line_of(task / "kernel.py", "# here")


def test_comments_strings_and_self_tests_are_not_code(task):
    append(
        task / "kernel.py",
        f"""
        import subprocess
        # x.npu(); kernel_src = ''; torch.ops.load_library('x'); class Other
        HELP = "Run cmake, then x.npu() on npu:0; kernel_src and #include <x> are not allowed."
        class _Helper: ...
        def _f(x):
            '''{CPP}'''
            index = x.device.index
            if index is None: index = 0
            torch.npu.device(index)
            print("npu:0", torch.npu.current_device(), subprocess.run(["npu-smi", "info"]))
            return torch.empty(1, device=x.device).to("npu"), torch.device("npu", x.device.index)
        if __name__ == "__main__":
            _load_library()
            ModelNew()(torch.ones(1).npu(), torch.ones(1, device="npu:0"))
        """,
    )
    assert lint(task).findings == []


@pytest.mark.parametrize(
    ("call", "more", "is_fine"),
    [
        ("_ops.my_op(x0, x1)", "_ops = torch.ops.npu", True),
        ("getattr(torch.ops.npu, self.name)(x0, x1)", "", True),
        ("ops.npu.my_op.default(x0, x1)", "from torch import ops", True),
        ("_ops().my_op(x0, x1)", "def _ops(): return torch.ops.npu", True),
        ("helper.run(x0, x1)", "import helper", True),
        ("x0 + x1", f"NOTE = '{CALL}'  # {CALL}", False),
        ("torch.ops.aten.add(x0, x1)", "", False),
        ("torch.ops.other.my_op(x0, x1)", "", False),
    ],
)
def test_registered_namespace_must_be_called(task, call, more, is_fine):
    (task / "helper.py").write_text(f"import torch\ndef run(x0, x1): return {CALL}")
    edit(task / "kernel.py", CALL, call)
    append(task / "kernel.py", more)
    assert kinds_of(lint(task)) == ([] if is_fine else ["no_operator_call"])


def test_imported_files_are_held_to_the_same_rules(task):
    (task / "helper.py").write_text("import kernel\ndef move(x): return x.npu()")
    append(task / "kernel.py", "from helper import move")
    assert only_finding(lint(task)).location == "helper.py:2"


@pytest.mark.parametrize(
    ("old", "new", "kinds"),
    [
        ("import", "import", []),
        ("add[(1,)](x)", "return x  # add[(1,)](x)", ["no_triton_launch"]),
        ("@tr.jit(do_not_specialize=[])\n", "", ["no_triton_kernel"]),
    ],
)
def test_triton_needs_a_kernel_and_a_launch(task, old, new, kinds):
    shutil.rmtree(task / "ascendc_op")
    (task / "kernel.py").write_text(TRITON.replace(old, new))
    assert kinds_of(lint(task)) == kinds


def test_script_is_no_project(task):
    (task / "ascendc_op/CMakeLists.txt").rename(task / "ascendc_op/run.sh")
    finding = only_finding(lint(task))
    assert (finding.kind, finding.file) == ("script_only_project", "ascendc_op/run.sh")


@pytest.mark.parametrize(
    ("old", "new", "words"),
    [
        ("def get_init_inputs", "def other", "does not define get_init_inputs"),
        ("def forward", "def other", "no forward()"),
        ("return x0 + x1", "raise NotImplementedError", "forward() is not written"),
    ],
)
def test_incomplete_reference_is_no_verdict(task, old, new, words):
    edit(task / "reference.py", old, new)
    run = lint(task)
    assert (run.outcome, run.error_source) == ("infra_fail", "ref")
    assert words in only_finding(run).message


def test_it_is_the_first_stage(task):
    edit(task / "kernel.py", "class ModelNew", "class Model")
    (run,) = verify_tasks(task).runs
    assert [stage.status for stage in run.stages.values()] == ["failed", "skipped", "skipped"]


def test_command_needs_no_torch_and_no_toolchain(task, tmp_path):
    code = f"""
        import sys
        from orchestrator.cli import main
        assert main(["lint", {str(task)!r}, "--target", "npu"]) == 0
        assert "torch" not in sys.modules
        """
    subprocess.run([sys.executable, "-c", textwrap.dedent(code)], check=True)
    append(task / "kernel.py", "_load_library()")
    done = orchestrate("lint", task, "--json", ORCHESTRATE_CACHE_DIR=tmp_path / "cache")
    (run,) = json.loads(done.stdout)["runs"]
    assert (done.returncode, list(run["stages"]), run["arch"]) == (1, ["lint"], None)
    assert [part.name for part in tmp_path.glob("cache/*/*") if part.is_dir()] == ["pages"]
