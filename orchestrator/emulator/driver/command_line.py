"""Sorts bisheng's arguments into what each step needs."""

import re
import shlex
from collections.abc import Iterator
from pathlib import Path

_PREPROCESSOR = ("-I", "-D", "-U", "-M", "-include", "-isystem", "-iquote", "-idirafter")
_LINKER = ("-L", "-l", "-Wl,", "-Xlinker", "-shared", "-rdynamic", "-pie")
_TAKES_A_VALUE = {*_PREPROCESSOR, "-MT", "-MQ", "-MF", "-L", "-l", "-Xlinker", "-o", "-x", "-mllvm"} - {"-M"}
_CHIP_OPTIONS = ("--npu-arch", "--npu-soc", "--cce-aicore-arch", "--cce-soc-version")
# Options that only bisheng knows, or that g++ would refuse for a plain C++ source.
_DEVICE_ONLY = (
    "--asc-",
    "--cce-",
    "--enable-simt",
    "--gcc-toolchain",
    "--op_relocatable_kernel_binary",
    "--run-mode",
    "--sanitizer",
    "-Xaicore-",
    "-Xhost-",
    "-fcolor-diagnostics",
    "-ferror-limit",
    "-forward-options-to-host-compiler",
)
_NO_FINAL_FLUSH = (
    "--cce-no-dcache-flush",
    "--cce-no-dcache-flush=true",
    "-cce-aicore-dcci-before-kernel-end=false",
)
# Options that give reserved UB to a kernel: the macro that each defines, and the bytes by arch.
_UB_RELEASES = {
    "--cce-disable-asc-reserved-ubuf": ("__ASC_DISABLE_RESERVED_UBUF__", {2201: 8192, 3510: 2048}),
    "--cce-disable-vf-stack-reserved-ubuf": ("__ASC_DISABLE_VF_STACK_RESERVED__", {3510: 6144}),
}
_ASC_LANGUAGES = ("asc", "cce")
_SOURCE_SUFFIXES = (".asc", ".cce", ".cpp", ".cc", ".cxx", ".c")
_ARCH_OF_NAME = {
    r"ascend910(b\d.*|_93.*)|dav-c220(-vec|-cube)?": "dav-2201",
    r"ascend(950|350|910_95).*|dav-c310(-vec|-cube)?": "dav-3510",
}


class CommandLine:
    def __init__(self, arguments: list[str]) -> None:
        self.npu_archs: list[str] = []
        self.output: str | None = None
        self.compile_only = False
        self.preprocess_only = False
        self.sources: list[str] = []
        self.preprocessor: list[str] = []
        self.compiler: list[str] = []
        self.linker: list[str] = []
        self._language = "none"
        arguments = list(_with_response_files(arguments))
        # As in the vendor's builds, it wins over --cce-auto-sync wherever that stands.
        self.has_auto_sync = "--cce-auto-sync=off" not in arguments
        self.flushes_cache_at_end = not any(option in arguments for option in _NO_FINAL_FLUSH)
        self._ub_releases = [release for option, release in _UB_RELEASES.items() if option in arguments]
        self.preprocessor += [f"-D{macro}" for macro, _ in self._ub_releases]
        self.is_pure_simt = "--enable-simt" in arguments
        self.preprocessor += ["-D__NPU_COMPILER_INTERNAL_PURE_SIMT__"] if self.is_pure_simt else []
        remaining = iter(arguments)
        for argument in remaining:
            if argument in _TAKES_A_VALUE or argument in _CHIP_OPTIONS:
                self._add_option(argument, next(remaining, ""))
            elif argument.partition("=")[0] in _CHIP_OPTIONS:
                self._add_option(*argument.split("=", 1))
            elif argument.startswith(("-x", "-o")):
                self._add_option(argument[:2], argument[2:])
            else:
                self._add(argument)
        if self._language == "aicpu":
            # Its kernels are left out like any other gap, which is the same for every arch.
            self._language, self.npu_archs = "asc", ["dav-2201"]

    def language_of(self, source: str) -> str:
        """`asc`, or a language of the host compiler: projects use bisheng for their plain C and C++ too."""
        if self._language in _ASC_LANGUAGES or source.endswith((".asc", ".cce")):
            return "asc"
        if self._language == "none" and source.endswith(".c"):
            return "c"
        return "asc" if self.npu_archs else "c++" if self._language == "none" else self._language

    def released_ub_bytes(self, arch: int) -> int:
        return sum(sizes.get(arch, 0) for _, sizes in self._ub_releases)

    def defines(self, macro: str) -> bool:
        return any(re.fullmatch(rf"(-D)?{macro}(=.*)?", argument) for argument in self.preprocessor)

    def _add_option(self, option: str, value: str) -> None:
        if option == "-o":
            self.output = value
        elif option in _CHIP_OPTIONS:
            archs = (arch for name, arch in _ARCH_OF_NAME.items() if re.fullmatch(name, value.lower()))
            self.npu_archs.append(next(archs, value))
        elif option == "-x":
            self._language = value
        elif option != "-mllvm":
            (self.linker if option.startswith(_LINKER) else self.preprocessor).extend((option, value))

    def _add(self, argument: str) -> None:
        if argument == "-c":
            self.compile_only = True
        elif argument == "-E":
            self.preprocess_only = True
        elif argument in ("-M", "-MM"):
            self.preprocess_only = True
            self.preprocessor.append(argument)
        elif argument == "--asc-aicore-lang":
            self._language = "asc"
        elif argument.startswith(_PREPROCESSOR):
            self.preprocessor.append(argument)
        elif argument.startswith(_LINKER):
            self.linker.append(argument)
        elif argument.startswith("-") and argument != "-":
            if not argument.startswith(_DEVICE_ONLY):
                self.compiler.append(argument)
        elif argument.endswith(_SOURCE_SUFFIXES) or (
            self._language != "none" and not re.search(r"\.(o|a|so[.\d]*)$", argument)
        ):
            self.sources.append(argument)
        else:
            self.linker.append(argument)


def _with_response_files(arguments: list[str]) -> Iterator[str]:
    for argument in arguments:
        if argument.startswith("@"):
            yield from shlex.split(Path(argument[1:]).read_text(encoding="utf-8", errors="surrogateescape"))
        else:
            yield argument
