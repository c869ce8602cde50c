"""kernel.py, reference.py and task.yaml keep the task contract."""

import ast
import math
import runpy
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
import torch
import yaml

from orchestrator.scaffold import new_task

REPOSITORY = Path(__file__).resolve().parents[2]
MOST_CORES = 72


def test_kernel_has_one_public_class_and_only_calls_the_operator(default_task):
    source = (default_task / "kernel.py").read_text()
    definitions = [
        node for node in ast.parse(source).body if isinstance(node, ast.ClassDef | ast.FunctionDef)
    ]
    assert [node.name for node in definitions if not node.name.startswith("_")] == ["ModelNew"]
    assert "return torch.ops.npu.my_op(" in source
    for forbidden in (".npu(", "npu:", "set_device", "subprocess", "cpp_extension", "#include"):
        assert forbidden not in source


@pytest.fixture
def libraries_loaded(default_task, tmp_path, monkeypatch):
    """Calls ModelNew twice beside the given build products, and returns what it loaded."""
    loaded = []
    monkeypatch.setattr(torch.ops, "load_library", loaded.append)
    monkeypatch.setattr(torch.ops.npu, "my_op", lambda *inputs: inputs[0], raising=False)

    def call_with(*products):
        model = runpy.run_path(shutil.copy(default_task / "kernel.py", tmp_path))["ModelNew"]()
        build = tmp_path / "ascendc_op/build"
        for product in products:
            (build / product).parent.mkdir(parents=True, exist_ok=True)
            (build / product).touch()
        inputs = [torch.ones(1)] * (model.forward.__code__.co_argcount - 1)
        model(*inputs)
        model(*inputs)
        return [str(Path(path).relative_to(build)) for path in loaded]

    return call_with


def test_the_named_library_is_preferred_and_loaded_once(libraries_loaded):
    assert libraries_loaded("liba.so", "z/libmy_op_ops.so") == ["z/libmy_op_ops.so"]


def test_otherwise_the_first_library_in_sorted_order_is_loaded(libraries_loaded):
    assert libraries_loaded("libz.so", "libb.so", "CMakeFiles/liba.so") == ["libb.so"]


def test_a_missing_library_says_where_it_looked_and_how_to_build(libraries_loaded):
    with pytest.raises(FileNotFoundError, match=r"libmy_op_ops\.so.*ascendc_op/build.*build\.sh"):
        libraries_loaded()


@pytest.mark.parametrize("default_task", ["elementwise", "reduction"], indirect=True)
def test_cases_cover_the_edges_in_every_dtype(default_task):
    reference = runpy.run_path(default_task / "reference.py")
    groups = reference["get_input_groups"]()
    assert len(groups) == len(reference["CASES"])
    for dtype in (torch.float32, torch.float16, torch.bfloat16):
        tensors = [group[0] for group in groups if group[0].dtype == dtype]
        sizes = [tensor.numel() for tensor in tensors]
        assert 1 in sizes
        assert any(1 < size < 8 for size in sizes)
        assert max(sizes) > MOST_CORES * 2 * 4096
        assert any(size > 4096 and size * dtype.itemsize % 32 for size in sizes)
        assert max(sizes) < 1_100_000
        assert not all(tensor.is_contiguous() for tensor in tensors)
        assert all(tensor.min() < 0 < tensor.max() for tensor in tensors if tensor.numel() > 100)

    model = reference["Model"](*reference["get_init_inputs"]())
    for group in groups:
        assert model(*group).dtype == group[0].dtype
        assert model(*(tensor.double() for tensor in group)).dtype == torch.float64


def test_reduction_cases_have_rows_beyond_the_buffer_and_several_tiles_per_core(tmp_path):
    new_task(tmp_path, kind="reduction", dtypes="bfloat16")
    cases = runpy.run_path(tmp_path / "reference.py")["CASES"]
    assert {dtype for _, _, dtype in cases} == {torch.bfloat16}
    extents = [(math.prod(shape[:-1]), shape[-1]) for shape, _, _ in cases]
    assert any(rows > 1 and columns * 2 > 256 * 1024 for rows, columns in extents)
    assert any(rows > MOST_CORES * 3 * 255 for rows, _ in extents)


def test_both_backends_hold_attention_to_one_reference(tmp_path):
    tasks = [new_task(tmp_path / each, backend=each, kind="attention") for each in ("ascendc", "ttx")]
    assert len({(task.directory / "reference.py").read_text() for task in tasks}) == 1

    # Equal scores average the values that a query sees.
    model = runpy.run_path(tasks[0].directory / "reference.py")["Model"]()
    q, v = torch.zeros(1, 4, 3, 1), torch.tensor([[2.0, 4.0], [20.0, 40.0]]).reshape(1, 2, 2, 1)
    assert model(q, v, v, True).squeeze().tolist() == [[0, 2, 3], [0, 2, 3], [0, 20, 30], [0, 20, 30]]


def test_task_yaml_lists_files_that_exist(default_task):
    settings = yaml.safe_load((default_task / "task.yaml").read_text())
    assert (settings["name"], settings["arch"], settings["eval"]) == ("my_op", "ascend910b3", {"timeout": 30})
    assert "reference.py" not in settings["editable_files"]
    assert {"kernel.py", "ascendc_op/op_kernel/my_op_kernel.asc"} <= set(settings["editable_files"])
    assert all((default_task / file).is_file() for file in settings["editable_files"])
    kernel_files = {str(path.relative_to(default_task)) for path in default_task.glob("*/op_kernel/*")}
    assert kernel_files <= set(settings["editable_files"])


@pytest.mark.parametrize(
    "answers",
    [{}, {"inputs": 1}, {"inputs": 8}, *({"kind": kind} for kind in ("reduction", "matmul", "attention"))],
    ids=str,
)
def test_generated_python_passes_ruff(tmp_path, answers):
    new_task(tmp_path, **answers)
    # Generated code keeps Optional, since servers with CANN may have Python 3.9.
    for check in (["check", "--ignore=UP045"], ["format", "--check"]):
        command = [
            sys.executable,
            "-m",
            "ruff",
            *check,
            "--config",
            REPOSITORY / "pyproject.toml",
            "--no-cache",
        ]
        done = subprocess.run([*command, tmp_path], capture_output=True, text=True)
        assert done.returncode == 0, done.stdout + done.stderr
