"""Counts the turns of loops, which the C API's address registers follow on the chip."""

import re

from .ir import Function, Module

_QUERY = re.compile(r"  (%[\w.]+) = call i32 @ascemu_loop_turns\(i32 (\d)")
_HEADING = re.compile(r"((?:for|while)\.cond\d*|(?:while|do)\.body\d*):")
_JUMP = re.compile(r"  br .*")


def answer(module: Module) -> None:
    for function in module.defined:
        if _QUERY.search(function.text):
            function.replace("\n".join(_counting(function)))


def _counting(function: Function) -> list[str]:
    lines = function.text.split("\n")
    loops = _loops(lines)
    before: dict[int, list[str]] = {2: [f"  %turns.{first} = alloca i32" for first in loops]}
    for first in loops:
        counter = f"ptr %turns.{first}"
        entry = max(index for index in range(first) if _JUMP.match(lines[index]))
        before.setdefault(entry, []).append(f"  store i32 -1, {counter}")
        before.setdefault(first + 1, []).extend(
            [
                f"  %turns.old.{first} = load i32, {counter}",
                f"  %turns.new.{first} = add i32 %turns.old.{first}, 1",
                f"  store i32 %turns.new.{first}, {counter}",
            ]
        )
    for index, line in enumerate(lines):
        if query := _QUERY.match(line):
            around = [first for first, last in reversed(loops.items()) if first < index < last]
            if int(query[2]) < len(around):
                lines[index] = f"  {query[1]} = load i32, ptr %turns.{around[int(query[2])]}"
    return [each for index, line in enumerate(lines) for each in (*before.get(index, ()), line)]


def _loops(lines: list[str]) -> dict[int, int]:
    """From the line of each loop's label to that of its last jump back. Clang writes a loop in one piece."""
    loops = {}
    for first, line in enumerate(lines):
        if heading := _HEADING.match(line):
            jump = re.compile(rf"  br .*label %{re.escape(heading[1])}(?![\w.])")
            if back := [index for index in range(first, len(lines)) if jump.match(lines[index])]:
                loops[first] = back[-1]
    return loops
