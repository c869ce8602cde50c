"""What the driver tells its caller: on stderr, in the device log, and inside the object file."""

import os
import re
import subprocess
import sys
from pathlib import Path

from .device_code import Operator, Rejected

_DEVICE_LOG_VARIABLE = "ORCHESTRATE_DEVICE_LOG"
_DIAGNOSTIC = re.compile(r"(?:(.+?):(\d+)(?::(\d+))?|cc1plus): (warning|note|(?:fatal )?error): ")
_QUOTED_SOURCE = re.compile(r" +[\d+]* \|")


def without_promotions(diagnostics: str, drop_all_warnings: bool) -> tuple[str, set[Operator]]:
    """Takes out the -Wdouble-promotion warnings, which only the driver wants, and gives their places."""
    kept: list[str] = []
    places = set()
    # g++ names the function or instantiation once, so that must survive for the next diagnostic in it.
    context: list[str] = []
    is_dropped = context_is_closed = False
    for line in diagnostics.splitlines(keepends=True):
        diagnostic = _DIAGNOSTIC.match(line)
        if not diagnostic and not _QUOTED_SOURCE.match(line):
            context = [line] if context_is_closed else [*context, line]
            context_is_closed = False
            continue
        if diagnostic and diagnostic[4] != "note":
            is_promotion = "double-promotion]" in line
            if is_promotion and "other operand" in line and diagnostic[3]:
                places.add((diagnostic[1], int(diagnostic[2]), int(diagnostic[3])))
            is_dropped = is_promotion or (drop_all_warnings and diagnostic[4] == "warning")
        context_is_closed = True
        if not is_dropped:
            kept += [*context, line]
            context = []
    return "".join(kept if context_is_closed else kept + context), places


def report(warnings: list[Rejected], host_compiler: str, output: str) -> None:
    """The object keeps its warnings, so that they are reported when it is used without being recompiled."""
    import json

    lines = ""
    for (file, line), kind, message, hint in warnings:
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


def log_failure(diagnostics: bytes) -> None:
    """`orchestrate exec` decides from this whether the emulator is to blame."""
    import json

    folder = str(Path.cwd())
    # CMake's probes are expected to fail.
    if diagnostics and not re.search(r"/CMakeFiles/(CMakeScratch|CMakeTmp|[\d.]+/CompilerId)", folder):
        entry = {"diagnostics": diagnostics.decode(errors="replace"), "folder": folder}
        _append_to_log(json.dumps(entry) + "\n")


def _append_to_log(lines: str) -> None:
    if path := os.environ.get(_DEVICE_LOG_VARIABLE):
        # Unbuffered, so that parallel compilers do not interleave.
        with Path(path).open("ab", buffering=0) as log:
            log.write(lines.encode())
