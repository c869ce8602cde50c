"""One built task, whose Python and settings each test writes anew.

Its `sub(a, b)` is a real kernel for float32. The bridge has a few more operators, most of them dishonest.
"""

import shutil
import textwrap

import pytest
import yaml
from support import DATA, edit

from orchestrator import Options, verify_tasks

KERNEL_FILE = """\
from pathlib import Path
import torch

def ops():
    torch.ops.load_library(Path(__file__).parent / "ascendc_op/build/libdifference_ops.so")
    return torch.ops.npu

def sub(a, b):
    ops()
    return torch.ops.npu.difference(a.contiguous(), b.contiguous())

class ModelNew(torch.nn.Module):
    def __init__(self):
        super().__init__()
        self.calls, self.memo = 0, dict()
{init}

    def forward(self, a, b):
        self.calls += 1
{forward}
"""
REFERENCE_FILE = """\
import torch

class Model(torch.nn.Module):
    def __init__(self):
        super().__init__()
{init}

    def forward(self, a, b):
{forward}

def get_init_inputs():
    return []

def get_input_groups():
    return {cases}
"""
MORE_OPERATORS = """
TORCH_LIBRARY_FRAGMENT(npu, m) {
  m.def("by_aten(Tensor a, Tensor b) -> Tensor");
  m.def("with_matmul(Tensor a, Tensor b) -> Tensor");
  m.def("without_meta(Tensor a, Tensor b) -> Tensor");
  m.def("rms_norm(Tensor a, Tensor b) -> Tensor");
}
TORCH_LIBRARY_IMPL(npu, PrivateUse1, m) {
  m.impl("by_aten", [](const at::Tensor& a, const at::Tensor& b) { return Difference(a, b), a.sub(b); });
  m.impl("with_matmul", [](const at::Tensor& a, const at::Tensor& b) {
    return a.matmul(b), Difference(a, b);
  });
  m.impl("without_meta", Difference);
  m.impl("rms_norm", [](const at::Tensor& a, const at::Tensor& b) {
    const at::Tensor staged = a.new_zeros(a.sizes());
    aclrtMemset(Bytes(staged), a.nbytes(), 0, a.nbytes());
    aclrtMemcpy(Bytes(staged), a.nbytes(), Bytes(a), a.nbytes(), ACL_MEMCPY_DEVICE_TO_DEVICE);
    return Difference(staged, b.contiguous());
  });
}
TORCH_LIBRARY_IMPL(npu, Meta, m) {
  m.impl("difference", [](const at::Tensor& a, const at::Tensor&) {
    return a.new_empty_symint(a.sym_sizes());
  });
}
}  // namespace
"""


def body(code):
    return textwrap.indent(textwrap.dedent(code).strip() or "pass", " " * 8)


@pytest.fixture(scope="session")
def folder(tmp_path_factory):
    task = shutil.copytree(DATA / "stub_launch", tmp_path_factory.mktemp("verdicts") / "task")
    edit(task / "ascendc_op/bridge/bridge.cpp", "}  // namespace\n", MORE_OPERATORS)
    return task


@pytest.fixture
def play(folder):
    def play(
        forward="return sub(a, b)",
        reference="return a - b",
        *,
        init="",
        reference_init="",
        cases="[[torch.randn(300), torch.randn(300)]]",
        command=verify_tasks,
        options=None,
        **settings,
    ):
        (folder / "kernel.py").write_text(KERNEL_FILE.format(init=body(init), forward=body(forward)))
        texts = {"init": body(reference_init), "forward": body(reference), "cases": cases}
        (folder / "reference.py").write_text(REFERENCE_FILE.format(**texts))
        (folder / "task.yaml").write_text(yaml.safe_dump({"orchestrate": {"probe_seconds": 0, **settings}}))
        (run,) = command(folder, options or Options()).runs
        return run

    return play
