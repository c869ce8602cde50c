"""Sorts bisheng's arguments into what each step of the host compiler needs."""

_TAKES_A_VALUE = {
    "-I",
    "-D",
    "-U",
    "-L",
    "-l",
    "-MT",
    "-MQ",
    "-MF",
    "-include",
    "-isystem",
    "-iquote",
    "-Xlinker",
}
_PREPROCESSOR = ("-I", "-D", "-U", "-M", "-include", "-isystem", "-iquote")
_LINKER = ("-L", "-l", "-Wl,", "-Xlinker", "-shared", "-rdynamic", "-pie")
# Options of the device compiler that mean nothing on the host.
_DEVICE_ONLY = (
    "--asc-",
    "--cce-",
    "--gcc-toolchain",
    "--npu-soc",
    "--run-mode",
    "--sanitizer",
    "-Xaicore-",
    "-Xhost-",
)
_SOURCE_SUFFIXES = (".asc", ".cpp", ".cc", ".cxx", ".cce")


class CommandLine:
    def __init__(self, arguments: list[str]) -> None:
        self.npu_archs: list[str] = []
        self.output: str | None = None
        self.compile_only = False
        self.sources: list[str] = []
        self.preprocessor: list[str] = []
        self.compiler: list[str] = []
        self.linker: list[str] = []
        self._is_asc = False
        remaining = iter(arguments)
        for argument in remaining:
            if argument in _TAKES_A_VALUE or argument in ("-o", "-x", "-mllvm", "--npu-arch"):
                self._add_option(argument, next(remaining, ""))
            elif argument.startswith("--npu-arch="):
                self._add_option(*argument.split("=", 1))
            else:
                self._add(argument)

    def _add_option(self, option: str, value: str) -> None:
        if option == "-o":
            self.output = value
        elif option == "--npu-arch":
            self.npu_archs.append(value)
        elif option == "-x":
            self._is_asc = value != "none"
        elif option != "-mllvm":
            (self.linker if option.startswith(_LINKER) else self.preprocessor).extend((option, value))

    def _add(self, argument: str) -> None:
        if argument == "-c":
            self.compile_only = True
        elif argument == "-xasc":
            self._is_asc = True
        elif argument.startswith(_PREPROCESSOR):
            self.preprocessor.append(argument)
        elif argument.startswith(_LINKER):
            self.linker.append(argument)
        elif argument.startswith("-"):
            if not argument.startswith(_DEVICE_ONLY):
                self.compiler.append(argument)
        elif argument.endswith(_SOURCE_SUFFIXES) or (self._is_asc and self.compile_only):
            self.sources.append(argument)
        else:
            self.linker.append(argument)
