import os
import re
import runpy
import shutil

import pytest
from support import DATA, REPOSITORY, append, shared

from orchestrator.emulator.estimates.replay import Replayer
from orchestrator.model.chips import find_chip
from orchestrator.scaffold import new_task
from orchestrator.system.cache import cache_dir
from orchestrator.targets import cann
from orchestrator.targets.emulator import EmulatorTarget

pytest_plugins = ["tiny", "triton_tasks"]

# One cache for the whole suite, and from run to run: the runtime and the torch-facing files compile once.
os.environ["ORCHESTRATE_CACHE_DIR"] = os.environ.get(
    "ORCHESTRATE_TEST_CACHE_DIR", str(REPOSITORY / ".cache/tests")
)
for setting in ("ARCH", "DEVICE", "SEED", "TIMEOUT", "STRICT", "ACCURACY", "COMPILE_CHECK", "JOBS", "PINNED"):
    os.environ.pop(f"ORCHESTRATE_{setting}", None)
for setting in ("REMOTE", "REMOTE_WORKDIR", "REMOTE_PYTHON", "RAY", "START"):
    os.environ.pop(f"ORCHESTRATE_{setting}", None)
os.environ.pop("GITHUB_ACTIONS", None)
os.environ["XDG_DATA_HOME"] = str(REPOSITORY / ".cache/test-data")
# The suite means the same on a machine that has a card.
os.environ["ORCHESTRATE_TARGET"] = "emulator"


@pytest.fixture(scope="session")
def _generated(tmp_path_factory):
    return new_task(tmp_path_factory.mktemp("generated"), op_name="my_op").directory


@pytest.fixture
def task(_generated, tmp_path):
    """The default template, to change at will."""
    return shutil.copytree(_generated, tmp_path / "op")


@pytest.fixture
def stub_task(tmp_path):
    """A task in the style of AKG's example."""
    return shutil.copytree(DATA / "stub_launch", tmp_path / "stub_launch")


@pytest.fixture(scope="module")
def replayer():
    with Replayer(EmulatorTarget().environment(print).replay_program) as started:
        yield started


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
    # On a server, libascend_hal.so comes with the driver.
    shutil.copytree(
        built, root, symlinks=True, ignore=shutil.ignore_patterns("emulator.info", "libascend_hal.so")
    )
    package = root / "python/torch_npu"
    shutil.copy(REPOSITORY / "tests/profiling/stand_in_profiler.py", package / "profiler.py")
    shutil.copy(REPOSITORY / "tests/targets/stand_in_torch_npu.py", package / "stand_in.py")
    (package / "version.py").write_text("__version__ = '2.9.0'")
    append(package / "__init__.py", "from . import profiler, stand_in\n__version__ = stand_in.VERSION")
    append(
        package / "contrib/transfer_to_npu.py",
        "from .. import profiler\ntorch.profiler.profile = _redirected(profiler.profile)",
    )
    (root / "x86_64-linux/ascend_toolkit_install.info").write_text("package_name=toolkit\nversion=8.5.0\n")
    shutil.copy(root / "x86_64-linux/ascend_toolkit_install.info", root / "aarch64-linux")
    card = " ".join(
        f"{name}='{value}'" for name, value in emulator.chip_variables(find_chip("910b4")).items()
    )
    msprof = runpy.run_path(str(package / "profiler.py"))["install_msprof"](root)
    (root / "set_env.sh").write_text(f"export {card} ASCEND_OPP_PATH='{root}' PATH=\"$PATH\":'{msprof}'\n")
    (root / "driver").mkdir()
    (root / "driver/npu-smi").symlink_to(shutil.which("true"))
    return {
        "ASCEND_HOME_PATH": root,
        "PYTHONPATH": root / "python",
        "PATH": f"{root / 'driver'}{os.pathsep}{os.environ['PATH']}",
        "ORCHESTRATE_TARGET": None,
        "ORCHESTRATE_LOCK_DIR": root,
    }


@pytest.fixture
def table(tmp_path):
    """A real recording, whose kernels take the name of the task's."""
    (real,) = shared("profiles/torch-2026-both").rglob("kernel_details.csv")
    (tmp_path / "table.csv").write_text(re.sub(r"aclnn\w+", "my_op_kernel", real.read_text()))
    return tmp_path / "table.csv"
