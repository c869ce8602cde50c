"""Reads what the emulator reported: its findings and notes, and a kernel's stack if it was stopped."""

import re
import shutil
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path

import msgspec

from orchestrator.model.findings import Caller, Finding
from orchestrator.system import process

DEVICE_LOG_VARIABLE = "ORCHESTRATE_DEVICE_LOG"
READING_OUTPUTS_VARIABLE = "ORCHESTRATE_READING_OUTPUTS"
"""While this is set, every byte that the host reads is a result, and an undefined one an error."""
TRITON_LAUNCH_LOG_VARIABLE = "ASCEND_TRITON_LAUNCH_LOG"
TRITON_DRY_RUN_VARIABLE = "ASCEND_TRITON_DRY_RUN"
TRITON_FITS_ONLY_VARIABLE = "ASCEND_TRITON_FITS_ONLY"
TRITON_SINGLE_BUFFERED_VARIABLE = "ASCEND_TRITON_SINGLE_BUFFERED"
TRITON_TILE_TRIALS_VARIABLE = "ASCEND_TRITON_TILE_TRIALS"
TRITON_TILE_LOG_VARIABLE = "ASCEND_TRITON_TILE_LOG"
_EMBEDDED_FINDINGS = re.compile(rb"ascemu-embedded-findings\n([^\0]*)")


class KernelStack(msgspec.Struct):
    signal: int
    kernel: str
    core: int
    frames: list[tuple[str, int]]
    """Modules and offsets, innermost first."""
    callers: tuple[Caller, ...] = ()

    def place(self, is_users_file: Callable[[str], object]) -> tuple[str | None, int | None]:
        """The innermost line of the user's own code."""
        addr2line = shutil.which("addr2line")
        for module, offset in self.frames if addr2line else ():
            if Path(module).name.startswith(("libc.so", "libasan.so", "libascend_emulator")):
                continue
            output = process.run([str(addr2line), "--inlines", "-e", module, hex(offset)], timeout=30).output
            for file, line in re.findall(r"^(.+):([1-9]\d*)", output, re.MULTILINE):
                if is_users_file(file):
                    return file, int(line)
        return None, None


class FailedCompile(msgspec.Struct):
    diagnostics: str
    folder: str
    """Where the compiler ran."""


class _Note(msgspec.Struct):
    note: str
    if_failed: bool = False


class Compiled(msgspec.Struct):
    """A source that has kernels, or code that the compiler left out."""

    has_kernels: bool
    """Other than stand-ins."""
    left_out: list[Finding]


@dataclass
class DeviceLog:
    findings: list[Finding] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    """What ran and could not be checked."""
    failure_notes: list[str] = field(default_factory=list)
    """What may explain a failure, and is not worth saying otherwise."""
    stack: KernelStack | None = None
    failed_compiles: list[FailedCompile] = field(default_factory=list)
    compiled: list[Compiled] = field(default_factory=list)


def read_device_log(path: Path) -> DeviceLog:
    """A real device writes no such log, so a missing file is an empty one."""
    log = DeviceLog()
    for line in path.read_bytes().decode(errors="replace").splitlines() if path.is_file() else ():
        try:
            if line.startswith('{"signal"'):
                log.stack = msgspec.json.decode(line, type=KernelStack)
            elif line.startswith('{"note"'):
                noted = msgspec.json.decode(line, type=_Note)
                (log.failure_notes if noted.if_failed else log.notes).append(noted.note)
            elif line.startswith('{"diagnostics"'):
                log.failed_compiles.append(msgspec.json.decode(line, type=FailedCompile))
            elif line.startswith('{"has_kernels"'):
                log.compiled.append(msgspec.json.decode(line, type=Compiled))
            else:
                log.findings.append(msgspec.json.decode(line, type=Finding))
        except msgspec.DecodeError:
            message = f"The emulator's log is damaged: {line[:200]}"
            log.findings.append(Finding(kind="environment", source="infra", message=message))
    return log


def embedded_findings(binary: Path) -> list[Finding]:
    """The warnings that the emulator's compiler left in it. Other compilers leave none."""
    text = b"".join(_EMBEDDED_FINDINGS.findall(binary.read_bytes()))
    return [msgspec.json.decode(line, type=Finding) for line in text.splitlines()]


def has_kernels(binary: Path) -> bool:
    """Whether the emulator's compiler put any into it, other than stand-ins."""
    return b"ascemu-has-kernels" in binary.read_bytes()
