"""`orchestrate wa`, on a checkout that has WA's layout."""

import json

import pytest
from support import edit, orchestrate, snapshot

EVALUATOR = """
def eval_kernel(task_dir, config, device_id=0, worker_url=None, current_step=0, verify_only=False):
    return {"outcome": "theirs"}
"""
OUTER = """
import pathlib, subprocess, sys
inner = pathlib.Path(__file__).with_name("inner.py")
sys.exit(subprocess.run([sys.executable, inner, *sys.argv[1:]]).returncode)
"""
INNER = """
import json, sys, torch_npu
from utils.akg_eval import eval_kernel
from utils.hw_detect import derive_arch
print(json.dumps([eval_kernel(sys.argv[1], None, verify_only=True)["outcome"], derive_arch(0), sys.argv[2:]]))
sys.exit(7)
"""


@pytest.fixture
def scripts(tmp_path):
    folder = tmp_path / "akg/workspace_autoresearch/scripts"
    (folder / "utils").mkdir(parents=True)
    for name, text in {
        "utils/__init__.py": "",
        "utils/akg_eval.py": EVALUATOR,
        "utils/hw_detect.py": "def derive_arch(device): return None",
        "outer.py": OUTER,
        "inner.py": INNER,
    }.items():
        (folder / name).write_text(text)
    return folder


def test_scripts_that_a_script_starts_get_our_function(task, scripts):
    before = snapshot(scripts)
    words = ("wa", "--arch", "910b4", scripts / "outer.py", task, "--json", "--arch", "a b")
    done = orchestrate(*words, PYTHONDONTWRITEBYTECODE=1)
    assert done.returncode == 7, done.stderr
    assert json.loads(done.stdout) == ["ok", "ascend910b4", ["--json", "--arch", "a b"]]
    assert snapshot(scripts) == before


@pytest.mark.parametrize(
    ("old", "new"), [("verify_only=False", "mode=0"), ("def eval_kernel", "async def eval_kernel")]
)
def test_a_function_of_another_shape_stops_it(task, scripts, old, new):
    edit(scripts / "utils/akg_eval.py", old, new)
    done = orchestrate("wa", scripts / "outer.py", task)
    assert (done.returncode, done.stdout) == (3, "")
    assert "WA has changed" in done.stderr


def test_a_script_that_is_missing_or_not_was(tmp_path):
    assert orchestrate("wa", tmp_path / "other.py").returncode == 2
    (tmp_path / "other.py").write_text("print('ran')")
    done = orchestrate("wa", tmp_path / "other.py", cwd=tmp_path)
    assert (done.returncode, done.stdout) == (3, "")
