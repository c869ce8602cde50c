"""Tells a gap in the emulator from a mistake in the kernel, which compilers report in the same words."""

import re
from functools import cache
from pathlib import Path

_HERE = Path(__file__).parent
_VENDOR_FOLDERS = ("aclnn", "c_api/", "exe_graph/", "hccl/", "simt_api/", "tensor_api/")
_VENDOR_NAMESPACES = ("AscendC", "platform_ascendc", "c10_npu", "at_npu", "matmul")
# The driver, the headers and the CMake files say it themselves where they can.
_DECLARED_GAP = re.compile(r"(?:#error |static assertion failed.*?: )?the emulator lacks (.*)")
_MISSING_HEADER = re.compile(r"'?(\S+?)(?:: No such file or directory|' file not found)")
_UNKNOWN_NAME = [
    re.compile(pattern)
    for pattern in (
        # clang's, for kernels.
        r"no (?:member|type|template) named '(?P<name>\w+)'(?: in (?:namespace )?'(?P<scope>[^']+)')?",
        r"(?:use of undeclared identifier|unknown type name|unknown template name) '(?P<name>\w+)'",
        # g++'s, for host code.
        r"'(?P<name>\w+)' is not a member of '(?P<scope>[^']+)'",
        r"'(?P<name>\w+)' in (?:namespace )?'(?P<scope>[^']+)'.* does not name a",
        r"'(?:const )?(?:class |struct )?(?P<scope>[^']+)'.* has no member named '(?P<name>\w+)'",
        r"'(?:(?P<scope>[\w:]+)::)?(?P<name>\w+)' (?:has not been declared|was not declared in this scope)",
        r"'(?P<name>\w+)' (?:does not name a type|is not a namespace-name)",
        r"there are no arguments to '(?P<name>\w+)' that depend on a template parameter",
    )
]


def missing_api(error: str) -> str | None:
    """What the emulator lacks, if a compiler's error comes from that."""
    if declared := _DECLARED_GAP.match(error):
        return declared[1]
    if header := _MISSING_HEADER.match(error):
        path = header[1]
        is_vendors = path.startswith(_VENDOR_FOLDERS) or {path, Path(path).name} & _vendor_names()
        return f"the header {path}" if is_vendors else None
    for pattern in _UNKNOWN_NAME:
        if match := pattern.match(error):
            return _missing_name(match.groupdict().get("scope") or "", match["name"])
    return None


def _missing_name(scope: str, name: str) -> str | None:
    scope = scope.partition("<")[0]
    if scope and not scope.startswith((*_VENDOR_NAMESPACES, "NpuArch")):
        return None
    # The emulator's plans for the library keep only the fields that it needs.
    if scope.startswith("AscendC::tiling"):
        return f"{scope}::{name}"
    owner = scope.rpartition("::")[2]
    member = f"{'TQueBind' if owner == 'TQue' else owner}::{name}"
    if member in _vendor_names():
        return f"{owner}::{name}"
    is_vendors = name in _vendor_names() or name.startswith("aclnn")
    return f"{scope}::{name}".lstrip(":") if is_vendors and name not in _our_names() else None


@cache
def _vendor_names() -> frozenset[str]:
    text = (_HERE / "vendor_names.txt").read_text(encoding="utf-8")
    return frozenset(re.sub(r"#.*", "", text).split())


@cache
def _our_names() -> frozenset[str]:
    """Every word of our headers. If the compiler does not know one, it was used in the wrong place."""
    headers = [*_HERE.glob("include/**/*.h"), *_HERE.glob("torch_npu/include/**/*.h")]
    code = "\n".join(re.sub(r"//.*", "", header.read_text(encoding="utf-8")) for header in headers)
    return frozenset(re.findall(r"\w+", code))
