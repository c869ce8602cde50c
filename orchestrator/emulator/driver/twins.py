"""A host function and an `__aicore__` one of the same name, of which bisheng gives each side its own.

Both sides share one pass here. Where such a name draws an error, host code therefore gets another name for
its function, and the device's gets another symbol. The host's has its symbol back in the IR, as other sources
may define it or call it.
"""

import re
from collections.abc import Iterator

from . import reporting
from .definitions import Definition, definitions
from .ir import SYMBOL
from .tokens import Edit, edited, tokens
from .users_code import UsersCode

_DEVICE_MARK = re.compile(r'"ascemu_(?:aicore|global)"')
_HOST_MARK = '"ascemu_host"'
_ANNOTATION = 'annotate("ascemu_aicore")'
_NAMESPACE = re.compile(r"\bnamespace ([\w: ]+?)\s*\{")
_QUALIFIER = re.compile(r"(?:(?P<member>\.|->)|(?P<scope>\w+)\s*::)\s*(?:template\s+)?$")
_LOOK_BACK = 200
_WORD = re.compile(r"\w+")


class Twins:
    def __init__(self, root: str) -> None:
        self._root = root
        self._names: set[str] = set()

    def note_clashes(self, text: str, diagnostics: str) -> bool:
        """Whether these errors are about twins that are not yet kept apart."""
        errors = [each for each in reporting.remarks(diagnostics) if each.is_error]
        # Not every message names the function.
        quoted = " ".join(f"{each.message} {reporting.source_line(each.file, each.line)}" for each in errors)
        functions = [each for each in definitions(UsersCode(text, self._root).text) if _free_name(each)]
        on_host = {_free_name(each) for each in functions if _is_hosts(each)}
        on_device = {_free_name(each) for each in functions if _is_devices(each)}
        found = (on_host & on_device & set(_WORD.findall(quoted))) - self._names
        self._names |= found
        return bool(found)

    def kept_apart(self, text: str) -> str:
        """No line moves."""
        if not self._names:
            return text
        code = UsersCode(text, self._root).text
        return edited(text, [edit for name in self._names for edit in _edits(code, name)])


def with_hosts_symbols(ir: str) -> str:
    def restored(symbol: re.Match[str]) -> str:
        text = symbol[0]
        for twin in reporting.HOST_TWIN.finditer(symbol[0]):
            # A C++ symbol gives each name's length, and a C symbol does not.
            text = text.replace(f"{len(twin[0])}{twin[0]}", f"{len(twin[1])}{twin[1]}")
            text = text.replace(twin[0], twin[1])
        return text

    return re.sub(rf"{SYMBOL}|\$[\w.$]+", restored, ir) if reporting.HOST_TWIN.search(ir) else ir


def _edits(code: str, name: str) -> Iterator[Edit]:
    namespaces = set(_WORD.findall(" ".join(_NAMESPACE.findall(code))))
    host_has_it = device_has_a_constant = False
    for definition in definitions(code):
        if name not in definition.mentions:
            continue
        if _free_name(definition) == name:
            host_has_it |= _is_hosts(definition)
            if _is_devices(definition):
                device_has_a_constant |= "constexpr" in definition.mentions_in_head
                mark = code.index(_ANNOTATION, definition.start)
                yield mark, mark, 'abi_tag("aicore"), '
        members = definition.members
        if not host_has_it or any(each.names[-1:] == [name] for each in members):
            continue
        if definition.is_function or members:
            hosts = [each for each in members or [definition] if _is_hosts(each)]
        else:
            # A value at namespace scope belongs to both sides, and may have to be a constant.
            hosts = [] if device_has_a_constant else [definition]
        for part in hosts:
            yield from _renamings(code, part, name, namespaces)


def _renamings(code: str, part: Definition, name: str, namespaces: set[str]) -> Iterator[Edit]:
    """Not of a member, nor of a library's function, that happens to have the name."""
    for token in tokens(code, part.start):
        if token.start() >= part.end:
            return
        if token[0] == name:
            before = _QUALIFIER.search(code, max(token.start() - _LOOK_BACK, 0), token.start())
            if before is None or before["scope"] in {*namespaces, "return"}:
                yield (*token.span(), reporting.host_twin(name))


def _free_name(definition: Definition) -> str:
    """Empty unless it declares a function that is no member and no kernel."""
    is_free = definition.is_function and len(definition.names) == 1 and not definition.is_kernel
    return definition.names[0] if is_free else ""


def _is_hosts(function: Definition) -> bool:
    return not _DEVICE_MARK.search(function.head)


def _is_devices(function: Definition) -> bool:
    return _ANNOTATION in function.head and _HOST_MARK not in function.head
