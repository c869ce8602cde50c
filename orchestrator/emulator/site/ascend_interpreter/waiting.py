"""Tells a `while` loop that waits for another program from one that works, and a poll from other accesses."""

import ast
import sys
from collections.abc import Iterable
from typing import Any

import triton.language as tl

from . import races
from .loads import BlockPointer
from .memory import WHILE_LOOP
from .programs import Programs
from .reporting import here
from .values import note

_POLLS_IN_A_TURN = 8
_EFFECTS = (ast.Call, ast.Break, ast.Return, ast.Assert)


class WhileLoop:
    def __init__(self, *deciding: str) -> None:
        """The variables on which its end depends."""
        self._deciding, self._state = deciding, object()
        self._polls, self._polling_rounds = races.history.idle_polls, 0
        self._known_at_first_wait: int | None = None
        self._was_stuck = False

    def continues(self, condition: Any) -> bool:
        if races.known():
            note("waiting")
        if not condition:
            if self._was_stuck or self._known_at_first_wait not in (None, races.known()):
                Programs.current.note_release(here())
            return False
        variables = sys._getframe(1).f_locals
        state = races.history.changes, [_contents(variables.get(name)) for name in self._deciding]
        is_stuck, self._state = state == self._state, state
        self._polling_rounds += races.history.idle_polls != self._polls
        # A loop that counts its tries is never stuck, but the others need their turn all the same.
        if is_stuck or self._polling_rounds == _POLLS_IN_A_TURN:
            self._was_stuck, self._polling_rounds = self._was_stuck or is_stuck, 0
            if self._known_at_first_wait is None:
                self._known_at_first_wait = races.known()
            Programs.current.wait(here(), is_stuck)
        self._polls = races.history.idle_polls
        return True


def _contents(value: Any) -> object:
    if isinstance(value, tl.tensor):
        return value.handle.data.tobytes()
    if isinstance(value, BlockPointer):
        return _contents(value.base), value.offsets
    if isinstance(value, Iterable) and not isinstance(value, str | tl.constexpr):
        return [_contents(item) for item in value]
    return repr(value)


class WatchedLoops(ast.NodeTransformer):
    def visit_FunctionDef(self, node: ast.FunctionDef) -> ast.AST:
        for loop in (each for each in ast.walk(node) if isinstance(each, ast.While)):
            for call in _polling_loads(loop, node):
                call.keywords = [each for each in call.keywords if each.arg != "volatile"]
                call.keywords.append(ast.keyword("volatile", ast.Constant(True)))
        self._read = _names(node, ast.Load)
        return self.generic_visit(node)

    def visit_While(self, node: ast.While) -> list[ast.AST]:
        name, deciding = f"_ascend_while_{node.lineno}", sorted(_deciding(node))
        self.generic_visit(node)
        watch = ast.Call(ast.Name(WHILE_LOOP, ast.Load()), list(map(ast.Constant, deciding)), [])
        continues = ast.Attribute(ast.Name(name, ast.Load()), "continues", ast.Load())
        node.test = _on_the_line_of(node, ast.Call(continues, [node.test], []))
        return [_on_the_line_of(node, ast.Assign([ast.Name(name, ast.Store())], watch)), node]

    def visit_Assign(self, node: ast.Assign) -> ast.AST:
        return node if _names(node, ast.Store) & self._read else self.visit_Expr(node)

    def visit_Expr(self, node: ast.Expr | ast.Assign) -> ast.AST:
        """An atomic whose result is dropped tells its program nothing about the others."""
        if not (isinstance(node.value, ast.Call) and _called(node.value).startswith("atomic_")):
            return node
        dropping = ast.Call(ast.Name("_ascend_dropping_results", ast.Load()), [], [])
        return ast.copy_location(ast.With([ast.withitem(dropping)], [node]), node)


def _on_the_line_of(loop: ast.While, node: Any) -> Any:
    node.lineno = node.end_lineno = loop.lineno
    node.col_offset = node.end_col_offset = loop.col_offset
    return node


def _called(call: ast.Call) -> str:
    return ast.unparse(call.func).rpartition(".")[2]


def _names(node: ast.AST, context: type[ast.expr_context] = ast.expr_context) -> set[str]:
    return {
        each.id for each in ast.walk(node) if isinstance(each, ast.Name) and isinstance(each.ctx, context)
    }


def _loads_in(node: ast.AST) -> list[ast.Call]:
    calls = (each for each in ast.walk(node) if isinstance(each, ast.Call))
    return [call for call in calls if _called(call) == "load" and len(call.args) <= 3]


def _deciding(loop: ast.While) -> set[str]:
    """All but those of plain assignments that lead nowhere, such as a count of the tries."""
    names = _names(loop.test)
    for _ in loop.body:
        for statement in loop.body:
            has_effects = any(isinstance(each, _EFFECTS) for each in ast.walk(statement))
            if has_effects or names & _names(statement, ast.Store):
                names |= _names(statement)
    return names


def _polling_loads(loop: ast.While, function: ast.FunctionDef) -> Iterable[ast.Call]:
    """Those in its condition, and those that give a variable of its condition a value, again and again."""

    def loading(node: ast.AST) -> list[ast.Assign]:
        return [each for each in ast.walk(node) if isinstance(each, ast.Assign) and _loads_in(each)]

    polled = _names(loop.test) & {name for each in loading(loop) for name in _names(each, ast.Store)}
    sources = [each for each in loading(function) if polled & _names(each, ast.Store)]
    return [call for node in (loop.test, *sources) for call in _loads_in(node)]
