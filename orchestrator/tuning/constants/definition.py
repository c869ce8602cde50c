"""Where a constant gets its value, and how another is written there."""

import ast
import operator
import re
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from typing import Literal

_INTEGER = re.compile(r"\b(0[xX][\da-fA-F]+|\d+)([uUlL]*)\b")
_WORD = re.compile(r"[\w.+-]+", re.ASCII)
_STRING = re.compile(r"""(["'])[\w.+ -]*\1""", re.ASCII)
_EXPRESSION = re.compile(r"(?:[\w.+*/<>() -]|::)+", re.ASCII)
_COMMENT_OR_DIGRAPH = re.compile(r"//|/\*|\*/|<:|:>|^\*|^/|/$")
_NUMBER_BEFORE_A_WORD = re.compile(r"\b\d\w* +\w")
"""As in `1024 2048`, where a comma is missing."""
_LONGEST_VALUE = 200
_LARGEST_OPERAND = 1 << 16
_OPERATORS: dict[type, Callable[[int, int], int]] = {
    ast.Add: operator.add,
    ast.Sub: operator.sub,
    ast.Mult: operator.mul,
    ast.LShift: operator.lshift,
}


@dataclass(frozen=True, kw_only=True)
class Definition:
    name: str
    file: str
    language: Literal["cpp", "python", "cmake"]
    line: int
    start: int
    end: int
    """The value's bytes in the file."""
    text: str
    is_constant: bool = True
    """False for a variable or an argument, which counts only if no constant has its name."""
    is_pasted: bool = False
    """As a macro's value is, which an operator beside it could tear apart."""

    @property
    def value(self) -> str:
        return " ".join(self.text.split())

    def takes(self, value: str) -> bool:
        """Whether it stays one value there: it cannot end the definition, or start a comment or a string."""
        if len(value) > _LONGEST_VALUE:
            return False
        if self.language == "cmake":
            return bool(_WORD.fullmatch(value))
        if _STRING.fullmatch(value):
            return True
        if not (_EXPRESSION.fullmatch(value) and _is_balanced(value)):
            return False
        if self.language == "python":
            return _parsed(value) is not None
        return not (_COMMENT_OR_DIGRAPH.search(value) or _NUMBER_BEFORE_A_WORD.search(value))

    def spelling(self, value: str) -> str:
        if are_equal(value, self.value):
            return self.text
        if (old := _INTEGER.fullmatch(self.text)) and value.isdigit():
            return value + old[2]  # The suffix gives a macro, or an `auto`, its type.
        return f"({value})" if self.is_pasted and re.search(r"[-+*/]|<<|>>", value) else value


Reader = Callable[[str, bytes], Iterator[Definition]]


def with_values(content: bytes, values: Iterable[tuple[Definition, str]]) -> bytes:
    for place, value in sorted(values, key=lambda pair: -pair[0].start):
        if (spelling := place.spelling(value)) != place.text:
            content = content[: place.start] + spelling.encode() + content[place.end :]
    return content


def are_equal(one: str, other: str) -> bool:
    """`4096` is `4 * 1024`, and `0x1000u`."""
    return one == other or ((number := _number(one)) is not None and number == _number(other))


def _number(text: str) -> int | None:
    if len(text) > _LONGEST_VALUE:
        return None
    return _evaluated(_parsed(_INTEGER.sub(r"\1", re.sub(r"(?<=\w)'(?=\w)", "", text))))


def _evaluated(node: ast.expr | None) -> int | None:
    if isinstance(node, ast.Constant) and type(node.value) is int:
        return node.value
    if isinstance(node, ast.BinOp) and (apply := _OPERATORS.get(type(node.op))):
        left, right = _evaluated(node.left), _evaluated(node.right)
        if left is not None and right is not None and 0 <= right <= _LARGEST_OPERAND:
            return apply(left, right)
    return None


def _parsed(text: str) -> ast.expr | None:
    try:
        return ast.parse(text, mode="eval").body
    except (SyntaxError, ValueError):
        return None


def _is_balanced(text: str) -> bool:
    depth = 0
    for character in text:
        depth += (character == "(") - (character == ")")
        if depth < 0:
            return False
    return depth == 0
