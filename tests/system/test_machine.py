import os
from types import SimpleNamespace

import psutil
import pytest

from orchestrator.system import machine


@pytest.mark.parametrize(
    ("limits", "jobs"),
    [({}, 8), ({"cpu.max": "250000 100000"}, 3), ({"memory.max": 5 << 30}, 2), ({"memory.max": 1}, 1)],
)
def test_jobs_are_bounded_by_a_containers_cores_and_memory(monkeypatch, tmp_path, limits, jobs):
    monkeypatch.setattr(machine, "_CGROUPS", tmp_path)
    monkeypatch.setattr(psutil, "virtual_memory", lambda: SimpleNamespace(available=16 << 30))
    monkeypatch.setattr(os, "sched_getaffinity", lambda _: range(64))
    for name, value in ({"cpu.max": "max 100000", "memory.max": "max"} | limits).items():
        (tmp_path / name).write_text(f"{value}\n")
    assert machine.default_jobs() == jobs
