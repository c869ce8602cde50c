"""Fixtures for tests of Triton tasks."""

import textwrap

import pytest

from orchestrator import InfraError
from orchestrator.targets.triton_ascend import find_triton_ascend

KERNEL = """import torch
import triton
import triton.language as tl

{before}
@triton.jit
def add(x, y, out, n, BLOCK: tl.constexpr):
    i = tl.program_id(0) * BLOCK + tl.arange(0, BLOCK)
    {body}


class ModelNew(torch.nn.Module):
    def forward(self, x, y):
        out, n = torch.empty_like(x), x.numel()
        grid = lambda meta: (triton.cdiv(n, meta["BLOCK"]),)
{launch}
        return out
"""
REFERENCE = """import torch

class Model(torch.nn.Module):
    def forward(self, x, y):
        return x + y

def get_init_inputs():
    return []

def get_inputs():
    return [torch.randn(1000), torch.randn(1000)]
"""
BODY = "tl.store(out + i, tl.load(x + i, mask=i < n) + tl.load(y + i, mask=i < n), mask=i < n)"


@pytest.fixture
def compiler():
    try:
        find_triton_ascend()
    except InfraError:
        pytest.skip("run `orchestrate setup triton-ascend`, as scripts/test does")


@pytest.fixture
def make_task(tmp_path):
    """A vector addition. Without `before`, its kernel is defined on line 7 and its body is on line 9."""

    def make(body=BODY, launch="add[grid](x, y, out, n, BLOCK=256)", before=""):
        indented = textwrap.indent(textwrap.dedent(launch).strip(), " " * 8)
        (tmp_path / "kernel.py").write_text(KERNEL.format(before=before, body=body, launch=indented))
        (tmp_path / "reference.py").write_text(REFERENCE)
        (tmp_path / "task.yaml").write_text("orchestrate: {probe_seconds: 0}")
        return tmp_path

    make.body = BODY
    return make
