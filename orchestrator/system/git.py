"""Running git."""

import os
import shutil
import subprocess
from pathlib import Path

from orchestrator.model.errors import InfraError
from orchestrator.system import process

_PLAINLY = "--no-replace-objects --literal-pathspecs --no-optional-locks -c gc.autoDetach=false"


class GitError(InfraError):
    """Its message is git's own."""


def require_git(reason: str) -> None:
    if shutil.which("git") is None:
        hint = "Install git, for example with `apt install git` or `dnf install git`."
        raise InfraError(f"git was not found, and {reason}.", hint)


def git(folder: Path, *arguments: str | Path, is_ours: bool = False) -> str:
    """In a repository of ours, the user's hooks, signing and line ends do not apply."""
    variables = dict(os.environ)
    if is_ours:
        variables = {name: value for name, value in variables.items() if not name.startswith("GIT_")}
        variables["GIT_CONFIG_GLOBAL"] = os.devnull
    command = ("git", *_PLAINLY.split(), "-C", str(folder), *arguments)
    completed = process.run(command, env=variables, stderr=subprocess.PIPE)
    if not completed.ok:
        raise GitError(completed.streams["stderr"].decode(errors="replace").strip())
    return os.fsdecode(bytes(completed.streams["stdout"])).removesuffix("\n")
