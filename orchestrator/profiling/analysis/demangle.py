"""Kernel names as their authors wrote them."""

import ctypes
import re
from functools import cache

_VENDORS_SUFFIX = re.compile(r"(?:_\d+)?(?:_mix_ai[cv])?$")


def demangle(name: str) -> str:
    """Any other name, or any name on a machine without a C++ runtime, stays as it is."""
    if not name.startswith("_Z") or (runtime := _runtime()) is None:
        return name
    for symbol in (_VENDORS_SUFFIX.sub("", name, count=1), name):
        if pointer := runtime.__cxa_demangle(symbol.encode(errors="replace"), None, None, None):
            readable = ctypes.string_at(pointer).decode(errors="replace")
            runtime.free(ctypes.c_void_p(pointer))
            return readable
    return name


def spellings(name: str) -> set[str]:
    """`void ns::add<half>(int)` is also `ns::add<half>`, `ns::add` and `add`."""
    if name.startswith("aclnn"):
        return {name, name.partition("_")[0], name.rpartition("_")[2]}  # The API, and the operator's type.
    if name.startswith("trans_"):
        return {name, name.split("_")[1]}
    readable = demangle(name)
    function = readable.replace("(anonymous namespace)::", "").removeprefix("void ").partition("(")[0]
    plain = function.partition("<")[0]
    return {
        name,
        readable,
        function,
        plain,
        plain.rpartition("::")[2],
        _VENDORS_SUFFIX.sub("", name, count=1),
    }


@cache
def _runtime() -> ctypes.CDLL | None:
    for library in ("libstdc++.so.6", "libc++abi.dylib"):
        try:
            runtime = ctypes.CDLL(library)
        except OSError:
            continue
        runtime.__cxa_demangle.restype = ctypes.c_void_p
        return runtime
    return None
