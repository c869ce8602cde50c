"""C++ symbols as their authors wrote them, by the C++ runtime, which needs no binutils."""

import ctypes
from functools import cache


def demangle(symbol: str) -> str:
    """Any other name, or any name on a machine without a C++ runtime, stays as it is."""
    if not symbol.startswith("_Z") or (runtime := _runtime()) is None:
        return symbol
    pointer = runtime.__cxa_demangle(symbol.encode(errors="replace"), None, None, None)
    if not pointer:
        return symbol
    readable = ctypes.string_at(pointer).decode(errors="replace")
    runtime.free(ctypes.c_void_p(pointer))
    return readable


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
