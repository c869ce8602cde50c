"""Turns kernels and `<<<>>>` into plain C++, after preprocessing and without moving any line.

A kernel becomes the host stub that the real compiler generates: it gains three leading parameters, and its
body is handed to the runtime. A launch then becomes an ordinary call with three leading arguments, so
templates, overloads and conversions are left to the host compiler.
"""

import re
from collections.abc import Iterator

from .launch_headers import Launchers
from .tokens import OPAQUE, RewriteError, closing, error_at, outer_tokens, tokens

__all__ = ["RewriteError", "rewrite_launches"]

Edit = tuple[int, int, str]

_KERNEL = "__ascemu_kernel__"
_LANDMARK = re.compile(
    rf'(?P<c>\bextern\s*"C"(?:\s|^#.*$)*)|(?P<launch><<<)|(?P<kernel>\b{_KERNEL}\b)|{OPAQUE}', re.M
)
_CANDIDATE = re.compile(rf'<<<|{_KERNEL}|extern\s*"C"')
_STUB_PARAMETERS = "::uint32_t ascemu_blocks, void*, void* ascemu_stream"
_TAKES_PARENTHESES = {"__attribute__", "alignas", "decltype"}
_KERNEL_TYPES = {
    "__ascemu_mix_vector__|KERNEL_TYPE_MIX_AIV_1_0": "kMixVector",
    "__ascemu_vector__|KERNEL_TYPE_AIV_ONLY": "kVector",
}
_ANGLE_STEPS = {"<": 1, ">": -1}


def rewrite_launches(
    text: str, npu_arch: int, launchers: Launchers | None = None, has_auto_sync: bool = True
) -> str:
    edits: list[Edit] = []
    c_block_end = 0
    c_prefix: re.Match[str] | None = None
    for landmark in _landmarks(text):
        if landmark["launch"]:
            edits += _rewrite_launch(text, landmark.start())
        elif landmark["c"] and text.startswith("{", landmark.end()):
            c_block_end = max(c_block_end, closing(text, landmark.end()))
        elif landmark["c"]:
            c_prefix = landmark
        else:
            if c_prefix and re.search(r"[;{}]", text[c_prefix.end() : landmark.start()]):
                c_prefix = None
            if c_prefix:
                quote = text.index('"C"', c_prefix.start())
                edits.append((quote, quote + 3, '"C++"'))
            in_c_block = landmark.start() < c_block_end
            edits += _rewrite_kernel(
                text, landmark, npu_arch, bool(c_prefix), in_c_block, launchers, has_auto_sync
            )
    return _apply(text, edits).replace("__ascemu_vector__", "").replace("__ascemu_mix_vector__", "")


def _landmarks(text: str) -> Iterator[re.Match[str]]:
    """Lexes only the lines that may hold one: with torch's headers the text runs to many megabytes."""
    position = 0
    while candidate := _CANDIDATE.search(text, position):
        position = max(position, text.rfind("\n", 0, candidate.start()) + 1)
        for match in _LANDMARK.finditer(text, position):
            position = match.end()
            before = text[max(0, match.start() - 32) : match.start()]
            is_operator = match["launch"] and before.rstrip().endswith("operator")
            if (match["c"] or match["launch"] or match["kernel"]) and not is_operator:
                yield match
            if position > candidate.start():
                break
        position = max(position, candidate.start() + 1)


def _rewrite_launch(text: str, start: int) -> list[Edit]:
    commas: list[int] = []
    for token in outer_tokens(text, start + 3):
        if token[0] == ",":
            commas.append(token.start())
        elif token[0] == ";":
            break
        elif text.startswith(">>>", token.start()) and not text.startswith(">>>>", token.start()):
            following = tokens(text, token.start() + 3)
            opening, first = next(following, None), next(following, None)
            if opening is None or opening[0] != "(" or first is None or len(commas) > 2:
                break
            openers = [", ::ascemu::UnusedLaunchSlot(", ", ("]
            defaults = ", nullptr" * (2 - len(commas))
            return [
                (start, start + 3, "(::ascemu::LaunchBlocks("),
                *((comma, comma + 1, f"){opener}") for comma, opener in zip(commas, openers, strict=False)),
                (token.start(), token.start() + 3, f"){defaults}"),
                (opening.start(), opening.end(), "" if first[0] == ")" else ", "),
            ]
    raise error_at(
        text, start, "expected a launch of the form kernel<<<blocks, nullptr, stream>>>(arguments)"
    )


