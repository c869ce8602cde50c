"""On a small checkout of our own, laid out and dispatching as mojo_opset does."""

import shutil
import sys

import pytest
from support import DATA, append, edit, orchestrate, snapshot

from orchestrator import UsageError, add_to_mojo_opset

KERNELS = "mojo_opset/backends/ttx/kernels"


@pytest.fixture
def checkout(tmp_path):
    return shutil.copytree(
        DATA / "mojo_checkout", tmp_path / "checkout", ignore=shutil.ignore_patterns("__pycache__")
    )


def run_tests(checkout, *paths):
    words = [sys.executable, "-m", "pytest", "-q", "--tb=line", "--import-mode=importlib", *paths]
    return orchestrate("exec", "--", *words, cwd=checkout, MOJO_RUN_MODE="COMPILE").stdout


def test_each_kind_is_written_wired_and_passes_its_tests(checkout):
    kinds = {}
    for name in ("soft_gate", "row_max", "affine", "cube"):
        kinds |= add_to_mojo_opset(checkout, name).kinds
    assert list(kinds.values()) == ["elementwise", "reduction", "matmul", "elementwise", "elementwise"]
    output = run_tests(checkout, "mojo_opset/tests/accuracy", "mojo_opset/tests/test_ttx_graph")
    assert output.splitlines()[-1].startswith("56 passed in"), output


def test_attention_is_written_with_torchs_causal_mask_unless_it_takes_a_mask(checkout):
    assert add_to_mojo_opset(checkout, "masked_attend", dry_run=True).kinds == {
        "masked_attend_fwd_impl": "unwritten"
    }
    assert add_to_mojo_opset(checkout, "attend").kinds == {"attend_fwd_impl": "attention"}
    output = run_tests(checkout, "mojo_opset/tests/accuracy", "mojo_opset/tests/test_ttx_graph")
    assert output.splitlines()[-1].startswith("14 passed in"), output


def test_a_contract_beyond_the_kinds_raises_until_written(checkout):
    assert add_to_mojo_opset(checkout, "sort").kinds == {"sort_fwd_impl": "unwritten"}
    assert "EDIT(compute)" in (checkout / KERNELS / "npu/a2/sort.py").read_text()
    assert "12 failed" in run_tests(checkout, "mojo_opset/tests/accuracy")
    call = "import torch; from mojo_opset.backends.ttx.kernels import sort_fwd; sort_fwd(torch.ones(1), True)"
    assert "NotImplementedError" in orchestrate("exec", "--", sys.executable, "-c", call, cwd=checkout).stderr


def test_the_diff_comes_first_and_a_second_run_changes_nothing(checkout):
    before = snapshot(checkout)
    shown = orchestrate(
        "new", "--backend", "ttx", "--into", checkout, "--op-name", "soft_gate", "--diff"
    ).stdout
    assert '+    "soft_gate_fwd_impl",' in shown
    assert "nearest      mojo_opset/backends/ttx/kernels/npu/a2/old.py" in shown
    assert snapshot(checkout) == before
    assert add_to_mojo_opset(checkout, "soft_gate").diff in shown
    after = snapshot(checkout)
    again = add_to_mojo_opset(checkout, "soft_gate")
    assert (again.files, snapshot(checkout)) == ([], after)
    assert again.baselines[0].startswith("TTXSoftGate")


def test_the_reference_is_torchs_else_torch_npus_else_the_users(checkout, tmp_path):
    with pytest.raises(UsageError, match="core contract is missing: there is no MojoOther"):
        add_to_mojo_opset(checkout, "other")
    with pytest.raises(UsageError, match="trusted reference is missing"):
        add_to_mojo_opset(checkout, "declared")
    (tmp_path / "mine.py").write_text("class Model:\n    def forward(self, x):\n        return x.exp()\n")
    change = add_to_mojo_opset(checkout, "declared", reference=tmp_path / "mine.py", dry_run=True)
    assert "result = tl.exp(x)" in change.diff
    (native := checkout / "mojo_opset/backends/torch_npu/operators.py").parent.mkdir()
    native.touch()
    append(
        native,
        "class TorchNpuDeclared(MojoDeclared):\n    def forward(self, x):\n        return torch_npu.npu_f(x)",
    )
    change = add_to_mojo_opset(checkout, "declared")
    assert change.references[0].startswith("torch_npu: TorchNpuDeclared")
    assert change.baselines[0].startswith("TorchNpuDeclared")


def test_nothing_changes_if_it_cannot_finish(checkout):
    edit(checkout / KERNELS / "__init__.py", "MOJO_RUN_MODE", "ANOTHER_SWITCH")
    before = snapshot(checkout)
    with pytest.raises(UsageError, match="no eager branch"):
        add_to_mojo_opset(checkout, "soft_gate")
    assert snapshot(checkout) == before


@pytest.mark.parametrize("name", [f"{KERNELS}/npu", f"{KERNELS}/__init__.py"])
def test_nothing_is_changed_through_a_link(checkout, tmp_path, name):
    (checkout / name).symlink_to((checkout / name).rename(tmp_path / "elsewhere"))
    before = snapshot(tmp_path)
    with pytest.raises(UsageError, match="is a link to"):
        add_to_mojo_opset(checkout, "soft_gate")
    assert snapshot(tmp_path) == before
