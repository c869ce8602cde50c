"""Tells a gap in the emulator from a mistake in the kernel, which compilers report in the same words."""

import re
from pathlib import Path

from .vendor_names import calls_of_one_chip, our_words, vendor_names

_VENDOR_FOLDERS = ("aclnn", "exe_graph/", "hccl/", "tensor_api/")
# The vendor offers a header under several paths. A bare softmax_tiling.h may as well be the project's own.
_VENDOR_PATH = re.compile(
    r"(?:lib|\w+_api|impl|interface|ascendc|tiling|utils|op_frame|acl)/|(?:kernel|asc|acl)_|\w+_(?:intf|api)\.h"
)
_VENDOR_NAMESPACES = ("AscendC", "platform_ascendc", "c10_npu", "at_npu", "matmul", "matmul_tiling")
# vendor_names.txt cannot say what these hold: their headers are elsewhere, or their fields come from macros.
_UNLISTED_SCOPE = re.compile(r"(?:ge|gert|fe|AscendC::(?:tiling|Te))(?:::|$)")
_ACLNN_NAME = re.compile(r"aclnn|ACLNN_|acl(?:[A-Z]\w*)?(?:Tensor|Scalar|Array|Executor|View|Storage)")
# The driver, the headers and the CMake files say it themselves where they can.
_DECLARED_GAP = re.compile(r"(?:#error |static assertion failed.*?: )?the emulator lacks (.*)")
_MISSING_HEADER = re.compile(r"'?(\S+?)(?:: No such file or directory|' file not found)")
_INCOMPLETE_TYPE = re.compile(r".*\bincomplete type '(?:const |class |struct )*((?:ge|gert|fe|AscendC)::\w+)")
BUILT_IN = "bisheng's built-in "
# These come with the compiler, so no header of asc-devkit declares them.
_BUILT_IN_NAME = re.compile(
    r"__cce_\w+|__tf__|(?:load|copy)_(?:gm|cbuf|ubuf|matrix)_\w+|(?:QuantMode|Order|addr_cal_mode|cache_line|dcci_dst|pad)_t"
    # Its instructions on registers, with their types and their modes.
    r"|v(?:ld[asu]*|st[asur]*|s[ls][dt]b|gather[2b]|scatter|cvt\w*|dup|br|ci|d?intlv|sel[r]?|expdif|mula|mov)"
    r"|p(?:set|lt|ge)_b\d+|mem_bar|vector_(?:[suf]\d+|bf16|align|address)|V(?:ST|LD|V)_(?:V(?:ST|LD)|ALL)"
    r"|MODE_(?:ZEROING|MERGING)|PART_(?:EVEN|ODD|P\d)|PAT_\w+|RS_(?:EN|DIS)ABLE"
    r"|NORM|(?:NORM|BRC|U?N?PK|D?INTLV)_B\d+"
)
_INTRINSIC = re.compile(r"(?:get|set|wait)_\w+")
_UNKNOWN_NAME = [
    re.compile(pattern)
    for pattern in (
        # clang's, for kernels.
        r"no (?:member|type|template) named '(?P<name>\w+)'(?: in (?:namespace )?'(?P<scope>[^']+)')?",
        r"(?:use of undeclared identifier|unknown type name|unknown template name) '(?P<name>\w+)'",
        r"expected namespace name.*\n.*?(?:namespace|=) +(?:(?P<scope>[\w:]+)::)?(?P<name>\w+) *;",
        # g++'s, for host code.
        r"'(?P<name>\w+)' is not a member of '(?P<scope>[^']+)'",
        r"'(?P<name>\w+)' in (?:namespace )?'(?P<scope>[^']+)'.* does not name a",
        r"'(?P<scope>[^']+)'.* has no member named '(?P<name>\w+)'",
        r"'(?:(?P<scope>[\w:]+)::)?(?P<name>\w+)' (?:has not been declared|was not declared in this scope)",
        r"'(?P<name>\w+)' (?:does not name a type|is not a namespace-name)",
        r"there are no arguments to '(?P<name>\w+)' that depend on a template parameter",
        # The linker's.
        r"undefined (?:reference to |symbol: )[`']?(?P<name>\w+)'?$",
    )
]
# An unknown macro or qualifier is not named in the syntax error that it causes.
_SYNTAX_ERROR = re.compile(r"(?:expected|a type specifier|unknown type name|variable).*\n +\d+ \| (.*)")
_MACRO = re.compile(r"\b__\w+__\b|\b[A-Z]+_[A-Z\d_]+(?= *\()")
_NO_OVERLOAD = re.compile(
    r"no matching (?:member )?(?:function for call to|constructor for initialization of) "
    r"(?:'[^']*' \(aka )?'(?:const )?(?:\w+(?:<[^'(]*?>)?::)*(?P<name>\w+)"
    r"|too (?:many|few) arguments to function call(?s:.*?)note: '(?P<declared>\w+)(?:<.*>)?' declared here"
)
# A call of ours has one parameter more, the caller's line, so no pointer of the vendor's type can hold it.
_AS_POINTER = re.compile(
    r"no overload of '(\w+)' matching '\w+ \(\*"
    r"|address of overloaded function '(\w+)' does not match required"
)
_ARGUMENTS_GIVEN = re.compile(r"(?:, but|, have|candidate expects .*,) (\d+|no)\b")
_CANDIDATE = re.compile(
    r"^(.*?):\d+:\d+: note: +(?!candidate: )(.*(?:candidate|conversion|deduc|declared here).*)", re.M
)
# The last parameter of the emulator's functions is the caller's line, and some take the runtime's views.
_WRONG_COUNT = re.compile(
    r"(?:was|were) provided|candidate expects|declared here|ascemu::(?:Site|Local)'|the implicit"
)


