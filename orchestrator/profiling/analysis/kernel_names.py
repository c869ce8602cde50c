"""Kernel names as their authors wrote them."""

import re

from orchestrator.system.demangle import demangle

_VENDORS_SUFFIX = re.compile(r"(?:_\d+)?(?:_mix_ai[cv])?$")


def readable_name(name: str) -> str:
    symbol = _VENDORS_SUFFIX.sub("", name, count=1)
    readable = demangle(symbol)
    return demangle(name) if readable == symbol else readable


def spellings(name: str) -> set[str]:
    """`void ns::add<half>(int)` is also `ns::add<half>`, `ns::add` and `add`."""
    if name.startswith("aclnn"):
        return {name, name.partition("_")[0], name.rpartition("_")[2]}  # The API, and the operator's type.
    if name.startswith("trans_"):
        return {name, name.split("_")[1]}
    readable = readable_name(name)
    function = readable.replace("(anonymous namespace)::", "").removeprefix("void ").partition("(")[0]
    plain = function.partition("<")[0]
    without_suffix = _VENDORS_SUFFIX.sub("", name, count=1)
    return {name, readable, function, plain, plain.rpartition("::")[2], without_suffix}
