"""Turns kernels and `<<<>>>` into plain C++, after preprocessing and without moving any line.

A kernel becomes the host stub that the real compiler generates: it gains three leading parameters, and its
body is handed to the runtime. A launch then becomes an ordinary call with three leading arguments, so
templates, overloads and conversions are left to clang. Host code knows no address spaces, so they are taken
out of host functions and of the stub's parameters.
"""

import re
from collections.abc import Iterator
from typing import NamedTuple

from . import local_arrays
from .address_spaces import QUALIFIER
from .declarations import KERNEL_MARK, Declaration, declarations, own_code, parameters
from .kernel_types import KernelType, stated_type
from .launch_headers import STUB, Launchers, taking_workspace
from .tokens import OPAQUE, Edit, RewriteError, edited, error_at, outer_tokens, tokens

__all__ = ["RewriteError", "Settings", "is_host_function", "rewrite_launches"]

_DEVICE = '__attribute__((annotate("ascemu_aicore")))'
_SHARED = '__attribute__((annotate("ascemu_host"), annotate("ascemu_aicore")))'
# What the vendor's __aicore__ expands to, which some libraries write themselves. No name follows a subscript.
_BEFORE_A_NAME = r"(?=\[[\w, ]+\]\s*(?!and\b|or\b)[A-Za-z_])"
_BRACKETED_SPACE = rf"(?:(?<=\binline)|(?<=\"\)\)\))|{_BEFORE_A_NAME})[ ]*\[(?P<host>host, ?)?aicore\]"
_LANDMARK = re.compile(
    rf"(?P<launch>(?<!operator)(?<!operator )<<<)|(?P<space>{_BRACKETED_SPACE})|{OPAQUE}", re.M
)
_DEVICE_MARK = re.compile(rf'"ascemu_(?:aicore|global)"|{_BRACKETED_SPACE}')
_PURE_SIMT = "struct PureSimtSource;"
_STUB_PARAMETERS = "::uint32_t ascemu_blocks, void*, void* ascemu_stream"
_WORKSPACE_MARK = re.compile(r'"ascemu_workspace"\)\)\)(?:\(\(.*?\)\)\)|[^,()])*?(\w+)\s*[,)]')
# A kernel has no body in the pass for a kind of core that it does not run on.
_UNUSED_IS_FINE = "".join(
    f'#pragma clang diagnostic ignored "-W{name}"\n' for name in ("unused", "unused-parameter")
)
# It states the kernel's type to bisheng, and is unknown to clang.
_CORE_ATTRIBUTE = re.compile(r"__attribute__\(\(ai[cv]\)\)")
_NO_POINTER_VARIABLE = re.compile(r"\{|\d.*|__null|nullptr|.*\.\.\.")
# What takes the place of `<<<`, of each comma, and of a `>>>` that follows so many commas.
_LAUNCH = (
    "(::ascemu::LaunchBlocks(",
    ["), ::ascemu::DynamicUb(", "), ("],
    ["), nullptr, nullptr", "), nullptr", ")"],
)
_SIMT_LAUNCH = (
    "(::ascemu::LaunchGrid(",
    [",", ",", "), nullptr, ("],
    [", 1, 0), nullptr, nullptr", ", 0), nullptr, nullptr", "), nullptr, nullptr", ")"],
)
_NOT_A_NAME = ("const", "volatile", "__restrict", "__restrict__")


class Settings(NamedTuple):
    """What the command line says of every kernel."""

    npu_arch: int
    has_auto_sync: bool = True
    flushes_cache_at_end: bool = True
    released_ub_bytes: int = 0
    is_for_cube: bool = False


def rewrite_launches(
    text: str, root: str, settings: Settings | None, launchers: Launchers | None = None
) -> str:
    """Without settings, kernels are only declared, as the host pass needs them."""
    code = own_code(text, root)
    edits = list(local_arrays.mark(code))
    is_pure_simt = _PURE_SIMT in text
    if is_pure_simt:
        # Such code has plain pointers, and a qualifier only says where a variable lies.
        edits += _without_spaces(code, 0, len(code))
    for landmark in _LANDMARK.finditer(code):
        if landmark["launch"]:
            edits += _rewrite_launch(code, landmark.start(), launchers is not None, is_pure_simt)
        elif landmark["space"]:
            edits.append((*landmark.span(), f" {_SHARED if landmark['host'] else _DEVICE}"))
    for declaration in declarations(code):
        if KERNEL_MARK in code[declaration.start : declaration.body]:
            edits += _without_spaces(code, declaration.start, declaration.body)
            edits += _rewrite_kernel(text, declaration, settings, launchers, is_pure_simt)
        elif is_host_function(code, declaration):
            edits += _without_spaces(code, declaration.start, declaration.end)
    return edited(text, edits)


def is_host_function(code: str, declaration: Declaration) -> bool:
    return bool(declaration.function()) and not _DEVICE_MARK.search(code, declaration.start, declaration.end)


def _without_spaces(code: str, start: int, end: int) -> Iterator[Edit]:
    return ((*qualifier.span(), "") for qualifier in QUALIFIER.finditer(code, start, end))