def missing_api(error: str, root: Path) -> str | None:
    """What the toolchain in `root` lacks, if a compiler's error comes from that.

    `error` is its message, then any quoted line and notes.
    """
    if declared := _DECLARED_GAP.match(error) or _INCOMPLETE_TYPE.match(error):
        return declared[1]
    if header := _MISSING_HEADER.match(error):
        return f"the header {header[1]}" if _is_vendors_header(header[1]) else None
    pointer = _AS_POINTER.search(error)
    if pointer and (name := pointer[1] or pointer[2]) in our_words(root) and _arities(name, root):
        return f"a pointer to the function {name}"
    if call := _NO_OVERLOAD.match(error):
        return _missing_overload(call["name"] or call["declared"], error, root)
    matches = (match for pattern in _UNKNOWN_NAME if (match := pattern.match(error)))
    names = [(match.groupdict().get("scope") or "", match["name"]) for match in matches]
    if syntax := _SYNTAX_ERROR.match(error):
        names += [("", macro) for macro in _MACRO.findall(syntax[1])]
    return next(filter(None, (_missing_name(scope, name, root) for scope, name in names)), None)


def _is_vendors_header(path: str) -> bool:
    if path.startswith(_VENDOR_FOLDERS) or ("/" in path and path in vendor_names()):
        return True
    return bool(_VENDOR_PATH.match(path)) and Path(path).name in vendor_names()


def _missing_name(scope: str, name: str, root: Path) -> str | None:
    scope = re.sub(r"^(?:const |volatile |class |struct |::)*|<.*>", "", scope)
    owner, declared = scope.rpartition("::")[2], vendor_names()
    # The emulator has its intrinsics in kernel_operator.h, which their user need not include.
    is_intrinsic = _INTRINSIC.fullmatch(name) and f"::{name}" in declared and name in our_words(root)
    if not scope and (is_intrinsic or _BUILT_IN_NAME.fullmatch(name)):
        return BUILT_IN + name
    if _UNLISTED_SCOPE.match(scope):
        return f"{scope}::{name}"
    if owner not in _VENDOR_NAMESPACES and f"{owner}::{name}" in declared and owner:
        return f"{owner}::{name}"
    if scope and owner not in _VENDOR_NAMESPACES and not scope.startswith(("c10_npu::", "at_npu::")):
        return None
    spellings = {name, f"::{name}", *(f"{each}::{name}" for each in _VENDOR_NAMESPACES)}
    is_vendors = spellings & declared.keys() or bool(_ACLNN_NAME.match(name))
    # The list has only the vendor's interface, and some libraries call what implements it.
    is_vendors = is_vendors or (owner == "AscendC" and name.endswith("Impl"))
    # If the compiler does not know a name of ours, it was used in the wrong place or on the wrong chip.
    is_gap = is_vendors and name not in our_words(root) and name not in calls_of_one_chip(root)
    return f"{scope}::{name}".lstrip(":") if is_gap else None


def _missing_overload(name: str, error: str, root: Path) -> str | None:
    """The call has a number of arguments that one of the vendor's overloads takes, and none of ours."""
    given, candidates = _ARGUMENTS_GIVEN.search(error), _CANDIDATE.findall(error)
    if given is None or not any(file.startswith(f"{root}/") for file, _ in candidates):
        return None
    if not all(_WRONG_COUNT.search(reason) for _, reason in candidates):
        return None
    count = int(given[1].replace("no", "0"))
    return f"{name} with {count} argument{'s' * (count != 1)}" if count in _arities(name, root) else None


def _arities(function: str, root: Path) -> set[int]:
    """Of the vendor's function of that name, and of such members of the classes that we have."""
    return {
        int(count)
        for name, declared in vendor_names().items()
        if name == function or (name.endswith(f"::{function}") and name.partition("::")[0] in our_words(root))
        for count in re.findall(r"\d+", declared.arities)
    }
