"""Gives host code its own copies of the functions that it shares with the device, before those get hooks.

Hooks do nothing on the host, but a reference computation that calls such a function for each element would
spend most of its time in them.
"""

import re
from collections.abc import Container

from .ir import CALL, Function, Module

_LINKAGE = re.compile(r"^(?:(?:linkonce_odr|weak_odr|weak|internal|dso_local|hidden|protected) )*")
# A copy has no lines of its own: no two functions may share them.
_PRIVATE_TO_ORIGINAL = re.compile(r" comdat(?:\(\$[^)]*\))?|,? !dbg !\d+|, !llvm\.loop !\d+")


def add(module: Module, device_functions: Container[Function]) -> None:
    copies: dict[Function, str] = {}

    def redirected(function: Function, is_copy: bool) -> str:
        lines = list(function.lines)
        for index, line in enumerate(lines):
            callee = (call := CALL.match(line)) and module.functions.get(call[1])
            is_hooked = callee and callee in device_functions and callee.owner == "user"
            if call and callee and is_hooked and ("host" in callee.marks or is_copy):
                lines[index] = line.replace(f"{call[1]}(", f"{copy_of(callee)}(", 1)
        return "\n".join(lines)

    def copy_of(function: Function) -> str:
        if function not in copies:
            name = copies[function] = f"@ascemu.for_host.{len(copies)}"
            code = redirected(function, is_copy=True).partition("\n}")[0]
            code = _PRIVATE_TO_ORIGINAL.sub("", code.replace(f"{function.symbol}(", f"{name}(", 1))
            module.head += f"\ndefine {_LINKAGE.sub('internal ', code, count=1)}\n}}\n"
        return copies[function]

    if not any("host" in each.marks and each in device_functions for each in module.defined):
        return
    for function in module.defined:
        if function not in device_functions and any("host" in each.marks for each in function.uses):
            function.replace(redirected(function, is_copy=False))
