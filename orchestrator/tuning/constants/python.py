"""Assignments, `tl.constexpr` values, defaults, and numbers passed by name to a launch or a Config."""

import ast
import codecs
import io
import itertools
import tokenize
import warnings
from collections.abc import Iterator

from orchestrator.model.errors import UsageError
from orchestrator.tuning.constants.definition import Definition

_Found = tuple[str, ast.expr, bool]
"""A name, its value, and whether it is a constant."""


def definitions(file: str, content: bytes) -> Iterator[Definition]:
    body = content.removeprefix(codecs.BOM_UTF8)
    try:
        encoding = tokenize.detect_encoding(io.BytesIO(body).readline)[0]
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")
            tree = ast.parse(body.decode(encoding), file)
    except (SyntaxError, ValueError, RecursionError) as error:
        raise UsageError(f"{file} cannot be read as Python: {error}.", "Correct it first.") from error
    lines = body.splitlines(keepends=True)
    starts = list(itertools.accumulate(map(len, lines), initial=len(content) - len(body)))

    def offset(line: int, column: int) -> int:
        """Python counts columns in UTF-8, whatever the file's encoding."""
        before = lines[line - 1].decode(encoding).encode()[:column].decode()
        return starts[line - 1] + len(before.encode(encoding))

    for name, whole, is_constant in (found for node in ast.walk(tree) for found in _defined_by(node)):
        value = _inside_constexpr(whole)
        start = offset(value.lineno, value.col_offset)
        end = offset(value.end_lineno or value.lineno, value.end_col_offset or 0)
        yield Definition(
            name=name,
            file=file,
            language="python",
            line=value.lineno,
            start=start,
            end=end,
            text=content[start:end].decode(encoding),
            is_constant=is_constant,
        )


def _defined_by(node: ast.AST) -> Iterator[_Found]:
    if isinstance(node, ast.Assign):
        for target in node.targets:
            yield from _assigned(target, node.value, node.col_offset == 0)
    elif isinstance(node, ast.AnnAssign) and node.value:
        yield from _assigned(node.target, node.value, node.col_offset == 0 or _is_constexpr(node.annotation))
    elif isinstance(node, ast.arguments):
        positional = zip(reversed([*node.posonlyargs, *node.args]), reversed(node.defaults), strict=False)
        for parameter, default in (*positional, *zip(node.kwonlyargs, node.kw_defaults, strict=True)):
            if default and (_is_literal(default) or _is_constexpr(parameter.annotation)):
                yield parameter.arg, default, parameter.arg.isupper()
    elif isinstance(node, ast.keyword) and node.arg and _is_literal(node.value):
        yield node.arg, node.value, node.arg.isupper()
    elif isinstance(node, ast.Dict):
        for key, value in zip(node.keys, node.values, strict=True):
            if isinstance(key, ast.Constant) and isinstance(key.value, str) and _is_literal(value):
                yield key.value, value, key.value.isupper()


def _assigned(target: ast.expr, value: ast.expr, is_constant: bool) -> Iterator[_Found]:
    if isinstance(target, ast.Name | ast.Attribute):
        name = target.id if isinstance(target, ast.Name) else target.attr
        yield name, value, is_constant or (name.isupper() and _is_literal(_inside_constexpr(value)))
    elif (
        isinstance(target, ast.Tuple) and isinstance(value, ast.Tuple) and len(target.elts) == len(value.elts)
    ):
        for each, its in zip(target.elts, value.elts, strict=True):
            yield from _assigned(each, its, is_constant)


def _is_literal(node: ast.expr) -> bool:
    """A number, or arithmetic on numbers."""
    if isinstance(node, ast.BinOp):
        return _is_literal(node.left) and _is_literal(node.right)
    return isinstance(node, ast.Constant) and isinstance(node.value, int | float)


def _is_constexpr(node: ast.expr | None) -> bool:
    return getattr(node, "attr", getattr(node, "id", None)) == "constexpr"


def _inside_constexpr(node: ast.expr) -> ast.expr:
    return node.args[0] if isinstance(node, ast.Call) and _is_constexpr(node.func) and node.args else node
