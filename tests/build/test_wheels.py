"""Wheels are installed by pip into a folder of their own, and imported from there."""

import ast
import json
import re
import shutil
import subprocess
import sys
import zipfile
from pathlib import Path

import pytest
from support import KERNEL, REPOSITORY, append, edit, orchestrate, snapshot

from orchestrator import Options, UsageError, build_tasks, new_task
from orchestrator.model.chips import all_chips

ARCHS = "ascend910b3,ascend950pr_9599,ascend910_9382"
CALL = """
import torch, {package} as package
x = torch.arange(5000.0)
assert torch.equal(torch.ops.{operator}(x.npu(), x.npu()).cpu(), 2 * x)
assert torch.equal(package.ModelNew()(x.npu(), x.npu()).cpu(), 2 * x)
"""
CALL_MY_OP = CALL.format(package="my_op_ops", operator="npu.my_op")


def wheels(task, arch=ARCHS, **options):
    return build_tasks(task, Options(target="emulator", arch=arch, **options), wheel=True)


def install(source, folder):
    pip = [sys.executable, "-m", "pip", "install", "-q", "--no-deps", "--no-index", "--target", folder]
    subprocess.run([*pip, source], check=True)
    return folder


def emulated(site, code, arch="910b3"):
    return orchestrate("exec", "--arch", arch, "--", sys.executable, "-c", code, PYTHONPATH=site, cwd=site)


@pytest.fixture(scope="module")
def built(tmp_path_factory):
    return wheels(new_task(tmp_path_factory.mktemp("wheels")).directory)


@pytest.fixture(scope="module")
def _site(built, tmp_path_factory):
    site = install(built.runs[0].artifacts["wheel"], tmp_path_factory.mktemp("site"))
    shutil.rmtree(built.runs[0].artifacts["workspace"])
    return site


@pytest.fixture
def site(_site, tmp_path):
    return shutil.copytree(_site, tmp_path / "site")


def test_one_wheel_for_each_npu_arch_with_a_manifest(built):
    first, second, third = (Path(run.artifacts["wheel"]) for run in built.runs)
    assert (built.exit_code, first, set(first.parent.iterdir())) == (0, third, {first, second})
    assert re.fullmatch(r"my_op_ops-0\.1\.0\+dav2201\.emulator-py3-none-linux_\w+\.whl", first.name)
    assert "+dav3510.emulator-" in second.name
    a, b = (json.loads(zipfile.ZipFile(each).read("my_op_ops/manifest.json")) for each in (first, second))
    assert (a["chips"], a["npu_arch"], a["target"]) == (
        ["ascend910b3", "ascend910_9382"],
        "dav-2201",
        "emulator",
    )
    assert (a["versions"]["torch"][:4], a["versions"]["cann"]) == ("2.13", None)
    assert a["source_digest"] == b["source_digest"]


def test_importing_registers_the_operator(site):
    done = emulated(site, CALL_MY_OP, "910_9382")
    assert (done.returncode, "Warning" in done.stderr) == (0, False), done.stderr


def test_an_unlisted_chip_is_a_warning(site):
    done = emulated(site, CALL_MY_OP, "910b1")
    assert done.returncode == 0
    assert "built for ascend910b3, ascend910_9382, not for this ascend910b1" in done.stderr


@pytest.mark.parametrize(
    ("arch", "old", "new", "message"),
    [
        ("950pr_9599", "", "", "was built for --npu-arch=dav-2201, and this ascend950pr_9599 is dav-3510"),
        ("910b3", '"torch": "2.13', '"torch": "2.7', "was built against torch 2.7"),
        ("910b3", '"emulator"', '"npu"', "is a device build, and this is the emulator"),
        ("910b3", "build/lib", "build/../../kernel.py/lib", "does not load"),
    ],
)
def test_another_machine_is_refused_in_words(site, arch, old, new, message):
    if old:
        edit(site / "my_op_ops/manifest.json", old, new)
    done = emulated(site, "import my_op_ops", arch)
    assert f"ImportError: my_op_ops {message}" in done.stderr


def test_an_emulator_build_loads_nowhere_else(site):
    done = subprocess.run(
        [sys.executable, "-c", "import my_op_ops"], cwd=site, capture_output=True, text=True
    )
    assert "is an emulator build, which runs on no NPU" in done.stderr


def test_the_loader_knows_every_chips_arch():
    source = (REPOSITORY / "templates/ascendc_direct_invoke/ascendc_op/packaging/loader.py").read_text()
    table = ast.literal_eval(re.search(r"_CHIPS_OF_NPU_ARCH = (\{.*?\})", source, re.DOTALL)[1])
    for chip in all_chips():
        assert [arch for arch, chips in table.items() if re.fullmatch(chips, chip.name)] == [chip.npu_arch]


@pytest.mark.parametrize("target", [None, "auto"])
def test_a_wheel_needs_an_explicit_target(task, target):
    with pytest.raises(UsageError, match="explicit --target"):
        build_tasks(task, Options(target=target), wheel=True)


def test_a_failed_arch_gets_no_wheel_and_the_others_do(task):
    append(task / KERNEL, "#if __NPU_ARCH__ == 2201\n#error\n#endif")
    assert ["wheel" in run.artifacts for run in wheels(task).runs] == [False, True, False]


def test_a_task_without_a_pyproject_gets_one_too(stub_task, tmp_path):
    (stub_task / ".env").write_text("SECRET=1")
    (run,) = wheels(stub_task, "910b3").runs
    site = install(run.artifacts["wheel"], tmp_path / "site")
    code = CALL.format(package="stub_launch_ops", operator="npu.difference").replace("2 * x", "0 * x")
    assert emulated(site, code).returncode == 0
    assert list(site.rglob(".env")) == []


@pytest.mark.parametrize("text", ["[project", '[project]\nname = "../up"', '[project]\nversion = "one"'])
def test_a_pyproject_that_names_no_wheel_is_refused(task, text):
    (task / "pyproject.toml").write_text(text)
    with pytest.raises(UsageError, match="cannot name a wheel"):
        wheels(task)


def test_a_triton_task_gives_one_pure_wheel(tmp_path):
    task = new_task(tmp_path / "op", backend="ttx").directory
    (wheel,) = {run.artifacts["wheel"] for run in wheels(task, compile_check=False).runs}
    assert Path(wheel).name == "my_op_ops-0.1.0-py3-none-any.whl"
    done = emulated(install(wheel, tmp_path / "site"), CALL.format(package="my_op_ops", operator="ttx.my_op"))
    assert done.returncode == 0, done.stderr


def test_in_place_lets_kernel_py_load_by_itself(task):
    (task / "ascendc_op/build").mkdir()
    (task / "ascendc_op/build/libmine.so").write_text("the user's")
    before = snapshot(task)
    assert orchestrate("build", task, "--in-place", "--arch", "910b3,950pr_9599").returncode == 2
    assert orchestrate("build", task, "--in-place", "--arch", "910b3,910b1").returncode == 0
    assert before.items() <= snapshot(task).items()
    code = "import torch, kernel; x = torch.ones(9).npu(); assert kernel.ModelNew()(x, x).sum() == 18"
    assert emulated(task, code).returncode == 0
    append(task / "ascendc_op/CMakeLists.txt", "set_target_properties(my_op_ops PROPERTIES OUTPUT_NAME new)")
    build_tasks(task, in_place=True)
    assert {path.name for path in task.rglob("*.so")} == {"libmine.so", "libnew.so"}
