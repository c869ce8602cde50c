import shlex
import shutil
import subprocess

import pytest
import yaml
from support import REPOSITORY

from orchestrator import new_task
from orchestrator.cli import build_parser

WORKFLOW = ".github/workflows/ci.yml"
URL = "https://example.org/team/npu-orchestrator.git@v1"


def actionlint(path):
    if not shutil.which("actionlint"):
        pytest.skip("actionlint is not installed")
    done = subprocess.run(["actionlint", path], capture_output=True, text=True)
    return done.returncode, done.stdout


@pytest.fixture(params=[("ascendc", URL), ("ttx", f"git+{URL}"), ("ascendc", None)], ids=str)
def workflow(request, tmp_path):
    backend, url = request.param
    new_task(tmp_path, backend=backend, op_name="on", arch="910b3,950pr_9599", orchestrator_url=url)
    return tmp_path / WORKFLOW


def test_actionlint_accepts_the_templates(workflow):
    assert actionlint(workflow) == (0, "")


def test_actionlint_accepts_our_own():
    assert actionlint(REPOSITORY / WORKFLOW) == (0, "")


def test_its_commands_are_ours_and_it_installs_from_git(workflow):
    document = yaml.safe_load(workflow.read_text())
    assert document["env"]["ORCHESTRATOR_URL"] in (URL, "${{ vars.ORCHESTRATOR_URL }}")
    assert document["env"]["ARCHS"] == "ascend910b3,ascend950pr_9599"
    last_commands = []
    for job in document["jobs"].values():
        scripts = [step["run"] for step in job["steps"] if "run" in step]
        assert sum('@ git+$ORCHESTRATOR_URL"' in script for script in scripts) == 1
        words = shlex.split(scripts[-1].removeprefix("python3 -m "))
        arguments = build_parser().parse_args(words[1:])
        last_commands.append((arguments.command, arguments.target))
    assert last_commands == [("build-and-verify", "emulator"), ("build", "npu"), ("build-and-verify", "npu")]


def test_both_templates_have_the_same():
    first, second = REPOSITORY.glob(f"templates/*/{WORKFLOW}.jinja")
    assert first.read_bytes() == second.read_bytes()