def _rewrite_kernel(
    text: str,
    marker: re.Match[str],
    npu_arch: int,
    has_c_prefix: bool,
    in_c_block: bool,
    launchers: Launchers | None,
    has_auto_sync: bool,
) -> list[Edit]:
    name, opening = _name_and_parameters(text, marker.end())
    parameters_end = closing(text, opening)
    parameters = _parameters(text, opening)
    count = len(parameters)
    edits: list[Edit] = [
        (marker.start(), marker.end(), 'extern "C++"' if in_c_block and not has_c_prefix else "")
    ]
    if count == 0 and (void := next(tokens(text, opening + 1)))[0] == "void":
        edits.append((void.start(), void.end(), ""))
    edits.append((opening + 1, opening + 1, _STUB_PARAMETERS + (", " if count else "")))

    body = next((token for token in outer_tokens(text, parameters_end + 1) if token[0] in ("{", ";")), None)
    if body is None or body[0] == ";":
        return edits
    body_end = closing(text, body.start())
    launch = (
        f'::ascemu::LaunchKernel("{name}", {npu_arch}, ascemu_blocks, ascemu_stream, ::ascemu::Site::Here(), '
    )
    declaration_start = max(text.rfind(end, 0, marker.start()) for end in ";{}") + 1
    stated = (
        kind for words, kind in _KERNEL_TYPES.items() if re.search(words, text[declaration_start:body_end])
    )
    launch += f"::ascemu::KernelType::{next(stated, 'kNotStated')}, {str(has_auto_sync).lower()}, "
    prologue, stubs = "", _c_stub(name, count) if has_c_prefix or in_c_block else ""
    if launchers:
        is_template = bool(re.search(r"\btemplate\s*<", text[declaration_start : marker.start()]))
        prologue = launchers.prologue(parameters)
        stubs += launchers.define(name, parameters, is_template, text)
    edits.append((body.start(), body.start(), f"{{ {launch}[=]() mutable {{ {prologue}"))
    edits.append((body_end + 1, body_end + 1, "}); }" + stubs))
    return edits


def _name_and_parameters(text: str, start: int) -> tuple[str, int]:
    name, angle_depth = "", 0
    for token in outer_tokens(text, start):
        angle_depth += _ANGLE_STEPS.get(token[0], 0)
        if token[0] in (";", "{"):
            break
        if angle_depth == 0 and token[0] == "(" and name and name not in _TAKES_PARENTHESES:
            return name, token.start()
        if angle_depth == 0 and token[0].isidentifier():
            name = token[0]
    raise error_at(text, start, "expected a function after __global__")


def _parameters(text: str, opening: int) -> list[list[str]]:
    """The words of each parameter."""
    parameters: list[list[str]] = [[]]
    angle_depth = 0
    for token in outer_tokens(text, opening + 1):
        if token[0] == ")":
            break
        angle_depth += _ANGLE_STEPS.get(token[0], 0)
        if token[0] == "," and angle_depth == 0:
            parameters.append([])
        else:
            parameters[-1].append(token[0])
    return [] if parameters in ([[]], [["void"]]) else parameters


def _c_stub(name: str, count: int) -> str:
    """CANN releases differ on the linkage of an `extern "C"` kernel's stub, so it gets both symbols."""
    indices = range(count + 3)
    parameters = ", ".join(f"::ascemu::ParameterOf<{i}, decltype({name})>::Type p{i}" for i in indices)
    declaration = f"void ascemu_c_stub_{name}({parameters})"
    arguments = ", ".join(f"p{i}" for i in indices)
    return f' {declaration} __asm__("{name}"); {declaration} {{ {name}({arguments}); }}'


def _apply(text: str, edits: list[Edit]) -> str:
    pieces, position = [], 0
    for start, end, replacement in sorted(edits, key=lambda edit: edit[:2]):
        pieces += [text[position:start], replacement]
        position = end
    return "".join([*pieces, text[position:]])
