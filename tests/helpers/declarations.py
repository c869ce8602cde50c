"""What a library that is compiled with some headers expects of the runtime, as clang reads them."""

import json
import os
import re
import subprocess
from dataclasses import dataclass, field

from orchestrator.system import tools


@dataclass
class Declarations:
    functions: dict[str, str] = field(default_factory=dict)
    """The type of each function that has no body, by its symbol."""
    structs: dict[str, list[str]] = field(default_factory=dict)
    """Each one's bases and fields."""
    enums: dict[str, dict[str, int]] = field(default_factory=dict)

    def types_that_cross(self):
        """Those in the functions' signatures, and whatever they hold."""
        found, texts = set(), list(self.functions.values())
        for text in texts:
            new = set(re.findall(r"\w+", text)) & (self.structs.keys() | self.enums.keys()) - found
            found |= new
            texts += [part for name in new for part in self.structs.get(name, [])]
        return found


def read_declarations(headers, folders, *parts_of_names):
    """Only what has one of those parts in its qualified name is read."""
    zig = tools.zig()
    command = [zig, "clang", f"--target={os.uname().machine}-linux-gnu", "-std=c++20", "-w", "-fsyntax-only"]
    command += ["-D__NPU_ARCH__=3510", "-Xclang", "-fnative-half-arguments-and-returns"]
    command += [f"-isystem{zig.parent}/lib/include", *(f"-I{each}" for each in folders)]
    source = "".join(f'#include "{header}"\n' for header in headers)
    declarations = Declarations()
    for part in parts_of_names:
        dump = ["-Xclang", "-ast-dump=json", "-Xclang", f"-ast-dump-filter={part}", "-x", "c++", "-"]
        done = subprocess.run([*command, *dump], input=source, capture_output=True, text=True)
        assert done.returncode == 0, done.stderr
        for node in json.loads("[" + done.stdout.replace("\n}\n{", "\n},{") + "]"):
            _add(node, declarations)
    return declarations


def _add(node, declarations):
    kind, name, inner = node.get("kind"), node.get("name"), node.get("inner", [])
    if kind in ("FunctionDecl", "CXXMethodDecl", "CXXConstructorDecl"):
        is_made = node.keys() & {"isImplicit", "explicitlyDefaulted", "explicitlyDeleted", "inline"}
        if not is_made and not any(part.get("kind") == "CompoundStmt" for part in inner):
            declarations.functions[node["mangledName"]] = node["type"]["qualType"]
    elif kind == "EnumDecl":
        numbers, number = declarations.enums.setdefault(name, {}), -1
        for constant in inner:
            number = numbers[constant["name"]] = next(_values(constant), number + 1)
    elif kind in ("NamespaceDecl", "LinkageSpecDecl", "CXXRecordDecl"):
        if node.get("completeDefinition"):
            fields = [part for part in inner if part.get("kind") == "FieldDecl"]
            declarations.structs[name] = [_describe(part) for part in [*node.get("bases", []), *fields]]
        for part in inner:
            _add(part, declarations)


def _describe(part):
    """By the type behind any alias, and without namespaces."""
    type_name = part["type"].get("desugaredQualType", part["type"]["qualType"])
    return re.sub(r"\w+::", "", f"{type_name} {part.get('name', '')}")


def _values(node):
    if "value" in node:
        yield int(node["value"])
    for part in node.get("inner", []):
        yield from _values(part)
