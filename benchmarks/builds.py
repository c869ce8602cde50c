"""Whole commands against AKG's build recipe, `import torch` and each other. It takes about ten minutes."""

import itertools
import os
import shutil
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from ratios import ORCHESTRATE, median_seconds, report

from orchestrator import execute_command
from orchestrator.system import tools
from orchestrator.system.cache import cache_dir

THREE_ARCHS = "ascend910b3,ascend910_9382,ascend950pr_9599"
KERNEL = "ascendc_op/op_kernel/my_op_kernel.asc"


def timed(*command: str | Path) -> float:
    start = time.perf_counter()
    done = subprocess.run(command, capture_output=True, text=True)
    if done.returncode:
        sys.exit(f"{' '.join(map(str, command))} failed:\n{done.stdout}{done.stderr}")
    return time.perf_counter() - start


def orchestrate(*arguments: str | Path) -> float:
    return timed(*ORCHESTRATE, *arguments)


def import_torch() -> float:
    return timed(sys.executable, "-c", "import torch")


def with_extension_h(template: Path, task: Path) -> Path:
    """The template's kernel and cases, behind a bridge that is written as AKG's example is."""
    shutil.copytree(template, task)
    shutil.copy(Path(__file__).with_name("extension_task") / "CMakeLists.txt", task / "ascendc_op")
    for source in (task / "ascendc_op/op_extension").glob("*.cpp"):
        source.write_text("#include <torch/extension.h>\n" + source.read_text())
    return task


def akg_build(task: Path) -> float:
    """Wipe, configure, and build serially, with no ccache. Entering the environment is not counted."""
    build, seconds = task.with_name("akg-build"), 0.0
    shutil.rmtree(build, ignore_errors=True)
    for arguments in (
        ["-S", task / "ascendc_op", "-B", build, "-G", "Ninja", f"-DCMAKE_MAKE_PROGRAM={tools.ninja()}"],
        ["--build", build, "--parallel", "1"],
    ):
        seconds += orchestrate("exec", "--", tools.cmake(), *arguments) - orchestrate("exec", "--", "true")
    return seconds


def make_cold() -> None:
    """The emulator's runtime stays."""
    for part in cache_dir().iterdir():
        if part.is_dir() and part.name != "emulator":
            shutil.rmtree(part)


def cold_builds(name: str, task: Path) -> list[bool]:
    make_cold()
    three = orchestrate("build", task, "--arch", THREE_ARCHS)
    make_cold()
    one = orchestrate("build", task)
    copy = orchestrate("build", shutil.copytree(task, task.with_name(f"copy of {task.name}")))
    return [
        report(f"{name}: cold, three archs / one", three, one, "s", 1.4),
        report(f"{name}: a second copy / cold", copy, one, "s", 0.25),
    ]


def edit_loop(name: str, task: Path, baseline: float | None) -> list[bool]:
    source, numbers = (task / KERNEL).read_text(), itertools.count()

    def edit_and_verify() -> None:
        (task / KERNEL).write_text(f'{source}\nextern "C" int edit() {{ return {next(numbers)}; }}\n')
        orchestrate("build-and-verify", task)

    torch, verdict, *quick = median_seconds(
        import_torch,
        edit_and_verify,
        lambda: orchestrate("build", task),
        lambda: orchestrate("lint", task),
        lambda: orchestrate("--help"),
        rounds=5,
    )
    met = [
        report(f"{name}: {command} / import torch", seconds, torch, "s", 0.25)
        for command, seconds in zip(("unchanged build", "lint", "--help"), quick, strict=True)
    ]
    met.append(report(f"{name}: edit to verdict / import torch", verdict, torch, "s", 2.5))
    if baseline:
        met.append(report(f"{name}: edit to verdict / AKG's two builds", verdict, baseline, "s", 1 / 30))
    return met


def main(scratch: Path) -> bool:
    cache, template = scratch / "cache", scratch / "template"
    os.environ.update(ORCHESTRATE_CACHE_DIR=str(cache), ORCHESTRATE_TARGET="emulator")
    execute_command(["true"])
    make_cold()
    first = orchestrate("new", template, "--defaults") + orchestrate("build-and-verify", template)
    extension = with_extension_h(template, scratch / "extension")
    baseline = akg_build(extension) + akg_build(extension)
    met = [report("template: cold, new to verdict / one build of AKG's", first, baseline / 2, "s", 0.5)]
    for name, task in (("template", template), ("extension.h", extension)):
        met += cold_builds(name, task)
        met += edit_loop(name, task, baseline if task == extension else None)
    return all(met)


if __name__ == "__main__":
    if not tools.ccache():
        sys.exit("The targets assume ccache. Install it.")
    with tempfile.TemporaryDirectory() as folder:
        sys.exit(not main(Path(folder)))
