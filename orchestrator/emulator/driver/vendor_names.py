"""What the vendor declares, from vendor_names.txt, and which names the emulator's headers have."""

import re
from functools import cache
from pathlib import Path
from typing import NamedTuple

CALLS_OF_ONE_CHIP = "libexec/calls_of_one_chip.txt"
_RELEASE = re.compile(r"\[([\d.]+)\]([^[]*)")
_ENTRY = re.compile(r"([\w:./-]+)(?:\(([\d,]+)\))?")
# What lies in the emulator's own namespace, or in those that reuse the basic API's names; comments; strings.
_NOT_OFFERED = re.compile(
    r"(?<=^namespace )(ascemu(?:::reg)?|AscendC::Reg|ge|gert|matmul_tiling) \{(?s:.*?)^\}  // namespace \1$"
    r'|\bascemu(?:::\w+)+|//.*|"(?:[^"\\\n]|\\.)*"',
    re.M,
)
_MEMBERS = re.compile(r"(\benum class [^{;]*)\{[^}]*\}|^((?:class|struct) [^{;]*)\{\n(?s:.*?)^\};", re.M)
_PASTED = re.compile(r"\b(?:(\w+)##)?Name(?:##(\w+))?\b")


class Declared(NamedTuple):
    release: str
    """The first CANN that has it."""
    arities: str
    """The numbers of arguments that it takes, between commas."""


@cache
def vendor_names(after: str = "") -> dict[str, Declared]:
    """With `after`, only those that came in a later release."""
    text = re.sub(r"#.*", "", Path(__file__).with_suffix(".txt").read_text(encoding="utf-8"))
    return {
        name: Declared(release, arities)
        for release, entries in _RELEASE.findall(text)
        if release > after
        for name, arities in _ENTRY.findall(entries)
    }


@cache
def our_words(root: Path) -> frozenset[str]:
    """The words that a toolchain's headers offer to a project, other than as members."""
    headers = [*root.glob("include/**/*.h"), *root.glob("python/torch_npu/include/**/*.h")]
    return frozenset(word for header in headers for word in _words(header.read_text(encoding="utf-8")))


@cache
def calls_of_one_chip(root: Path) -> frozenset[str]:
    """Macros make most of these, so the toolchain's build lists them."""
    listed = root / CALLS_OF_ONE_CHIP
    return frozenset(listed.read_text(encoding="utf-8").split() if listed.is_file() else ())


def calls_in(preprocessed: str) -> set[str]:
    """Those that are named as in the C API and in SIMT code."""
    return set(re.findall(r"(?<![\w:.])((?:[a-z_]|Atomic)\w+)\(", preprocessed))


def _words(header: str) -> list[str]:
    code = _MEMBERS.sub(r"\1\2", _NOT_OFFERED.sub(r"\1", header))
    # Macros make names such as Reduce##Name of their first argument.
    arguments = re.findall(r"^ASCEMU_\w+\((\w+)", code, re.M)
    pasted = (f"{before}{each}{after}" for before, after in _PASTED.findall(code) for each in arguments)
    return [*re.findall(r"\w+", code), *pasted]
