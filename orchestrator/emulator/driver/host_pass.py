"""Host code that differs under the host's macros, as in `#ifndef __CCE_AICORE__`.

bisheng compiles each source once for the device and once for the host. One pass serves both sides here,
unless the host's functions differ between the two. Then the kernels come from the device pass, and the rest
from the host pass.
"""

import re
import subprocess

from . import address_spaces, objects
from .clang import Clang, adding_to_depfile
from .declarations import declarations, own_code
from .gaps import preprocess_despite_gaps
from .ir import Module
from .launches import is_host_function, rewrite_launches
from .stand_ins import StandIns
from .twins import Twins
from .users_code import mentions

_PASS_MACRO = re.compile(rb"__(?:CCE_AICORE|NPU_ARCH|NPU_DEVICE|(?:ASC_)?NPU_HOST|DAV_\w+)__")
_LINE_MARKER = re.compile(r"^#.*", re.M)
# A template's symbol holds its return type, which a stub's leading parameters follow.
_KERNEL_INSTANCE = re.compile(r"\ndeclare [^@\n]*(@_Z\w*EvjPvS\w*)\(")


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
        if not mentions(device_text, root, _PASS_MACRO):
            return None
        try:
            with adding_to_depfile(options):
                text, missing = preprocess_despite_gaps(
                    lambda more: clang.preprocess(source, arch, options + more, "host")[0], root
                )
        except subprocess.CalledProcessError:
            # Without an arch, a source may take another chip's branch, and want its headers.
            return None
        on_host, on_device = _host_functions(text, root), _host_functions(device_text, root)
        if on_host <= on_device:
            return None
        text = rewrite_launches(StandIns(text, missing, root).text(), root, None)
        return cls(text, bool(dict(on_host).keys() - dict(on_device).keys()), clang, root)

    def compile_with(
        self, device: Module, other_halves: list[str], twins: Twins, output: str, linker: str
    ) -> bool:
        """Writes the object of all passes. False if the device pass must serve the host after all."""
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
        objects.write([device.text(), ir, *other_halves], output, self._clang, linker)
        return True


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
    kernels = [function for function in module.defined if function.marks & {"global", "stub"}]
    for kernel in kernels:
        # An instance of a template would go too.
        kernel.text = re.sub(r"^linkonce_odr ", "weak_odr ", kernel.text)
    objects.make_private(module, but=kernels)
