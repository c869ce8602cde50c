"""Makes a CMake project build for the arch that was asked for."""

import re
from collections.abc import Mapping
from dataclasses import dataclass

from orchestrator.model.chips import Chip

# A value that goes on into a variable, as in `dav-${V}` or `dav-@V@`, is not a literal.
_LITERAL = rb"[A-Za-z0-9_-]+(?![A-Za-z0-9_$@-])"
_ARCH_SETTINGS = re.compile(
    rb'(--npu-arch(?:=\\?"?|\s+(?=dav-)|"?\s+"?(?=dav-))'
    rb'|\b(?i:set)\s*\(\s*(?:CMAKE_ASC_ARCHITECTURES|(?:ASCENDC_)?NPU_ARCH)\s+"?(?=dav-)'
    rb"|-DCMAKE_ASC_ARCHITECTURES=)" + _LITERAL
)
_SOC_SETTING = re.compile(rb'(\b(?i:set)\s*\(\s*SOC_VERSION\s+"?)(?i:(?=ascend))' + _LITERAL)
_OUR_VARIABLES = re.compile(rb"\b(?:(?:ASCENDC_)?NPU_ARCH|CMAKE_ASC_ARCHITECTURES)\b")
_SOC_VERSION = re.compile(rb"\bSOC_VERSION\b")
STRING_OR_COMMENT = re.compile(rb'("(?:[^"\\]|\\.)*"|\\.)|#\[(=*)\[.*?\]\2\]|#[^\n]*', re.DOTALL)


@dataclass(frozen=True)
class ArchControl:
    """How a project lets its arch be chosen."""

    by_npu_arch: bool
    by_soc_version: bool


def find_arch_control(cmake_files: Mapping[str, bytes]) -> ArchControl:
    code = b"\n".join(
        STRING_OR_COMMENT.sub(lambda match: match[1] or b"", text) for text in cmake_files.values()
    )
    return ArchControl(
        by_npu_arch=bool(_ARCH_SETTINGS.search(code) or _OUR_VARIABLES.search(code)),
        by_soc_version=bool(_SOC_VERSION.search(code)),
    )


def patch_arch(text: bytes, chip: Chip) -> bytes:
    """Replace literal values only. It works on bytes, so the encoding and line ends stay as they are."""
    text = _ARCH_SETTINGS.sub(lambda match: match[1] + chip.npu_arch.encode(), text)
    return _SOC_SETTING.sub(lambda match: match[1] + chip.soc.encode(), text)
