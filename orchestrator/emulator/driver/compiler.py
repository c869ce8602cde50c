"""Preprocess, rewrite the launches, compile to IR, check the device code and give it hooks, compile, link."""

import os
import subprocess
import sys
from functools import partial
from pathlib import Path

from . import address_spaces, hooks, launch_headers, narrowing, reporting
from .clang import ARCHS, Clang
from .command_line import CommandLine
from .device_code import DeviceCode
from .gaps import preprocess_despite_gaps
from .host_pass import HiddenKernelError, HostPass
from .ir import Module
from .launches import RewriteError, Settings, rewrite_launches
from .newer_names import newer_names
from .object_cache import CachedObject
from .stand_ins import StandIns
from .twins import Twins

# Lets the device pass see what stands under `#ifndef __NPU_DEVICE__`.
_SHOW_HOST_CODE = "-U__NPU_DEVICE__"


def main(root: str, host_compiler: str, zig: str, system_includes: str, *arguments: str) -> int:
    """`system_includes` are the host compiler's folders, as a CMake list."""
    if arguments == ("--version",):
        print("npu-orchestrator's emulated ASC compiler, which runs:", flush=True)
        return subprocess.call([zig, "clang", "--version"]) or subprocess.call([host_compiler, "--version"])
    if arguments[:1] == ("--write-launch-headers",):
        launch_headers.write_headers(Path(arguments[1]), list(arguments[2:]))
        return 0
    try:
        command = CommandLine(list(arguments))
        _Driver(
            root, host_compiler, Clang(zig, system_includes.split(";"), root, command.compiler), command
        ).run()
    except subprocess.CalledProcessError as error:
        if isinstance(error.stderr, str):
            reporting.log_failure(reporting.show(error.stderr))
        else:
            reporting.log_failure(os.fsdecode(error.stderr or b""))
        return 1
    except RewriteError as error:
        reporting.log_failure(reporting.show(f"{error}\n"))
        return 1
    except OSError as error:
        print(f"bisheng: error: {error}", file=sys.stderr)
        return 1
    return 0


