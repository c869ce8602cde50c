"""What the driver tells its caller: on stderr, in the device log, and inside the object file."""

import json
import os
import re
import subprocess
import sys
from pathlib import Path
from typing import NamedTuple

from .ir import Place

_DEVICE_LOG_VARIABLE = "ORCHESTRATE_DEVICE_LOG"
_DIAGNOSTIC = re.compile(r"^(.+?):(\d+):(\d+): (warning|(?:fatal )?error): (.*)", re.M)
HOST_TWIN = re.compile(r"ascemu_hosts_(\w+?)_twin_")
_VENDORS_NAMES = {
    HOST_TWIN.pattern: r"\1",
    r"__fp16\b": "half",
    r"__bf16\b": "bfloat16_t",
    r"__attribute__\(\(address_space\(1\)\)\)|address space '1'": "__gm__",
    r"__attribute__\(\(address_space\(2\)\)\)|address space '2'": "__ubuf__",
    **{
        rf"__attribute__\(\(address_space\({number}\)\)\)|address space '{number}'": f"__{name}__"
        for number, name in enumerate(("cbuf", "ca", "cb", "cc", "biasbuf", "fbuf", "ssbuf"), 3)
    },
    r"(?:ascemu::)?(?:Wide)?(?:Argument|Field)<([^<>]*)>": r"\1",
    r" due to requirement '[^']*ascemu[^']*'": "",
    r"__gm__ unsigned char\b": "__gm__ uint8_t",
    r"'ascemu::\w+' \(aka ('[^']*')\)": r"\1",
    r"(?:ascemu::)?AnyInteger\b": "integer",
    r"('[^']*') \(aka \1\)": r"\1",
}


class Remark(NamedTuple):
    """An error or a warning of clang's. Its column counts in the preprocessed line."""

    file: str
    line: int
    column: int
    is_error: bool
    message: str
    notes: str

    def __str__(self) -> str:
        severity = "error" if self.is_error else "warning"
        return f"{self.file}:{self.line}:{self.column}: {severity}: {self.message}{self.notes}"

    def places_in_notes(self) -> list[Place]:
        return [(file, int(line)) for file, line in re.findall(r"^(.+?):(\d+):\d+: note: ", self.notes, re.M)]


class Notice(NamedTuple):
    """A finding that is a warning."""

    place: Place
    kind: str
    message: str
    hint: str

    def as_finding(self) -> dict[str, object]:
        source = "infra" if self.kind == "code_unchecked" else "kernel"
        finding = {"kind": self.kind, "severity": "warning", "source": source, "message": self.message}
        return {**finding, "hint": self.hint, "file": self.place[0], "line": self.place[1]}


class Rejected(NamedTuple):
    place: Place
    kind: str | None
    """The kind of the warning, whose message says what the code does. None for an error."""
    message: str
    hint: str


def remarks(diagnostics: str) -> list[Remark]:
    found = list(_DIAGNOSTIC.finditer(diagnostics))
    ends = [each.start() for each in found[1:]] + [len(diagnostics)]
    return [
        Remark(
            each[1], int(each[2]), int(each[3]), each[4] != "warning", each[5], diagnostics[each.end() : end]
        )
        for each, end in zip(found, ends, strict=False)
    ]


def host_twin(name: str) -> str:
    """What host code calls a function whose name the device uses too."""
    return f"ascemu_hosts_{name}_twin_"


def in_vendors_names(text: str) -> str:
    for ours, theirs in _VENDORS_NAMES.items():
        text = re.sub(ours, theirs, text)
    return text


def source_line(file: str, line: int) -> str:
    lines = Path(file).read_bytes().splitlines() if os.path.isfile(file) else []  # noqa: PTH113
    return os.fsdecode(b"".join(lines[line - 1 : line])).rstrip()


def as_diagnostics(errors: list[Rejected]) -> str:
    return "".join(
        f"{file}:{line}:1: error: {message}\n{file}:{line}:1: note: {hint}\n"
        for (file, line), _, message, hint in errors
    )


def show(diagnostics: str) -> str:
    """Prints them in the vendor's names, each with the line as it was written, and returns that text."""

    def quoted(found: re.Match[str]) -> str:
        source = source_line(found[1], int(found[2]))
        return in_vendors_names(found[0]) + (f"\n {found[2]:>4} | {source}" if source else "")

    lines = (
        _DIAGNOSTIC.sub(quoted, line) if _DIAGNOSTIC.match(line) else in_vendors_names(line)
        for line in diagnostics.splitlines(keepends=True)
    )
    text = "".join(lines)
    sys.stderr.buffer.write(os.fsencode(text))
    sys.stderr.flush()
    return text


def report(warnings: list[Rejected], host_compiler: str, output: str) -> None:
    notices = [
        Notice(place, str(kind), f"Device code {does}, which bisheng is reported to reject.", hint)
        for place, kind, does, hint in warnings
    ]
    print_notices(notices)
    log_notices(notices)
    embed(notices, host_compiler, output)


def print_notices(notices: list[Notice]) -> None:
    for (file, line), kind, message, hint in notices:
        print(f"{file}:{line}: warning: {message} [{kind}]\n  {hint}", file=sys.stderr)


def log_notices(notices: list[Notice]) -> None:
    _append_to_log(_json_lines(notices))


def log_compiled(has_kernels: bool, left_out: list[Notice]) -> None:
    """`orchestrate exec` decides from this whether what was left out costs the verdict."""
    if has_kernels or left_out:
        entry = {"has_kernels": has_kernels, "left_out": [notice.as_finding() for notice in left_out]}
        _append_to_log(json.dumps(entry) + "\n")


def embed(notices: list[Notice], host_compiler: str, output: str) -> None:
    """The object keeps its warnings, so that they are reported when it is used without being recompiled."""
    if not notices or output == os.devnull:
        return
    lines = _json_lines(notices)
    source, merged = Path(__file__).with_name("embedded_findings.cpp"), f"{output}.merged"
    definition = f"-DASCEMU_FINDINGS={json.dumps(lines)}"
    subprocess.run(
        [host_compiler, "-w", "-r", "-nostdlib", "-fPIC", definition, output, source, "-o", merged],
        check=True,
    )
    Path(merged).replace(output)


def log_failure(diagnostics: str) -> None:
    """`orchestrate exec` decides from this whether the emulator is to blame."""
    folder = str(Path.cwd())
    # CMake's probes are expected to fail.
    if diagnostics and not re.search(r"/CMakeFiles/(CMakeScratch|CMakeTmp|[\d.]+/CompilerId)", folder):
        entry = {"diagnostics": os.fsencode(diagnostics).decode(errors="replace"), "folder": folder}
        _append_to_log(json.dumps(entry) + "\n")


def _json_lines(notices: list[Notice]) -> str:
    return "".join(json.dumps(notice.as_finding()) + "\n" for notice in notices)


def _append_to_log(lines: str) -> None:
    if path := os.environ.get(_DEVICE_LOG_VARIABLE):
        # Unbuffered, so that parallel compilers do not interleave.
        with Path(path).open("ab", buffering=0) as log:
            log.write(lines.encode())
