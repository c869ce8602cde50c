"""Ascend's Triton compiler, in a folder of its own: it and upstream Triton both own the name `triton`."""

import importlib.util
import os
import shutil
import sys
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from orchestrator.model.errors import InfraError, UsageError, os_error_as
from orchestrator.system import process
from orchestrator.system.cache import cache_home
from orchestrator.system.files import user_path, write_atomically
from orchestrator.system.locks import locked

VERSION = "triton-ascend 3.2.0, ascendnpu-ir 1.2.0"
SETUP_HINT = "Run `orchestrate setup triton-ascend` once, or pass --no-compile-check."
# triton-ascend imports the last two without declaring them.
_PACKAGES = ("triton-ascend==3.2.0", "ascendnpu-ir==1.2.0", "pybind11", "setuptools")
_PYTHONS = ("3.11", "3.10")
_MARKER = "interpreter"


@dataclass(frozen=True)
class TritonAscend:
    folder: Path
    python: Path


def find_triton_ascend() -> TritonAscend:
    marker = _folder() / _MARKER
    python = Path(marker.read_text(encoding="utf-8")) if marker.is_file() else None
    if python is None or not python.is_file():
        problem = "is not installed" if python is None else f"needs {python}, which is gone"
        raise InfraError(f"Ascend's Triton compiler {problem}.", SETUP_HINT, kind="compile_check_missing")
    return TritonAscend(marker.parent, python)


def setup_triton_ascend(
    python: str | Path | None = None, notify: Callable[[str], None] = lambda text: None
) -> TritonAscend:
    """Does nothing if it is there. `python` names a Python 3.10 or 3.11, if none is on PATH."""
    folder = _folder()
    with os_error_as(InfraError, "Cannot install into", folder, "Check the free space and the permissions."):
        folder.parent.mkdir(parents=True, exist_ok=True)
        with locked(folder, "the folder of Ascend's Triton compiler", notify):
            try:
                return find_triton_ascend()
            except InfraError:
                notify(f"installing {VERSION} into {folder} (about 700 MB)")
                _install(folder, *_interpreter(python))
    return find_triton_ascend()


def _folder() -> Path:
    moved = os.environ.get("ORCHESTRATE_TOOLS_DIR")
    return (user_path(moved) if moved else cache_home() / "tools") / "triton-ascend-3.2.0"


def _interpreter(named: str | Path | None) -> tuple[str, str]:
    """Its path and version."""
    usual = [sys.executable, *(f"python{version}" for version in _PYTHONS), "python3", "/usr/bin/python3"]
    # The base interpreter outlives a virtual environment.
    question = (
        "import sys; print('%d.%d' % sys.version_info[:2], getattr(sys, '_base_executable', sys.executable))"
    )
    for program in filter(None, map(shutil.which, [str(named)] if named else usual)):
        version, _, path = (
            process.run([program, "-I", "-c", question], timeout=60).output.strip().partition(" ")
        )
        if version in _PYTHONS:
            return os.path.realpath(path), version
    hint = (
        "Install one, as with `uv python install 3.11` or `conda create -n py311 python=3.11`, "
        "and name it with --python."
    )
    if named:
        raise UsageError(f"{named} is not a Python 3.10 or 3.11.", hint)
    raise InfraError(
        "triton-ascend's wheels stop at Python 3.11, and no Python 3.10 or 3.11 was found.", hint
    )


def _install(folder: Path, python: str, version: str) -> None:
    partial = folder.with_name(f"{folder.name}.partial")
    for ours in (folder, partial):
        if ours.exists() and any(ours.iterdir()) and not (ours / _MARKER).is_file():
            hint = (
                "Delete it if an interrupted setup left it, or set ORCHESTRATE_TOOLS_DIR to another folder."
            )
            raise InfraError(f"{ours} is in the way, and nothing shows that we made it.", hint)
    shutil.rmtree(partial, ignore_errors=True)
    partial.mkdir(exist_ok=True)
    write_atomically(partial / _MARKER, python)
    pip = sys.executable if importlib.util.find_spec("pip") else python
    options = ["--quiet", "--no-deps", "--no-compile", "--only-binary=:all:", f"--python-version={version}"]
    steps: list[list[str | Path]] = [
        [pip, "-m", "pip", "install", *options, "--target", partial, *_PACKAGES],
        [python, "-I", "-S", "-c", "import sys; sys.path.insert(0, sys.argv[1]); import triton", partial],
    ]
    variables = {
        name: value for name, value in os.environ.items() if name not in ("PIP_USER", "TRITON_INTERPRET")
    }
    for command in steps:
        completed = process.run(command, env=variables)
        if not completed.ok:
            shutil.rmtree(partial, ignore_errors=True)
            last_words = completed.output.strip().splitlines()[-4:]
            raise InfraError(
                "\n".join(["The compiler could not be installed.", *last_words]),
                "Check that pip reaches its index. The wheels are for Linux only.",
            )
    shutil.rmtree(folder, ignore_errors=True)
    partial.rename(folder)
