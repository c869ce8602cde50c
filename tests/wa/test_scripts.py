"""`orchestrate wa`, on a checkout that has WA's layout."""

import json
import sys

import pytest
from support import commit_all, edit, orchestrate, snapshot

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


RECORDING = {
    "utils/eval_summary.py": """
def summary_line(metrics): return "Eval"
def print_eval_metrics(eval_data, tag): print(summary_line(eval_data["metrics"]))
""",
    "utils/git_utils.py": "def commit_in_task(task_dir, paths, message): print(message)",
    "phase_machine/__init__.py": "from .state_store import append_history",
    "phase_machine/state_store.py": "def append_history(task_dir, record): print(record['description'])",
    "round.py": """
import os
from phase_machine import append_history
from utils import akg_eval, eval_summary, git_utils
asked = getattr(akg_eval.eval_kernel, "keywords", None)
print(asked, os.getenv("ORCHESTRATE_START"))
metrics = {"time_source": "estimate", "estimate_notes": ["Slow."]} if asked else {}
eval_summary.print_eval_metrics({"metrics": metrics}, "PIPELINE")
append_history(".", {"description": "Unroll", "metrics": metrics})
git_utils.commit_in_task(".", [], "autoresearch: Unroll | latency_us=2")
git_utils.commit_in_task(".", [], "scaffold: baseline")
""",
}


def test_estimates_are_labelled_in_what_wa_prints_records_and_commits(scripts):
    (scripts / "phase_machine").mkdir()
    for name, text in RECORDING.items():
        (scripts / name).write_text(text)
    done = orchestrate(
        "wa", "--estimate", "--start", "cleared", scripts / "round.py", ORCHESTRATE_TARGET="npu"
    )
    assert done.stdout.splitlines() == [
        "{'estimate': True} cleared",
        "Eval | times are estimates, not measurements",
        "[estimate] Slow.",
        "[estimate] Unroll",
        "autoresearch: Unroll | latency_us=2 (estimated)",
        "scaffold: baseline",
    ], done.stderr
    plain = orchestrate("wa", scripts / "round.py").stdout
    assert ("Unroll" in plain, "estimate" in plain) == (True, False)


def test_estimates_are_not_made_on_a_card(scripts):
    done = orchestrate("wa", "--estimate", "--target", "npu", scripts / "outer.py")
    assert (done.returncode, "--target npu measures" in done.stderr) == (2, True)


WHOSE = """
from utils.akg_eval import eval_kernel
import importlib.util
print(eval_kernel.__module__, bool(importlib.util.find_spec("torch_npu")))
"""
BYSTANDER = """
import importlib.util, os, sys
print(importlib.util.find_spec("torch_npu"), os.getenv("ASCEND_HOME_PATH"), "orchestrator" in sys.modules)
"""
OURS = "orchestrator.wa.adapter True\n"


@pytest.fixture
def agent(scripts):
    """Starts a shell as the agent, which types the given line."""
    (scripts / "whose.py").write_text(WHOSE)
    (scripts.parent / "hook.py").write_text(BYSTANDER)
    return lambda line: orchestrate("wa", "--", "sh", "-c", line, cwd=scripts.parent, ASCEND_HOME_PATH=None)


def test_what_an_agent_types_gets_our_verdict(agent, task):
    edit(task / "kernel.py", "class ModelNew", "class Other")  # Spares the build.
    commit_all(task)
    done = agent(f"python scripts/inner.py {task}")
    assert (done.returncode, json.loads(done.stdout)) == (7, ["kernel_fail", "ascend910b3", []]), done.stderr


def test_however_it_spells_python(agent):
    spellings = ["python3 -u -X utf8", "PYTHONPATH=/nowhere python", sys.executable]
    done = agent(" && ".join(f"{python} ./scripts/whose.py" for python in spellings))
    assert done.stdout == OURS * len(spellings), done.stderr


def test_its_other_programs_get_nothing_of_the_emulator(agent, scripts):
    (scripts / "batch").mkdir()
    (scripts / "batch/run.py").write_text("import os; os.system('python hook.py; python scripts/whose.py')")
    done = agent("python hook.py && python -I hook.py && python scripts/batch/run.py")
    assert done.stdout == "None None False\n" * 3 + OURS, done.stderr


@pytest.mark.parametrize(
    ("line", "words"),
    [
        ("python -uE scripts/whose.py", "with -uE, WA would use its own verifier"),
        ("python -W ignore -I scripts/whose.py", "with -I"),
        ("cp -r . ../copy && cd ../copy && python scripts/whose.py", "is not of the checkout"),
        (
            "python -m venv --without-pip v && PATH=v/bin python scripts/whose.py",
            "cannot use the orchestrator",
        ),
    ],
)
def test_it_never_falls_back_to_was_verifier(agent, line, words):
    done = agent(line)
    assert (done.returncode, done.stdout) == (3, "")
    assert words in done.stderr


def test_ctrl_c_is_the_agents(agent):
    # Its parent is the guardian, and that one's is the command.
    done = agent("kill -INT $(cut -d' ' -f4 /proc/$PPID/stat); sleep 1; exit 5")
    assert done.returncode == 5


def test_an_agent_that_is_missing_or_elsewhere(scripts, tmp_path):
    assert "no script or command 'absent'" in orchestrate("wa", "absent", cwd=scripts).stderr
    done = orchestrate("wa", "true", cwd=tmp_path)
    assert (done.returncode, "Start the agent in WA's folder" in done.stderr) == (2, True)
