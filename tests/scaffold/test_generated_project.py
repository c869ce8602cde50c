"""The generated C++ and CMake, checked without CANN."""

import os
import re
import subprocess
import sys
import sysconfig
from importlib.util import find_spec
from pathlib import Path

import pytest
import yaml

REPOSITORY = Path(__file__).resolve().parents[2]
TOOLS = Path(sysconfig.get_path("scripts"))
MARKS = {"inputs and outputs", "tiling fields", "compute", "output shape", "dtype checks"}
_CUBE_HEADERS = ["fractals", "tile_product", "row_copies"]
HEADERS = {
    "matmul": [*_CUBE_HEADERS, "epilogue"],
    "attention": [*_CUBE_HEADERS, "row_arithmetic", "online_softmax"],
}


def cpp_sources(task):
    return [path for path in task.rglob("*") if path.suffix in (".asc", ".cpp", ".h")]


def test_exactly_the_documented_files_are_generated(default_task):
    files = {str(path.relative_to(default_task)) for path in default_task.rglob("*") if path.is_file()}
    kind = yaml.safe_load((default_task / ".copier-answers.yml").read_text())["kind"]
    assert files == {
        *(f"ascendc_op/op_kernel/{name}.h" for name in HEADERS.get(kind, [])),
        ".copier-answers.yml",
        ".gitignore",
        ".github/workflows/ci.yml",
        "pyproject.toml",
        "ascendc_op/packaging/Wheel.cmake",
        "ascendc_op/packaging/loader.py",
        "kernel.py",
        "reference.py",
        "bench_my_op.py",
        "task.yaml",
        "ascendc_op/CMakeLists.txt",
        "ascendc_op/README.md",
        "ascendc_op/cmake/LocateTorch.cmake",
        "ascendc_op/op_extension/my_op_torch.cpp",
        "ascendc_op/op_extension/ops.h",
        "ascendc_op/op_extension/register.cpp",
        "ascendc_op/op_host/my_op.asc",
        "ascendc_op/op_kernel/my_op_kernel.asc",
        "ascendc_op/op_kernel/my_op_tiling.h",
        "ascendc_op/scripts/build.sh",
        "ascendc_op/scripts/run_standalone.sh",
    }
    assert all(os.access(script, os.X_OK) for script in default_task.glob("ascendc_op/scripts/*"))


def test_every_place_to_edit_is_marked_and_explained(default_task):
    sources = "".join(path.read_text() for path in cpp_sources(default_task))
    assert set(re.findall(r"EDIT\((.*?)\)", sources)) == MARKS
    readme = (default_task / "ascendc_op/README.md").read_text()
    assert all(f"| `{mark}` |" in readme for mark in MARKS)


def test_nothing_is_tied_to_one_host_or_to_the_emulator(default_task):
    for path in default_task.glob("ascendc_op/**/*.*"):
        # A wheel refuses an emulator build on a card, so its packaging has to know of one.
        words = "aarch64|x86_64|^#if(?! defined.__NPU_ARCH__)" + (
            "" if path.parent.name == "packaging" else "|emulator"
        )
        assert not re.search(words, path.read_text(), re.I | re.M), path


def test_cpp_follows_the_repository_style(default_task):
    style = f"--style=file:{REPOSITORY / '.clang-format'}"
    for source in cpp_sources(default_task):
        command = [TOOLS / "clang-format", style, f"--assume-filename={source.stem}.cpp"]
        done = subprocess.run(command, input=source.read_text(), capture_output=True, text=True, check=True)
        assert done.stdout == source.read_text(), source.name


def locate_torch(task, packages):
    """Run the task's LocateTorch.cmake on packages that would fail if they were imported."""
    script = packages / "script.cmake"
    script.write_text(
        f'include("{task}/ascendc_op/cmake/LocateTorch.cmake")\n'
        'message("${TORCH_DIR}|${TORCH_NPU_DIR}|${TORCH_CXX_STANDARD}|${TORCH_CXX11_ABI}")\n'
    )
    command = [TOOLS / "cmake", f"-DPython3_EXECUTABLE={sys.executable}", "-P", script]
    return subprocess.run(
        command, env=os.environ | {"PYTHONPATH": str(packages)}, capture_output=True, text=True
    )


@pytest.mark.parametrize(
    ("torch_config", "expected"),
    [
        ('set(TORCH_CXX_FLAGS "-D_GLIBCXX_USE_CXX11_ABI=0")\n    CXX_STANDARD 17\n', "17|0"),
        ("    CXX_STANDARD 20\n", "20|1"),
        ("    target_compile_features(torch INTERFACE cxx_std_20)\n", "20|1"),
    ],
)
def test_cmake_reads_torchs_standard_and_abi_without_importing_it(
    default_task, tmp_path, torch_config, expected
):
    packages = tmp_path / "site packages"
    (packages / "torch/share/cmake/Torch").mkdir(parents=True)
    (packages / "torch/share/cmake/Torch/TorchConfig.cmake").write_text(torch_config)
    (packages / "torch_npu").mkdir()
    for package in ("torch", "torch_npu"):
        (packages / package / "__init__.py").write_text("raise SystemExit('imported')")
    (packages / "sitecustomize.py").write_text("print('noise')")
    done = locate_torch(default_task, packages)
    assert done.stderr.strip() == f"{packages}/torch|{packages}/torch_npu|{expected}"


def test_cmake_names_a_missing_torch_npu(default_task, tmp_path):
    (tmp_path / "sitecustomize.py").write_text("import sys; sys.modules['torch_npu'] = None")
    done = locate_torch(default_task, tmp_path)
    assert done.returncode != 0
    assert "has no torch_npu" in " ".join(done.stderr.split())


@pytest.mark.skipif(
    not os.environ.get("TORCH_NPU_INCLUDE_DIR"),
    reason="TORCH_NPU_INCLUDE_DIR does not name the torch_npu/include folder of an unzipped torch-npu wheel",
)
@pytest.mark.parametrize("source", ["my_op_torch.cpp", "register.cpp"])
@pytest.mark.parametrize("default_task", ["elementwise", "reduction", "attention"], indirect=True)
def test_torch_facing_files_compile_against_the_real_torch_npu_headers(default_task, source):
    torch_include = Path(find_spec("torch").origin).parent / "include"
    includes = [torch_include, torch_include / "torch/csrc/api/include", os.environ["TORCH_NPU_INCLUDE_DIR"]]
    command = [os.environ.get("CXX", "c++"), "-std=c++20", "-fsyntax-only", "-Wall", "-Wextra", "-Werror"]
    command += [f"-isystem{directory}" for directory in includes]
    done = subprocess.run([*command, default_task / "ascendc_op/op_extension" / source], capture_output=True)
    assert done.returncode == 0, done.stderr.decode()
