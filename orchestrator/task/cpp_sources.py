"""The text of a task's C++, for the few facts that are read from it without a compiler."""

import os
import re
from collections.abc import Iterator
from pathlib import Path

from orchestrator.task.model import Task

CPP_SUFFIXES = (".asc", ".cpp", ".cc", ".cxx", ".h", ".hpp")
_STRING = re.compile(r'"(?:\\.|[^"\\\n])*"')
_COMMENT_OR_STRING = re.compile(rf"//[^\n]*|/\*.*?\*/|{_STRING.pattern}", re.DOTALL)


def cpp_files(task: Task) -> Iterator[tuple[Path, str]]:
    """Without comments, but each line in its place. An unreadable file is the build's to report."""
    for folder, subfolders, names in os.walk(task.directory / task.project_dir):
        subfolders[:] = [name for name in subfolders if name != "build" and not name.startswith(".")]
        for path in (Path(folder, name) for name in names if name.endswith(CPP_SUFFIXES)):
            if path.is_file() and os.access(path, os.R_OK):
                text = path.read_text(encoding="utf-8", errors="replace")
                yield path, _COMMENT_OR_STRING.sub(_blank_if_comment, text)


def cpp_sources(task: Task) -> Iterator[str]:
    return (with_strings_as_words(text) for _, text in cpp_files(task))


def with_strings_as_words(text: str) -> str:
    """Of the same length."""
    return _STRING.sub(lambda string: re.sub(r"\W", " ", string[0]), text)


def _blank_if_comment(match: re.Match[str]) -> str:
    return match[0] if match[0].startswith('"') else " " + "\n" * match[0].count("\n")
