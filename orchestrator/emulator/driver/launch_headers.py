"""`aclrtlaunch_<kernel>`: the C function and the header that `ascendc_library()` gives each kernel."""

import re
from pathlib import Path

from .command_line import CommandLine

STUB = '__attribute__((annotate("ascemu_stub")))'
"""Marks a function that we write to launch a kernel."""
_SUFFIX = ".launchers"
_ALL_DECLARATIONS = "aclrtlaunch_declarations.txt"
_ALL_LAUNCHERS = "aclrtlaunch_triple_chevrons_func.h"
_QUALIFIERS = {"const", "volatile", "struct", "__restrict", "__restrict__", "__gm__"}


def taking_workspace(name: str, is_marked: bool) -> str:
    """The statement that makes that parameter the system's workspace."""
    # A direct cast out of __gm__ would be reported as the kernel's own.
    plain = f"(::uint8_t*)(::uintptr_t){name}"
    return f"{name} = (decltype({name}))::ascemu::TakeWorkspace({plain}, {str(is_marked).lower()}); "


class Launchers:
    """Those of one source file."""

    def __init__(self, workspace_index: int | None) -> None:
        self._workspace_index = workspace_index
        self._declarations: dict[str, str] = {}

    @classmethod
    def asked_for_by(cls, command: CommandLine) -> "Launchers | None":
        if not command.defines("GEN_ACLRT"):
            return None
        workspace_index = -2 if command.defines("HAVE_TILING") else -1
        return cls(workspace_index if command.defines("HAVE_WORKSPACE") else None)

    def prologue(self, parameters: list[list[str]]) -> str:
        """With HAVE_WORKSPACE, a kernel is given only the user's part of its workspace."""
        if self._workspace_index is None or len(parameters) < -self._workspace_index:
            return ""
        return taking_workspace(parameters[self._workspace_index][-1], is_marked=False)

    def define(self, kernel: str, parameters: list[list[str]], is_template: bool, text: str) -> str:
        """The launcher's definition. Device pointers become `void*`, and structs are passed by address."""
        if is_template:
            self.refuse(kernel, "ACLRT_LAUNCH_KERNEL for a template")
            return ""
        structs, declared, passed = "", ["uint32_t blocks", "void* stream"], ["blocks", "nullptr", "stream"]
        for index, words in enumerate(parameters):
            words = [word for word in words if word not in _QUALIFIERS]
            type_name, name = " ".join(words[:-1] or words).replace(" : : ", "::"), f"p{index}"
            if "*" in words:
                declared.append(f"void* {name}")
                passed.append(f"(::ascemu::ParameterOf<{index + 3}, decltype({kernel})>::Type){name}")
            elif _is_struct(type_name, text):
                # One that comes out of a namespace, as TCubeTiling does, cannot be declared again outside it.
                if not re.search(rf"\busing\s[\w:\s]+::\s*{re.escape(type_name)}\s*;", text):
                    structs += f"struct {type_name}; "
                declared.append(f"{type_name}* {name}")
                passed.append(f"*{name}")
            else:
                declared.append(f"{type_name} {name}")
                passed.append(name)
        signature = f'extern "C" uint32_t aclrtlaunch_{kernel}({", ".join(declared)})'
        self._declarations[kernel] = f"{structs}{signature};"
        definition = signature.replace('"C"', f'"C" {STUB}', 1)
        return f" {definition} {{ {kernel}({', '.join(passed)}); return 0; }}"

    def refuse(self, kernel: str, gap: str) -> None:
        self._declarations[kernel] = f"#error the emulator lacks {gap}"

    def save(self, object_file: str) -> None:
        lines = (f"{kernel} {declaration}\n" for kernel, declaration in self._declarations.items())
        Path(object_file + _SUFFIX).write_text("".join(lines), encoding="latin-1")


def _is_struct(name: str, text: str) -> bool:
    """What follows a lone colon is a base, as in `enum class Kind : uint32_t {`."""
    head = r"(?:struct|class)(?<!enum class)\s(?:[^;(){}<>,:]|::)*?"
    return bool(re.search(rf"{head}\b{re.escape(name)}\s*(?:{{|:(?!:))", text))


def write_headers(folder: Path, objects: list[str]) -> None:
    """An unchanged header keeps its time, so that editing a kernel does not recompile its callers."""
    saved = [Path(name + _SUFFIX) for name in objects]
    declarations = "".join(path.read_text(encoding="latin-1") for path in saved if path.is_file())
    template = Path(__file__).with_name("aclrtlaunch.h.in").read_text(encoding="utf-8")
    # The build knows of this one file, which every header includes; it cannot know their names beforehand.
    files = {_ALL_DECLARATIONS: "".join(f"// {line}\n" for line in declarations.splitlines())}
    launchers = dict(line.split(" ", 1) for line in declarations.splitlines())
    for kernel, declaration in launchers.items():
        files[f"aclrtlaunch_{kernel}.h"] = template.replace("@DECLARATION@", declaration)
    usable = (declaration for declaration in launchers.values() if not declaration.startswith("#error"))
    files[_ALL_LAUNCHERS] = template.replace("@DECLARATION@", "\n".join(usable))
    folder.mkdir(parents=True, exist_ok=True)
    for stale in folder.glob("aclrtlaunch_*.h"):
        if stale.name not in files:
            stale.unlink()
    for name, content in files.items():
        path = folder / name
        if not path.is_file() or path.read_text(encoding="latin-1") != content:
            path.write_text(content, encoding="latin-1")
