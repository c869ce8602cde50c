"""Tells which functions belong to the host's C and C++ libraries, and are missing on the device."""

import re
from pathlib import PurePath

from .ir import Function

# sqrt and abs are left out: the device has them, and the vendor's own kernels call std::sqrt.
_MATHS = (
    "a?(?:sin|cos|tan)h?|atan2|cbrt|ceil|erfc?|exp2?|expm1|floor|fmax|fmin|fmod|hypot|log(?:2|10|1p)?|pow|"
    "round|trunc"
)
_HOST_MATHS = re.compile(
    rf"@(?:_ZSt\d+({_MATHS}|min|max|clamp)(?:[fde]+$|I)|(?:llvm\.)?({_MATHS})(?:f?$|\.f))"
)
_HOST_SERVICES = re.compile(
    r"@(s?rand|l?l?rintf?|l?l?roundf?|f(?:open|close|read|write|puts|flush|printf)|sn?printf|puts|getenv|exit|"
    r"qsort|bsearch|time|ato[ifl]|str(?:n?cpy|n?cmp|len)|memcmp)$"
)
# The vendor's manual rules out the algorithms and tuples.
_HOST_HEADERS = {"stl_algo.h", "stl_algobase.h", "stl_heap.h", "stl_numeric.h", "tuple"}


def maths_name(symbol: str) -> str | None:
    """The compiler may fold such a call, if its arguments are constants."""
    maths = _HOST_MATHS.match(symbol)
    return maths and (maths[2] or f"std::{maths[1]}")


def library_name(symbol: str, callee: Function | None) -> str | None:
    """`callee` is its definition, if the module has one."""
    if callee is None:
        service = _HOST_SERVICES.match(symbol)
        return service and service[1]
    name = callee.origin.name.partition("<")[0]
    is_listed = PurePath(callee.origin.place[0]).name in _HOST_HEADERS or name == "swap"
    return f"std::{name}" if callee.owner == "system" and is_listed and not name.startswith("~") else None