def _rewrite_launch(text: str, start: int, takes_void_pointers: bool, is_pure_simt: bool) -> list[Edit]:
    commas: list[int] = []
    for token in outer_tokens(text, start + 3):
        if token[0] == ",":
            commas.append(token.start())
        elif token[0] == ";":
            break
        elif text.startswith(">>>", token.start()) and not text.startswith(">>>>", token.start()):
            following = tokens(text, token.start() + 3)
            opening, first = next(following, None), next(following, None)
            if opening is None or opening[0] != "(" or first is None or len(commas) > 3:
                break
            if len(commas) == 3 and not is_pure_simt:
                raise error_at(text, start, "a launch with four values in <<<>>> needs --enable-simt")
            opener, between, missing = _SIMT_LAUNCH if is_pure_simt else _LAUNCH
            return [
                (start, start + 3, opener),
                *((comma, comma + 1, each) for comma, each in zip(commas, between, strict=False)),
                (token.start(), token.start() + 3, missing[len(commas)]),
                (opening.start(), opening.end(), "" if first[0] == ")" else ", "),
                *(_passed_loosely(text, opening.end()) if takes_void_pointers else ()),
            ]
    raise error_at(
        text, start, "expected a launch of the form kernel<<<blocks, nullptr, stream>>>(arguments)"
    )


def _passed_loosely(text: str, start: int) -> Iterator[Edit]:
    """See emulator/launch_arguments.h. It leaves out what would change its meaning inside a call."""
    words: list[str] = []
    for token in outer_tokens(text, start):
        if token[0] not in ",)":
            words.append(token[0])
            continue
        # This comma may be a template's.
        if "".join(words).replace("->", "").count(">") != words.count("<"):
            return
        if words and not _NO_POINTER_VARIABLE.fullmatch("".join(words)):
            yield start, start, " ::ascemu::LaunchArgument("
            yield token.start(), token.start(), ")"
        if token[0] == ")":
            return
        start, words = token.end(), []


def _rewrite_kernel(
    text: str, kernel: Declaration, settings: Settings | None, launchers: Launchers | None, is_pure_simt: bool
) -> Iterator[Edit]:
    function = kernel.function()
    if function is None:
        raise error_at(text, kernel.start, "expected a function after __global__")
    name, opening = function
    words = parameters(text, opening)
    yield from ((*each.span(), "") for each in _CORE_ATTRIBUTE.finditer(text, kernel.start, kernel.body))
    linkage = next((token for token in kernel.head if token[0] == '"C"'), None)
    if linkage:
        yield (*linkage.span(), '"C++"')
    elif kernel.in_c_block:
        yield kernel.start, kernel.start, 'extern "C++" '
    if not words and (void := next(tokens(text, opening + 1)))[0] == "void":
        yield (*void.span(), "")
    yield opening + 1, opening + 1, _STUB_PARAMETERS + (", " if words else "")
    if text[kernel.body] == ";":
        return
    if settings is None:
        yield kernel.body, kernel.end, ";" + _blanked(text[kernel.body : kernel.end])
        return

    kind = stated_type(text[kernel.start : kernel.end])
    fields = f"{settings.npu_arch}, {settings.has_auto_sync}, {settings.flushes_cache_at_end}".lower()
    build = f"{{::ascemu::KernelType({int(kind)}), {fields}}}"
    launch = (
        f'::ascemu::LaunchKernel("{name}", {build}, ascemu_blocks, ascemu_stream, ::ascemu::Site::Here(), '
    )
    pointers = [
        each[-1] for each in words if "__gm__" in each and "*" in each[:-1] and each[-1].isidentifier()
    ]
    captures = "".join(f", {each} = ::ascemu::InGm({each})" for each in pointers if each not in _NOT_A_NAME)
    captures = "" if is_pure_simt else captures
    prologue, stubs = "", _c_stub(name, len(words)) if linkage or kernel.in_c_block else ""
    if launchers:
        is_template = any(token[0] == "template" for token in kernel.head)
        prologue = launchers.prologue(words)
        stubs += launchers.define(name, words, is_template, text)
    if not prologue and (marked := _WORKSPACE_MARK.search(text, opening, kernel.body)):
        prologue = taking_workspace(marked[1], is_marked=True)
    if settings.released_ub_bytes:
        prologue = f"::ascemu::ReleaseReservedUb({settings.released_ub_bytes}); {prologue}"
    body = f'[={captures}]() __attribute__((annotate("ascemu_body"))) mutable'
    mark = text.rfind("__attribute__", kernel.start, text.find(KERNEL_MARK, kernel.start))
    if mark < 0:
        raise error_at(text, kernel.start, "expected __global__ before this kernel")
    if is_pure_simt:
        prologue += '::ascemu::RunBlockOfGrid([=]() __attribute__((annotate("ascemu_simt"))) mutable '
        yield mark, mark, '__attribute__((annotate("ascemu_simt_kernel"))) '
        yield kernel.end, kernel.end, ");"
    yield kernel.body, kernel.body, f"{{ {launch}{body} {{ {prologue}"
    if kind != KernelType.NOT_STATED:
        yield mark, mark, f'__attribute__((annotate("ascemu_type_{int(kind)}"))) '
    is_idle = not kind.has_cube_cores if settings.is_for_cube else kind.lacks_vector_cores
    if is_idle and kind != KernelType.NOT_STATED:
        yield 0, 0, _UNUSED_IS_FINE
        yield kernel.body, kernel.end, _blanked(text[kernel.body : kernel.end])
    yield kernel.end, kernel.end, "}); }" + stubs


def _blanked(text: str) -> str:
    """Only its line breaks and line markers."""
    return re.sub(r"(?m)^(?!# \d).+", "", text)


def _c_stub(name: str, count: int) -> str:
    """CANN releases differ on the linkage of an `extern "C"` kernel's stub, so it gets both symbols."""
    indices = range(count + 3)
    parameters = ", ".join(f"::ascemu::ParameterOf<{i}, decltype({name})>::Type p{i}" for i in indices)
    declaration = f"void ascemu_c_stub_{name}({parameters})"
    arguments = ", ".join(f"p{i}" for i in indices)
    return f' {declaration} __asm__("{name}"); {STUB} {declaration} {{ {name}({arguments}); }}'
