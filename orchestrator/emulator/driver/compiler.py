"""Preprocess, rewrite the launches, compile, check the device code, link."""

import os
import subprocess
import sys
from pathlib import Path

from . import launch_headers, reporting
from .command_line import CommandLine
from .device_code import check_device_code
from .launches import RewriteError, rewrite_launches
from .object_cache import CachedObject

_ARCH_MACROS = {
    "dav-2201": ["-D__NPU_ARCH__=2201", "-D__CCE_AICORE__=220", "-D__DAV_C220_VEC__", "-D__DAV_VEC__"],
    "dav-3510": ["-D__NPU_ARCH__=3510", "-D__CCE_AICORE__=310", "-D__DAV_C310_VEC__", "-D__DAV_VEC__"],
}
# These follow the project's flags and so override them. The runtime does the heavy loops, so -O1 is enough.
# -g1 gives a crash or a hang its line. The rest keep g++ from changing what the source says.
_FINAL_FLAGS = [
    "-O1",
    "-g1",
    "-fPIC",
    "-fwrapv",
    "-ffp-contract=off",
    "-fno-strict-aliasing",
    "-fno-finite-loops",
    "-fno-lto",
    "-fdiagnostics-color=never",
    "-Wno-unknown-pragmas",
]


def main(root: str, host_compiler: str, arguments: list[str]) -> int:
    if arguments == ["--version"]:
        print("npu-orchestrator's emulated ASC compiler, which runs:", flush=True)
        return subprocess.call([host_compiler, "--version"])
    if arguments[:1] == ["--write-launch-headers"]:
        launch_headers.write_headers(Path(arguments[1]), arguments[2:])
        return 0
    try:
        _Driver(root, host_compiler, CommandLine(arguments)).run()
    except subprocess.CalledProcessError as error:
        reporting.log_failure(error.stderr or b"")
        return 1
    except RewriteError as error:
        print(error, file=sys.stderr)
        reporting.log_failure(str(error).encode())
        return 1
    except OSError as error:
        print(f"bisheng: error: {error}", file=sys.stderr)
        return 1
    return 0


class _Driver:
    def __init__(self, root: str, host_compiler: str, command: CommandLine) -> None:
        self._root = root
        self._host = host_compiler
        self._command = command
        self._asc_flags = ["-std=c++17", *command.compiler, *_FINAL_FLAGS]

    def run(self) -> None:
        command = self._command
        if not command.sources and not command.linker:
            # A question such as -dumpmachine.
            subprocess.run([self._host, *command.compiler], check=True)
        elif command.preprocess_only:
            for source in command.sources:
                output = ["-o", command.output] if command.output else []
                self._run([*self._host_command(source), "-E", *output], stdout=None)
        elif command.compile_only:
            for source in command.sources:
                self._compile(source, command.output or f"{Path(source).stem}.o")
        else:
            self._link(command.output or "a.out")

    def _host_command(self, source: str) -> list[str]:
        """The host compiler's command line for the source as it was written."""
        language, include = self._command.language_of(source), f"{self._root}/include"
        flags = self._command.compiler
        if language == "asc":
            flags = [*self._asc_flags, *_ARCH_MACROS[self._arch(source)]]
            flags, language = [*flags, "-include", f"{include}/emulator/builtins.h"], "c++"
        return [self._host, *flags, *self._command.preprocessor, f"-I{include}", "-x", language, source]

    def _compile(self, source: str, output: str) -> None:
        if self._command.language_of(source) != "asc":
            self._run([*self._host_command(source), "-c", "-o", output])
            return
        # Latin-1 passes every byte through, whatever the source's encoding.
        text = self._run([*self._host_command(source), "-E"]).decode("latin-1")
        arch = int(self._arch(source)[4:])
        launchers = launch_headers.Launchers.asked_for_by(self._command)
        rewritten = rewrite_launches(text, arch, launchers, self._command.has_auto_sync)
        cached = CachedObject(rewritten, [self._root, self._host, *self._asc_flags])
        if not cached.restore(output) and self._compile_rewritten(rewritten, output, arch):
            cached.store(output)
        if launchers:
            launchers.save(output)

    def _compile_rewritten(self, text: str, output: str, arch: int) -> bool:
        """True if it compiled without a remark."""
        # g++ does `x * 0.5` in float where that gives the same result, so only its warning shows the double.
        flags = [flag for flag in self._asc_flags if flag != "-w"]
        flags += ["-Wdouble-promotion", "-Wno-error=double-promotion", "-fdiagnostics-column-unit=byte"]
        is_quiet = "-w" in self._asc_flags
        if is_quiet:
            flags.append("-Wno-error")
        dump = Path(f"{output}.ssa")
        has_kernels = "::ascemu::LaunchKernel(" in text and output != os.devnull
        if has_kernels:
            flags.append(f"-fdump-tree-ssa-lineno-asmname={dump}")
        completed = subprocess.run(
            [self._host, *flags, "-x", "c++-cpp-output", "-c", "-", "-o", output],
            input=text.encode("latin-1"),
            stderr=subprocess.PIPE,
            env=_in_english(),
        )
        functions = ""
        if has_kernels and dump.is_file():
            functions = os.fsdecode(dump.read_bytes())
            dump.unlink()
        diagnostics, promotions = reporting.without_promotions(os.fsdecode(completed.stderr), is_quiet)
        completed.stderr = os.fsencode(diagnostics)
        sys.stderr.buffer.write(completed.stderr)
        completed.check_returncode()
        if warnings := check_device_code(functions, promotions, arch, self._root):
            reporting.report(warnings, self._host, output)
        return not (warnings or diagnostics)

    def _link(self, output: str) -> None:
        command = self._command
        objects = [f"{output}.{index}.o" for index in range(len(command.sources))]
        try:
            for source, target in zip(command.sources, objects, strict=True):
                self._compile(source, target)
            runtime = [f"-L{self._root}/lib64", f"-Wl,-rpath,{self._root}/lib64", "-lascend_emulator"]
            subprocess.run(
                [self._host, *command.compiler, *objects, *command.linker, *runtime, "-o", output], check=True
            )
        finally:
            for target in objects:
                Path(target).unlink(missing_ok=True)

    def _arch(self, source: str) -> str:
        archs = sorted(set(self._command.npu_archs))
        if len(archs) != 1:
            raise RewriteError(f"{source}:1: error: exactly one --npu-arch is needed, not {archs or 'none'}")
        if archs[0] not in _ARCH_MACROS:
            raise RewriteError(f"{source}:1: error: the emulator lacks the arch {archs[0]}")
        return archs[0]

    @staticmethod
    def _run(command: list[str], stdout: int | None = subprocess.PIPE) -> bytes:
        completed = subprocess.run(command, stdout=stdout, stderr=subprocess.PIPE, env=_in_english())
        sys.stderr.buffer.write(completed.stderr)
        completed.check_returncode()
        return completed.stdout


def _in_english() -> dict[str, str]:
    """Diagnostics are parsed."""
    return {**os.environ, "LC_ALL": "C"}