class _Driver:
    def __init__(self, root: str, host_compiler: str, clang: Clang, command: CommandLine) -> None:
        self._root = root
        self._host = host_compiler
        self._clang = clang
        self._command = command

    def run(self) -> None:
        command = self._command
        if not command.sources and not command.linker:
            # A question such as -dumpmachine.
            subprocess.run([self._host, *command.compiler], check=True)
        elif command.preprocess_only:
            for source in command.sources:
                output = ["-o", command.output] if command.output else []
                if command.language_of(source) == "asc":
                    sys.stdout.buffer.write(self._preprocess(source, output).encode("latin-1"))
                else:
                    self._run_host(source, ["-E", *output])
        elif command.compile_only:
            for source in command.sources:
                self._compile(source, command.output or f"{Path(source).stem}.o")
        else:
            self._link(command.output or "a.out")

    def _run_host(self, source: str, options: list[str]) -> None:
        command = self._command
        flags = [*command.compiler, *command.preprocessor, f"-I{self._root}/include"]
        completed = subprocess.run(
            [self._host, *flags, "-x", command.language_of(source), source, *options],
            stderr=subprocess.PIPE,
            # Diagnostics are parsed.
            env={**os.environ, "LC_ALL": "C"},
        )
        sys.stderr.buffer.write(completed.stderr)
        completed.check_returncode()

    def _preprocess(self, source: str, options: list[str]) -> str:
        text, warnings = self._clang.preprocess(
            source, self._arch(source), self._command.preprocessor + options
        )
        reporting.show(warnings)
        return text

    def _compile(self, source: str, output: str) -> None:
        command = self._command
        if command.language_of(source) != "asc":
            self._run_host(source, ["-c", "-o", output])
            return
        try:
            self._compile_asc(source, output)
        except HiddenKernelError:
            if _SHOW_HOST_CODE in command.preprocessor:
                what = "a launch, in host-only code, of a static kernel or of a template's new instance"
                raise RewriteError(f"{source}:1: error: the emulator lacks {what}") from None
            command.preprocessor.append(_SHOW_HOST_CODE)
            self._compile(source, output)

    def _compile_asc(self, source: str, output: str) -> None:
        command, arch = self._command, self._arch(source)
        text, missing = preprocess_despite_gaps(partial(self._preprocess, source), self._root)
        stand_ins = StandIns(text, missing, self._root)
        host = HostPass.if_needed(source, arch, command.preprocessor, text, self._clang, self._root)
        twins = Twins(self._root)
        while True:
            try:
                self._compile_preprocessed(stand_ins, twins, host, output, arch)
                break
            except subprocess.CalledProcessError as failure:
                errors = failure.stderr
                if not isinstance(errors, str):
                    raise
                texts = [stand_ins.text(), *([host.text] if host else [])]
                has_twins = any(twins.note_clashes(each, errors) for each in texts)
                if not (has_twins or stand_ins.leave_out_failures(errors)):
                    raise
            except RewriteError as failure:
                with_column = str(failure).replace(": error: ", ":1: error: ", 1)
                if not stand_ins.leave_out_failures(with_column):
                    raise
        # Only the orchestrator knows the user's CANN, so these are not printed.
        newer = newer_names(stand_ins.code, arch, Path(self._root))
        left_out = stand_ins.notices(Path(source).name)
        reporting.log_notices(newer)
        reporting.print_notices(left_out)
        reporting.log_compiled(stand_ins.has_real_kernels, left_out)
        reporting.embed([*left_out, *newer], self._host, output)

    def _compile_preprocessed(
        self, stand_ins: StandIns, twins: Twins, host: HostPass | None, output: str, arch: int
    ) -> None:
        command = self._command
        settings = Settings(
            arch, command.has_auto_sync, command.flushes_cache_at_end, command.released_ub_bytes(arch)
        )
        launchers = launch_headers.Launchers.asked_for_by(command)
        text = twins.kept_apart(rewrite_launches(stand_ins.text(), self._root, settings, launchers))
        cached = CachedObject(
            text + (host.text if host else ""), [self._root, str(Path.cwd()), *self._clang.command]
        )
        if not cached.restore(output) and self._compile_rewritten(text, twins, host, output, arch):
            cached.store(output)
        if launchers:
            for kernel, gap in stand_ins.lost_kernels().items():
                launchers.refuse(kernel, gap)
            launchers.save(output)

    def _compile_rewritten(
        self, text: str, twins: Twins, host: HostPass | None, output: str, arch: int
    ) -> bool:
        """True if it compiled without a remark."""
        ir, diagnostics, space_errors = address_spaces.to_ir(text, self._clang)
        module = Module(ir, self._root)
        narrowing.check(text, module, self._clang)
        device = DeviceCode(module)
        faults = device.faults(arch)
        if space_errors:
            faults += address_spaces.faults(space_errors, device.lines(), self._root)
        if errors := [fault for fault in faults if fault.kind is None]:
            raise subprocess.CalledProcessError(
                1, "clang", stderr=diagnostics + reporting.as_diagnostics(errors)
            )
        reporting.show(diagnostics)
        hooks.instrument(module, device.functions)
        if not (host and host.compile_with(module, twins, output, self._host)):
            self._clang.to_object(module.text(), output)
        if faults:
            reporting.report(faults, self._host, output)
        return not (faults or diagnostics)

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

    def _arch(self, source: str) -> int:
        archs = sorted(set(self._command.npu_archs) - {""})
        if self._command.npu_archs and not archs:
            raise RewriteError(f"{source}:1: error: --npu-arch is empty. Set the variable that gives it")
        if len(archs) != 1:
            raise RewriteError(f"{source}:1: error: exactly one --npu-arch is needed, not {archs or 'none'}")
        if archs[0] not in ARCHS:
            raise RewriteError(f"{source}:1: error: the emulator lacks the arch {archs[0]}")
        return ARCHS[archs[0]]
