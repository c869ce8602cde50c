"""The text of a task's C++, for the few facts that are read from it without a compiler."""

import os
import re
from collections.abc import Iterator
from pathlib import Path

from orchestrator.task.model import Task

_SUFFIXES = (".asc", ".cpp", ".cc", ".cxx", ".h", ".hpp")
_COMMENT_OR_STRING = re.compile(r'//[^\n]*|/\*.*?\*/|"(?:\\.|[^"\\\n])*"', re.DOTALL)


def cpp_sources(task: Task) -> Iterator[str]:
    """Without comments, and of each string only its words. An unreadable file is the build's to report."""
    for folder, subfolders, names in os.walk(task.directory / task.project_dir):
        subfolders[:] = [name for name in subfolders if name != "build" and not name.startswith(".")]
        for path in (Path(folder, name) for name in names if name.endswith(_SUFFIXES)):
            if path.is_file() and os.access(path, os.R_OK):
                yield _COMMENT_OR_STRING.sub(_words, path.read_text(encoding="utf-8", errors="replace"))


def _words(match: re.Match[str]) -> str:
    return re.sub(r"\W", " ", match[0]) if match[0].startswith('"') else " "
