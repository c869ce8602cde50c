"""Just enough of a C++ lexer to find brackets in preprocessed text."""

import os
import re
from collections.abc import Iterator

# A blanked header, which is slow to pass a character at a time; a line marker or pragma; and every kind of
# literal that may hide a bracket.
OPAQUE = (
    r" {8,}|^\#.*$"
    r'|(?<!\w)(?:u8|[uUL])?R"(?P<fence>[^\s()\\]{0,16})\((?s:.*?)\)(?P=fence)"'
    r'|"(?:[^"\\\n]|\\.)*"'
    r"|(?<!\w)\d[\w.']*"
    r"|'(?:[^'\\\n]|\\.)*'"
)
_TOKEN = re.compile(rf"{OPAQUE}|\w+|\S", re.MULTILINE)
LINE_MARKER = re.compile(r'# (\d+) "((?:[^"\\]|\\.)*)"')
_CLOSERS = {"(": ")", "[": "]", "{": "}"}
# The lookahead lets the search pass quickly over everything else.
_BRACKETS = {
    opener: re.compile(rf"(?=[\{opener}\{closer}#\"'\duULR])(?:{OPAQUE}|[\{opener}\{closer}])", re.MULTILINE)
    for opener, closer in _CLOSERS.items()
}

Edit = tuple[int, int, str]
"""A start, an end, and what replaces the text between them."""


class RewriteError(Exception):
    """Its text is a diagnostic in the compiler's own format."""


def error_at(text: str, position: int, message: str) -> RewriteError:
    file, line = location(text, position)
    return RewriteError(f"{file}:{line}: error: {message}")


def location(text: str, position: int) -> tuple[str, int]:
    """The source file and line that `position` came from."""
    start = position
    while start > 0:
        start = text.rfind("\n# ", 0, start) + 1
        if marker := LINE_MARKER.match(text, start):
            return marked_file(marker[2]), int(marker[1]) + text.count("\n", start, position) - 1
    return "<unknown>", text.count("\n", 0, position) + 1


def marked_file(name: str) -> str:
    """In a line marker, clang writes what is not ASCII as octal escapes."""
    return os.fsdecode(name.encode("latin-1").decode("unicode_escape").encode("latin-1"))


def tokens(text: str, start: int) -> Iterator[re.Match[str]]:
    return (token for token in _TOKEN.finditer(text, start) if not token[0].startswith(("#", " ")))


def closing(text: str, opening: int) -> int:
    """The position of the bracket that closes the one at `opening`."""
    opener, depth = text[opening], 0
    steps = {opener: 1, _CLOSERS[opener]: -1}
    for token in _BRACKETS[opener].finditer(text, opening):
        depth += steps.get(token[0], 0)
        if depth == 0:
            return token.start()
    raise error_at(text, opening, f"expected '{_CLOSERS[opener]}' to match this '{opener}'")


def outer_tokens(text: str, start: int) -> Iterator[re.Match[str]]:
    """Like `tokens`, but a bracketed group is represented by its opening bracket alone."""
    while token := next(tokens(text, start), None):
        yield token
        start = closing(text, token.start()) + 1 if token[0] in _CLOSERS else token.end()


def edited(text: str, edits: list[Edit]) -> str:
    pieces, position = [], 0
    for start, end, replacement in sorted(edits, key=lambda edit: edit[:2]):
        if start >= position:  # Otherwise it lies within an earlier one.
            pieces += [text[position:start], replacement]
            position = end
    return "".join([*pieces, text[position:]])
