import sys

import pytest
from support import DATA, orchestrate

from orchestrator.targets.triton_ascend import find_triton_ascend

PYTEST = ["exec", "--", sys.executable, "-m", "pytest", "-q", "--tb=short", "-p", "no:cacheprovider"]


def test_kernels_give_known_results_and_faults_are_found():
    done = orchestrate(*PYTEST, DATA / "triton_semantics.py", DATA / "triton_rules.py")
    assert done.returncode == 0, done.stdout


def test_it_works_on_the_triton_of_an_npu_server(compiler, make_task):
    installed = find_triton_ascend()
    if not any(installed.folder.rglob(f"*.{sys.implementation.cache_tag}-*.so")):
        pytest.skip("triton-ascend is installed for another Python")
    done = orchestrate("build-and-verify", make_task(), PYTHONPATH=installed.folder)
    assert done.returncode == 0, done.stdout
