import os
import shutil

import pytest
from support import DATA, REPOSITORY

from orchestrator.scaffold import new_task

# One cache for the whole suite, and from run to run: the runtime and the torch-facing files compile once.
os.environ["ORCHESTRATE_CACHE_DIR"] = os.environ.get(
    "ORCHESTRATE_TEST_CACHE_DIR", str(REPOSITORY / ".cache/tests")
)
for setting in ("ARCH", "DEVICE", "SEED", "TIMEOUT", "STRICT", "ACCURACY", "COMPILE_CHECK", "JOBS", "PINNED"):
    os.environ.pop(f"ORCHESTRATE_{setting}", None)
os.environ.pop("GITHUB_ACTIONS", None)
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
