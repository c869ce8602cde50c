"""The `npu` device, as a script under `orchestrate exec` sees it."""

import sys

import pytest
from support import DATA, orchestrate


def test_device_behaves_like_the_cpu():
    done = orchestrate("exec", "--arch", "950pr_9599", "--", sys.executable, DATA / "device_checks.py")
    assert done.returncode == 0, done.stderr
    assert done.stdout.split() == ["Ascend950PR_9599", "72"]


def test_installed_torch_npu_without_cann_does_no_harm(tmp_path):
    (tmp_path / "torch_npu").mkdir()
    (tmp_path / "torch_npu/__init__.py").write_text("raise ImportError('libhccl.so: cannot open')")
    (tmp_path / "torch_npu-2.13.0.dist-info").mkdir()
    (tmp_path / "torch_npu-2.13.0.dist-info/METADATA").write_text("Name: torch-npu\nVersion: 2.13.0\n")
    (tmp_path / "torch_npu-2.13.0.dist-info/entry_points.txt").write_text(
        "[torch.backends]\ntorch_npu = torch_npu:_autoload\n"
    )
    code = "import torch, torch_npu; print(torch.ones(2).npu().sum().item())"
    assert orchestrate("exec", "--", sys.executable, "-c", code, PYTHONPATH=tmp_path).stdout == "2.0\n"


@pytest.mark.parametrize(("options", "strides"), [([], "(2, 1)"), (["--cann", "9.1.0"], "(1, 3)")])
def test_empty_like_keeps_strides_only_with_a_cann_whose_torch_npu_does(options, strides):
    code = "import torch, torch_npu; print(torch.empty_like(torch.ones(2, 3).npu().T).stride())"
    assert orchestrate("exec", *options, "--", sys.executable, "-c", code).stdout.strip() == strides


@pytest.mark.parametrize(
    ("options", "permission"),
    [([], "waits"), (["--cann", "9.1"], "at_once"), (["--arch", "950pr_9599"], "at_once")],
)
def test_fractal_nz_shows_kernels_its_bands_and_operators_its_values(options, permission):
    done = orchestrate("exec", *options, "--", sys.executable, DATA / "format_checks.py", permission)
    assert done.returncode == 0, done.stderr


def test_a_format_that_is_not_emulated_gives_no_verdict():
    code = "import torch, torch_npu; torch_npu.npu_format_cast(torch.ones(1, 2, 3, 4).npu(), 3)"
    done = orchestrate("exec", "--", sys.executable, "-c", code)
    assert (done.returncode, "lacks the storage format 3" in done.stderr) == (3, True)


def test_exec_passes_the_status_on():
    assert orchestrate("exec", "--", "sh", "-c", "exit 7").returncode == 7
    assert orchestrate("exec", "--", "sh", "-c", "kill -9 $$").returncode == 137
    assert orchestrate("exec", "--", "no-such-command").returncode == 2
    assert orchestrate("exec").returncode == 2
