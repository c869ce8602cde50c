"""Macros, `const` and `constexpr` variables and enumerators. No preprocessor runs, so every branch counts."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from orchestrator.tuning.constants.definition import Definition

_NOT_CODE = re.compile(
    r"(?P<comment>\A\xef\xbb\xbf|//(?:\\\r?\n|[^\n])*|/\*.*?(?:\*/|\Z))"
    r"""|\bR"(?P<fence>\w*)\(.*?\)(?P=fence)"|"(?:\\.|[^"\\\n])*"|(?<!\w)'(?:\\.|[^'\\\n])*'""",
    re.DOTALL | re.ASCII,
)
_DIRECTIVE = re.compile(r"^[ \t]*#(?:\\\r?\n|[^\n])*", re.MULTILINE)
_DEFINE = re.compile(r"\s*#\s*define\s+(\w+)[ \t\\]")
_ENUM = re.compile(r"\benum\b[\w:\s]{0,200}\{")
_CONST = re.compile(r"\b(?:constexpr|const)\b[\w:\s<>,*&]{0,200}?(?=\b\w+\s*(?:=(?!=)|[{(]))")
_DECLARATOR = re.compile(r"\s*([A-Za-z_]\w*)\s*(=(?!=)|\{|\((?=\s*\d))")
_ENUMERATOR = re.compile(r"\s*(\w+)\s*(=?)")
_NEXT_ENUMERATOR = re.compile(r"\s*(?:\w+\s*[=,}]|\})")
_VARIABLE = re.compile(
    r"\b(?:u?int\d+_t|int|unsigned|long|size_t|bool|auto)\s+(\w+)\s*=\s*(\d[\w']*|true|false)\s*([;,>])"
)
_NESTED = re.compile(r"\(.*\)|<.*>")
_AFTER_A_FUNCTION = ("override", "final", "noexcept")
_BLANK = " \t\r\n\\"


class _Found(NamedTuple):
    name: str
    at: int
    start: int
    end: int
    is_constant: bool = True
    is_pasted: bool = False


def definitions(file: str, content: bytes) -> Iterator[Definition]:
    text = _NOT_CODE.sub(_hidden, content.decode("latin-1"))  # One character for each byte.
    code = _DIRECTIVE.sub(lambda directive: _blank(directive[0]), text)
    seen = set()
    for found in (*_macros(text), *_enumerators(code), *_constants(code), *_variables(code)):
        start, end = _trimmed(text, found.start, found.end)
        is_bracketed = text[start : start + 1] == "(" and _closing(text, start) == end - 1
        if is_bracketed:
            start, end = _trimmed(text, start + 1, end - 1)
        if start < end and found.at not in seen:
            seen.add(found.at)
            yield Definition(
                name=found.name,
                file=file,
                language="cpp",
                line=text.count("\n", 0, found.at) + 1,
                start=start,
                end=end,
                text=content[start:end].decode(errors="replace"),
                is_constant=found.is_constant,
                is_pasted=found.is_pasted and not is_bracketed,
            )


def _macros(text: str) -> Iterator[_Found]:
    for directive in _DIRECTIVE.finditer(text):
        if macro := _DEFINE.match(text, *directive.span()):
            yield _Found(macro[1], macro.start(1), macro.end(1), directive.end(), is_pasted=True)


def _enumerators(code: str) -> Iterator[_Found]:
    for enum in _ENUM.finditer(code):
        position = enum.end()
        while code[position - 1 : position] in ("{", ",") and (each := _ENUMERATOR.match(code, position)):
            end = _end_of_value(code, each.end(), _NEXT_ENUMERATOR)
            if each[2]:
                yield _Found(each[1], each.start(1), each.end(), end)
            position = end + 1


def _constants(code: str) -> Iterator[_Found]:
    for declaration in _CONST.finditer(code):
        if not _is_a_parameter(code, declaration.end()):
            yield from _declarators(code, declaration.end())


def _declarators(code: str, position: int) -> Iterator[_Found]:
    while (each := _DECLARATOR.match(code, position)) and each[1] not in _AFTER_A_FUNCTION:
        end = (
            _end_of_value(code, each.end(), _DECLARATOR) if each[2] == "=" else _closing(code, each.start(2))
        )
        position, _ = _trimmed(code, end + (each[2] != "="), len(code))
        ending = code[position : position + 1]
        is_one_value = each[2] == "=" or not re.search("[,;]", _NESTED.sub("", code[each.end() : end]))
        if ending in (",", ";") and is_one_value:
            yield _Found(each[1], each.start(1), each.end(), end)
        if ending != ",":
            return
        position += 1


def _variables(code: str) -> Iterator[_Found]:
    """Such as the host's `uint32_t blockDim = 8;`, or the default of a template's parameter."""
    for each in _VARIABLE.finditer(code):
        yield _Found(each[1], each.start(1), *each.span(2), is_constant=False, is_pasted=each[3] != ";")


def _is_a_parameter(code: str, position: int) -> bool:
    before = re.split(r"[;{}]", code[max(position - 1000, 0) : position])[-1]
    return before.count("(") > before.count(")") or before.count("<") > before.count(">")


def _end_of_value(code: str, position: int, following: re.Pattern[str]) -> int:
    """A comma ends it only before another definition: one among a template's arguments does not."""
    while position < len(code) and code[position] not in ";)]}":
        if code[position] == "," and following.match(code, position + 1):
            break
        position = (_closing(code, position) if code[position] in "([{" else position) + 1
    return min(position, len(code))


def _closing(code: str, opening: int) -> int:
    depth = 0
    for position in range(opening, len(code)):
        depth += (code[position] in "([{") - (code[position] in ")]}")
        if depth == 0:
            return position
    return len(code)


def _trimmed(text: str, start: int, end: int) -> tuple[int, int]:
    while start < end and text[start] in _BLANK:
        start += 1
    while start < end and text[end - 1] in _BLANK:
        end -= 1
    return start, end


def _hidden(match: re.Match[str]) -> str:
    """A comment becomes blanks, and a string something that is no name."""
    return _blank(match[0]) if match["comment"] else re.sub(r"[^\n]", "@", match[0])


def _blank(text: str) -> str:
    return re.sub(r"[^\n]", " ", text)
