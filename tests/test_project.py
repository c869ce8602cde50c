"""The repository as a whole: its wheel, its manual and its start-up."""

import ast
import re
import subprocess
import sys
import zipfile
from pathlib import Path

from support import REPOSITORY

import orchestrator
from orchestrator.model.findings import ADVISORY_KINDS, WARNING_KINDS
from orchestrator.targets.selection import all_targets


def sources(*patterns):
    return [
        path for pattern in patterns for path in REPOSITORY.glob(pattern) if "__pycache__" not in path.parts
    ]


def test_wheel_holds_everything_that_is_read_at_run_time(tmp_path):
    command = [
        sys.executable,
        "-m",
        "pip",
        "wheel",
        "--no-deps",
        "--no-build-isolation",
        "-qw",
        tmp_path,
        REPOSITORY,
    ]
    subprocess.run(command, check=True)
    (wheel,) = tmp_path.glob("npu_orchestrator-*-py3-none-any.whl")
    files = [
        path.relative_to(REPOSITORY)
        for path in sources("orchestrator/**/*", "templates/**/*")
        if path.is_file()
    ]
    expected = {f"orchestrator/{path}" if path.parts[0] == "templates" else str(path) for path in files}
    assert expected - set(zipfile.ZipFile(wheel).namelist()) == set()


def test_every_kind_of_finding_is_documented_and_no_other():
    python = "\n".join(
        path.read_text()
        for path in sources("orchestrator/**/*.py")
        if not {"report", "advice.py", "analysis"} & {*path.parts}
    )
    cpp = "\n".join(path.read_text() for path in sources("orchestrator/**/*.cpp"))
    in_code = set(re.findall(r'kind(?:: str)? ?= ?"(\w+)"|_Error\(\s*"(\w+)"', python))
    in_code = {kind for pair in in_code for kind in pair if kind} | set(
        re.findall(r'\{"([a-z]+_[a-z_]+)",', cpp)
    )
    rows = re.findall(r"^\| (`.*?) \|", (REPOSITORY / "docs/findings.md").read_text(), re.MULTILINE)
    documented = set(re.findall(r"`(\w+)`", " ".join(rows)))
    assert in_code - documented - {"as_strided", "start_of_threads"} == set()
    warnings = re.findall(
        r"^\| `(\w+)` \| warning:", (REPOSITORY / "docs/findings.md").read_text(), re.MULTILINE
    )
    assert set(warnings) <= set(WARNING_KINDS) <= documented
    advisory = re.findall(
        r"^\| `(\w+)` .*advisory", (REPOSITORY / "docs/findings.md").read_text(), re.MULTILINE
    )
    assert set(advisory) == set(ADVISORY_KINDS)
    assert [kind for kind in documented if f'"{kind}"' not in python + cpp] == []


def test_links_in_the_manual_lead_somewhere():
    for page in sources("README.md", "docs/*.md"):
        for target in re.findall(r"\]\((?!http)([^)#]+)", re.sub("`.*?`", "", page.read_text())):
            assert (page.parent / target).exists(), f"{page.name} links to {target}"


def test_public_names_resolve():
    assert [getattr(orchestrator, name).__name__ for name in orchestrator.__all__] == orchestrator.__all__


def test_the_orchestrator_itself_imports_nothing_heavy():
    code = "import sys, orchestrator.cli, orchestrator.api.tasks; print(*sys.modules)"
    loaded = subprocess.run(
        [sys.executable, "-c", code], capture_output=True, text=True, check=True
    ).stdout.split()
    assert "orchestrator.verify.verifier" in loaded
    assert {"torch", "numpy", "copier", "polars"}.isdisjoint(loaded)


def test_nothing_but_the_targets_asks_which_target_it_is():
    names = {target.name for target in all_targets()}
    asking = [
        f"{path.name}:{node.lineno}"
        for path in sources("orchestrator/**/*.py")
        if path.parent.name != "targets"
        for node in ast.walk(ast.parse(path.read_text()))
        if isinstance(node, ast.Compare)
        and "target" in ast.unparse(node)
        and names & {part.value for part in ast.walk(node) if isinstance(part, ast.Constant)}
    ]
    assert asking == []


def test_the_tests_mirror_the_source():
    folders = {path.parent.relative_to(REPOSITORY / "tests") for path in sources("tests/**/test_*.py")}
    assert [folder for folder in folders if not (REPOSITORY / "orchestrator" / folder).is_dir()] == []
    packages = {path.parent.name for path in sources("orchestrator/*/__init__.py")}
    assert packages - {folder.parts[0] for folder in folders if folder.parts} == set()


def test_the_quick_tier_has_tests_of_every_package():
    listed = {Path(line).parts[1] for line in (REPOSITORY / "tests/quick.txt").read_text().splitlines()}
    assert {path.parent.name for path in sources("orchestrator/*/__init__.py")} - listed == set()


def test_the_quick_tier_lists_only_tests_that_exist():
    for line in (REPOSITORY / "tests/quick.txt").read_text().splitlines():
        path, _, name = line.partition("::")
        assert (REPOSITORY / path).exists()
        assert not name or f"def {name}(" in (REPOSITORY / path).read_text()
