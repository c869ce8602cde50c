"""Cuts the bulky parts of the API that a source never names, which would take a fifth of a small compile."""

import re
from functools import cache

from .users_code import UsersCode

# The headers of a part may use each other, but no other header may use them.
_PARTS = (
    r"(?:vector|vector_lane|copy)_intrinsics|c_api/(?:copies|vector_lanes)",
    r"cube/(?:raw_copies|raw_loads|raw_products|load_bits)|c_api/cube_\w+",
    r"c_api/vector_arithmetic|vector_compound",
    r"c_api/register_(?:arithmetic|masks|moves)",
    r"c_api/register_casts",
    r"library_math",
    r"library_gradients",
    r"library_logic",
    r"library_quant",
    r"library_random",
    r"library_rearrange",
    r"library_standardise",
)
# These reuse the basic API's names in a namespace, so they go by the words that a source reaches them with.
_BY_WORDS = {
    r"registers/\w+": re.compile(r"Reg|MicroAPI|Complex|complex(?:32|64)|\w*[ts]4x2\w*|asc_dump(?:_reg)?")
}
_FUNCTION_OR_TYPE = re.compile(
    r" (?:(?<=[\w>*&] )(?=\w+\()|(?<=struct )|(?<=class )|(?<=enum )|(?<=using ))(\w+)"
)
_CONSTANT = re.compile(r"inline constexpr \w+ (\w+)")
_ENUMERATORS = re.compile(r"enum (?!class)[^{;]*\{([^}]*)")
# These look like a function's name there, and are in most sources.
_COMMON_WORDS = {"__attribute__", "class", "constexpr", "decltype", "if", "params", "sizeof"}
_MARKER = re.compile(r"(\n# \d+ .*)")
# An alias of a header reaches the others through `..`.
_HEADER = re.compile(r'/(?:include|\.\.)/ascendc/([\w/]+)\.h"')


def cut(text: str, root: str) -> str:
    """`text` is preprocessed. Its line markers stay."""
    used = UsersCode(text, root).words() - _COMMON_WORDS
    pieces = _MARKER.split(text)
    for part, places in _places(pieces).items():
        if part in _BY_WORDS:
            is_used = any(map(_BY_WORDS[part].fullmatch, used))
        else:
            is_used = not used.isdisjoint(_declared("".join(pieces[place] for place in places)))
        for place in () if is_used else places:
            pieces[place] = ""
    return "".join(pieces)


def keeping_names(text: str) -> list[set[str]]:
    """For each part, the names whose use keeps it."""
    pieces = _MARKER.split(text)
    parts = (places for part, places in _places(pieces).items() if part in _PARTS)
    return [set(_declared("".join(pieces[place] for place in places))) - _COMMON_WORDS for places in parts]


def _places(pieces: list[str]) -> dict[str, list[int]]:
    """Where each part's code lies among `pieces`, which are code and line markers in turn."""
    places: dict[str, list[int]] = {}
    for place in range(2, len(pieces), 2):
        if (header := _HEADER.search(pieces[place - 1])) and (part := _part_of(header[1])):
            places.setdefault(part, []).append(place)
    return places


@cache
def _part_of(header: str) -> str | None:
    return next((part for part in (*_PARTS, *_BY_WORDS) if re.fullmatch(part, header)), None)


def _declared(code: str) -> list[str]:
    enumerators = re.findall(r"\w+", " ".join(_ENUMERATORS.findall(code)))
    return [*_FUNCTION_OR_TYPE.findall(code), *_CONSTANT.findall(code), *enumerators]
