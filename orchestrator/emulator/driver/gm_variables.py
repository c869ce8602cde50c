"""Variables that are declared `__gm__`, such as a constant matrix. They are memory that a kernel may copy."""

import re
from collections.abc import Iterable

from .ir import SYMBOL, Function, Module

_DEFINITION = re.compile(rf"\n({SYMBOL}) = (?!external )[\w ]*addrspace\(1\) (?:constant|global) (.*)")
_DECLARATION = "\ndeclare void @ascemu_gm_variable(ptr, i64)\n"


def announce(module: Module, functions: Iterable[Function]) -> None:
    """Each function that names one first tells the runtime where it lies."""
    types = {symbol: _leading_type(rest) for symbol, rest in _DEFINITION.findall(module.head)}
    if not types:
        return
    module.head += _DECLARATION
    for function in functions:
        calls = [
            f"  call void @ascemu_gm_variable(ptr addrspacecast (ptr addrspace(1) {symbol} to ptr), "
            f"i64 ptrtoint (ptr getelementptr ({types[symbol]}, ptr null, i32 1) to i64))"
            for symbol in dict.fromkeys(re.findall(SYMBOL, function.text))
            if symbol in types
        ]
        heading, label, rest = function.text.split("\n", 2)
        function.replace("\n".join([heading, label, *calls, rest]))


def _leading_type(text: str) -> str:
    """It ends at the first space outside brackets and quotes."""
    if pointer := re.match(r"ptr addrspace\(\d\)", text):
        return pointer[0]
    depth = 0
    for piece in re.finditer(r'"[^"]*"|[][{}<> ]', text):
        depth += (piece[0] in "[{<") - (piece[0] in "]}>")
        if depth == 0 and piece[0] == " ":
            return text[: piece.start()]
    return text
