"""Recognises a library that does not load, in the words of the dynamic linker or of torch."""

import re

from orchestrator.model.findings import Finding
from orchestrator.system.demangle import demangle

_LINK_HINT = (
    "Check that its declaration and its definition agree, in their parameters and on "
    '`extern "C"`, and that the CMake target has every source.'
)
_ABI_HINT = "Compile with the value of _GLIBCXX_USE_CXX11_ABI that torch.compiled_with_cxx11_abi() gives."
_TORCH_STRINGS = re.compile(r"undefined symbol: _ZNK?(?:3c10|2at|5torch)\w*(?:__cxx11|RKSs)")
_NOT_LINKED = re.compile(r"undefined symbol|cannot open shared object|Could not load this library")
_NOT_REGISTERED = re.compile(r"TORCH_LIBRARY|schema|C\+\+ signature|register an operator|<--- HERE")
_REGISTERED_AT = re.compile(r"registered at (.+?):(\d+)")


def linking_error(exception: str) -> Finding | None:
    if not _NOT_LINKED.search(exception):
        return None
    last_line = exception.splitlines()[-1].removeprefix("OSError: ")
    reason = re.sub(r"\b_Z\w+", lambda symbol: demangle(symbol[0]), last_line)
    return _load_error(reason, _ABI_HINT if _TORCH_STRINGS.search(exception) else _LINK_HINT)


def registration_error(exception: str) -> Finding | None:
    """torch throws it from a static initialiser, which ends the process."""
    if not _NOT_REGISTERED.search(exception):
        return None
    hint = "Make each schema in m.def() agree with its C++ function, and register an operator only once."
    place = _REGISTERED_AT.search(exception)
    return _load_error(exception, hint, place[1], int(place[2])) if place else _load_error(exception, hint)


def _load_error(reason: str, hint: str, file: str | None = None, line: int | None = None) -> Finding:
    message = f"The library does not load: {reason}"
    return Finding(kind="load_error", message=message, hint=hint, file=file, line=line)
