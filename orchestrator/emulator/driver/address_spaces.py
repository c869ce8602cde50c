"""`__gm__`, `__ubuf__` and their kin, which are clang's address spaces in device code.

bisheng compiles host code apart, where they mean nothing. Here both sides share one pass, so host code can
trip over them, as by filling a GM_ADDR member of a struct. Such a source is compiled again without them, and
only what the first attempt said of device code counts.
"""

import os
import re
import subprocess
from collections.abc import Iterator

from .clang import Clang
from .ir import Place
from .reporting import Rejected, Remark, in_vendors_names, remarks

QUALIFIER = re.compile(r"__attribute__\(\(address_space\([1-8]\)\)\)")
_GM_QUALIFIER = re.compile(r"__attribute__\(\(address_space\(1\)\)\)")
_MENTION = re.compile(r"address[_ ]space")
_CAST = re.compile(r"\w+_cast from '[^']*__(gm|ubuf)__")
_LOSS = re.compile(
    r"(with an (?:[lr]value|expression) of type|assigning) '[^']*__(gm|ubuf)__|"
    r"(pointer to|bind reference in|object is in) __(gm|ubuf)__"
)
HINT = "Keep the qualifier, as in reinterpret_cast<__gm__ float*>(x). Copy a struct field by field."


def to_ir(text: str, clang: Clang) -> tuple[str, str, list[Remark]]:
    """The IR, the warnings, and the errors that went away with the address spaces."""
    try:
        return *clang.to_ir(text), []
    except subprocess.CalledProcessError as first:
        if not _MENTION.search(first.stderr):
            raise
        errors, failures = [each for each in remarks(first.stderr) if each.is_error], [first]
        # __ubuf__ stays if it can: it alone tells an offset into UB from a bad pointer.
        for dropped in (_GM_QUALIFIER, QUALIFIER):
            try:
                return *clang.to_ir(dropped.sub("", text)), errors
            except subprocess.CalledProcessError as failure:
                failures.insert(0, failure)
                if not _MENTION.search(failure.stderr):
                    break
        # Overloads on address spaces clash without them.
        raise min(failures, key=lambda each: each.stderr.count(": error: ")) from None


def faults(errors: list[Remark], device_lines: set[Place], root: str) -> Iterator[Rejected]:
    for error in errors:
        place = (os.path.abspath(error.file), error.line)  # noqa: PTH100
        # A note in our headers may mean that they lack a qualifier which the vendor's have.
        if place not in device_lines or f"\n{root}/" in error.notes:
            continue
        message = in_vendors_names(error.message)
        if _CAST.match(message):
            yield Rejected(place, None, message, HINT)
        elif _LOSS.search(in_vendors_names(error.message + error.notes)):
            yield Rejected(place, "address_space_dropped", f"drops an address space ({message})", HINT)
