"""The part of a preprocessed text that the project wrote, and where each of its lines came from."""

import bisect
import itertools
import re
from collections.abc import Iterator
from pathlib import Path

from .ir import SYSTEM_HEADER, Place
from .tokens import LINE_MARKER, marked_file

_MARKER_LINE = re.compile(rf"^{LINE_MARKER.pattern}.*\n", re.M)
_LIBRARY_HEADER = re.compile(
    rf"{SYSTEM_HEADER.pattern}|/torch/include/|/include/python3|^<(built-in|command)"
)
_WORD = re.compile(r"\w+")
_ENTERED_FILE = re.compile(r'^# 1 "([^<"].*)"(?: 1)?$', re.M)


def mentions(text: str, root: str, pattern: re.Pattern[bytes]) -> bool:
    """Whether one of the project's files that were preprocessed has it, even in lines that were skipped."""
    names = set(map(marked_file, _ENTERED_FILE.findall(text)))
    files = (
        Path(name) for name in names if not name.startswith(f"{root}/") and not _LIBRARY_HEADER.search(name)
    )
    return any(file.is_file() and pattern.search(file.read_bytes()) for file in files)


class UsersCode:
    def __init__(self, text: str, root: str) -> None:
        self._stretches: list[tuple[int, int, str, int]] = []
        """The start, the end, the file and the first line of what lies between two line markers."""
        pieces, position = [], 0
        for marker, following in itertools.pairwise([*_MARKER_LINE.finditer(text), None]):
            assert marker
            if _LIBRARY_HEADER.search(marker[2]) or (file := marked_file(marker[2])).startswith(f"{root}/"):
                continue
            start, end = marker.end(), following.start() if following else len(text)
            self._stretches.append((start, end, file, int(marker[1])))
            pieces += ["\n".rjust(start - position), text[start:end]]
            position = end
        self.text = "".join(pieces)
        """Everything else is blank, so that positions are those of the whole text."""

    def words(self) -> set[str]:
        return {word for start, end, *_ in self._stretches for word in _WORD.findall(self.text, start, end)}

    def place(self, position: int) -> Place:
        index = bisect.bisect(self._stretches, position, key=lambda stretch: stretch[0]) - 1
        start, _, file, line = self._stretches[index]
        return file, line + self.text.count("\n", start, position)

    def spans(self, place: Place) -> Iterator[tuple[int, int]]:
        """The start and end of that line, each time it was read. None if the file is not the project's."""
        for start, end, file, first in self._stretches:
            lines = self.text[start:end].split("\n") if file == place[0] else []
            if 0 <= (index := place[1] - first) < len(lines) and lines[index].strip():
                line_start = start + sum(map(len, lines[:index])) + index
                yield line_start, line_start + len(lines[index])
