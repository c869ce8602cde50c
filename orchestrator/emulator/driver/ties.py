"""Candidates that bisheng ranks, and our clang finds tied.

Partial specialisations may match a pack whose type depends on another parameter, as in
`Sequence<T, values...>`, and declare it with a type of their own, as `size_t... values`. Clang 22 compares
those types when it ranks them, and bisheng's clang 15 does not. Declared as `auto...`, the pack has whichever
type it meets.

Of two overloads that fit a call equally well, device code takes the `__aicore__` one before one for both
sides, and host code sees only the latter. That one becomes a template here, which loses a tie, and the host's
calls get a copy of it under another name.
"""

import re
from collections.abc import Iterator

from . import reporting
from .definitions import Definition, definitions
from .ir import Place
from .tokens import Edit, edited
from .users_code import UsersCode

_TIE = "ambiguous partial specializations"
_CANDIDATE = re.compile(r"^(.+?):(\d+):\d+: note: partial specialization matches", re.M)
_TYPED_PACK = re.compile(r"[<,]\s*(?!(?:typename|class|auto)\b)(\w[\w: ]*?)\s*\.\.\.\s*\w")
_TIED_CALL = re.compile(r"call to '(\w+)' is ambiguous")
_DEVICE_MARK = re.compile(r'"ascemu_(?:aicore|global)"')
_LINE_END = re.compile(r"\n(?:#.*)?")


class Ties:
    def __init__(self, root: str) -> None:
        self._root = root
        self._places: frozenset[Place] = frozenset()
        self._calls: frozenset[tuple[str, Place]] = frozenset()

    def note(self, diagnostics: str) -> None:
        remarks = list(reporting.remarks(diagnostics))
        ties = (each for each in remarks if each.message.startswith(_TIE))
        self._places |= {(file, int(line)) for each in ties for file, line in _CANDIDATE.findall(each.notes)}
        calls = ((_TIED_CALL.match(each.message), (each.file, each.line)) for each in remarks)
        self._calls |= {(call[1], place) for call, place in calls if call}

    def broken(self, text: str) -> str:
        """No line moves."""
        if not self._places and not self._calls:
            return text
        code = UsersCode(text, self._root)
        edits = set(_edits_for_calls(code, self._calls))
        for place in self._places:
            for _, end in code.spans(place):
                head = code.text.rfind("template", 0, end)
                edits |= {(*pack.span(1), "auto") for pack in _TYPED_PACK.finditer(code.text, head, end)}
        return edited(text, list(edits))


def _edits_for_calls(code: UsersCode, calls: frozenset[tuple[str, Place]]) -> Iterator[Edit]:
    defined = list(definitions(code.text)) if calls else []
    functions = [part for each in defined for part in each.members or [each] if part.is_function]
    for name in {name for name, _ in calls}:
        shared = [each for each in defined if each.names == [name] and _is_for_both_sides(each)]
        if not shared:
            continue
        on_host = [
            use.span()
            for called, place in calls
            if called == name
            for start, end in code.spans(place)
            for use in re.compile(rf"\b{name}(?=\s*\()").finditer(code.text, start, end)
            if any(
                each.start < use.start() < each.end and not _DEVICE_MARK.search(each.head)
                for each in functions
            )
        ]
        alias = f"{name}_on_host"
        yield from ((start, end, alias) for start, end in on_host)
        for each in shared:
            yield each.start, each.start, "template <typename...> "
            if on_host and each.body is not None:
                copy = re.sub(rf"\b{name}\b", alias, code.text[each.start : each.end], count=1)
                yield each.end, each.end, " " + _LINE_END.sub(" ", copy)


def _is_for_both_sides(function: Definition) -> bool:
    is_plain = function.is_function and not function.is_template
    return is_plain and '"ascemu_host"' in function.head and bool(_DEVICE_MARK.search(function.head))
