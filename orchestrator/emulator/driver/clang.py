"""The runs of clang that an ASC source takes: to preprocessed text, to IR, and to an object."""

import os
import subprocess
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Literal

from .ties import Ties
from .twins import with_hosts_symbols

_CORE_VERSIONS = {2201: 220, 3510: 310}
ARCHS = {f"dav-{number}": number for number in _CORE_VERSIONS}
# The runtime does the heavy loops, so -O1 is enough.
_CODE_FLAGS = ["-O1", "-fPIC", "-fno-lto", "-ffp-contract=off", "-gdwarf-4", "-gline-tables-only"]
_LANGUAGE_FLAGS = [
    # 16-bit floats compute in their own type.
    *("-Xclang", "-fnative-half-type", "-Xclang", "-fnative-half-arguments-and-returns"),
    *("-Xclang", "-fbfloat16-excess-precision=none"),
    # Later releases give some templates other symbols than g++ does, such as torch's const_data_ptr<T>.
    "-fclang-abi-compat=15",
    # Undefined behaviour still does what the source says.
    *("-fwrapv", "-fno-strict-aliasing", "-fno-finite-loops", "-fno-strict-return"),
    *("-fno-delete-null-pointer-checks", "-Xclang", "-no-enable-noundef-analysis"),
    # The text that clang would quote is the rewritten one.
    *("-fno-caret-diagnostics", "-fno-color-diagnostics", "-ferror-limit=100", "-fno-openmp"),
]
_SILENCED = [
    # bisheng is clang 15, which lacks these.
    "c++11-narrowing-const-reference",
    "c++26-extensions",
    "missing-template-arg-list-after-template-kw",
    "nontrivial-memcall",
    "vla-cxx-extension",
    # Clang keeps these quiet inside macros, which preprocessing has expanded.
    "constant-logical-operand",
    "parentheses-equality",
    "self-assign",
    "tautological-compare",
    "unused-value",
    # These are about our own rewriting and flags, or pragmas that only the vendor knows.
    "duplicate-decl-specifier",
    "gnu-line-marker",
    "unknown-pragmas",
    "unknown-warning-option",
    "unused-lambda-capture",
    # Foo<T>(tensor) without its namespace.
    "c++20-extensions",
]

Side = Literal["vector", "cube", "host"]


class Clang:
    """A failure raises CalledProcessError, with the diagnostics as its `stderr`."""

    def __init__(self, zig: str, system_includes: list[str], root: str, project_flags: list[str]) -> None:
        self._root = root
        self._ties = Ties(root)
        self._program = [zig, "clang", f"--target={os.uname().machine}-linux-gnu", "-Qunused-arguments"]
        silenced = [f"-Wno-{name}" for name in _SILENCED]
        # Ours follow the project's, and so override them.
        self.command = [
            *self._program,
            "-std=c++17",
            *project_flags,
            *_CODE_FLAGS,
            *_LANGUAGE_FLAGS,
            *silenced,
        ]
        # The host's C++ library, so that the object links with what g++ compiles; then clang's own headers;
        # then the C library's. Those that g++ brings come last, or its limits.h would hide the C library's.
        library = [folder for folder in system_includes if "/c++/" in folder]
        others = sorted(system_includes, key=lambda folder: "/gcc/" in folder)
        folders = dict.fromkeys([*library, f"{Path(zig).parent}/lib/include", *others])
        self._includes = ["-nostdinc", *(word for folder in folders for word in ("-isystem", folder))]

    def preprocess(
        self, source: str, npu_arch: int, options: list[str], side: Side = "vector"
    ) -> tuple[str, str]:
        """The text, with line markers, and the warnings."""
        include = f"{self._root}/include"
        version, unit = _CORE_VERSIONS[npu_arch], "CUBE" if side == "cube" else "VEC"
        ours = [f"-D__NPU_ARCH__={npu_arch}", f"-D__CCE_AICORE__={version}", "-D__CCE__", "-D__NPU_DEVICE__"]
        ours += [
            f"-D__DAV_C{version}_{unit}__",
            f"-D__DAV_{unit}__",
            "-include",
            f"{include}/emulator/builtins.h",
        ]
        if side == "host":
            ours += ["-include", f"{include}/emulator/host_pass.h"]
        # Projects also name the library's headers from its own folder, as in sort/sort.h.
        options = [*ours, *options, f"-I{include}", *self._includes, "-idirafter", f"{include}/adv_api"]
        return _run([*self.command, *options, "-x", "c++", source, "-E"], None)

    def to_ir(self, text: str) -> tuple[str, str]:
        """The IR, not optimised, and the warnings."""
        options = ["-S", "-emit-llvm", "-fno-discard-value-names", "-Xclang", "-disable-llvm-passes"]
        ir, warnings = self._compile(text, [*options, "-o", "-"])
        return with_hosts_symbols(ir), warnings

    def check_syntax(self, text: str) -> None:
        self._compile(text, ["-fsyntax-only"])

    def _compile(self, text: str, options: list[str]) -> tuple[str, str]:
        while True:
            tried = self._ties.broken(text)
            try:
                return _run([*self.command, *options, "-x", "c++-cpp-output", "-"], tried)
            except subprocess.CalledProcessError as failure:
                # The other kind of core's pass may have noted the same ties meanwhile.
                self._ties.note(failure.stderr)
                if self._ties.broken(text) == tried:
                    raise

    def to_object(self, ir: str, output: str) -> None:
        _run([*self._program, *_CODE_FLAGS, "-w", "-c", "-x", "ir", "-", "-o", output], ir)


@contextmanager
def adding_to_depfile(options: list[str]) -> Iterator[None]:
    """Keeps the first pass's rule, which a later pass writes over."""
    depfile = Path(options[options.index("-MF") + 1]) if "-MF" in options else None
    rule = depfile.read_bytes() if depfile and depfile.is_file() else b""
    try:
        yield
    finally:
        if depfile and rule:
            with depfile.open("ab") as file:
                file.write(rule)


def _run(command: list[str], text: str | None) -> tuple[str, str]:
    # Latin-1 passes every byte through, whatever the source's encoding.
    done = subprocess.run(
        command, input=None if text is None else text.encode("latin-1"), capture_output=True
    )
    if done.returncode != 0:
        raise subprocess.CalledProcessError(done.returncode, command, stderr=os.fsdecode(done.stderr))
    return done.stdout.decode("latin-1"), os.fsdecode(done.stderr)
