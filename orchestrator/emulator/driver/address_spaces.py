"""`__gm__` and `__ubuf__`, which are clang's address spaces in device code.

bisheng compiles host code apart, where they mean nothing. Here both sides share one pass, so host code can
trip over them, as by filling a GM_ADDR member of a struct. Such a source is compiled again without them, and
only what the first attempt said of device code counts.
"""

import os
import re
from collections.abc import Iterator

from .ir import Place
from .reporting import Rejected, Remark, in_vendors_names

QUALIFIER = re.compile(r"__attribute__\(\(address_space\([12]\)\)\)")
_MENTION = re.compile(r"address[_ ]space")
_CAST = re.compile(r"\w+_cast from '[^']*__(gm|ubuf)__")
_LOSS = re.compile(
    r"with an [lr]value of type '[^']*__(gm|ubuf)__|assigning '[^']*__(gm|ubuf)__|"
    r"(pointer to|object in|object is in) (address space )?__(gm|ubuf)__"
)
HINT = "Keep the qualifier, as in reinterpret_cast<__gm__ float*>(x). Copy a struct field by field."


def are_involved(diagnostics: str) -> bool:
    return bool(_MENTION.search(diagnostics))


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
