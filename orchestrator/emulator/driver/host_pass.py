"""Host code that differs under the host's macros, as in `#ifndef __CCE_AICORE__`.

bisheng compiles each source once for the device and once for the host. One pass serves both sides here,
unless the host's functions differ between the two. Then the kernels come from the device pass, and the rest
from the host pass.
"""

import os
import re
import subprocess
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from . import address_spaces
from .clang import Clang
from .declarations import declarations, own_code
from .gaps import preprocess_despite_gaps
from .ir import Module
from .launches import is_host_function, rewrite_launches
from .stand_ins import StandIns
from .twins import Twins

_PASS_MACRO = re.compile(rb"__(?:CCE_AICORE|NPU_ARCH|NPU_DEVICE|(?:ASC_)?NPU_HOST|DAV_\w+)__")
_USERS_FILE = re.compile(r'^# 1 "([^<"][^"]*)"(?: 1)?$', re.M)
_LINE_MARKER = re.compile(r"^#.*", re.M)
# A template's symbol holds its return type, which a stub's leading parameters follow.
_KERNEL_INSTANCE = re.compile(r"\ndeclare [^@\n]*(@_Z\w*EvjPvS\w*)\(")
_LINKAGE = r"(?:(?:linkonce_odr|weak_odr|weak|dso_local|hidden|protected) )*"
_COMDAT = re.compile(r",? comdat(?:\(\$[^)]*\))?(?=[ ,\n])")


class HiddenKernelError(Exception):
    """Code that only the host pass sees launches a kernel that the device pass does not give it."""


class HostPass:
    def __init__(self, text: str, has_more_functions: bool, clang: Clang, root: str) -> None:
        self.text = text
        self._has_more_functions = has_more_functions
        self._clang = clang
        self._root = root

    @classmethod
    def if_needed(
        cls, source: str, arch: int, options: list[str], device_text: str, clang: Clang, root: str
    ) -> "HostPass | None":
        """`options` are the preprocessor's. None if the device pass serves the host too."""
        if not _may_differ(device_text, root):
            return None
        try:
            with _adding_to_depfile(options):
                text, missing = preprocess_despite_gaps(
                    lambda more: clang.preprocess(source, arch, options + more, for_host=True)[0], root
                )
        except subprocess.CalledProcessError:
            # Without an arch, a source may take another chip's branch, and want its headers.
            return None
        on_host, on_device = _host_functions(text, root), _host_functions(device_text, root)
        if on_host <= on_device:
            return None
        text = rewrite_launches(StandIns(text, missing, root).text(), root, None)
        return cls(text, bool(dict(on_host).keys() - dict(on_device).keys()), clang, root)

    def compile_with(self, device: Module, twins: Twins, output: str, linker: str) -> bool:
        """Writes the object of both passes. False if the device pass must serve the host after all."""
        try:
            ir = Module(address_spaces.to_ir(twins.kept_apart(self.text), self._clang)[0], self._root).text()
        except subprocess.CalledProcessError:
            if self._has_more_functions:
                raise
            return False
        if not _has_the_kernels(device, ir):
            if self._has_more_functions:
                raise HiddenKernelError
            return False
        _keep_only_kernels(device)
        parts = {f"{output}.device": device.text(), f"{output}.host": ir}
        try:
            for name, text in parts.items():
                self._clang.to_object(text, name)
            subprocess.run([linker, "-r", "-nostdlib", *parts, "-o", output], check=True)
        finally:
            for name in parts:
                Path(name).unlink(missing_ok=True)
        return True


def _may_differ(text: str, root: str) -> bool:
    """Whether any of the files that were preprocessed names a macro that tells the passes apart."""
    names = {os.fsdecode(name.encode("latin-1")) for name in _USERS_FILE.findall(text)}
    files = (Path(name) for name in names if not name.startswith(f"{root}/"))
    return any(file.is_file() and _PASS_MACRO.search(file.read_bytes()) for file in files)


@contextmanager
def _adding_to_depfile(options: list[str]) -> Iterator[None]:
    """Keeps the device pass's rule, which the host pass writes over."""
    depfile = Path(options[options.index("-MF") + 1]) if "-MF" in options else None
    rule = depfile.read_bytes() if depfile and depfile.is_file() else b""
    try:
        yield
    finally:
        if depfile and rule:
            with depfile.open("ab") as file:
                file.write(rule)


def _host_functions(text: str, root: str) -> set[tuple[str, str]]:
    """The name and the code of each that is defined, without its layout."""
    code = own_code(text, root)
    return {
        (function[0], "".join(_LINE_MARKER.sub("", code[each.start : each.end]).split()))
        for each in declarations(code)
        if (function := each.function()) and code[each.body] == "{" and is_host_function(code, each)
    }


def _has_the_kernels(device: Module, host_ir: str) -> bool:
    """Not if one is static, or is an instance of a template that the device pass never met."""
    is_static = any("global" in each.marks and each.text.startswith("internal ") for each in device.defined)
    return not is_static and all(symbol in device.functions for symbol in _KERNEL_INSTANCE.findall(host_ir))


def _keep_only_kernels(module: Module) -> None:
    """Everything else becomes private to the object, and is dropped unless a kernel uses it."""
    for function in module.defined:
        if function.marks & {"global", "stub"}:
            # An instance of a template would go too.
            function.text = re.sub(r"^linkonce_odr ", "weak_odr ", function.text)
        elif not function.text.startswith(("internal ", "available_")):
            heading, _, body = function.text.partition("\n")
            function.text = re.sub(rf"^{_LINKAGE}", "internal ", _COMDAT.sub("", heading)) + f"\n{body}"
    head = re.sub(r"\n@llvm\.global_[cd]tors = .*", "", module.head)
    definition = rf"^(@\S+ = ){_LINKAGE}((?:thread_local |unnamed_addr )*(?:global|constant|alias) .*)"
    module.head = re.sub(
        definition, lambda each: _COMDAT.sub("", f"{each[1]}internal {each[2]}\n"), head, flags=re.M
    )
