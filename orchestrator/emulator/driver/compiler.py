"""Preprocess, rewrite the launches, compile, link."""

import subprocess
import sys
from pathlib import Path

from .command_line import CommandLine
from .launches import RewriteError, rewrite_launches

_ARCH_MACROS = {
    "dav-2201": ["-D__NPU_ARCH__=2201", "-D__CCE_AICORE__=220", "-D__DAV_C220_VEC__", "-D__DAV_VEC__"],
    "dav-3510": ["-D__NPU_ARCH__=3510", "-D__CCE_AICORE__=310", "-D__DAV_C310_VEC__", "-D__DAV_VEC__"],
}
_DEFAULT_FLAGS = ["-std=c++17"]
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
    "-Wno-unknown-pragmas",
]


def main(root: str, host_compiler: str, arguments: list[str]) -> int:
    if arguments == ["--version"]:
        print("npu-orchestrator's emulated ASC compiler, which runs:", flush=True)
        return subprocess.call([host_compiler, "--version"])
    command = CommandLine(arguments)
    try:
        if command.compile_only:
            for source in command.sources:
                _compile(root, host_compiler, command, source, command.output or f"{Path(source).stem}.o")
        else:
            _link(root, host_compiler, command)
    except subprocess.CalledProcessError:
        return 1
    except RewriteError as error:
        print(error, file=sys.stderr)
        return 1
    return 0


def _compile(root: str, host_compiler: str, command: CommandLine, source: str, output: str) -> None:
    flags = [*_DEFAULT_FLAGS, *command.compiler, *_FINAL_FLAGS]
    preprocess = [host_compiler, "-E", *flags, *_arch_macros(command, source), *command.preprocessor]
    preprocess += [
        f"-I{root}/include",
        "-include",
        f"{root}/include/emulator/builtins.h",
        "-x",
        "c++",
        source,
    ]
    preprocessed = subprocess.run(preprocess, stdout=subprocess.PIPE, check=True).stdout
    # Latin-1 passes every byte through, whatever the source's encoding.
    rewritten = rewrite_launches(preprocessed.decode("latin-1"), int(command.npu_archs[0][4:]))
    subprocess.run(
        [host_compiler, *flags, "-x", "c++-cpp-output", "-c", "-", "-o", output],
        input=rewritten.encode("latin-1"),
        check=True,
    )


def _link(root: str, host_compiler: str, command: CommandLine) -> None:
    output = command.output or "a.out"
    objects = [f"{output}.{index}.o" for index in range(len(command.sources))]
    try:
        for source, target in zip(command.sources, objects, strict=True):
            _compile(root, host_compiler, command, source, target)
        runtime = [f"-L{root}/lib64", f"-Wl,-rpath,{root}/lib64", "-lascend_emulator"]
        subprocess.run(
            [host_compiler, *command.compiler, *objects, *command.linker, *runtime, "-o", output], check=True
        )
    finally:
        for target in objects:
            Path(target).unlink(missing_ok=True)


def _arch_macros(command: CommandLine, source: str) -> list[str]:
    archs = sorted(set(command.npu_archs))
    if len(archs) != 1:
        raise RewriteError(f"{source}:1: error: exactly one --npu-arch is needed, not {archs or 'none'}")
    if archs[0] not in _ARCH_MACROS:
        raise RewriteError(f"{source}:1: error: the emulator lacks --npu-arch={archs[0]}")
    return _ARCH_MACROS[archs[0]]
