"""Preprocess, rewrite the launches, compile to IR, check the device code and give it hooks, compile, link."""

import contextlib
import os
import subprocess
import sys
from collections.abc import Iterable
from functools import partial
from pathlib import Path
from typing import TypeVar

from . import cube_half, hooks, host_copies, intrinsics, launch_headers, objects, reporting, unused_headers
from .clang import ARCHS, Clang, Side, adding_to_depfile
from .command_line import CommandLine
from .device_pass import DevicePass, MendedError
from .gaps import Gap, preprocess_despite_gaps
from .host_pass import HiddenKernelError, HostPass
from .launches import RewriteError, Settings
from .newer_names import newer_names
from .object_cache import CachedObject
from .stand_ins import StandIns
from .twins import Twins

# Lets the device pass see what stands under `#ifndef __NPU_DEVICE__`.
_SHOW_HOST_CODE = "-U__NPU_DEVICE__"

T = TypeVar("T")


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


def _united(of_each_pass: Iterable[list[T]]) -> list[T]:
    return list(dict.fromkeys(item for items in of_each_pass for item in items))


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

    def _preprocess(self, source: str, options: list[str], side: Side = "vector") -> str:
        text, warnings = self._clang.preprocess(
            source, self._arch(source), self._command.preprocessor + options, side
        )
        if side == "vector":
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
        command, arch, root = self._command, self._arch(source), self._root
        settings = Settings(
            arch, command.has_auto_sync, command.flushes_cache_at_end, command.released_ub_bytes(arch)
        )
        if command.is_pure_simt and arch != 3510:
            raise RewriteError(
                f"{source}:1: error: only dav-3510 has SIMT, so dav-{arch} cannot --enable-simt"
            )
        twins = Twins(root)
        text, missing = preprocess_despite_gaps(partial(self._preprocess, source), root)
        if options := intrinsics.options_for(text, root, command.is_pure_simt):
            command.preprocessor += options
            text, missing = preprocess_despite_gaps(partial(self._preprocess, source), root)

        def device_pass(text: str, missing: list[Gap], settings: Settings) -> DevicePass:
            stand_ins = StandIns(unused_headers.cut(text, root), missing, root)
            return DevicePass(stand_ins, settings, twins, self._clang, root)

        passes = [device_pass(text, missing, settings)]
        host = HostPass.if_needed(source, arch, command.preprocessor, text, self._clang, root)
        if cube_half.may_be_needed(text, root):
            with adding_to_depfile(command.preprocessor):
                text, missing = preprocess_despite_gaps(partial(self._preprocess, source, side="cube"), root)
            passes.append(device_pass(text, missing, settings._replace(is_for_cube=True)))
        while True:
            with contextlib.suppress(MendedError):
                self._compile_passes(passes, twins, host, output)
                break
        # Only the orchestrator knows the user's CANN, so these are not printed.
        newer = _united(newer_names(each.stand_ins.code, arch, Path(root)) for each in passes)
        left_out = _united(each.stand_ins.notices(Path(source).name) for each in passes)
        reporting.log_notices(newer)
        reporting.print_notices(left_out)
        reporting.log_compiled(passes[0].stand_ins.has_real_kernels, left_out)
        reporting.embed([*left_out, *newer], self._host, output)

    def _compile_passes(
        self, passes: list[DevicePass], twins: Twins, host: HostPass | None, output: str
    ) -> None:
        """The vector cores' pass comes first."""
        launchers = launch_headers.Launchers.asked_for_by(self._command)
        for each in reversed(passes):
            each.rewrite(launchers)
        texts = [*(each.text for each in passes), host.text if host else ""]
        cached = CachedObject("".join(texts), [self._root, str(Path.cwd()), *self._clang.command])
        if not cached.restore(output) and self._compile_rewritten(passes, twins, host, output):
            cached.store(output)
        if launchers:
            for kernel, gap in passes[0].stand_ins.lost_kernels().items():
                launchers.refuse(kernel, gap)
            launchers.save(output)

    def _compile_rewritten(
        self, passes: list[DevicePass], twins: Twins, host: HostPass | None, output: str
    ) -> bool:
        """True if it compiled without a remark."""
        for each in passes[1:]:
            each.start()
        vector, *cubes = checked = [each.check() for each in passes]
        diagnostics = "".join(dict.fromkeys(each.diagnostics for each in checked))
        reporting.show(diagnostics)
        other_halves = [cube_half.build(vector, cube) for cube in cubes]
        host_copies.add(vector.module, vector.device.functions)
        hooks.instrument(vector.module, vector.device.functions)
        with passes[0].mending(*([host.text] if host else [])):
            if not (host and host.compile_with(vector.module, other_halves, twins, output, self._host)):
                objects.write([vector.module.text(), *other_halves], output, self._clang, self._host)
        if faults := _united(each.faults for each in checked):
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
