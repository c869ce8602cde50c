"""Variables that are declared `__gm__`, such as a constant matrix. They are memory that a kernel may copy."""

import re
from collections.abc import Iterable

from .ir import SYMBOL, Function, Module, leading_type, size_of

_DEFINITION = re.compile(rf"\n({SYMBOL}) = (?!external )[\w ]*addrspace\(1\) (?:constant|global) (.*)")
_DECLARATION = "\ndeclare void @ascemu_gm_variable(ptr, i64)\n"


def announce(module: Module, functions: Iterable[Function]) -> None:
    """Each function that names one first tells the runtime where it lies."""
    types = {symbol: leading_type(rest) for symbol, rest in _DEFINITION.findall(module.head)}
    if not types:
        return
    module.head += _DECLARATION
    for function in functions:
        calls = [
            f"  call void @ascemu_gm_variable(ptr addrspacecast (ptr addrspace(1) {symbol} to ptr), "
            f"{size_of(types[symbol])})"
            for symbol in dict.fromkeys(re.findall(SYMBOL, function.text))
            if symbol in types
        ]
        function.start_with(*calls)
