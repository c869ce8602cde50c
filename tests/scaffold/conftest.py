import os

import pytest

from orchestrator.scaffold import new_task


@pytest.fixture(scope="session", params=["elementwise", "reduction", "matmul", "attention"])
def default_task(request, tmp_path_factory):
    """A task of each kind with default answers. Shared, so never modified."""
    return new_task(tmp_path_factory.mktemp(request.param), kind=request.param).directory


@pytest.fixture(autouse=True)
def _no_personal_settings(monkeypatch, tmp_path_factory):
    monkeypatch.setenv("GIT_CONFIG_GLOBAL", os.devnull)
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path_factory.getbasetemp() / "copier-cache"))
