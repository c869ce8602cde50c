"""Narrowing in the braces of the vendor's parameter structs; see emulator/fields.h."""

import re
import subprocess

from .clang import Clang
from .ir import Module
from .reporting import remarks

# The constructor of a WideArgument: the vendor's type, the given type, and the value.
_ARGUMENT = re.compile(r"@_ZN6ascemu12WideArgumentI(\w)EC[12]I(\w)\w*\(ptr [^,]*, [^,)]* ([^ ,)]+)\)")
_VALUE_BITS = {"h": 8, "t": 16, "j": 32, "l": 63}
_UNSIGNED_TYPES = "bhtj"


def check(text: str, module: Module, clang: Clang) -> None:
    """Raises CalledProcessError with clang's errors. Few sources need the further pass."""
    calls = (call for each in module.defined if each.owner == "user" for call in _ARGUMENT.findall(each.text))
    if "-Wno-c++11-narrowing" in clang.command or all(_fits(*call) for call in calls):
        return
    try:
        clang.check_syntax(text.replace("bool kFieldsAreWide = true;", "bool kFieldsAreWide = false;"))
    except subprocess.CalledProcessError as error:
        # Any other error, as in our own headers, comes from mixing our wide fields with the vendor's.
        narrowings = [
            each
            for each in remarks(error.stderr)
            if each.is_error and "narrowing]" in each.message and module.owner_of(each.file) != "emulator"
        ]
        if narrowings:
            error.stderr = "".join(map(str, narrowings))
            raise


def _fits(vendors: str, given: str, value: str) -> bool:
    if value.isdecimal():
        return int(value).bit_length() <= _VALUE_BITS[vendors]
    return given == vendors or (given in _UNSIGNED_TYPES and _VALUE_BITS.get(given, 1) < _VALUE_BITS[vendors])
