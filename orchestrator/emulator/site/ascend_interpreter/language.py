"""Where the interpreter reads a kernel otherwise than Ascend's compiler does."""

import ast
import dataclasses
import math
from collections.abc import Callable, Iterator
from types import SimpleNamespace
from typing import Any

import numpy
import triton.language as tl
from triton.runtime import interpreter

from . import offsets, undefined
from .memory import dropping_results
from .values import Handle, after, as_tensor, builder, plain, tensor_of
from .waiting import WatchedLoops, WhileLoop

_MOST_ELEMENTS = 1 << 20


def install() -> None:
    # Nothing is ever compiled here, so the language is switched over once, and not around every call.
    interpreter._patch_lang(SimpleNamespace(__globals__={"tl": tl, "core": tl.core}))
    interpreter.InterpretedFunction.__call__ = lambda self, *arguments, **keywords: self.rewrite()(
        *arguments, **keywords
    )
    interpreter.FunctionRewriter.ast_transformer = _Transformer()
    vars(interpreter).update(
        _ascend_loop=_loop,
        _ascend_logical=_logical,
        _ascend_not=_not,
        _AscendWhile=WhileLoop,
        _ascend_dropping_results=dropping_results,
    )
    builder.options = dataclasses.replace(builder.options, sanitize_overflow=False)
    dot = tl.dot
    tl.dot = lambda *operands, input_precision=None, allow_tf32=None, **keywords: dot(*operands, **keywords)
    tl.arange = tl.core.arange = _arange
    tl.core.validate_block_shape = _elements_in
    tl.tensor.__index__ = _index
    after("binary_op", _type_comparisons)


def _type_comparisons(result: Any, *_: object) -> None:
    """The interpreter gives them the type of their operands, which spoils a scalar one as a mask."""
    if result.data.dtype == bool:
        result.dtype = tl.int1


def _index(value: Any) -> int:
    undefined.use(value.handle, "the bounds of a loop")
    return int(plain(value))


def _elements_in(shape: Any) -> int:
    """Ascend's blocks need not be powers of two."""
    sizes = [plain(size) for size in shape]
    if not all(isinstance(size, int) for size in sizes) or math.prod(sizes) > _MOST_ELEMENTS:
        raise ValueError(
            f"A block's shape must be constant, with {_MOST_ELEMENTS:,} elements at most, not {sizes}"
        )
    return int(math.prod(sizes))


def _arange(start: Any, end: Any, **_: object) -> Any:
    if isinstance(start, tl.tensor) or isinstance(end, tl.tensor) or plain(end) <= plain(start):
        raise ValueError("arange takes two constants, of which the second is the greater")
    numbers = numpy.arange(plain(start), plain(end), dtype=numpy.int32)
    return tensor_of(Handle(numbers, tl.int32), numbers.shape)


def _loop(function: Callable[..., Any], *bounds: Any, **keywords: Any) -> Iterator[Any]:
    """A loop's variable is a tensor, as wide as its bounds."""
    is_wide = any(isinstance(bound, tl.tensor) and bound.dtype.primitive_bitwidth == 64 for bound in bounds)
    variable_bounds = [bound.handle for bound in bounds if isinstance(bound, tl.tensor)]
    for index in function(*bounds, **keywords):
        variable = as_tensor(index).to(tl.int64) if is_wide else as_tensor(index)
        if variable_bounds:
            offsets.mark_loop(variable.handle, variable_bounds)
        yield variable


def _logical(is_and: bool, *operands: Callable[[], Any]) -> Any:
    """Python would take a whole block for true, and drop one of two masks."""
    result = operands[0]()
    for operand in operands[1:]:
        if not isinstance(result, tl.tensor):
            result = operand() if bool(result) == is_and else result
        else:
            left, right = (
                each if each.dtype == tl.int1 else each != 0 for each in (result, as_tensor(operand()))
            )
            result = left & right if is_and else left | right
    return result


def _not(value: Any) -> Any:
    return value == 0 if isinstance(value, tl.tensor) else not value


def _call(name: str, *arguments: ast.expr) -> ast.Call:
    return ast.Call(ast.Name(name, ast.Load()), list(arguments), [])


class _Expressions(ast.NodeTransformer):
    def visit_For(self, node: ast.For) -> ast.AST:
        self.generic_visit(node)
        loop = node.iter
        if isinstance(loop, ast.Call) and ast.unparse(loop.func).split(".")[-1] in ("range", "parallel"):
            loop.args, loop.func = [loop.func, *loop.args], ast.Name("_ascend_loop", ast.Load())
        return node

    def visit_BoolOp(self, node: ast.BoolOp) -> ast.AST:
        self.generic_visit(node)
        no_parameters = ast.arguments([], [], None, [], [], None, [])
        operands = (ast.Lambda(no_parameters, value) for value in node.values)
        return ast.copy_location(
            _call("_ascend_logical", ast.Constant(isinstance(node.op, ast.And)), *operands), node
        )

    def visit_UnaryOp(self, node: ast.UnaryOp) -> ast.AST:
        self.generic_visit(node)
        if isinstance(node.op, ast.Not):
            return ast.copy_location(_call("_ascend_not", node.operand), node)
        return node


class _Transformer:
    def visit(self, tree: ast.AST) -> Any:
        return interpreter.ASTTransformer().visit(_Expressions().visit(WatchedLoops().visit(tree)))
