"""Packs a built task as a wheel, with scikit-build-core."""

import hashlib
import json
import os
import re
import shutil
import sys
from collections.abc import Mapping, Sequence
from pathlib import Path, PurePosixPath
from typing import Annotated

import msgspec

from orchestrator.model.chips import Chip
from orchestrator.model.errors import InfraError, UsageError
from orchestrator.scaffold.render import template_directory
from orchestrator.system import process
from orchestrator.system.cache import scratch_folder
from orchestrator.system.files import decode_text, read_source, replacing
from orchestrator.targets.base import Target
from orchestrator.task.model import Task
from orchestrator.task.sources import Sources
from orchestrator.task.workspace import Workspace

_NOT_SHIPPED = re.compile(
    r"(.*/)?\..*|(tests?|dist|.*/packaging|.*/scripts)/.*|(bench_|test_)[^/]*\.py|conftest\.py|pyproject\.toml|task\.yaml|.*\.(md|whl)"
)
_CALLS_PYTHON = re.compile(rb"\0_?Py(Init|[A-Z][A-Za-z]*)?_\w+\0")
_BUILD = "import sys, scikit_build_core.build as backend; backend.build_wheel(sys.argv[1])"
_SETTINGS = """
[tool.scikit-build]
wheel.cmake = false
wheel.platlib = {is_binary}
wheel.py-api = "{python_tag}"
wheel.packages = ["{package}"]
sdist.include = ["**"]
"""


class Distribution(msgspec.Struct, kw_only=True, omit_defaults=True):
    """What a wheel takes from the `[project]` table of the task's pyproject.toml."""

    name: Annotated[str, msgspec.Meta(pattern=r"\A[A-Za-z]([A-Za-z0-9._-]*[A-Za-z0-9])?\Z")]
    version: Annotated[str, msgspec.Meta(pattern=r"\A\d+(\.\d+)*((a|b|rc)\d+)?(\.post\d+)?(\.dev\d+)?\Z")]
    description: str = ""
    dependencies: list[str] = []

    @property
    def package(self) -> str:
        return re.sub(r"[.-]", "_", self.name)


def distribution_of(task: Task) -> Distribution:
    stem = re.sub(r"[^A-Za-z0-9]+", "_", task.name).lstrip("_0123456789").rstrip("_")
    fields = {"name": f"{stem or 'npu'}_ops", "version": "0.1.0"}
    path = task.directory / "pyproject.toml"
    try:
        if path.is_file():
            fields |= msgspec.toml.decode(decode_text(read_source(path))).get("project", {})
        return msgspec.convert(fields, Distribution)
    except (ValueError, TypeError, msgspec.MsgspecError) as error:
        raise UsageError(
            f"{path} cannot name a wheel: {error}",
            'Under [project], give a name that starts with a letter, and a version such as "1.2.0".',
        ) from error


def build_wheel(
    task: Task,
    sources: Sources,
    workspace: Workspace,
    chips: Sequence[Chip],
    target: Target,
    versions: Mapping[str, str],
    folder: Path,
    log: Path,
) -> Path:
    """`chips` are those that were asked for and share this build."""
    distribution = distribution_of(task)
    libraries = workspace.shared_objects() if task.backend == "ascendc" else []
    manifest = {
        "schema_version": 1,
        "source_digest": _source_digest(sources),
        "target": target.name,
        "npu_arch": chips[0].npu_arch if libraries else None,
        "chips": [chip.name for chip in chips],
        "library": workspace.main_library().relative_to(workspace.root).as_posix() if libraries else None,
        "kernel": None if task.is_bare else task.relative(task.kernel),
        "versions": {"cann": None, "torch_npu": None, **versions},
    }
    if libraries:
        # A workspace is named after its target and what sets its build apart: the arch, or the chip.
        chip = workspace.root.name.removeprefix(f"{target.name}-").removeprefix(chips[0].npu_arch)
        labels = [
            chips[0].npu_arch.replace("-", ""),
            chip,
            target.name if target.abilities.needs_own_environment else "",
        ]
        distribution.version += "+" + ".".join(filter(None, labels))
    with scratch_folder() as scratch:
        package = scratch / distribution.package
        for file in [*libraries, *(workspace.root / name for name in _shipped(task, sources))]:
            (copy := package / file.relative_to(workspace.root)).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(file, copy)
        loader = template_directory("ascendc") / "ascendc_op" / "packaging" / "loader.py"
        shutil.copyfile(loader, package / "__init__.py")
        (package / "manifest.json").write_text(json.dumps(manifest, indent=2) + "\n", encoding="utf-8")
        (scratch / "pyproject.toml").write_text(_pyproject(distribution, libraries), encoding="utf-8")
        return _pack(scratch, folder, log)


def _shipped(task: Task, sources: Sources) -> list[str]:
    """What ModelNew may need at run time: not tests, and of the CMake project only Python."""
    names = [
        name
        for name in sources.files
        if not _NOT_SHIPPED.fullmatch(name)
        and (name.endswith(".py") or not PurePosixPath(name).is_relative_to(task.project_dir))
    ]
    return [] if task.is_bare else [task.relative(task.kernel), *names]


def _source_digest(sources: Sources) -> str:
    hasher = hashlib.sha256()
    for name, path in sorted(sources.files.items()):
        if not path.name.startswith("."):
            hasher.update(os.fsencode(name) + b"\0" + hashlib.sha256(read_source(path)).digest())
    return f"sha256:{hasher.hexdigest()}"


def _pyproject(distribution: Distribution, libraries: Sequence[Path]) -> str:
    fields = msgspec.to_builtins(distribution)
    project = "".join(f"{key} = {json.dumps(value, ensure_ascii=False)}\n" for key, value in fields.items())
    needs_this_python = any(_CALLS_PYTHON.search(path.read_bytes()) for path in libraries)
    return f"[project]\n{project}" + _SETTINGS.format(
        is_binary=json.dumps(bool(libraries)),
        python_tag="" if needs_this_python else "py3",
        package=distribution.package,
    )


def _pack(project: Path, folder: Path, log: Path) -> Path:
    variables = {name: value for name, value in os.environ.items() if not name.startswith("SKBUILD_")}
    command: list[str | Path] = [sys.executable, "-c", _BUILD, project / "dist"]
    completed = process.run(command, cwd=project, env=variables, log=log)
    if not completed.ok:
        last_line = completed.output.strip().rpartition("\n")[2]
        raise InfraError(f"scikit-build-core could not pack the wheel: {last_line}", f"The log is {log}.")
    (wheel,) = (project / "dist").glob("*.whl")
    folder.mkdir(exist_ok=True)
    with replacing(folder / wheel.name) as partial:
        shutil.copyfile(wheel, partial)
    return folder / wheel.name
