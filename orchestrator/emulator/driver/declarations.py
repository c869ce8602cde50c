"""Splits the user's part of preprocessed text into its declarations at namespace scope."""

import re
from bisect import bisect_left
from collections.abc import Iterator
from typing import NamedTuple

from .tokens import closing, marked_file, outer_tokens, tokens

KERNEL_MARK = '"ascemu_global"'
_INCLUDE_MARKER = re.compile(r'\n# \d+ "(.*)" ([12])\b')
_LANDMARK = re.compile(r"<<<|annotate\(\"ascemu_|address_space\(|\[aicore\]|, ?aicore\]")
_TAKES_PARENTHESES = {"__attribute__", "alignas", "decltype"}
_ANGLE_STEPS = {"<": 1, ">": -1}


class Declaration(NamedTuple):
    head: list[re.Match[str]]
    """Its tokens before the body. A bracketed group is represented by its opening bracket."""
    body: int
    """The position of its `{`, or of its `;`."""
    end: int
    in_c_block: bool

    @property
    def start(self) -> int:
        return self.head[0].start()

    def function(self) -> tuple[str, int] | None:
        """Its name and the position of its parameter list, if it is a function."""
        name, angle_depth = "", 0
        for token in self.head:
            angle_depth += _ANGLE_STEPS.get(token[0], 0)
            if angle_depth == 0 and token[0] == "(" and name and name not in _TAKES_PARENTHESES:
                return name, token.start()
            if angle_depth == 0 and token[0].isidentifier():
                name = token[0]
        return None


def own_code(text: str, root: str) -> str:
    """The text with spaces in place of our headers, and of those that have nothing to rewrite.

    With torch's headers the text runs to many megabytes, which would take seconds to lex.
    """
    landmarks = [match.start() for match in _LANDMARK.finditer(text)]
    entered: list[re.Match[str]] = []
    blanks: list[tuple[int, int]] = []
    for marker in _INCLUDE_MARKER.finditer(text):
        if marker[2] == "1":
            entered.append(marker)
        elif entered:
            start, end = entered[-1].start(), marker.start()
            is_ours = marked_file(entered.pop()[1]).startswith(f"{root}/")
            if is_ours or bisect_left(landmarks, start) == bisect_left(landmarks, end):
                while blanks and blanks[-1][0] > start:
                    blanks.pop()
                blanks.append((start, end))
    pieces, position = [], 0
    for start, end in blanks:
        pieces += [text[position:start], " " * (end - start)]
        position = end
    return "".join([*pieces, text[position:]])


def declarations(code: str, start: int = 0, end: int | None = None) -> Iterator[Declaration]:
    c_blocks: list[bool] = []
    head: list[re.Match[str]] = []
    position = start
    while (token := next(tokens(code, position), None)) and (end is None or token.start() < end):
        word, position = token[0], token.end()
        if word == "{" and head and (head[-1][0][0] == '"' or any(each[0] == "namespace" for each in head)):
            c_blocks.append(head[-1][0] == '"C"')
        elif word == "}":
            del c_blocks[-1:]
        elif word in ("{", ";"):
            position = closing(code, token.start()) + 1 if word == "{" else position
            if head:
                yield Declaration(head, token.start(), position, any(c_blocks))
        else:
            position = closing(code, token.start()) + 1 if word in ("(", "[") else position
            head.append(token)
            continue
        head = []


def parameters(code: str, opening: int) -> list[list[str]]:
    """The words of each parameter, without its attributes and its default value."""
    found: list[list[str]] = [[]]
    angle_depth = 0
    for token in outer_tokens(code, opening + 1):
        if token[0] == ")":
            break
        angle_depth += _ANGLE_STEPS.get(token[0], 0)
        if token[0] == "," and angle_depth == 0:
            found.append([])
        elif found[-1][-1:] == ["__attribute__"]:
            found[-1][-1:] = ["__gm__"] if code.startswith("((address_space(1)", token.start()) else []
        else:
            found[-1].append(token[0])
    found = [words[: words.index("=")] if "=" in words else words for words in found]
    return [] if found in ([[]], [["void"]]) else found
