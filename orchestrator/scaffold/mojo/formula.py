"""Translates torch's elementwise arithmetic into Triton's."""

import ast
import re
from collections.abc import Callable

_SAME_IN_TRITON = "exp exp2 log log2 sqrt rsqrt abs sin cos erf sigmoid floor ceil"
# Each with its parameters, their defaults, and its Triton.
_FUNCTIONS = {
    **{name: ("x", f"tl.{name}({{x}})") for name in _SAME_IN_TRITON.split()},
    **{
        name: ("x other", f"{{x}} {sign} {{other}}")
        for name, sign in (("add", "+"), ("sub", "-"), ("mul", "*"), ("div", "/"))
    },
    **{name: ("x other", f"tl.{name}({{x}}, {{other}})") for name in ("maximum", "minimum")},
    "tanh": ("x", "tl.math.tanh({x})"),
    "neg": ("x", "-{x}"),
    "square": ("x", "{x} * {x}"),
    "reciprocal": ("x", "1.0 / {x}"),
    "relu": ("x", "tl.maximum({x}, 0.0)"),
    "relu6": ("x", "tl.minimum(tl.maximum({x}, 0.0), 6.0)"),
    "leaky_relu": ("x negative_slope=0.01", "tl.where({x} > 0, {x}, {x} * {negative_slope})"),
    "elu": ("x alpha=1.0", "tl.where({x} > 0, {x}, {alpha} * (tl.exp({x}) - 1.0))"),
    "silu": ("x", "{x} * tl.sigmoid({x})"),
    "gelu": ("x", "0.5 * {x} * (1.0 + tl.erf({x} * 0.7071067811865476))"),
    "softplus": ("x", "tl.where({x} > 20.0, {x}, tl.log(1.0 + tl.exp({x})))"),
    "mish": ("x", "{x} * tl.math.tanh(tl.log(1.0 + tl.exp({x})))"),
    "hardsigmoid": ("x", "tl.minimum(tl.maximum({x} + 3.0, 0.0), 6.0) / 6.0"),
    "hardswish": ("x", "{x} * tl.minimum(tl.maximum({x} + 3.0, 0.0), 6.0) / 6.0"),
    "clamp": ("x min=float('-inf') max=float('inf')", "tl.minimum(tl.maximum({x}, {min}), {max})"),
    "clamp_min": ("x min", "tl.maximum({x}, {min})"),
    "clamp_max": ("x max", "tl.minimum({x}, {max})"),
    "where": ("condition x other", "tl.where({condition}, {x}, {other})"),
    "contiguous": ("x", "{x}"),
}
_TORCH = re.compile(r"torch(\.nn\.functional|\.special)?|F|nn\.functional")


class Untranslatable(Exception):
    """The contract is not one that we can write a kernel for."""


def split_call(node: ast.expr) -> tuple[str, list[ast.expr], dict[str, ast.expr]]:
    """`x.f(y)` and `torch.f(x, y)` are both `f` with x and y. Anything else has no name."""
    if not isinstance(node, ast.Call) or not isinstance(node.func, ast.Attribute):
        return "", [], {}
    is_function = _TORCH.fullmatch(ast.unparse(node.func.value))
    if not is_function and node.func.attr == "where":
        return "", [], {}  # As a method it takes its operands in another order.
    keywords = {str(keyword.arg): keyword.value for keyword in node.keywords}
    return node.func.attr, [*([] if is_function else [node.func.value]), *node.args], keywords


def to_triton(node: ast.expr, name_of: Callable[[ast.expr], str]) -> str:
    """`name_of` gives the kernel's name for a variable or an attribute."""

    def inner(operand: ast.expr) -> str:
        return f"({to_triton(operand, name_of)})"

    name, operands, keywords = split_call(node)
    match node:
        case ast.Constant(value=int() | float()):
            text = repr(node.value)
        case ast.Name() | ast.Attribute():
            text = name_of(node)
        case ast.UnaryOp(op=ast.USub()):
            text = f"-{inner(node.operand)}"
        case ast.BinOp(op=ast.Pow(), right=ast.Constant(value=int() as power)) if 1 <= power <= 4:
            text = " * ".join([inner(node.left)] * power)
        case ast.BinOp(op=ast.Add() | ast.Sub() | ast.Mult() | ast.Div()):
            text = ast.unparse(ast.BinOp(ast.Name(inner(node.left)), node.op, ast.Name(inner(node.right))))
        case ast.Compare(ops=[ast.Lt() | ast.LtE() | ast.Gt() | ast.GtE()], comparators=[right]):
            text = ast.unparse(ast.Compare(ast.Name(inner(node.left)), node.ops, [ast.Name(inner(right))]))
        case ast.Call() if name == "pow" and len(operands) == 2:
            text = inner(ast.BinOp(operands[0], ast.Pow(), operands[1]))
        case ast.Call() if name in _FUNCTIONS:
            parameters, pattern = _FUNCTIONS[name]
            values = dict(each.partition("=")[::2] for each in parameters.split())
            given = dict(zip(values, operands, strict=False)) | keywords
            if len(given) < len(operands) + len(keywords) or not given.keys() <= values.keys():
                raise Untranslatable
            values |= {parameter: inner(operand) for parameter, operand in given.items()}
            if not all(values.values()):
                raise Untranslatable
            text = pattern.format(**values)
        case _:
            raise Untranslatable
    return ast.unparse(ast.parse(text))
