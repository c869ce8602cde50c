"""Remembers, by content, the libraries that have loaded, and which operators they left unregistered."""

import os
import platform
import re
from pathlib import Path

from orchestrator.system.cache import cache_dir, digest
from orchestrator.targets.base import Environment
from orchestrator.task.workspace import Workspace

_BUILD_ID = re.compile(rb"\x14\0\0\0\x03\0\0\0GNU\0.{20}", re.DOTALL)


def load_memo(environment: Environment, workspace: Workspace, operators: list[str]) -> Path:
    search_path = environment.variables.get("LD_LIBRARY_PATH", "")
    contents = (_identity(library, workspace) for library in workspace.shared_objects())
    key = digest(environment.fingerprint, platform.node(), search_path, *operators, *contents)
    return cache_dir("loads") / f"{key}.json"


def _identity(library: Path, workspace: Workspace) -> str:
    """Without what tells one copy of a task from another."""
    content = library.read_bytes().replace(os.fsencode(workspace.root), b"")
    return digest(library.name, _BUILD_ID.sub(b"", content, count=1))
