"""Makes one object of the modules of a source's passes, which define many of the same symbols."""

import re
import subprocess
from collections.abc import Collection
from functools import partial
from pathlib import Path

from . import background
from .clang import Clang
from .ir import Function, Module

_LINKAGE = r"(?:(?:linkonce_odr|weak_odr|weak|dso_local|hidden|protected) )*"
_COMDAT = re.compile(r",? comdat(?:\(\$[^)]*\))?(?=[ ,\n])")


def write(modules: list[str], output: str, clang: Clang, linker: str) -> None:
    if len(modules) == 1:
        clang.to_object(modules[0], output)
        return
    parts = {f"{output}.part{index}": text for index, text in enumerate(modules)}
    try:
        for finish in [
            background.start(partial(clang.to_object, text, name)) for name, text in parts.items()
        ]:
            finish()
        subprocess.run([linker, "-r", "-nostdlib", *parts, "-o", output], check=True)
    finally:
        for name in parts:
            Path(name).unlink(missing_ok=True)


def make_private(module: Module, but: Collection[Function] = ()) -> None:
    """What is private to the module is dropped unless something that is not uses it."""
    for function in module.defined:
        if function not in but and not function.text.startswith(("internal ", "available_")):
            heading, _, body = function.text.partition("\n")
            function.text = re.sub(rf"^{_LINKAGE}", "internal ", _COMDAT.sub("", heading)) + f"\n{body}"
    head = re.sub(r"\n@llvm\.global_[cd]tors = .*", "", module.head)
    definition = rf"^(@\S+ = ){_LINKAGE}((?:thread_local |unnamed_addr )*(?:global|constant|alias) .*)"
    module.head = re.sub(
        definition, lambda each: _COMDAT.sub("", f"{each[1]}internal {each[2]}\n"), head, flags=re.M
    )
