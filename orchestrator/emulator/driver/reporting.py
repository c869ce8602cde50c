"""What the driver tells its caller: on stderr, in the device log, and inside the object file."""

import os
import re
import subprocess
import sys
from pathlib import Path
from typing import NamedTuple

from .ir import Place

_DEVICE_LOG_VARIABLE = "ORCHESTRATE_DEVICE_LOG"
_DIAGNOSTIC = re.compile(r"^(.+?):(\d+):(\d+): (warning|(?:fatal )?error): (.*)", re.M)
_VENDORS_NAMES = {
    r"__fp16\b": "half",
    r"__bf16\b": "bfloat16_t",
    r"__attribute__\(\(address_space\(1\)\)\)|address space '1'": "__gm__",
    r"__attribute__\(\(address_space\(2\)\)\)|address space '2'": "__ubuf__",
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


def in_vendors_names(text: str) -> str:
    for ours, theirs in _VENDORS_NAMES.items():
        text = re.sub(ours, theirs, text)
    return text


def source_line(file: str, line: int) -> str:
    lines = Path(file).read_bytes().split(b"\n") if os.path.isfile(file) else []  # noqa: PTH113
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
    """The object keeps its warnings, so that they are reported when it is used without being recompiled."""
    import json

    lines = ""
    for (file, line), kind, does, hint in warnings:
        message = f"Device code {does}, which bisheng is reported to reject."
        print(f"{file}:{line}: warning: {message} [{kind}]\n  {hint}", file=sys.stderr)
        finding = {"kind": kind, "severity": "warning", "message": message, "hint": hint}
        lines += json.dumps({**finding, "file": file, "line": line}) + "\n"
    _append_to_log(lines)
    source, merged = Path(__file__).with_name("embedded_findings.cpp"), f"{output}.merged"
    definition = f"-DASCEMU_FINDINGS={json.dumps(lines)}"
    subprocess.run(
        [host_compiler, "-w", "-r", "-nostdlib", "-fPIC", definition, output, source, "-o", merged],
        check=True,
    )
    Path(merged).replace(output)


def log_failure(diagnostics: str) -> None:
    """`orchestrate exec` decides from this whether the emulator is to blame."""
    import json

    folder = str(Path.cwd())
    # CMake's probes are expected to fail.
    if diagnostics and not re.search(r"/CMakeFiles/(CMakeScratch|CMakeTmp|[\d.]+/CompilerId)", folder):
        entry = {"diagnostics": os.fsencode(diagnostics).decode(errors="replace"), "folder": folder}
        _append_to_log(json.dumps(entry) + "\n")


def _append_to_log(lines: str) -> None:
    if path := os.environ.get(_DEVICE_LOG_VARIABLE):
        # Unbuffered, so that parallel compilers do not interleave.
        with Path(path).open("ab", buffering=0) as log:
            log.write(lines.encode())
