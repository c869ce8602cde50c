"""The operators that a task's C++ declares to torch, and how its Python gets at them."""

import ast
import re
from collections.abc import Iterator
from dataclasses import dataclass

from orchestrator.task.cpp_sources import cpp_files, with_strings_as_words
from orchestrator.task.lint.modules import kernel_modules
from orchestrator.task.model import Task

_LIBRARY = re.compile(r"\bTORCH_LIBRARY(?:_FRAGMENT)?\s*\(\s*(\w+)\s*,\s*\w+\s*\)\s*\{")
_DEFINITION = re.compile(r'\.\s*def\s*\(\s*(?:\w+\s*\(\s*)?"\s*(?:\w+::)?(\w+)(?:\.\w+)?\s*(?:\(|"\s*,)')
_CONDITION = re.compile(r"^[ \t]*#[ \t]*(if|endif)", re.MULTILINE)
_DEFINERS = (".define", ".Library", ".custom_op")


@dataclass(frozen=True)
class Declaration:
    name: str
    """Such as `npu::add`."""
    file: str
    line: int
    is_called: bool
    """By kernel.py, or by a file that it imports."""


def declared_operators(task: Task) -> list[Declaration]:
    """Only the certain ones: none that is under an `#if`, or that a macro names."""
    called = set(_called_operators(task))
    return [
        Declaration(name, task.relative(path), text.count("\n", 0, at) + 1, name in called)
        for path, text in cpp_files(task)
        for name, at in _definitions(text)
    ]


def names_of(declared: list[Declaration]) -> list[str]:
    return sorted({each.name for each in declared})


def registers_in_python(task: Task) -> bool:
    names = (name for module in kernel_modules(task) for _, name in module.calls())
    return any(name.startswith("torch.library.") and name.endswith(_DEFINERS) for name in names)


def preloads_symbols(task: Task) -> bool:
    nodes = (node for module in kernel_modules(task) for node in module.nodes)
    return any(
        isinstance(node, ast.Attribute | ast.alias) and "RTLD_GLOBAL" in ast.unparse(node) for node in nodes
    )


def _definitions(text: str) -> Iterator[tuple[str, int]]:
    code = with_strings_as_words(text)
    for library in _LIBRARY.finditer(code):
        for definition in _DEFINITION.finditer(text, library.end(), _end_of_block(code, library.end())):
            conditions = _CONDITION.findall(code, 0, definition.start())
            if not library[1].isupper() and conditions.count("if") == conditions.count("endif"):
                yield f"{library[1]}::{definition[1]}", definition.start()


def _end_of_block(code: str, start: int) -> int:
    depth = 1
    for brace in re.compile("[{}]").finditer(code, start):
        depth += 1 if brace[0] == "{" else -1
        if not depth:
            return brace.start()
    return start


def _called_operators(task: Task) -> Iterator[str]:
    for module in kernel_modules(task):
        for _, name in module.calls():
            if name.startswith("torch.ops."):
                yield "::".join(name.split(".")[2:4])
