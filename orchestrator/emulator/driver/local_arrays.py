"""Variables in a core's own memories: `__ubuf__ float x[N];`, and `extern __ubuf__ float x[];`.

Clang takes an address space only on a static variable, so each becomes one, in a section that marks it. The
IR then asks the runtime for its address, since that depends on the kernel.
"""

import re
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from .ir import SYMBOL, Function, Module, leading_type, reached_from, size_of
from .tokens import Edit, closing, outer_tokens

_QUALIFIER = re.compile(r"__attribute__\(\(address_space\(([2-8])\)\)\)")
# What may stand between the start of the statement and the qualifier.
_BEFORE = re.compile(
    r'(?:\s|# \d.*\n|#pragma.*\n|__attribute__\(\(.*?\)\)+|\[\[.*?\]\]|alignas\(.*?\)|"C"|::|\w+\b)*'
)
_ALIGNAS = re.compile(r"\s*alignas\s*\(")
_TAKES_PARENTHESES = ("__attribute__", "alignas", "decltype")
_GLOBAL = re.compile(
    rf"\n({SYMBOL}) = (external)?[\w ]*?( addrspace\(\d\))? global (.*), "
    r'section "ascemu_space_(\d)".*align (\d+)'
)
_SECTION = re.compile(r', section "ascemu_space_\d"')
_CONSTANT = re.compile(
    r"\b(getelementptr(?: inbounds| nuw| nusw)*|\w+cast|ptrtoint|inttoptr|trunc|add|sub) \("
)
_DECLARATION = "\ndeclare i64 @ascemu_local_array(ptr, ptr, i32, i64, i32)\n"


def mark(code: str) -> Iterator[Edit]:
    """`code` is preprocessed."""
    for qualifier in _QUALIFIER.finditer(code):
        if not _declares_variable(code, qualifier.end()):
            continue
        start = max(code.rfind(each, 0, qualifier.start()) for each in ";{}") + 1
        before = code[start : qualifier.start()]
        if _BEFORE.fullmatch(before) and not re.search(r"\b(?:typedef|using)\b", before):
            storage = "" if re.search(r"\b(?:static|extern)\b", before) else " static "
            # The section's number is that of the runtime's Space.
            section = f'__attribute__((section("ascemu_space_{int(qualifier[1]) - 1}"))) '
            yield qualifier.start(), qualifier.start(), section
            # `alignas` cannot follow `static`.
            aligned = _ALIGNAS.match(code, qualifier.end())
            end = closing(code, aligned.end() - 1) + 1 if aligned else qualifier.end()
            yield end, end, storage


def _declares_variable(code: str, start: int) -> bool:
    """One that is no pointer, and has no initial value."""
    angle_depth, last = 0, ""
    for token in outer_tokens(code, start):
        word = token[0]
        angle_depth += (word == "<") - (word == ">")
        if word == ";" or (word == "," and angle_depth == 0):
            return True
        is_other = word in "*&={})" or (word == "(" and last not in _TAKES_PARENTHESES)
        if angle_depth < 0 or (angle_depth == 0 and is_other):
            return False
        last = word
    return False


class _Array(NamedTuple):
    pointer_type: str
    lookup: str
    """The call that gives its address, and places it if it is new."""
    is_dynamic: bool


def place(module: Module, device_functions: Iterable[Function]) -> None:
    arrays = {}
    for symbol, external, space, definition, number, alignment in _GLOBAL.findall(module.head):
        pointer = f"ptr{space}"
        key = "null" if external else f"addrspacecast ({pointer} {symbol} to ptr)" if space else symbol
        size = "i64 0" if external else size_of(leading_type(definition))
        facts = f"{module.string(_source_name(symbol))}, i32 {number}, {size}, i32 {alignment}"
        arrays[symbol] = _Array(pointer, f"call i64 @ascemu_local_array(ptr {key}, {facts})", bool(external))
    if not arrays:
        return
    module.head = _SECTION.sub("", module.head) + _DECLARATION
    named = {each: set(re.findall(SYMBOL, each.text)) & arrays.keys() for each in device_functions}
    for function, symbols in named.items():
        entry = []
        if "body" in function.marks:
            # Dynamic UB and a TPipe's buffers follow all of the kernel's arrays.
            reached = set().union(*(named.get(each, ()) for each in reached_from([function])))
            entry = [
                each.lookup for symbol, each in arrays.items() if symbol in reached and not each.is_dynamic
            ]
        if entry or symbols:
            _rewrite(function, entry, {symbol: each for symbol, each in arrays.items() if symbol in symbols})


def _rewrite(function: Function, placements: list[str], arrays: dict[str, _Array]) -> None:
    heading, label, body = function.text.split("\n", 2)
    entry = [f"%ascemu.placed.{index} = {call}" for index, call in enumerate(placements)]
    names = {symbol: f"%ascemu.array.{index}" for index, symbol in enumerate(arrays)}
    for symbol, name in names.items():
        entry += [
            f"{name}.address = {arrays[symbol].lookup}",
            f"{name} = inttoptr i64 {name}.address to {arrays[symbol].pointer_type}",
        ]
    body = re.sub(SYMBOL, lambda symbol: names.get(symbol[0], symbol[0]), body)
    body = _without_constants(body, entry)
    function.replace("\n".join([heading, label, *(f"  {line}" for line in entry), body]))


def _without_constants(code: str, entry: list[str]) -> str:
    """What was a constant expression of an array's address becomes an instruction, which `entry` gains."""
    pieces, position = [], 0
    while constant := _CONSTANT.search(code, position):
        end = closing(code, constant.end() - 1)
        inside = code[constant.end() : end]
        pieces.append(code[position : constant.start()])
        position = end + 1
        if "%ascemu.array." not in inside:
            pieces.append(code[constant.start() : position])
            continue
        inside = _without_constants(inside, entry)
        if constant[1] in ("add", "sub"):
            inside = re.sub(r", i\d+ ", ", ", inside)
        pieces.append(f"%ascemu.array.part.{len(entry)}")
        entry.append(f"{pieces[-1]} = {constant[1]} {inside}")
    return "".join([*pieces, code[position:]])


def _source_name(symbol: str) -> str:
    """A mangled name ends with its length and its letters, and perhaps a number that tells twins apart."""
    name = symbol.strip('@"')
    endings = re.finditer(r"(?=(\d+)([A-Za-z_]\w*)$)", name if name.startswith("_Z") else "")
    fitting = (
        each[2][: int(each[1])]
        for each in endings
        if int(each[1]) <= len(each[2]) and re.fullmatch(r"E?|_+\d+_?", each[2][int(each[1]) :])
    )
    return min(fitting, key=len, default=name)
