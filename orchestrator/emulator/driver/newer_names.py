"""Finds the vendor's names that a project uses and that the oldest CANN for its chip lacks.

It reads the preprocessed text, and keeps silent wherever a name may be the project's own.
"""

import re
from collections.abc import Iterator
from pathlib import Path

from .reporting import Notice
from .tokens import closing, tokens
from .users_code import UsersCode
from .vendor_names import our_words, vendor_names

_OLDEST_CANN = {2201: "8.5", 3510: "9.0"}
_BEFORE = re.compile(r"(?:(?P<owner>\w+)\s*::|(?P<member>\.|->)|(?P<last>\w+|\S))\s*\Z")
_NO_TYPES = ("return", "else", "case", "do", "const", "constexpr", "static", "inline", "template")


def newer_names(code: UsersCode, arch: int, root: Path) -> list[Notice]:
    """A warning for the first use of each. model/cann.py reads the release from it."""
    newer: dict[str, list[str]] = {}
    words, later = code.words(), vendor_names(after=_OLDEST_CANN[arch])
    for name in later:
        if (word := name.rpartition("::")[2]) in words:
            newer.setdefault(word, []).append(name)
    places: dict[str, list[int]] = {word: [] for word in newer}
    for token in tokens(code.text, 0) if newer else ():
        if token[0] in places:
            places[token[0]].append(token.start())
    # What the emulator does not offer can only have compiled as somebody else's.
    uses = (_uses(code.text, word, newer[word], places[word]) for word in newer)
    firsts = (
        next((use for use in each if use[1].partition("::")[0] in our_words(root)), None) for each in uses
    )
    return [
        Notice(
            code.place(at),
            "newer_api",
            f"{name} needs CANN {later[name].release} or later.",
            "If you have that, say so with --cann. Otherwise see docs/emulator-api.md for an older name.",
        )
        for at, name in sorted(filter(None, firsts))
    ]


def _uses(text: str, word: str, names: list[str], places: list[int]) -> Iterator[tuple[int, str]]:
    befores = [(at, _BEFORE.search(text[max(0, at - 80) : at])) for at in places]
    is_own = any(before and _declares(text, before["last"], at + len(word)) for at, before in befores)
    for at, before in befores:
        if before and before["owner"]:
            name = word if before["owner"] == "AscendC" else f"{before['owner']}::{word}"
            if name in names:
                yield at, name
        elif before and before["member"]:
            yield from ((at, name) for name in names if "::" in name and not is_own)
        elif not is_own and word in names and re.search(r"\bnamespace\s+AscendC\b", text):
            yield at, word


def _declares(text: str, last: str | None, end: int) -> bool:
    """Whether the name that ends there is being declared, given the token before it."""
    following = next(tokens(text, end), None)
    if last is None or following is None or last in _NO_TYPES:
        return False
    if last.isidentifier():
        return True
    if following[0] == "(":
        after = next(tokens(text, closing(text, following.start()) + 1), None)
        return last in "*&>" and after is not None and after[0] in ("{", "const", "noexcept")
    # A variable, a parameter or an enumerator.
    return last in "*&>,{" and following[0] in "=,;)}["
