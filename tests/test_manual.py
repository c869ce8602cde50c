"""The commands and edits that the README and the tutorial show, and the examples."""

import re
import shlex
import subprocess
import sys

import pytest
from support import REPOSITORY, edit, orchestrate

from orchestrator import Options, build_and_verify

EXAMPLES = sorted(path.parent for path in REPOSITORY.glob("examples/*/kernel.py"))


def follow(page, folder):
    """Returns how many commands it ran. One may end in `# exits STATUS: WORD...`."""
    count = 0
    for language, block in re.findall(r"```(\w+)\n(.*?)```", (REPOSITORY / page).read_text(), re.DOTALL):
        lines = block.splitlines(keepends=True)
        if language == "diff":
            old, new = ("".join(line[1:] for line in lines[1:] if line[0] == sign) for sign in "-+")
            edit(folder / lines[0].removeprefix("--- ").strip(), old, new)
        for line in (line for line in lines if language == "sh" and line.startswith("orchestrate ")):
            status, words = next(iter(re.findall(r"# exits (\d): (\w+)", line)), (0, ""))
            done = orchestrate(*shlex.split(line, comments=True)[1:], cwd=folder)
            assert (done.returncode, words in done.stdout) == (int(status), True), done.stdout + done.stderr
            count += 1
    return count


def test_the_readme(tmp_path):
    assert follow("README.md", tmp_path) == 9


def test_the_tutorial_ends_at_its_example(tmp_path):
    assert follow("docs/tutorial.md", tmp_path) == 5
    made, kept = (
        re.findall(r"AscendC::.*", (top / "swiglu/ascendc_op/op_kernel/swiglu_kernel.asc").read_text())
        for top in (tmp_path, REPOSITORY / "examples")
    )
    assert made == kept


def test_the_python_api(tmp_path):
    page = (REPOSITORY / "docs/python-api.md").read_text()
    (code,) = re.findall(r"```python\n(.*?)```", page, re.DOTALL)
    subprocess.run([sys.executable, "-c", f"{code}assert result.outcome == 'ok'"], cwd=tmp_path, check=True)


@pytest.mark.parametrize("example", EXAMPLES, ids=lambda path: path.name)
def test_an_example_passes_without_a_warning(example, tmp_path):
    result = build_and_verify(example, Options(arch="910b3,950pr_9599", out=tmp_path))
    assert [(run.outcome, run.findings) for run in result.runs] == [("ok", [])] * 2
    dtypes = {case.description.partition("[")[0] for case in result.runs[0].cases}
    assert dtypes == {"float32", "float16", "bfloat16"}


def test_the_examples_keep_up_with_the_templates_cmake():
    """Each is a task that stands alone, so each has a copy."""
    name = "ascendc_op/cmake/LocateTorch.cmake"
    copies = [path.read_text() for path in REPOSITORY.glob(f"examples/*/{name}")]
    assert copies == [(REPOSITORY / "templates/ascendc_direct_invoke" / name).read_text()] * 2
