import os
import shutil

import pytest
from support import REPOSITORY

from orchestrator.cache import cache_dir
from orchestrator.chips import find_chip
from orchestrator.targets import cann
from orchestrator.targets.emulator import EmulatorTarget


@pytest.fixture(scope="session")
def server():
    """The variables of a shell on a server with a 910B4, in which set_env.sh has not been sourced."""
    if cann.find_driver() or cann.named_root():
        pytest.skip("a real Ascend stack is here")
    emulator = EmulatorTarget()
    built = emulator.environment(print).toolchain_root
    # A fixed place, so that compiled objects are reused.
    root = cache_dir() / f"stand-in-cann-{os.environ.get('PYTEST_XDIST_WORKER')}"
    shutil.rmtree(root, ignore_errors=True)
    shutil.copytree(built, root, symlinks=True, ignore=shutil.ignore_patterns("emulator.info"))
    shutil.copy(REPOSITORY / "tests/profiling/stand_in_profiler.py", root / "python/torch_npu/profiler.py")
    (root / "python/torch_npu/version.py").write_text("__version__ = '2.13.0'")
    package = root / "python/torch_npu/__init__.py"
    package.write_text(package.read_text() + "import torch_npu.profiler\n__version__ = '2.13.0'\n")
    (root / "x86_64-linux/ascend_toolkit_install.info").write_text("package_name=toolkit\nversion=8.5.0\n")
    shutil.copy(root / "x86_64-linux/ascend_toolkit_install.info", root / "aarch64-linux")
    (card,) = emulator.chip_variables(find_chip("910b4")).items()
    (root / "set_env.sh").write_text("export {}='{}'\n".format(*card))
    (root / "driver").mkdir()
    (root / "driver/npu-smi").symlink_to(shutil.which("true"))
    return {
        "ASCEND_HOME_PATH": root,
        "PYTHONPATH": root / "python",
        "PATH": f"{root / 'driver'}{os.pathsep}{os.environ['PATH']}",
        "ORCHESTRATE_TARGET": None,
    }
