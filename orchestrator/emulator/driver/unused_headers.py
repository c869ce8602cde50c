"""Cuts the bulky parts of the API that a source never names, which would take a fifth of a small compile."""

import re

from .users_code import UsersCode

# The headers of a part may use each other, but no other header may use them.
_PARTS = (
    r"(?:vector|vector_lane|copy)_intrinsics|c_api/(?:copies|vector_lanes)",
    r"cube/(?:raw_copies|raw_loads|raw_products|load_bits)|c_api/cube_\w+",
    r"c_api/vector_arithmetic",
    r"c_api/register_(?:arithmetic|masks|moves)",
    r"c_api/register_casts",
    r"library_math",
    r"library_gradients",
    r"library_logic",
    r"library_quant",
    r"library_random",
    r"library_rearrange",
    r"library_standardise",
    r"vector_compound",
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


def cut(text: str, root: str) -> str:
    """`text` is preprocessed. Its line markers stay."""
    used = UsersCode(text, root).words() - _COMMON_WORDS
    for part in (*_PARTS, *_BY_WORDS):
        # An alias of a header reaches the others through `..`.
        marker = rf'\n# \d+ "[^"]*/(?:include|\.\.)/ascendc/(?:{part})\.h".*'
        stretch = re.compile(rf"({marker})((?:\n(?!# \d).*)*)")
        if part in _BY_WORDS:
            is_used = any(map(_BY_WORDS[part].fullmatch, used))
        else:
            is_used = not used.isdisjoint(_declared("".join(code for _, code in stretch.findall(text))))
        if not is_used:
            text = stretch.sub(r"\1", text)
    return text


def _declared(code: str) -> list[str]:
    enumerators = re.findall(r"\w+", " ".join(_ENUMERATORS.findall(code)))
    return [*_FUNCTION_OR_TYPE.findall(code), *_CONSTANT.findall(code), *enumerators]
