"""Partial specialisations that bisheng's older clang ranks, and ours finds tied.

They match a pack whose type depends on another parameter, as in `Sequence<T, values...>`, and declare it with
a type of their own, as `size_t... values`. Clang 22 compares those types when it ranks them, and clang 15
does not. Declared as `auto...`, the pack has whichever type it meets.
"""

import re

from . import reporting
from .ir import Place
from .tokens import Edit, edited
from .users_code import UsersCode

_TIE = "ambiguous partial specializations"
_CANDIDATE = re.compile(r"^(.+?):(\d+):\d+: note: partial specialization matches", re.M)
_TYPED_PACK = re.compile(r"[<,]\s*(?!(?:typename|class|auto)\b)(\w[\w: ]*?)\s*\.\.\.\s*\w")


class Ties:
    def __init__(self, root: str) -> None:
        self._root = root
        self._places: frozenset[Place] = frozenset()

    def note(self, diagnostics: str) -> None:
        ties = (each for each in reporting.remarks(diagnostics) if each.message.startswith(_TIE))
        self._places |= {(file, int(line)) for each in ties for file, line in _CANDIDATE.findall(each.notes)}

    def broken(self, text: str) -> str:
        """No line moves."""
        if not self._places:
            return text
        code = UsersCode(text, self._root)
        edits: set[Edit] = set()
        for place in self._places:
            for _, end in code.spans(place):
                head = code.text.rfind("template", 0, end)
                edits |= {(*pack.span(1), "auto") for pack in _TYPED_PACK.finditer(code.text, head, end)}
        return edited(text, list(edits))
