"""A cache in a folder that holds other things: the user's own files, and a cache of the first release."""

import hashlib
import pickle

import pytest
from support import orchestrate, snapshot

from orchestrator import InfraError, cache_usage, clear_cache, setup_triton_ascend, trim_cache
from orchestrator.system import tools
from orchestrator.system.cache import cache_dir
from orchestrator.system.locks import locked

DIGEST, OTHER = "0123456789abcdef", "fedcba9876543210"
CONTENT = hashlib.sha256(b"content").hexdigest()
# As commit 180f019 wrote them.
EARLIER = {
    f"workspaces/{DIGEST}/emulator-dav-2201/kernel.py": b"code",
    f"workspaces/{DIGEST}/emulator-dav-2201.lock": b"",
    f"workspaces/{DIGEST}/npu-ascend910b4-1/kernel.py": b"code",
    f"workspaces/{DIGEST}/npu-ascend910b4-1.lock": b"",
    f"emulator/{DIGEST}/emulator.info": b"g++",
    f"emulator/{DIGEST}.lock": b"",
    f"kernels/{CONTENT}.o": hashlib.sha256(b"object").digest() + b"object",
    f"triton/{DIGEST}.json": b'{"status":"fits","used_bytes":{"UB":8}}',
    f"loads/{DIGEST}.json": b"[]",
    f"timings/{DIGEST}.json": b'{"0":{"status":"timed","calls":5}}',
    f"pages/{DIGEST}.cache": b"j2" + pickle.dumps(5, 2),
    f"contents/{CONTENT}": b"content",
    f"mirrors/op-{DIGEST}/mirrored.json": b"[]",
    f"mirrors/op-{DIGEST}.lock": b"",
    "scratch/0123456789ab/server.log": b"log",
    "scratch/0123456789ab.lock": b"",
}
PLAINLY_THEIRS = (
    *("workspaces/proj/src/main.cpp", "contents/ch1.md", "mirrors/pypi/x.whl", "emulator/notes.txt"),
    *("kernels/add.o", "triton/config.json", "scratch/notes/a.txt", "loads/a.json", "timings/a.json"),
    *("pages/a.cache", "ccache/0/stats", "trimmed", "workspaces/proj/src.lock"),
)
NAMED_LIKE_OURS = (
    *(f"workspaces/{OTHER}/npu-triton/a.py", f"emulator/{OTHER}/a", f"kernels/{OTHER * 4}.o"),
    *(f"triton/{OTHER}.json", f"loads/{OTHER}.json", f"timings/{OTHER}.json", f"pages/{OTHER}.cache"),
    *(f"contents/{OTHER * 4}", f"mirrors/site-{OTHER}/a", "scratch/ba9876543210/a"),
)
# As `flock` leaves them beside a folder that is named after a time or a commit.
THEIR_LOCKS = ("scratch/ba9876543210.lock", f"emulator/{OTHER}.lock", f"mirrors/site-{OTHER}.lock")


@pytest.fixture
def home(tmp_path, monkeypatch):
    monkeypatch.setenv("ORCHESTRATE_CACHE_DIR", str(tmp_path / "data"))
    monkeypatch.setenv("ORCHESTRATE_CACHE_LIMIT", "0.001K")
    monkeypatch.setattr(tools, "ccache", lambda: None)  # Its statistics would count as used.
    return tmp_path / "data"


def fill(home, files):
    for name, content in files.items():
        (home / name).parent.mkdir(parents=True, exist_ok=True)
        (home / name).write_bytes(content)


def fill_as_earlier(home):
    fill(home, EARLIER | {"trimmed": b"10737418240 0.25", "ccache/0/stats": b"0\n"})
    for private in ("contents", "scratch/0123456789ab"):
        (home / private).chmod(0o700)


def outside_ours(home):
    return {path: state for path, state in snapshot(home).items() if not path.is_relative_to(cache_dir())}


@pytest.mark.parametrize("command", [("cache", "clear"), ("cache", "trim"), ("verify", "op")])
def test_the_users_files_stay_and_are_not_counted(home, tmp_path, command):
    clear_cache()  # The folder was ours alone at first.
    fill(home, dict.fromkeys([*PLAINLY_THEIRS, *NAMED_LIKE_OURS], b"mine" * 1000))
    fill(home, {f"contents/{CONTENT}": b"content"})
    fill(tmp_path, {"op/kernel.py": b""})
    before = outside_ours(home)
    assert cache_usage().used_bytes == 0
    done = orchestrate(*command, cwd=tmp_path)
    assert done.returncode == (command[0] == "verify"), done.stderr
    assert outside_ours(home) == before


@pytest.mark.parametrize("reclaim", [clear_cache, trim_cache])
def test_an_earlier_cache_is_reclaimed(home, reclaim):
    fill_as_earlier(home)
    assert cache_usage().used_bytes == sum(map(len, EARLIER.values())) + 2
    assert reclaim().used_bytes == 0
    assert list(outside_ours(home)) == [home / "trimmed"]


def test_among_the_users_files_only_what_proves_to_be_ours_goes(home):
    theirs = [*PLAINLY_THEIRS, *NAMED_LIKE_OURS, "thesis.tex"]
    fill(home, dict.fromkeys(theirs, b"mine") | dict.fromkeys(THEIR_LOCKS, b""))
    (home / "scratch/ba9876543210").chmod(0o700)
    fill_as_earlier(home)
    clear_cache()
    assert set(outside_ours(home)) == {home / name for name in (*theirs, *THEIR_LOCKS)}


def test_what_the_earlier_release_is_using_stays(home):
    fill_as_earlier(home)
    with locked(home / f"emulator/{DIGEST}", "it", pytest.fail, shared=True):
        assert clear_cache().used_bytes == len(b"g++")


def test_a_folder_of_our_name_is_not_ours_for_that(home):
    fill(home, {"orchestrate-cache/scratch/notes": b"mine"})
    with pytest.raises(InfraError, match="nothing shows that we made"):
        clear_cache()
    assert (home / "orchestrate-cache/scratch/notes").exists()


@pytest.mark.parametrize("name", ["triton-ascend-3.2.0", "triton-ascend-3.2.0.partial"])
def test_an_install_replaces_no_folder_of_the_users(home, monkeypatch, name):
    monkeypatch.delenv("ORCHESTRATE_TOOLS_DIR", raising=False)
    fill(home, {f"tools/{name}/setup.py": b"mine"})
    with pytest.raises(InfraError, match=r"in the way|no Python 3\.10"):
        setup_triton_ascend()
    assert (home / f"tools/{name}/setup.py").exists()


def test_lint_and_a_look_at_the_cache_need_none(home, task):
    home.write_text("not a folder")
    assert (orchestrate("lint", task).returncode, cache_usage().used_bytes) == (0, 0)


def test_the_default_folder_is_used_as_it_is(tmp_path, monkeypatch):
    """Generated workflows name its ccache."""
    monkeypatch.delenv("ORCHESTRATE_CACHE_DIR")
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path))
    assert cache_dir("ccache") == tmp_path / "npu-orchestrator/ccache"
