import json
import os
import subprocess
import sys

import pytest
from support import orchestrate

from orchestrator import UsageError, cache_usage, clear_cache, trim_cache
from orchestrator.system.cache import cache_dir, scratch_folder
from orchestrator.system.cache_upkeep import trim_cache_if_due
from orchestrator.system.locks import keep_in_use, lock_file, locked


@pytest.fixture
def cache(tmp_path, monkeypatch):
    """Four entries of 100 KiB, the oldest first, beside things that are not ours to remove."""
    monkeypatch.setenv("ORCHESTRATE_CACHE_DIR", str(tmp_path))
    entries = [
        cache_dir() / name for name in ("workspaces/a/x", "emulator/e", "workspaces/b/x", "workspaces/b/y")
    ]
    for age, entry in enumerate([*entries, tmp_path / "tools/triton-ascend-3.2.0", tmp_path / "mine"]):
        entry.mkdir(parents=True)
        (entry / "file").write_bytes(bytes(100 << 10))
        lock_file(entry).touch()
        os.utime(lock_file(entry), (age, age))
    return entries


def left(entries):
    return [entry.exists() for entry in entries]


def test_what_was_used_longest_ago_goes_first(cache, monkeypatch):
    monkeypatch.setenv("ORCHESTRATE_CACHE_LIMIT", "250k")
    with locked(cache[0], "it", print):
        pass
    assert trim_cache().used_bytes <= 250 << 10
    assert left(cache) == [True, False, False, True]


def test_a_build_trims_when_the_limit_changes(cache, monkeypatch):
    trim_cache_if_due()
    assert all(left(cache))
    monkeypatch.setenv("ORCHESTRATE_CACHE_LIMIT", "0.12 MiB")
    trim_cache_if_due()
    assert left(cache) == [False, False, False, True]


def test_clearing_spares_what_is_in_use_and_what_is_not_ours(cache, tmp_path):
    keep_in_use(cache[1])
    with locked(cache[2], "it", print), scratch_folder() as scratch:
        done = orchestrate("cache", "clear")
        assert scratch.is_dir()
    assert (done.returncode, left(cache)) == (0, [False, True, True, False])
    assert "was kept" in done.stdout
    assert all(left([tmp_path / "tools/triton-ascend-3.2.0/file", tmp_path / "mine/file"]))
    assert clear_cache().parts["workspaces"] == 0
    assert list(cache_dir("workspaces").iterdir()) == []


def test_what_a_killed_run_left_is_removed(cache):
    code = "import orchestrator.system.cache as c; s = c.scratch_folder(); s.__enter__(); c.os.abort()"
    subprocess.run([sys.executable, "-c", code])
    assert any(cache_dir("scratch").iterdir())
    trim_cache()
    assert not any(cache_dir("scratch").iterdir())


def test_show(cache, monkeypatch):
    shown = json.loads(orchestrate("cache", "--json").stdout)
    assert (shown["used_bytes"], shown["limit_bytes"]) == (400 << 10, 10 << 30)
    assert "400.0 KiB of 10.0 GiB" in orchestrate("cache").stdout
    monkeypatch.setenv("ORCHESTRATE_CACHE_LIMIT", "plenty")
    with pytest.raises(UsageError, match="not a size"):
        cache_usage()
