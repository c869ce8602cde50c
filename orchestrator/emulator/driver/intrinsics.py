"""What a source has under bisheng without including it, and here gets only if it uses it."""

import re

from .users_code import UsersCode, mentions

_API_HEADER = "/include/ascendc/sync.h"
# Hardly any kernel that is written in intrinsics does without one of these.
_TELLTALE = re.compile(
    rb"\b(?:__ubuf__|__cbuf__)\b|(?<![\w.>:])(?:set_flag|pipe_barrier|get_block_idx|copy_gm_to_\w+)\s*\("
)
_SIMT_HEADER = "/simt_api/asc_simt.h"
_SIMT = re.compile(rb"\b(?:__simt_vf__|__simt_callee__|Simt|dim3|asc_atomic_\w+)\b")
_ANYTHING, _NOTHING = re.compile(b""), re.compile(b"(?!)")
# The vendor's headers bring these along, and CATLASS counts on it.
_MAX_OR_MIN = re.compile(rb"\bstd::m(?:ax|in)\b")


def options_for(text: str, root: str, is_pure_simt: bool) -> list[str]:
    """What the source of this preprocessed text needs besides."""
    needs = [
        (f"{root}/include/kernel_operator.h", _API_HEADER, _NOTHING if is_pure_simt else _TELLTALE),
        (f"{root}/include{_SIMT_HEADER}", _SIMT_HEADER, _ANYTHING if is_pure_simt else _SIMT),
        ("algorithm", "/bits/stl_algobase.h", _MAX_OR_MIN),
    ]
    missing = [header for header, sign, use in needs if sign not in text and mentions(text, root, use)]
    if _has_simt_too_late(text, root):
        missing.append(f"{root}/include{_SIMT_HEADER}")
    return [word for header in missing for word in ("-include", header)]


def _has_simt_too_late(text: str, root: str) -> bool:
    """Whether SIMT code precedes the source's own include, which under bisheng it does not need."""
    before, header, _ = text.partition(_SIMT_HEADER)
    return bool(header) and "ascemu_simt" in UsersCode(before, root).text
