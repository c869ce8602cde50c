"""Follows each `__ubuf__` pointer of a function back through its arithmetic.

Buffers lie back to back in UB, so an address alone cannot show that a pointer has run into the next one. Its
origin can: the value that it had when it entered the function, or was cast from a tensor's address.
"""

import re

from .ir import Function, operands

_TYPE = "ptr addrspace(2)"
_POINTER = re.escape(_TYPE)
_NAME = r"%[\w.]+"
_VARIABLE = re.compile(rf"\n  ({_NAME}) = alloca {_POINTER},")
_LOAD = re.compile(rf"  ({_NAME}) = load {_POINTER}, ptr ({_NAME}),")
_STORE = re.compile(rf"  store {_POINTER} (.*), ptr ({_NAME}),")


class PointerOrigins:
    """Each pointer variable gets a shadow that holds its origin."""

    def __init__(self, function: Function) -> None:
        self._function = function
        self._variables = [name for name in _VARIABLE.findall(function.text) if not self._escapes(name)]

    def shadows(self) -> list[str]:
        """For the function's entry."""
        return [f"  {_shadow(name)} = alloca {_TYPE}" for name in self._variables]

    def beside(self, line: str) -> list[str]:
        """What the shadows must do where this instruction uses a variable."""
        if not self._variables:
            return []
        if (load := _LOAD.match(line)) and load[2] in self._variables:
            return [f"  {_shadow(load[1])} = load {_TYPE}, ptr {_shadow(load[2])}"]
        if (store := _STORE.match(line)) and store[2] in self._variables:
            return [f"  store {_TYPE} {self.origin_of(store[1])}, ptr {_shadow(store[2])}"]
        return []

    def origin_of(self, value: str) -> str:
        definition = self._function.values.get(value, "")
        if definition.startswith("getelementptr "):
            return self.origin_of(operands(definition)[1].removeprefix(f"{_TYPE} "))
        load = _LOAD.match(f"  {value} = {definition}")
        return _shadow(value) if load and load[2] in self._variables else value

    def _escapes(self, variable: str) -> bool:
        """Whether it may change out of sight, as when it is passed by reference."""
        mention = re.compile(rf"{re.escape(variable)}(?![\w.])")
        uses = [line for line in self._function.lines if mention.search(line)][1:]
        return not all("@llvm.lifetime" in use or _LOAD.match(use) or _STORE.match(use) for use in uses)


def _shadow(name: str) -> str:
    return f"%ascemu.origin.{name[1:]}"
